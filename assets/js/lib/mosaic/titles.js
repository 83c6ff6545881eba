// The titles of tiles, fitted to the width that they have.

import { LEADING, TEXT_SIZE, linesOf, widthOf } from "../export/svg.js";

export const LINE = Math.round(TEXT_SIZE * LEADING);

/** The first lines without the words that all begin or end with: "007" of "advert_007.jpg". */
export function differences(titles) {
  const all = titles.map((title) => (title ?? "").split("\n")[0].match(/\p{L}+|\d+|./gu) ?? []);
  const isShared = (at) => all.every((words) => words.length > 1 && words.at(at) === all[0].at(at));
  while (all.length > 1 && isShared(-1)) for (const words of all) words.pop();
  while (all.length > 1 && isShared(0)) for (const words of all) words.shift();
  return all.map((words) => words.join(""));
}

/** Measures in one font, and remembers: every arrangement that is tried asks about every title. */
export class Ruler {
  #widths = new Map();

  constructor(font) {
    this.font = font;
  }

  width(text, weight = 400) {
    const key = weight + text;
    if (!this.#widths.has(key)) this.#widths.set(key, widthOf(text, TEXT_SIZE, weight, this.font));
    return this.#widths.get(key);
  }

  /** Lines of `{ text, weight, muted }`. All but a title's first line are small print. */
  wrapped(title, room, weight = 400) {
    const lines = (title ?? "").split("\n").filter((line) => line.trim());
    return lines.flatMap((line, index) => linesOf(line, (text) => this.width(text, weight) <= room).map((text) => ({ text, weight, muted: index > 0 })));
  }

  /** The first line alone, without its middle if need be: names of files differ at either end. */
  shortened(title, room, weight = 400) {
    const [line] = (title ?? "").split("\n");
    const letters = [...line];
    let [text, kept] = [line, Math.min(letters.length, Math.ceil((letters.length * room) / this.width(line, weight)))];
    while (this.width(text, weight) > room && --kept > 1) text = [...letters.slice(0, kept >> 1), "…", ...letters.slice(-Math.ceil(kept / 2))].join("");
    return text && this.width(text, weight) <= room ? [{ text, weight }] : [];
  }

  /** Wrapped where that takes at most so many lines. */
  fitted(title, room, mostLines, weight) {
    const lines = this.wrapped(title, room, weight);
    return lines.length <= mostLines ? lines : this.shortened(title, room, weight);
  }

  widest(lines) {
    return Math.max(0, ...lines.map(({ text, weight }) => this.width(text, weight)));
  }
}
