// A Plotly figure as SVG that fits a given room. Its text keeps its size if it can, and shrinks
// step by step if labels would otherwise collide or be cut off.

import { element } from "../dom.js";
import { template } from "../theme.js";
import { spaceTiles } from "./spacing.js";
import { FONT } from "./svg.js";

const ZOOMS = [1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4];
const BESIDE_BAR = 12;
const [SCALE_HEIGHT, SCALE_WIDTH] = [42, 80];
const ROOM_FOR_NAME = 20;
const MARK = "#d6336c";

/**
 * Resolves to `{ markup, width, height, zoom, tiles }`: the drawing is to be scaled by `zoom`, and
 * leaves the tiles of a mosaic to be painted beneath it, each in its `place`.
 */
export async function drawFigure(figure, room, theme, marks = []) {
  const stage = document.body.appendChild(element("div", { style: "position:fixed;left:-20000px;top:0", "aria-hidden": "true" }));
  const attempt = (zoom, given = room) => layOut(stage, figure, given, zoom, theme, marks);
  try {
    let drawn = await attempt(1);
    if (drawn.faults || drawn.cramped) {
      // Labels that touch even with all the room they could want are not cured by shrinking.
      const { faults: tolerated } = await attempt(Math.min(ZOOMS.at(-1), room.width / figure.size[0]));
      for (const zoom of ZOOMS) {
        if (zoom < 1) drawn = await attempt(zoom);
        if (drawn.faults <= tolerated && !drawn.cramped) break;
      }
    }
    return drawn;
  } finally {
    Plotly.purge(stage);
    stage.remove();
  }
}

async function layOut(stage, figure, room, zoom, theme, marks) {
  const [usualWidth, usualHeight] = figure.size;
  // With equal axes, more width would only be empty.
  const isSquare = room.fill && figure.layout.yaxis?.scaleanchor && !figure.layout.meta?.tiles;
  const mostHeight = room.height / zoom;
  const width = Math.min(room.width / zoom, isSquare ? (1.2 * mostHeight * usualWidth) / usualHeight : Infinity);
  const more = { l: 0, r: 0, t: 0, b: 0 };
  let whole;
  let beyond;
  for (let round = 0; round < 3; round++) {
    whole = standalone(figure, theme, marks, more);
    thinNames(whole.layout, width);
    if (room.fill) standScale(whole, width, mostHeight);
    const ownHeight = room.fill ? mostHeight : usualHeight * Math.min(Math.sqrt(width / usualWidth), 1);
    const height = whole.layout.meta?.tiles ? spaceTiles(whole, width, mostHeight) : Math.min(ownHeight, mostHeight);
    const { meta, ...layout } = whole.layout;
    shareWidth(whole.data, width);
    await Plotly.newPlot(stage, whole.data, { ...layout, width, height }, { staticPlot: true });
    liftScaleTitles(stage);
    beyond = overflow(stage);
    if (!Object.values(beyond).some(Boolean)) break;
    for (const side in more) more[side] += beyond[side] && beyond[side] + 2;
  }
  const { xaxis, yaxis, height, _size: plotArea } = stage._fullLayout;
  const tiles = (whole.layout.meta?.tiles ?? []).map(({ box: [x, y, across, down] }, index) => ({
    tile: figure.layout.meta.tiles[index],
    place: [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y), xaxis.l2p(across) - xaxis.l2p(0), yaxis.l2p(down) - yaxis.l2p(0)],
  }));
  const faults = collisions(stage) + Object.values(beyond).filter(Boolean).length;
  const cramped = plotArea.w < 0.4 * width || (plotArea.h < 0.4 * height && !tiles.length) || tiles.some(({ place }) => place[2] < 48);
  return { markup: Plotly.Snapshot.toSVG(stage), width, height, zoom, tiles, faults, cramped };
}

function standalone(figure, theme, marks, moreMargin) {
  const painted = new Set(figure.layout.meta?.tiles?.map((tile) => tile.trace));
  const look = structuredClone(template(theme));
  look.layout.font.family = FONT;
  look.layout.legend.maxheight = 1; // a picture cannot scroll
  const { images, ...layout } = structuredClone(figure.layout);
  const margin = { ...look.layout.margin, ...layout.margin };
  for (const side in moreMargin) margin[side] += moreMargin[side];
  const annotations = [...(layout.annotations ?? []), ...marks.map(annotation)];
  return {
    data: structuredClone(figure.data.filter((_, index) => !painted.has(index))),
    layout: { ...layout, margin, annotations, template: look, paper_bgcolor: "rgba(0,0,0,0)" },
  };
}

