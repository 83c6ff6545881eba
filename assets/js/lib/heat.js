// Painting heat maps. Plotly's own smoothing manages 20 frames a second; a canvas manages 60.
// The rules are those of heatdash/figures/mosaic.py, which sends its constants along.

import { Recent } from "./recent.js";

const decoded = new WeakMap();

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** The numbers of an array made by `figures.figure.packed`. */
export function unpack(packed) {
  if (!decoded.has(packed)) decoded.set(packed, new Float32Array(bytesOf(packed.bdata).buffer));
  return decoded.get(packed);
}

const sorted = new WeakMap();

/** The lowest root density inside the smallest region that holds `share` of the attention. */
export function threshold(root, share) {
  if (!sorted.has(root)) sorted.set(root, root.toSorted());
  const ordered = sorted.get(root);
  let rest = 0;
  for (const value of ordered) rest += share * value * value;
  let index = ordered.length;
  while (rest > 0 && index > 0) rest -= ordered[--index] ** 2;
  return ordered[Math.min(index, ordered.length - 1)];
}

const OVERSHOOT = 1.25; // how far a Catmull–Rom curve can rise above its four cells
const SHADES = 256;
const palettes = {};

function shades(colours) {
  const stops = colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  return Uint32Array.from({ length: SHADES }, (_, shade) => {
    const place = (shade / (SHADES - 1)) * (stops.length - 1);
    const low = Math.min(Math.floor(place), stops.length - 2);
    const [red, green, blue] = stops[low].map((from, i) => from + (stops[low + 1][i] - from) * (place - low));
    return red | (green << 8) | (blue << 16);
  });
}

/** For each pixel along an axis, the four cells around it and their Catmull–Rom weights. */
function taps(cells, pixels) {
  const index = new Int32Array(4 * pixels);
  const weight = new Float32Array(4 * pixels);
  for (let pixel = 0; pixel < pixels; pixel++) {
    const place = ((pixel + 0.5) * cells) / pixels - 0.5;
    const first = Math.floor(place) - 1;
    for (let tap = 0; tap < 4; tap++) {
      const away = Math.abs(place - first - tap);
      index[4 * pixel + tap] = Math.min(Math.max(first + tap, 0), cells - 1);
      weight[4 * pixel + tap] = away < 1 ? 1 + away * away * (1.5 * away - 2.5) : 2 + away * (away * (2.5 - 0.5 * away) - 4);
    }
  }
  return { index, weight };
}

const images = new Recent(40e6);
const numbers = new WeakMap();
let count = 0;

/** Fill a canvas with the colours of a grid of root densities, which has `root.columns` in a row. */
export function paint(canvas, root, style) {
  const { width, height } = canvas;
  if (!numbers.has(root)) numbers.set(root, count++);
  const key = JSON.stringify([numbers.get(root), width, height, style]);
  canvas.getContext("2d").putImageData(images.get(key) ?? images.set(key, coloured(root, width, height, style), 4 * width * height), 0, 0);
}

function coloured(root, width, height, { top, colours, share, opacity, fadeFrom }) {
  const cells = root.columns;
  const [across, down] = [taps(cells, width), taps(root.length / cells, height)];
  const colour = (palettes[colours] ??= shades(colours));
  const edge = Math.min(threshold(root, share), top);
  const [faint, fade, toShade] = [fadeFrom * edge, (1 - fadeFrom) * edge, (SHADES - 1) / top];
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const line = new Float32Array(cells);
  for (let y = 0; y < height; y++) {
    line.fill(0);
    for (let tap = 4 * y; tap < 4 * y + 4; tap++) {
      const [start, weight] = [down.index[tap] * cells, down.weight[tap]];
      for (let cell = 0; cell < cells; cell++) line[cell] += weight * root[start + cell];
    }
    // Most of a map is too faint to show, so only the pixels near its other cells are visited.
    const shows = (value) => OVERSHOOT * value > faint;
    const [first, last] = [line.findIndex(shows), line.findLastIndex(shows)];
    const end = first < 0 ? 0 : Math.min(((last + 3) * width) / cells, width);
    for (let x = Math.max(Math.floor(((first - 2) * width) / cells), 0); x < end; x++) {
      let value = 0;
      for (let tap = 4 * x; tap < 4 * x + 4; tap++) value += across.weight[tap] * line[across.index[tap]];
      if (value <= faint) continue;
      const alpha = 255 * opacity * Math.min((value - faint) / fade, 1);
      pixels[y * width + x] = colour[Math.min(value * toShade, SHADES - 1) | 0] | (alpha << 24);
    }
  }
  return image;
}
