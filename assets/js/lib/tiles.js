// The tiles of a mosaic (heatdash/figures/mosaic.py), painted beneath Plotly's own drawing.

import { element } from "./dom.js";
import { paintGaze, penOf } from "./dots.js";
import { paint, unpack } from "./heat.js";
import { motions } from "./motions.js";
import { view } from "./view.js";

const LARGEST_CANVAS = 720; // heat is smooth, so a larger tile can stretch it

export function imageAddress(figure, name, full = false) {
  const { name: study, version } = figure.study;
  return `stimulus?${new URLSearchParams({ study, name, version, full: Number(full) })}`;
}

/** What a tile shows under the present sliders. */
export function tileState(figure, tile) {
  const heat = figure.data[tile.trace]?.z;
  const still = heat ? { root: unpack(heat) } : {};
  const state = { ...tile, ...still, ...(tile.motion && motions[tile.motion.kind](tile.motion)) };
  if (state.root) state.root.columns = tile.motion?.columns ?? Number(heat.shape.split(",")[1]);
  let total = 0;
  return { ...state, opacities: state.weights.map((weight) => weight && weight / (total += weight)) };
}

const liveStates = new WeakMap();

function liveState(figure, tile) {
  if (!liveStates.has(tile)) liveStates.set(tile, view.derived(() => tileState(figure, tile)));
  return liveStates.get(tile);
}

export function heatStyle(figure) {
  const { heat } = figure.layout.meta;
  return { ...heat, share: view.number("share", heat.share, 0.01, 1), opacity: view.number("opacity", heat.opacity, 0, 1) };
}

const isScale = (trace) => trace.meta?.scale;
const isGaze = (trace) => trace.meta?.gaze;

/** The traces that are left for Plotly to draw. */
export function unpainted({ data, layout }) {
  const painted = new Set(layout.meta?.tiles?.map((tile) => tile.trace));
  return data.filter((trace, index) => !painted.has(index) && !isScale(trace) && !isGaze(trace));
}

export class Tiles {
  node = element("div", { class: "tiles" });
  #figure;
  #shown = [];
  #gaze = element("canvas", { class: "gaze" });
  #scale = this.node.appendChild(element("div"));

  /** `toPixels(x, y)` turns the figure's coordinates into the page's. */
  place(figure, toPixels) {
    this.#figure = figure;
    const tiles = figure.layout.meta?.tiles ?? [];
    for (const { node } of this.#shown.splice(tiles.length)) node.remove();
    tiles.forEach((tile, index) => {
      const shown = (this.#shown[index] ??= this.#newTile());
      const [x, y, width, height] = tile.box;
      const [[left, top], [right, bottom]] = [toPixels(x, y), toPixels(x + width, y + height)];
      Object.assign(shown, { left, top, right, bottom, painted: null, stateNow: liveState(figure, tile) });
      shown.node.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
      const scale = Math.min(devicePixelRatio, LARGEST_CANVAS / Math.max(right - left, bottom - top));
      shown.canvas.width = Math.max(1, scale * (right - left));
      shown.canvas.height = Math.max(1, scale * (bottom - top));
      const sources = tile.images.map((name) => imageAddress(figure, name));
      if (String(sources) !== String(shown.sources)) {
        shown.images.replaceChildren(...sources.map((src) => element("img", { src, alt: "", decoding: "sync" })));
        shown.sources = sources;
      }
    });
    this.#placeScale(toPixels);
    this.#placeGaze(toPixels);
    this.paint();
  }

  #placeGaze(toPixels) {
    const traces = this.#figure.data.filter(isGaze);
    if (!traces.length) return this.#gaze.remove();
    paintGaze(penOf(this.node.appendChild(this.#gaze), this.node.clientWidth, this.node.clientHeight), traces, toPixels);
  }

  /** Plotly's own colour bar takes longer to draw than all the rest of a click. */
  #placeScale(toPixels) {
    const { data, layout } = this.#figure;
    const scale = data.find(isScale)?.marker;
    if (!scale) return this.#scale.replaceChildren();
    const { tickvals, ticktext, title, x = 0.5 } = scale.colorbar;
    const bar = element("div", {}, ...tickvals.map((value, i) => element("span", { style: `left:${(100 * value) / scale.cmax}%` }, ticktext[i])));
    bar.style.background = `linear-gradient(to right, ${scale.colorscale.map(([, colour]) => colour)})`;
    const [left, top] = toPixels((1 - x) * layout.xaxis.range[0] + x * layout.xaxis.range[1], layout.yaxis.range[0]);
    this.#scale.replaceChildren(element("div", { class: "scale", style: `left:${left}px;top:${top + layout.margin.b}px` }, title.text, bar));
  }

  /** A tile is painted only if its map or its colours are not those that it has. */
  paint() {
    const style = this.#shown.length && heatStyle(this.#figure);
    for (const shown of this.#shown) {
      const state = (shown.state = shown.stateNow());
      const look = JSON.stringify([style, shown.canvas.width, shown.canvas.height]);
      if (state === shown.painted?.state && look === shown.painted.look) continue;
      shown.painted = { state, look };
      if (state.root) paint(shown.canvas, state.root, style);
      state.draw?.(shown.canvas);
      state.opacities.forEach((opacity, index) => (shown.images.children[index].style.opacity = opacity));
      shown.caption.value = state.caption ?? "";
    }
    this.mark();
  }

  mark() {
    for (const { node, state } of this.#shown) {
      node.classList.toggle("selected", this.#shown.length > 1 && !!state.reference && state.reference === view.shown("map"));
    }
  }

  get states() {
    return this.#shown.map(({ state }) => state);
  }

  /** The changes to the view that a click here makes, if any. */
  changesAt(x, y) {
    const { state } = this.#shown.find((one) => one.left <= x && x <= one.right && one.top <= y && y <= one.bottom) ?? {};
    return state?.onClick ?? (state?.reference && state.reference !== view.shown("map") ? { map: state.reference } : null);
  }

  #newTile() {
    const parts = { images: element("div"), canvas: element("canvas"), caption: element("output", { "aria-live": "off" }) };
    return { ...parts, node: this.node.appendChild(element("div", { class: "tile" }, ...Object.values(parts))) };
  }
}
