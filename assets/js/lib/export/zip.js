// Files as one zip, made in the browser: a thousand pictures are more than a request can carry.
// They are stored as they are (PKWARE's APPNOTE, sections 4.3.7, 4.3.12 and 4.3.16).

const [VERSION, UTF8_NAMES, FIRST_DAY] = [20, 0x800, 0x21];
const MOST_BYTES = 2 ** 32 - 1;

/** Little-endian fields, each `[bytes, value]`. */
const fields = (...all) => Uint8Array.from(all.flatMap(([bytes, value]) => Array.from({ length: bytes }, (_, at) => (value >>> (8 * at)) & 255)));

/** A gzip stream ends with the CRC-32 that a zip needs, and then the length. */
async function checksum(blob) {
  const packed = await new Response(blob.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  return new DataView(packed).getUint32(packed.byteLength - 8, true);
}

/** `files` are `[name, blob]`. */
export async function zip(files) {
  const [parts, directory] = [[], []];
  let offset = 0;
  for (const [text, blob] of files) {
    const name = new TextEncoder().encode(text);
    const about = [[2, VERSION], [2, UTF8_NAMES], [2, 0], [2, 0], [2, FIRST_DAY], [4, await checksum(blob)], [4, blob.size], [4, blob.size], [2, name.length], [2, 0]];
    const header = fields([4, 0x04034b50], ...about);
    parts.push(header, name, blob);
    directory.push(fields([4, 0x02014b50], [2, VERSION], ...about, [2, 0], [2, 0], [2, 0], [4, 0], [4, offset]), name);
    offset += header.length + name.length + blob.size;
  }
  if (offset > MOST_BYTES || files.length > 0xffff) throw new Error("That is too much for one file. Search for a part of the images, and save those.");
  const end = fields([4, 0x06054b50], [4, 0], [2, files.length], [2, files.length], [4, new Blob(directory).size], [4, offset], [2, 0]);
  return new Blob([...parts, ...directory, end], { type: "application/zip" });
}
