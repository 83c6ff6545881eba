// The ways to put tiles into rows and columns, and the one that shows them largest in a given room.

import { fitted, framesOf, isLong, zoomed } from "./frames.js";
import { LINE, differences } from "./titles.js";

const [GAP, GAP_OF_TILES_IN_PARTS, UNDER_TITLE, BETWEEN_BLOCKS] = [8, 24, 3, 10];
const BOLD = 600;
// What an arrangement must gain in size to be worth it.
const WORTH = { otherRows: 1.15, shortTitles: 1.5, cutTitles: 1.15, noTables: 100 };
const LEAST_BESIDE_TABLE = 56;

const most = (numbers) => Math.max(0, ...numbers);
const heightOf = (lines) => (lines.length ? lines.length * LINE + UNDER_TITLE : 0);
const sizeOf = ({ box }) => box.slice(2);

/** The lengths of row that leave no more gaps than their number of rows needs. */
const evenLengths = (count) => [...new Set(Array.from({ length: count }, (_, rows) => Math.ceil(count / (rows + 1))))];

/** A plan gives each tile's `[column, row]`, and the titles over columns and before rows. */
function plans(tiles, table) {
  if (!table) {
    const own = tiles.filter(({ box }) => box[1] < tiles[0].box[1] + tiles[0].box[3]).length;
    return [...new Set([own, ...evenLengths(tiles.length)])].map((length) => ({
      cells: tiles.map((_, index) => [index % length, Math.floor(index / length)]),
      isOwn: length === own,
      over: [],
      before: [],
    }));
  }
  const [columns, rows] = [0, 1].map((axis) => 1 + most(table.cells.map((cell) => cell[axis])));
  const stacked = evenLengths(columns).map((length) => inBlocks(table, ([x, y]) => [x % length, y + rows * Math.floor(x / length)], [length, rows]));
  const abreast = evenLengths(rows).map((length) => inBlocks(table, ([x, y]) => [x + columns * Math.floor(y / length), y % length], [columns, length]));
  return [{ ...stacked[0], isOwn: true }, ...stacked.slice(1), ...abreast.slice(1)];
}

/** A table that is cut into blocks of this size, each of which repeats its titles. */
function inBlocks({ cells, columns, rows }, moved, block) {
  const titles = (texts, axis) => {
    const places = cells.map((cell) => [texts[cell[axis]], moved(cell).map((at, own) => (own === axis ? at : at - (at % block[own])))]);
    return [...new Map(places.filter(([text]) => text).map(([text, cell]) => [String(cell), { text, cell }])).values()];
  };
  return { cells: cells.map(moved), over: titles(columns, 0), before: titles(rows, 1) };
}

/** What a plan comes to in the room. `side` is that of a square as large as a typical image. */
function measured(tiles, plan, [width, height], { ruler, mayCut, briefLabels }, isShort, aside) {
  const [columns, rows] = [0, 1].map((axis) => 1 + most(plan.cells.map((cell) => cell[axis])));
  const starts = (titles, axis) => [...new Set(titles.map(({ cell }) => cell[axis]))];
  const [blocksAcross, blocksDown] = [starts(plan.before, 0), starts(plan.over, 1)];
  const before = plan.before.map(({ text }) => ruler.fitted(text, (0.18 * width) / blocksAcross.length, isShort ? 1 : 3, BOLD));
  const left = before.length && ruler.widest(before.flat()) + GAP;
  const gap = aside === 0 || (mayCut && tiles.some((tile) => isLong(sizeOf(tile)))) ? GAP_OF_TILES_IN_PARTS : GAP;
  const between = (blocks, size) => blocks.length * size + Math.max(blocks.length - 1, 0) * BETWEEN_BLOCKS;
  const across = (width - between(blocksAcross, left) + gap) / columns - gap;
  if (across < 12 && tiles.length > 1) return null;
  const titled = (texts, brief, weight) => {
    const breaksWord = texts.some((text) => (text ?? "").split(/\s/).some((word) => ruler.width(word, weight) > across));
    if (!isShort) return texts.map((text, index) => ruler.wrapped(breaksWord ? text.replace(/.*/, () => brief[index]) : text, across, weight));
    const areWhole = texts.every((text) => ruler.width((text ?? "").split("\n")[0], weight) <= across);
    return (areWhole ? texts : brief).map((text) => ruler.shortened(text, across, weight));
  };
  const columnTitles = plan.over.map(({ text }) => text);
  const [titles, over] = [titled(tiles.map(({ label }) => label), briefLabels), titled(columnTitles, differences(columnTitles), BOLD)];
  const [above, top] = [titles, over].map((all) => most(all.map(heightOf)));
  const rowGap = above ? (isShort ? GAP / 2 : GAP) : gap;
  const down = (height - between(blocksDown, top) + rowGap) / rows - rowGap - above;
  const table = aside === null ? [0, 0] : tiles[0].aside.size;
  const room = [across, down].map((length, axis) => length - (axis === aside ? table[axis] + GAP : 0));
  const fits = tiles.map((tile) => fitted(sizeOf(tile), room, mayCut));
  const side = fits.reduce((total, { size }) => total + Math.sqrt(size[0] * size[1]), 0) / fits.length;
  const isTooTight = table[0] > across || table[1] > down || (aside !== null && side < LEAST_BESIDE_TABLE) || most(before.map(heightOf)) > down + above;
  const isShortened = isShort && tiles.some(({ label }, index) => (label || "") !== (titles[index][0]?.text ?? ""));
  const isNameless = tiles.some(({ label }, index) => label?.trim() && !titles[index].length);
  const isLeftOut = aside === null && !!tiles[0].aside;
  const isCutShort = isShort && titles.some(([line]) => line?.text.includes("…"));
  const cost = (plan.isOwn ? 1 : WORTH.otherRows) * (isShort ? WORTH.shortTitles : 1) * (isCutShort ? WORTH.cutTitles : 1) * (isLeftOut || isNameless ? WORTH.noTables : 1);
  const parts = { columns, rows, blocksAcross, blocksDown, before, over, titles, left, top, above, gap, rowGap, across, aside, table, room, fits };
  const [overCells, beforeCells] = [plan.over, plan.before].map((all) => all.map(({ cell }) => cell));
  return { cells: plan.cells, overCells, beforeCells, ...parts, side, isShortened, isLeftOut, score: isTooTight ? 0 : side / cost };
}

