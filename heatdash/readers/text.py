"""A file's bytes, unpacked and in whole lines."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from heatdash import progress
from heatdash.errors import HeatdashError
from heatdash.readers.encodings import Transcoder

BLOCK_BYTES = 12 << 20
MAX_LINE_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 64 << 30
# Gaze data packs about 5 to 30 times; only a file made to fill the disk packs this well.
MAX_PACKING_RATIO = 400
ALWAYS_UNPACKED_BYTES = 64 << 20


def is_text(start: bytes) -> bool:
    return b"\0" not in start[:1024] and not start.startswith((b"PAR1", b"%PDF"))


def require_modest_unpacking(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    allowed = max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed_bytes)
    if unpacked_bytes > min(allowed, MAX_UNPACKED_BYTES):
        raise HeatdashError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB or to more than "
            f"{MAX_PACKING_RATIO} times its size. Unpack it yourself and add the files you need."
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what the system or a damaged gzip file raises into a message."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise HeatdashError(f"{path.name} is damaged or cut short. Copy it again.") from error
    except OSError as error:
        reason = error.strerror or "it is damaged"
        raise HeatdashError(f"{path.name} cannot be read ({reason}). Check the file.") from error


def blocks(path: Path, size: int = BLOCK_BYTES) -> Iterator[tuple[bytes, float]]:
    """Whole lines of about `size` bytes at a time, and the share of the file read so far.

    Gzip is unpacked, any text becomes UTF-8, and a byte-order mark is dropped.
    """
    with reading(path), path.open("rb") as file:
        packed_bytes, unpacked_bytes, rest = max(path.stat().st_size, 1), 0, b""
        stream = _narrow_stream(file)
        following = stream.read(size)
        as_utf8 = Transcoder() if is_text(following) else bytes
        while chunk := following:
            following = stream.read(max(size, len(rest)))
            unpacked_bytes += len(chunk)
            require_modest_unpacking(path.name, packed_bytes, unpacked_bytes)
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
            if not following:
                end = len(chunk)
            if end:
                yield as_utf8(b"".join([rest, memoryview(chunk)[:end]])), file.tell() / packed_bytes
                rest = b""
            rest += chunk[end:]
            if len(rest) > MAX_LINE_BYTES:
                raise HeatdashError(
                    f"{path.name} has a line longer than {MAX_LINE_BYTES >> 20} MB, so it is "
                    "not a table. Export the data again as text."
                )


def lines(path: Path) -> Iterator[str]:
    """With their line ends, so that a last line without one can be told."""
    for block, share in blocks(path):
        yield from (line.decode(errors="replace") for line in block.splitlines(keepends=True))
        progress.report(share, f"Reading {path.name}")


def read_text(path: Path, max_bytes: int) -> str:
    content = bytearray()
    for block, _ in blocks(path):
        content += block
        if len(content) > max_bytes:
            raise HeatdashError(f"{path.name} is over {max_bytes >> 20} MB. Split it.")
    return content.decode(errors="replace")


def _narrow_stream(file: io.BufferedReader) -> IO[bytes]:
    stream: io.BufferedReader | gzip.GzipFile = file
    if file.peek(2).startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=file)
    start = stream.peek(4)
    if start.startswith(codecs.BOM_UTF8):
        stream.read(3)
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return codecs.EncodedFile(stream, "utf_8", "utf_16", errors="replace")
    return stream  # type: ignore[return-value]
