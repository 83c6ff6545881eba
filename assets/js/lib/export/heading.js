// The title and subtitle of a picture, and the mark of simulated data, which is there even when they are not.

import { LEADING, TEXT_SIZE, text, widthOf, wrap } from "./svg.js";

const SIMULATED = "Simulated data";

/** `{ markup, height }`, from the origin. As a column beside a figure, it ends with that figure's `keys`. */
export function heading({ title, subtitle, simulated }, width, { titleSize }, colours, keys = null) {
  const parts = [];
  let y = 0;
  const write = (line, x, fill, look) => parts.push(text(line, x, y + look.size, fill, look));
  const size = keys ? 1.15 * titleSize : titleSize;
  for (const line of title ? wrap(title, width, size, 700) : []) {
    write(line, 0, colours.ink, { size, weight: 700 });
    y += size * LEADING;
  }
  if (keys) y += 8;
  const isMarkBeside = simulated && !keys;
  const mark = isMarkBeside ? widthOf(SIMULATED, TEXT_SIZE, 700) + TEXT_SIZE : 0;
  if (isMarkBeside) write(SIMULATED, width, colours.muted, { size: TEXT_SIZE, weight: 700, anchor: "end" });
  for (const line of subtitle || isMarkBeside ? wrap(subtitle, width - mark) : []) {
    if (line) write(line, 0, colours.muted, { size: TEXT_SIZE });
    y += TEXT_SIZE * LEADING;
  }
  if (!keys) return { markup: parts.join(""), height: y && y + (title ? 10 : 2) };
  if (simulated) write(SIMULATED, 0, colours.muted, { size: TEXT_SIZE, weight: 700 });
  y += TEXT_SIZE * LEADING * (simulated ? 2 : 1);
  return { markup: parts.join("") + keys.draw(width / 2, y, colours.muted, "start"), height: y + keys.height };
}