export function bestGrid(tiles, table, room, given) {
  const options = { ...given, briefLabels: differences(tiles.map(({ label }) => label)) };
  const asides = tiles[0].aside ? [1, 0, null] : [null]; // the axis along which a tile's table lies
  const tried = plans(tiles, table).flatMap((plan) => [false, true].flatMap((isShort) => asides.map((aside) => measured(tiles, plan, room, options, isShort, aside))));
  return tried.filter(Boolean).reduce((best, grid) => (grid.score > best?.score || !best ? grid : best), null) ?? measured(tiles.slice(0, 1), plans(tiles.slice(0, 1))[0], room, options, true, null);
}

/**
 * A grid drawn close together, from the origin: its `size`, its `labels`, and for each tile its
 * `frames`, the `room` that they may grow into, and the rectangle of its table.
 */
export function placed(tiles, grid, zoom, { ruler }) {
  const { aside, table, room, gap, rowGap, above, left, top } = grid;
  const fits = grid.fits.map((fit, index) => (zoom ? zoomed(sizeOf(tiles[index]), room, fit, zoom) : fit));
  const images = [0, 1].map((axis) => most(fits.map(({ size }) => size[axis])));
  const body = images.map((length, axis) => (axis === aside ? length + GAP + table[axis] : Math.max(length, table[axis])));
  const wordy = ruler.widest([...grid.titles, ...grid.over].flat());
  const cell = [Math.min(Math.max(body[0], wordy + GAP), grid.across), Math.max(body[1], most(grid.before.map(heightOf)) - above)];
  const passed = (blocks, at, size) => blocks.filter((start) => start <= at).reduce((total, start) => total + size + (start && BETWEEN_BLOCKS), 0);
  const cornerOf = ([column, row]) => [column * (cell[0] + gap) + passed(grid.blocksAcross, column, left), row * (above + cell[1] + rowGap) + above + passed(grid.blocksDown, row, top)];
  const written = (lines, x, bottom, anchor) => lines.map((line, index) => ({ ...line, x, y: bottom - (lines.length - 1 - index) * LINE, anchor }));

  const labels = [];
  const shown = fits.map((fit, index) => {
    const [x, y] = cornerOf(grid.cells[index]);
    const slot = aside === 0 ? [x + (cell[0] - body[0]) / 2, images[0]] : [x, cell[0]];
    const corner = [slot[0] + (slot[1] - fit.size[0]) / 2, y + (above ? 0 : (images[1] - fit.size[1]) / 2)];
    const centre = aside === 0 && wordy > images[0] ? x + cell[0] / 2 : corner[0] + fit.size[0] / 2;
    labels.push(...written(grid.titles[index], centre, y - UNDER_TITLE - 3, "middle"));
    const tableAt = aside === 0 ? [slot[0] + images[0] + GAP, y + (cell[1] - table[1]) / 2] : [x + (cell[0] - table[0]) / 2, y + images[1] + GAP];
    return { tile: tiles[index], room, frames: framesOf(sizeOf(tiles[index]), fit, corner, zoom?.centre), aside: aside === null ? null : [...tableAt, ...table] };
  });
  grid.over.forEach((lines, index) => {
    const [x, y] = cornerOf(grid.overCells[index]);
    labels.push(...written(lines, x + cell[0] / 2, y - above - UNDER_TITLE - 3, "middle"));
  });
  grid.before.forEach((lines, index) => {
    const [x, y] = cornerOf(grid.beforeCells[index]);
    labels.push(...written(lines, x - GAP, y + (cell[1] + lines.length * LINE) / 2 - 4, "end"));
  });
  return { shown, labels, size: cornerOf([grid.columns - 1, grid.rows - 1]).map((start, axis) => start + cell[axis]) };
}
