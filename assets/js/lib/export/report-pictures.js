// The pictures of a report's figures, for the Report page and for `heatdash report`.

import { Picture } from "../picture.js";
import { BESIDE_IN_DECK, IN_DECK, IN_PAGE, PRESETS } from "./presets.js";
import { blobOf, dataAddress } from "./svg.js";

/** Beneath the slide's title or beside it, wherever it is larger. */
async function forSlide(result, query) {
  const inRoom = (preset) => Picture.of(result, query, { preset });
  const { meta, yaxis } = result.figure.layout;
  if (!meta?.tiles) return inRoom(yaxis?.scaleanchor ? BESIDE_IN_DECK : IN_DECK);
  const [beneath, beside] = [await inRoom(IN_DECK), await inRoom(BESIDE_IN_DECK)];
  return beside.imageArea > 1.1 * beneath.imageArea && beside.height > BESIDE_IN_DECK.leastTallness * beside.width ? beside : beneath;
}

/** It has no title, since the deck and the web page set theirs as text. */
export async function pictureFor(format, result, query) {
  const preset = format === "pptx" ? IN_DECK : IN_PAGE;
  const picture = await (format === "pptx" ? forSlide(result, query) : Picture.of(result, query, { preset }));
  return blobOf(await picture.toCanvas(picture.sizeAt(preset.dpi)), picture.hasImages ? "image/jpeg" : "image/png");
}

/** Every form of a figure that the command line writes (heatdash/export/drawing.py). */
export async function everyForm(result, query, title) {
  const preset = PRESETS.wide;
  const alone = await Picture.of(result, query, { preset, title, subtitle: result.figure.subtitle });
  const encoded = async (blob) => (await dataAddress(await blob)).split(",")[1];
  return {
    pptx: await encoded(pictureFor("pptx", result, query)),
    html: await encoded(pictureFor("html", result, query)),
    png: await encoded(blobOf(await alone.toCanvas(alone.sizeAt(preset.dpi)))),
    svg: await encoded(new Blob([await alone.toSvg()])),
    dpi: preset.dpi,
  };
}
