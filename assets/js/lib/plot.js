// A figure on the page, linked to the view.

import { element } from "./dom.js";
import { Graphs } from "./graphs.js";
import { Tiles } from "./tiles.js";
import { view } from "./view.js";

const plots = new Map();

/** A panel keeps its plot while its page is away, so that coming back draws only what changed. */
export function plotOf(panelName) {
  if (!plots.has(panelName)) plots.set(panelName, new Plot());
  return plots.get(panelName);
}

class Plot {
  graph = null;
  #graphs = new Graphs(() => this.figure && this.#place());
  tiles = new Tiles();
  #marks = element("div", { class: "marks" });
  node = element("div", { class: "plot", role: "img" }, this.tiles.node, this.#graphs.node, this.#marks);
  figure = null;
  #size = "";
  #resizes = new ResizeObserver(() => this.figure && this.#size !== this.#measure() && this.#draw());

  constructor() {
    this.#resizes.observe(this.node);
    addEventListener("heatdash:theme", () => this.figure && this.#draw());
    view.onChange((changed) => this.#follow(changed));
    this.node.addEventListener("click", (event) => {
      const changes = this.#changesUnder(event);
      if (changes) view.set(changes);
    });
    this.node.addEventListener("pointermove", (event) => this.node.classList.toggle("pointing", !!this.#changesUnder(event)));
    this.node.addEventListener("keydown", (event) => this.#step(event));
  }

  show(figure) {
    this.figure = figure;
    const [width, height] = figure.size;
    const isMosaic = !!figure.layout.meta?.tiles;
    this.node.style.cssText = isMosaic ? `--proportions:${width}/${height}` : `--height:${height}px`;
    // The titles between rows of tiles need their room, however low the window is.
    if (isMosaic && figure.layout.meta.tiles.length > 6) this.node.style.setProperty("--room", `${height}px`);
    const steps = this.#choices().length > 1;
    this.node.ariaLabel = figure.title + (steps ? ". The arrow keys step through its maps." : "");
    if (steps) this.node.tabIndex = 0;
    else this.node.removeAttribute("tabindex");
    return this.#draw();
  }

  close() {
    this.figure = null;
    this.node.remove();
  }

  /** The figure's coordinates as pixels from the plot's top left, and back. */
  toPixels = (x, y) => {
    const { xaxis, yaxis } = this.graph._fullLayout;
    return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
  };

  fromPixels = (left, top) => {
    const { xaxis, yaxis } = this.graph._fullLayout;
    return [xaxis.p2l(left - xaxis._offset), yaxis.p2l(top - yaxis._offset)];
  };

  /** Where the selected map and the geodesic's ends lie in this figure. */
  marks() {
    return ["map", "a", "b"].flatMap((key) =>
      this.figure.data.flatMap(({ meta, customdata, x, y }) => {
        const names = meta?.pairs ?? (meta?.maps ? customdata.map(([name]) => name) : []);
        const index = names.indexOf(view.shown(key));
        if (index < 0 || (meta.pairs && key !== "map")) return [];
        return { key, x: meta.pairs ? index : x[index], y: meta.pairs ? index : y[index] };
      }),
    );
  }

  #measure = () => `${this.node.clientWidth} ${this.node.clientHeight}`;

  async #draw() {
    // Plots measure side by side, between two pauses, so the browser lays the page out once for all.
    await null;
    const [{ figure }, { clientWidth: width, clientHeight: height }] = [this, this.node];
    this.#size = this.#measure();
    await null;
    if (!width || !figure || this.figure !== figure) return;
    const graph = await this.#graphs.show(figure, width, height);
    if (this.figure !== figure || !graph.isConnected) return;
    this.graph = graph;
    this.#place();
  }

  #place() {
    this.tiles.place(this.figure, this.toPixels);
    this.#mark();
    this.node.dispatchEvent(new CustomEvent("heatdash:drawn", { bubbles: true, detail: this }));
  }

  #mark() {
    const marks = this.marks().map(({ key, x, y }) => {
      const [left, top] = this.toPixels(x, y);
      const mark = element("span", { class: `mark mark-${key}` }, key === "map" ? "" : key.toUpperCase());
      mark.style.translate = `${left}px ${top}px`;
      return mark;
    });
    if (marks.length || this.#marks.firstChild) this.#marks.replaceChildren(...marks);
  }

  #follow(changed) {
    if (!this.figure || !this.graph?._fullLayout) return;
    if (changed.length) this.tiles.paint();
    if (changed.length && !changed.some((key) => ["map", "a", "b"].includes(key))) return;
    this.tiles.mark();
    this.#mark();
  }

  #changesUnder({ clientX, clientY }) {
    const { left, top } = this.node.getBoundingClientRect();
    return this.tiles.changesAt(clientX - left, clientY - top);
  }

  /** The maps that can be selected here, from left to right. */
  #choices() {
    const points = this.figure.data.flatMap(({ meta, customdata, x }) =>
      meta?.maps ? customdata.map(([name], index) => [x[index], name]) : [],
    );
    const tiles = this.figure.layout.meta?.tiles?.flatMap(({ reference }) => reference ?? []) ?? [];
    return [...points.sort((a, b) => a[0] - b[0]).map(([, name]) => name), ...tiles];
  }

  #step(event) {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const choices = this.#choices();
    if (!by || choices.length < 2 || event.target !== this.node) return;
    event.preventDefault();
    view.set({ map: choices.at((choices.indexOf(view.shown("map")) + by) % choices.length) }, { history: "replace" });
  }
}