function annotation({ key, x, y }) {
  if (key === "map") return { x, y, text: " ", width: 13, height: 13, borderpad: 0, bordercolor: MARK, borderwidth: 2 };
  return { x, y, text: `<b>${key.toUpperCase()}</b>`, xshift: 12, yshift: 12 };
}

/** Names of people are left out in turn, where otherwise all the text would have to shrink. */
function thinNames({ meta, xaxis }, width) {
  if (!meta?.namesMayThin) return;
  const step = Math.ceil((xaxis.tickvals.length * ROOM_FOR_NAME) / width);
  for (const key of ["tickvals", "ticktext"]) xaxis[key] = xaxis[key].filter((_, index) => index % step === 0);
  delete xaxis.tickfont;
}

/** Where height is what limits a mosaic, its colour scale stands beside it and leaves the tiles more. */
function standScale({ data, layout }, width, height) {
  const bars = data.map((trace) => trace.colorbar ?? trace.marker?.colorbar).filter(Boolean);
  if (!layout.meta?.tiles || bars.length !== 1 || !data.some(({ meta }) => meta?.scale)) return;
  const { margin, xaxis, yaxis } = layout;
  const tilesWidth = ((height - margin.t) * xaxis.range[1]) / yaxis.range[0];
  if (tilesWidth + margin.l + margin.r + SCALE_WIDTH > width) return;
  const [bar] = bars;
  Object.assign(bar, { orientation: "v", len: Math.min(bar.len, height - margin.t), yref: "paper", y: 0.5, yanchor: "middle", x: 1, xanchor: "left", xpad: 14 });
  bar.title.side = "right";
  margin.b -= SCALE_HEIGHT;
  const spare = width - tilesWidth - margin.l - margin.r - SCALE_WIDTH;
  margin.l += spare / 2;
  margin.r += spare / 2 + SCALE_WIDTH;
}

/** Level colour bars have a length in pixels. Side by side, each keeps within its share of the width. */
function shareWidth(data, width) {
  const bars = data.map((trace) => trace.colorbar ?? trace.marker?.colorbar).filter((bar) => bar?.orientation === "h" && bar.lenmode === "pixels");
  if (bars.length < 2) return;
  const share = 1 / bars.length;
  bars.sort((a, b) => (a.x ?? 0.5) - (b.x ?? 0.5)).forEach((bar, index) => {
    const len = Math.min(bar.len, share * width - 2 * BESIDE_BAR);
    const half = (len / 2 + BESIDE_BAR) / width;
    const x = Math.min(Math.max(bar.x ?? 0.5, index * share + half), (index + 1) * share - half);
    Object.assign(bar, { len, x, xref: "container", xanchor: "center" });
  });
}

/** In a low figure, Plotly lets the title of a level colour bar sink into the bar. */
function liftScaleTitles(stage) {
  for (const scale of stage.querySelectorAll(".colorbar")) {
    const [title, bar] = [".cbtitle text", ".cbfill"].map((part) => scale.querySelector(part));
    const [words, colours] = [title, bar].map((node) => node?.getBoundingClientRect());
    if (!title || !bar || colours.width < colours.height || words.top > colours.top || words.right < colours.left) continue;
    title.setAttribute("y", +title.getAttribute("y") - Math.max(0, words.bottom + 1 - colours.top));
  }
}

const textsIn = (stage) => [...stage.querySelectorAll("text")].filter((node) => node.textContent.trim() && node.getBoundingClientRect().width);

/** How far text reaches past each edge. */
function overflow(stage) {
  const edge = stage.querySelector("svg").getBoundingClientRect();
  const boxes = textsIn(stage).map((node) => node.getBoundingClientRect());
  const past = (distance) => Math.ceil(Math.max(0, ...boxes.map(distance).filter((pixels) => pixels > 1.5 && pixels < edge.width / 2)));
  return {
    l: past((box) => edge.left - box.left),
    r: past((box) => box.right - edge.right),
    t: past((box) => edge.top - box.top),
    b: past((box) => box.bottom - edge.bottom),
  };
}

/** How many pairs of labels overlap. Slanted ones are left out: Plotly slants them to fit. */
function collisions(stage) {
  const upright = textsIn(stage).filter((node) => Math.abs(node.getCTM().a * node.getCTM().b) < 0.01);
  const boxes = upright.map((node) => node.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right + 1 && b.left < a.right + 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3;
  return boxes.reduce((count, box, index) => count + boxes.slice(0, index).filter((other) => meet(box, other)).length, 0);
}
