// A chart as SVG that fits a given room. Its text keeps its size if it can, and shrinks step by
// step, down to the least that is legible there, if labels would otherwise collide or be cut off.

import { inks } from "../theme.js";
import { onStage, pictureLayout, withLeastText } from "./stage.js";
import { TEXT_SIZE, tag, text, widthOf, wrap } from "./svg.js";

const ROOM_FOR_NAME = 20;
const MOST_FOR_LABELS = 0.3; // of the width, beside an axis
const MARK = "#d6336c";

/** Resolves to `{ markup, width, height, zoom }`: the drawing is to be scaled by `zoom`. */
export function drawFigure(figure, room, theme, marks = []) {
  return onStage(async (stage) => {
    let drawn;
    for (const zoom of [1, (1 + room.leastZoom) / 2, room.leastZoom]) {
      drawn = await layOut(stage, figure, room, zoom, theme);
      if (drawn.isClear) break;
    }
    stage.clearCollisions();
    return { ...drawn, markup: stage.markup() + marks.map((mark) => drawMark(mark, stage.node._fullLayout, inks(theme))).join("") };
  });
}

async function layOut(stage, figure, room, zoom, theme) {
  const [usualWidth, usualHeight] = figure.size;
  // With equal axes, more width would only be empty.
  const isSquare = room.fill && figure.layout.yaxis?.scaleanchor;
  const mostHeight = room.height / zoom;
  const width = Math.min(room.width / zoom, isSquare ? (1.2 * mostHeight * usualWidth) / usualHeight : Infinity);
  const height = room.fill ? mostHeight : Math.min(usualHeight * Math.min(Math.sqrt(width / usualWidth), 1), mostHeight);
  const more = { l: 0, r: 0, t: 0, b: 0 };
  let beyond;
  for (let round = 0; round < 3; round++) {
    const { data, layout: { meta, ...own } } = withLeastText(structuredClone({ data: figure.data, layout: figure.layout }), (TEXT_SIZE * room.leastZoom) / zoom);
    const layout = pictureLayout(own, theme);
    for (const side in more) layout.margin[side] += more[side];
    if (meta?.namesMayThin) thinNames(layout.xaxis, width);
    wrapNames(layout.yaxis, MOST_FOR_LABELS * width, height);
    await Plotly.newPlot(stage.node, data.filter(({ visible }) => visible !== "legendonly"), { ...layout, width, height }, { staticPlot: true });
    beyond = stage.overflow();
    if (!Object.values(beyond).some(Boolean)) break;
    for (const side in more) more[side] += beyond[side] && beyond[side] + 2;
  }
  const plotArea = stage.node._fullLayout._size;
  const isCramped = plotArea.w < 0.4 * width || plotArea.h < 0.4 * height;
  return { width, height, zoom, isClear: !isCramped && !Object.values(beyond).some(Boolean) && !stage.collisions().length };
}

/** A ring or a lettered flag, as `.mark` is in assets/css/3-panels.css. */
function drawMark({ key, x, y }, { xaxis, yaxis }, { ink, paper }) {
  const [across, down] = [xaxis.l2p(x), yaxis.l2p(y)];
  if (across < 0 || across > xaxis._length || down < 0 || down > yaxis._length) return "";
  const [cx, cy] = [xaxis._offset + across, yaxis._offset + down];
  if (key === "map") return tag("circle", { cx, cy, r: 8, fill: "none", stroke: MARK, "stroke-width": 2 });
  return tag("path", { d: `M${cx + 3} ${cy - 3}v-8.5a8.5 8.5 0 1 1 8.5 8.5z`, fill: ink }) + text(key.toUpperCase(), cx + 11.3, cy - 7.2, paper, { weight: 700, anchor: "middle" });
}

/** Names of people are left out in turn, where otherwise all the text would have to shrink. */
function thinNames(axis, width) {
  const step = Math.ceil((axis.tickvals.length * ROOM_FOR_NAME) / width);
  for (const key of ["tickvals", "ticktext"]) axis[key] = axis[key].filter((_, index) => index % step === 0);
  delete axis.tickfont;
}

/** Long names of rows take two lines where there is room, and leave the chart its width. */
function wrapNames(axis, width, height) {
  if (!axis?.ticktext || height / axis.ticktext.length < 3 * TEXT_SIZE) return;
  const isPlain = (name) => !/[<&]/.test(name);
  axis.ticktext = axis.ticktext.map((name) => (isPlain(name) && widthOf(name) > width ? wrap(String(name), Math.max(width, widthOf(name) / 1.7)).join("<br>") : name));
}
