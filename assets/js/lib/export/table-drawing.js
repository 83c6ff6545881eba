// A table (heatdash/figures/table.py) as SVG, ruled as journals rule theirs.

import { LEADING, TEXT_SIZE, tag, text, widthOf, wrap } from "./svg.js";

const LINE = TEXT_SIZE * LEADING;
const PAD = 7;
const WIDEST_CELL = 300;
const MOST_ZOOM_ON_SLIDES = 1.5;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Each column's width: as its texts need, or wrapped at the widest that lets all fit, down to its longest word. */
function widthsOf(columns, room) {
  const widest = (texts) => Math.min(Math.max(...texts.map((words) => widthOf(words, TEXT_SIZE, 700))), WIDEST_CELL) + 2 * PAD + 1;
  const needs = columns.map(({ name, texts }) => [widest([name, ...texts].flatMap((words) => words.split(" "))), widest([...name.split(" "), ...texts])]);
  const upTo = (most) => needs.map(([least, whole]) => Math.max(least, Math.min(whole, most)));
  let most = WIDEST_CELL + 2 * PAD + 1;
  while (most > 0 && sum(upTo(most)) > room) most -= 5;
  return upTo(most);
}

/** Gives what `drawFigure` gives. Rows and columns that find no room are counted in a last line. */
export function drawTable(whole, room, colours) {
  const table = { ...whole, columns: [...whole.columns] };
  let natural;
  while (sum((natural = widthsOf(table.columns, room.width / room.leastZoom))) > room.width / room.leastZoom && table.columns.length > 1) table.columns.pop();
  const needed = sum(natural);
  const rows = [table.columns.map(({ name }) => name), ...(table.columns[0]?.texts ?? []).map((_, row) => table.columns.map(({ texts }) => texts[row]))];
  const forRows = room.height / (rows.length * (LINE + PAD) + 2 * LINE + 2);
  const zoom = Math.max(Math.min(room.fill ? MOST_ZOOM_ON_SLIDES : 1, room.width / needed, forRows), room.leastZoom);
  const width = room.width / zoom;
  const widths = natural.map((own) => own + (width - needed) / natural.length);
  const hasAllColumns = table.columns.length === whole.columns.length;

  const rule = (y, stroke) => tag("path", { d: `M0 ${y}H${width}`, stroke, "stroke-width": 0.8 });
  const parts = [rule(0.5, colours.ink)];
  let [y, shown] = [0, 0];
  for (const [row, cells] of rows.entries()) {
    const weights = table.columns.map(({ strong }) => (!row || strong.includes(row - 1) ? 700 : 400));
    const lines = cells.map((cell, column) => wrap(cell, widths[column] - 2 * PAD, TEXT_SIZE, weights[column]));
    const height = Math.max(...lines.map(({ length }) => length)) * LINE + PAD;
    if (y + height + (row < table.rows || !hasAllColumns ? LINE : 0) > room.height / zoom) break;
    if (row) parts.push(rule(y, row === 1 ? colours.ink : colours.rule));
    let x = 0;
    table.columns.forEach(({ numbers }, column) => {
      const [left, anchor] = numbers ? [x + widths[column] - PAD, "end"] : [x + PAD, "start"];
      parts.push(...lines[column].map((line, index) => text(line, left, y + LINE * (index + 1), colours.ink, { weight: weights[column], anchor })));
      x += widths[column];
    });
    [y, shown] = [y + height, row];
  }
  parts.push(rule(y, colours.ink));
  const counts = [shown < table.rows && `${shown} of ${table.rows.toLocaleString("en")} rows`, !hasAllColumns && `${table.columns.length} of ${whole.columns.length} columns`].filter(Boolean);
  if (counts.length) parts.push(text(`The first ${counts.join(" and ")}`, PAD, (y += LINE) - 2, colours.muted));
  return { markup: parts.join(""), width, height: y + 2, zoom };
}
