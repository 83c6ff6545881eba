// What stands under a mosaic: its colour scales, and a word on how it is shown.

import { TEXT_SIZE, linesOf, tag, text } from "../export/svg.js";
import { coloursOf, rgbAt } from "../heat.js";
import { LINE } from "./titles.js";

const [LONGEST_BAR, SHORTEST_BAR, THICKNESS, BETWEEN, ABOVE] = [280, 190, 7, 36, 6];
const BAR_HEIGHT = THICKNESS + LINE + 4;

let gradients = 0;

export const colourBarOf = (trace) => trace.colorbar ?? trace.marker?.colorbar;

/** Each has a `title`, and a scale also has `stops` and `ticks`, at places from 0 to 1. */
export function keysOf({ data }, style) {
  return data.filter(colourBarOf).map((trace) => {
    const { title, tickvals = [], ticktext = tickvals } = colourBarOf(trace);
    const [low, high] = trace.marker ? [trace.marker.cmin, trace.marker.cmax] : [trace.zmin, trace.zmax];
    const ticks = tickvals.map((value, index) => [(value - low) / (high - low), String(ticktext[index])]);
    if (!trace.meta?.scale) return { title: title?.text ?? "", ticks, stops: (trace.marker ?? trace).colorscale };
    if (style.look === "reveal") return { title: `Clear where ${Math.round(100 * style.share)}% of the attention fell` };
    const colours = coloursOf(style);
    return { title: title.text, ticks, stops: colours.map((_, index) => index / (colours.length - 1)).map((place) => [place, `rgb(${rgbAt(colours, place)})`]) };
  });
}

/** Scales side by side where they fit, and then the notes. `draw(middle, top, colour, anchor)` gives SVG. */
export function arrangeKeys(keys, notes, width, ruler) {
  const wrapped = (words, room) => linesOf(words, (line) => ruler.width(line) <= room);
  const abreast = keys.length * (SHORTEST_BAR + BETWEEN) <= width ? Math.max(keys.length, 1) : 1;
  const room = Math.min(width / abreast - (abreast > 1 ? BETWEEN / 2 : 0), LONGEST_BAR + BETWEEN);
  const titles = keys.map(({ title }) => wrapped(title, room));
  const lines = Math.max(0, ...titles.map(({ length }) => length));
  const step = ABOVE + lines * LINE + BAR_HEIGHT;
  const [scalesHeight, noted] = [Math.ceil(keys.length / abreast) * step, notes.flatMap((note) => wrapped(note, width))];

  function draw(middle, top, fill, anchor = "middle") {
    const write = (words, x, y, own = anchor) => text(words, own === "start" ? middle - width / 2 : x, y + TEXT_SIZE, fill, { anchor: own, font: ruler.font });
    const scales = keys.map(({ stops, ticks }, index) => {
      const x = anchor === "start" ? middle + (room - BETWEEN - width) / 2 : middle + ((index % abreast) - (abreast - 1) / 2) * (room + BETWEEN / 2);
      const y = top + Math.floor(index / abreast) * step + ABOVE + lines * LINE + 2;
      const heading = titles[index].map((line, at) => write(line, x, y - 2 - (titles[index].length - at) * LINE));
      if (!stops) return heading.join("");
      const [id, length] = [`scale-${gradients++}`, room - BETWEEN];
      const gradient = tag("linearGradient", { id }, ...stops.map(([offset, colour]) => tag("stop", { offset, "stop-color": colour })));
      const bar = tag("rect", { x: x - length / 2, y, width: length, height: THICKNESS, rx: THICKNESS / 2, fill: `url(#${id})` });
      const numbers = apart(ticks, length, ruler).map(([place, words]) => write(words, x + (place - 0.5) * length, y + THICKNESS + 1, "middle"));
      return [...heading, gradient, bar, ...numbers].join("");
    });
    return [...scales, ...noted.map((line, index) => write(line, middle, top + scalesHeight + 3 + index * LINE))].join("");
  }

  const widest = Math.max(keys.length && abreast * (room + BETWEEN / 2) - BETWEEN / 2, ...noted.map((line) => ruler.width(line)));
  return { width: widest, height: scalesHeight + (noted.length && noted.length * LINE + 3), draw };
}

/** The ticks whose numbers do not touch, with the middle and the ends first. */
function apart(ticks, length, ruler) {
  const kept = [];
  const isClear = ([place, words]) => kept.every(([other, its]) => Math.abs(place - other) * length > (ruler.width(words) + ruler.width(its)) / 2 + 5);
  for (const tick of [ticks.find(([, words]) => words === "0"), ticks.at(-1), ...ticks]) if (tick && isClear(tick)) kept.push(tick);
  return kept;
}
