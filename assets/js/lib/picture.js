// A panel's figure or table as a picture that stands alone. The page, the report and the command
// line all draw with this.
//
// It has two layers, as on the screen: the tiles of a mosaic, and SVG for everything else.

import { element } from "./dom.js";
import { drawFigure } from "./export/figure-drawing.js";
import { LEADING, TEXT_SIZE, dataAddress, loadFont, loadImage, svgDocument, svgImage, tag, text, widthOf, wrap } from "./export/svg.js";
import { drawTable } from "./export/table-drawing.js";
import { paint } from "./heat.js";
import { template } from "./theme.js";
import { heatStyle, imageAddress, tileState } from "./tiles.js";
import { view } from "./view.js";

const SIMULATED = "Simulated data";
const LARGEST_HEAT = 1200; // heat is smooth, so a larger tile can stretch it

export class Picture {
  #figure;
  #query;
  #paper;
  #markup;
  #tiles;
  #stimuli;

  /**
   * `result` is a panel's, and `query` the view that it shows. The `look` has a `preset`, a `theme`
   * ("light", "dark" or "transparent"), a `title` and `subtitle`, which may be empty, and `marks`.
   */
  static async of(result, query, { preset, theme = "light", title = "", subtitle = "", marks = [] }) {
    await loadFont();
    const { figure, table } = result;
    const surface = theme === "dark" ? "dark" : "light";
    const { font, xaxis, paper_bgcolor: paper } = template(surface).layout;
    const colours = { ink: font.color, muted: xaxis.tickfont.color, rule: xaxis.gridcolor };
    const { pixels: width, padding } = preset;
    const head = heading(title, subtitle, (figure ?? table).study.simulated, preset, colours);
    const room = { width: width - 2 * padding, height: (preset.height ?? preset.tallest) - head.bottom - padding, fill: !!preset.height };
    const drawn = figure ? await drawFigure(figure, room, surface, marks) : drawTable(table, room, colours);
    const { zoom } = drawn;
    const left = (width - drawn.width * zoom) / 2;
    const top = head.bottom + (figure && room.fill ? (room.height - drawn.height * zoom) / 2 : 0);

    const picture = new Picture();
    const height = preset.height ?? Math.ceil(top + drawn.height * zoom + padding);
    Object.assign(picture, { width, height, zoom, inches: preset.inches, points: (TEXT_SIZE * zoom * 72 * preset.inches) / width });
    picture.#figure = figure;
    picture.#query = query;
    picture.#paper = theme === "transparent" ? null : paper;
    picture.#markup = head.markup + tag("g", { transform: `translate(${left} ${top}) scale(${zoom})` }, drawn.markup);
    picture.#tiles = drawn.tiles.map(({ tile, place: [x, y, ...size] }) => ({ tile, place: [left + x * zoom, top + y * zoom, ...size.map((side) => side * zoom)] }));
    const names = [...new Set(drawn.tiles.flatMap(({ tile }) => tile.images))];
    picture.#stimuli = new Map(await Promise.all(names.map(async (name) => [name, await loadImage(imageAddress(figure, name, true))])));
    return picture;
  }

  get hasImages() {
    return this.#tiles.length > 0;
  }

  /** Its width and height in pixels at a resolution. */
  sizeAt(dpi) {
    const across = Math.round(this.inches * dpi);
    return [across, Math.round((across * this.height) / this.width)];
  }

  async toCanvas(size) {
    const pen = this.#blank(size, this.#paper);
    const states = this.#states({});
    this.#paintTiles(pen, states);
    await this.#overlay(pen, this.#markup + this.#captions(states));
    return pen.canvas;
  }

