// A mosaic for a picture: the places of its tiles, and SVG of all that lies on and around them.

import { Arrangement, arrangeFreely } from "../mosaic/arrangement.js";
import { overlayOf } from "../mosaic/overlay.js";
import { zoomOf } from "../mosaic/zoom.js";
import { inks } from "../theme.js";
import { onStage, pictureLayout, withLeastText } from "./stage.js";
import { FONT, TEXT_SIZE } from "./svg.js";

const WORTH_SMALLER_TEXT = 1.2;

/** Its text is smaller only where titles would otherwise be cut short, or the images be much smaller. */
export function arrangeIn(figure, room, style, { hasKeys = true } = {}) {
  const [full, small] = [1, room.leastZoom].map((zoom) => {
    const [width, height, options] = [room.width / zoom, room.height / zoom, { font: FONT, style, hasKeys }];
    const arrangement = room.fill ? new Arrangement(figure, width, height, options) : arrangeFreely(figure, width, [Math.min(height, 1.2 * width), height], options);
    return { arrangement, zoom, side: arrangement.side * zoom };
  });
  return (!full.arrangement.isComplete && small.side > 0.8 * full.side) || small.side > WORTH_SMALLER_TEXT * full.side ? small : full;
}

/** Gives what `drawFigure` gives, and the `tiles` with their frames. `zoomed` is the view's zoom into the images. */
export async function drawMosaic({ arrangement: roomy, zoom }, room, theme, zoomed) {
  const close = zoomOf(zoomed, roomy.figure);
  const arrangement = close?.factor > 1 ? roomy.zoomTo(close) : roomy;
  const { width, height, options, tiles } = arrangement;
  const overlay = withLeastText(structuredClone(overlayOf(arrangement)), (TEXT_SIZE * room.leastZoom) / zoom);
  const above = await (overlay &&
    onStage(async (stage) => {
      await Plotly.newPlot(stage.node, overlay.data, { ...pictureLayout(overlay.layout, theme), width, height }, { staticPlot: true });
      stage.clearCollisions();
      return stage.markup();
    }));
  return { markup: (above ?? "") + arrangement.words(inks(theme), options.style), width, height, used: arrangement.size, zoom, tiles };
}
