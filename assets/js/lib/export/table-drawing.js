// A table (heatdash/figures/table.py) as SVG, ruled as journals rule theirs.

import { LEADING, TEXT_SIZE, tag, text, widthOf, wrap } from "./svg.js";

const LINE = TEXT_SIZE * LEADING;
const [PAD, MOST_PAD_IN_ROW] = [7, 18];
const BOLD = 700;
const WIDEST_CELL = 420;
const MOST_ZOOM_ON_SLIDES = 1.5;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const widest = (texts) => Math.min(Math.max(...texts.map((words) => widthOf(words, TEXT_SIZE, BOLD))), WIDEST_CELL) + 2 * PAD + 1;

/** A heading in brackets, such as "(SD)", belongs with the number to its left. */
const isAside = ({ numbers, label }) => !!numbers && label.startsWith("(");

/** Each column's width: as its texts need, or wrapped at the widest that lets all fit, down to a word or a number. */
function widthsOf(columns, room) {
  const needs = columns.map(({ label, texts, numbers }) => [widest([...label.split(" "), ...texts.flatMap((words) => (numbers ? words : words.split(" ")))]), widest([label, ...texts])]);
  const upTo = (most) => needs.map(([least, whole]) => Math.max(least, Math.min(whole, most)));
  let most = WIDEST_CELL + 2 * PAD + 1;
  while (most > 0 && sum(upTo(most)) > room) most -= 5;
  return upTo(most);
}

/** The columns that fit. Those under one heading stay or go together. */
function columnsIn({ columns, spans }, room) {
  let end = 0;
  const ends = spans?.length ? spans.flatMap(([words, count]) => (words ? (end += count) : Array.from({ length: count }, () => ++end))) : columns.map(() => ++end);
  return columns.slice(0, ends.findLast((count) => sum(widthsOf(columns.slice(0, count), room)) <= room) ?? 1);
}

/** Gives what `drawFigure` gives. Rows and columns that find no room are counted in a last line. */
export function drawTable(table, room, colours) {
  const columns = columnsIn(table, room.width / room.leastZoom);
  const count = table.columns[0]?.texts.length ?? 0;
  const lineCount = 1 + count + Boolean(table.spans?.length);
  const forRows = room.height / (lineCount * (LINE + PAD) + 2 * LINE + 2);
  const zoom = Math.max(Math.min(room.fill ? MOST_ZOOM_ON_SLIDES : 1, room.width / sum(widthsOf(columns, room.width)), forRows), room.leastZoom);
  const [width, height] = [room.width / zoom, room.height / zoom];
  const natural = widthsOf(columns, width + 0.01);
  const widths = natural.map((own, at) => own + (isAside(columns[at]) ? 0 : (width - sum(natural)) / columns.filter((column) => !isAside(column)).length));
  const starts = widths.map((_, at) => sum(widths.slice(0, at)));
  const pad = room.fill ? Math.min(Math.max((0.6 * height) / lineCount - LINE, PAD), MOST_PAD_IN_ROW) : PAD;

  const rule = (y, stroke, from = 0, to = width) => tag("path", { d: `M${from} ${y}H${to}`, stroke, "stroke-width": 0.8 });
  const write = (lines, x, top, look) => lines.map((line, index) => text(line, x, top + LINE * (index + 1) - 3.5, colours.ink, look));
  const parts = [rule(0.5, colours.ink)];
  let [y, shown] = [0, 0];

  let end = 0;
  const spanners = (table.spans?.length ? table.spans : []).map(([words, across]) => ({ words, from: starts[end], to: starts[(end += across)] ?? width })).filter(({ words, from }) => words && from !== undefined);
  for (const one of spanners) one.lines = wrap(one.words, one.to - one.from - PAD, TEXT_SIZE, BOLD);
  if (spanners.length) y = Math.max(...spanners.map(({ lines }) => lines.length)) * LINE + pad;
  for (const { lines, from, to } of spanners) parts.push(...write(lines, (from + to) / 2, y - pad / 2 - lines.length * LINE, { weight: BOLD, anchor: "middle" }), rule(y, colours.ink, from + PAD, to - PAD));

  for (let row = -1; row < count; row++) {
    const weights = columns.map(({ strong }) => (row < 0 || strong.includes(row) ? BOLD : 400));
    const cells = columns.map(({ label, texts }, at) => (row < 0 ? label : at < table.repeats?.[row] ? "" : texts[row]));
    const lines = cells.map((cell, at) => wrap(cell, widths[at] - 2 * PAD, TEXT_SIZE, weights[at]));
    const tall = Math.max(...lines.map(({ length }) => length)) * LINE + pad;
    if (y + tall + (row + 1 < table.rows || columns.length < table.columns.length ? LINE : 0) > height) break;
    if (row >= 0) parts.push(rule(y, row ? colours.rule : colours.ink));
    columns.forEach((column, at) => {
      const [x, anchor] = isAside(column) ? [starts[at] - 3, "start"] : column.numbers ? [starts[at] + widths[at] - PAD, "end"] : [starts[at] + PAD, "start"];
      parts.push(...write(cells[at] ? lines[at] : [], x, row < 0 ? y + tall - pad / 2 - lines[at].length * LINE : y + pad / 2, { weight: weights[at], anchor }));
    });
    [y, shown] = [y + tall, row + 1];
  }
  parts.push(rule(y, colours.ink));
  const counts = [shown < table.rows && `${shown} of ${table.rows.toLocaleString("en")} rows`, columns.length < table.columns.length && `${columns.length} of ${table.columns.length} columns`].filter(Boolean);
  if (counts.length) parts.push(text(`The first ${counts.join(" and ")}`, PAD, (y += LINE) - 2, colours.muted));
  return { markup: parts.join(""), width, height: y + 2, zoom };
}