  /** Gives `frame(changes)`, the canvas under those changes to the view. What stands still is drawn once. */
  async animated(size) {
    const [beneath, above, pen] = [this.#paper, null, null].map((colour) => this.#blank(size, colour));
    this.#paintTiles(beneath, this.#states({}).filter(({ motion }) => !motion));
    await this.#overlay(above, this.#markup);
    return async (changes) => {
      const states = this.#states(changes);
      pen.drawImage(beneath.canvas, 0, 0);
      this.#paintTiles(pen, states.filter(({ motion }) => motion));
      pen.drawImage(above.canvas, 0, 0);
      await this.#overlay(pen, this.#captions(states));
      return pen.canvas;
    };
  }

  /** Text and lines stay vectors. Each image is stored once, at its own resolution. */
  async toSvg() {
    const states = this.#states({});
    const stored = new Map();
    const layers = [];
    for (const state of states) {
      const [x, y, width, height] = state.place;
      const key = JSON.stringify(state.images.flatMap((name, index) => (state.opacities[index] ? [name, state.opacities[index]] : [])));
      if (!stored.has(key)) stored.set(key, { id: `stimulus-${stored.size}`, source: await this.#stimulusOf(state) });
      layers.push(tag("use", { "xlink:href": `#${stored.get(key).id}`, transform: `translate(${x} ${y}) scale(${width} ${height})` }));
      const sharpness = (300 * this.inches) / this.width;
      if (state.root || state.draw) layers.push(image(heatCanvas(state, width * sharpness, height * sharpness).toDataURL(), { x, y, width, height }));
    }
    const size = { width: `${this.inches.toFixed(4)}in`, height: `${((this.inches * this.height) / this.width).toFixed(4)}in` };
    return svgDocument(
      { ...size, viewBox: `0 0 ${this.width} ${this.height}` },
      tag("defs", {}, ...[...stored.values()].map(({ id, source }) => image(source, { id, width: 1, height: 1 }))),
      this.#paper ? tag("rect", { width: this.width, height: this.height, fill: this.#paper }) : "",
      ...layers,
      this.#markup,
      this.#captions(states),
    );
  }

  #states(changes) {
    const query = new URLSearchParams(this.#query);
    for (const [key, value] of Object.entries(changes)) query.set(key, value);
    return view.under(query, () => this.#tiles.map(({ tile, place }) => ({ ...tileState(this.#figure, tile), place, style: heatStyle(this.#figure) })));
  }

  #blank([width, height], colour) {
    const pen = element("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
    pen.imageSmoothingQuality = "medium";
    pen.fillStyle = colour ?? "transparent";
    pen.fillRect(0, 0, width, height);
    return pen;
  }

  #paintTiles(pen, states) {
    for (const state of states) {
      const place = state.place.map((length) => Math.round((length * pen.canvas.width) / this.width));
      this.#blend(pen, state, place);
      if (state.root || state.draw) pen.drawImage(heatCanvas(state, ...place.slice(2)), ...place);
    }
  }

  async #overlay(pen, markup) {
    const { width, height } = pen.canvas;
    const frame = { width, height, viewBox: `0 0 ${this.width} ${this.height}`, preserveAspectRatio: "none" };
    if (markup) pen.drawImage(await svgImage(svgDocument(frame, await loadFont(), markup)), 0, 0);
  }

  #blend(pen, { images, opacities }, place) {
    pen.fillStyle = "white";
    pen.fillRect(...place);
    images.forEach((name, index) => {
      pen.globalAlpha = opacities[index];
      if (opacities[index]) pen.drawImage(this.#stimuli.get(name), ...place);
    });
    pen.globalAlpha = 1;
  }

  /** A lone JPEG goes in untouched. Otherwise PNG stays lossless, and the rest becomes JPEG, which every editor reads. */
  async #stimulusOf(state) {
    const shown = state.images.filter((_, index) => state.opacities[index]).map((name) => this.#stimuli.get(name));
    const original = await (await fetch(shown[0].src)).blob();
    if (original.type === "image/jpeg" && shown.length === 1 && !(await original.slice(0, 64).text()).includes("Exif")) return dataAddress(original);
    const size = { width: shown[0].naturalWidth, height: shown[0].naturalHeight };
    const canvas = element("canvas", size);
    this.#blend(canvas.getContext("2d", { willReadFrequently: true }), state, [0, 0, size.width, size.height]);
    return canvas.toDataURL(original.type === "image/png" ? original.type : "image/jpeg", 0.95);
  }

  #captions(states) {
    const size = TEXT_SIZE * this.zoom;
    const drawn = states.flatMap(({ caption, place: [x, y, width] }) => {
      const lines = caption ? wrap(caption, width - 2 * size, size) : [];
      const box = { x: x + size / 2, y: y + size / 2, width: Math.max(...lines.map((line) => widthOf(line, size))) + size, height: (lines.length * LEADING + 0.3) * size };
      const words = lines.map((line, index) => text(line, x + size, box.y + (index * LEADING + 1.15) * size, "white", { size }));
      return caption ? [tag("rect", { ...box, rx: size / 3, fill: "#141821", "fill-opacity": 0.72 }), ...words] : [];
    });
    return drawn.join("");
  }
}

const image = (source, place) => tag("image", { ...place, preserveAspectRatio: "none", "xlink:href": source });

function heatCanvas({ root, style, draw }, width, height) {
  const scale = draw ? 1 : Math.min(1, LARGEST_HEAT / Math.max(width, height));
  const canvas = element("canvas", { width: Math.ceil(width * scale) || 1, height: Math.ceil(height * scale) || 1 });
  if (root) paint(canvas, root, style);
  draw?.(canvas);
  return canvas;
}

/** The mark of simulated data is there even when the title is not. */
function heading(title, subtitle, simulated, { pixels, padding, titleSize }, colours) {
  const room = pixels - 2 * padding;
  const parts = [];
  let y = padding;
  const write = (line, x, fill, look) => parts.push(text(line, x, y + look.size, fill, look));
  for (const line of title ? wrap(title, room, titleSize, 700) : []) {
    write(line, padding, colours.ink, { size: titleSize, weight: 700 });
    y += titleSize * LEADING;
  }
  const mark = simulated ? widthOf(SIMULATED, TEXT_SIZE, 700) + TEXT_SIZE : 0;
  if (simulated) write(SIMULATED, pixels - padding, colours.muted, { size: TEXT_SIZE, weight: 700, anchor: "end" });
  for (const line of subtitle || simulated ? wrap(subtitle, room - mark) : []) {
    if (line) write(line, padding, colours.muted, { size: TEXT_SIZE });
    y += TEXT_SIZE * LEADING;
  }
  return { markup: parts.join(""), bottom: y + (title ? 10 : 2) };
}
