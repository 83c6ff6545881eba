// Gaze that plays on its image (heatdash/analyses/sequences/replay.py).
//
// Times are on the slider's axis, and `usual` is how long the median fixation lasts there.

import { unpack } from "./heat.js";
import { view } from "./view.js";

const KEY = "replay.at";
const TRAIL = 1.5; // usual fixations, for which a saccade stays in sight
const LINGER = 0.4; // usual fixations, for which a dot bridges the gap to the next
const HALO = "rgba(255,255,255,0.8)";

export function gaze(motion) {
  const time = view.number(KEY, motion.opening, ...motion.range);
  const trials = trialsOf(motion).map((fixations) => fixations.filter(({ start }) => start <= time));
  const draw = (canvas, [left, top, width, height]) => {
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.lineCap = pen.lineJoin = "round";
    const stage = { pen, time, unit: Math.sqrt(canvas.width * canvas.height) / 100, at: ({ x, y }) => [left + x * width, top + y * height] };
    (trials.length > 1 ? drawDots : drawScanpath)(stage, trials, motion);
  };
  return { draw, caption: motion.byOrder ? `Fixation ${Math.ceil(time - 0.5) || 1}` : `${time.toFixed(1)} s` };
}

const unpacked = new WeakMap();

function trialsOf(motion) {
  if (!unpacked.has(motion)) {
    const [numbers, { offsets }] = [unpack(motion.fixations), motion];
    const fixation = (row) => ({ x: numbers[4 * row], y: numbers[4 * row + 1], start: numbers[4 * row + 2], end: numbers[4 * row + 3] });
    unpacked.set(motion, offsets.slice(1).map((end, trial) => Array.from({ length: end - offsets[trial] }, (_, i) => fixation(offsets[trial] + i))));
  }
  return unpacked.get(motion);
}

/** Its area grows with the time that the fixation has lasted so far. */
const grown = ({ start, end }, time, usual) => Math.min(Math.max(Math.sqrt((Math.min(end, time) - start) / usual), 0.45), 3);

function line(pen, points, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

function disc(pen, centre, radius, colour, edge) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: "white", lineWidth: edge });
  pen.beginPath();
  pen.arc(...centre, radius, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}

function drawDots({ pen, time, unit, at }, trials, { usual, byOrder, colours: [colour] }) {
  const size = unit * Math.min(Math.max(12 / Math.sqrt(trials.length), 1), 2.4);
  const crowding = Math.min(1, 8 / Math.sqrt(trials.length));
  for (const fixations of trials) {
    for (let i = fixations.length - 1, age; i > 0 && (age = (time - fixations[i].start) / usual / (byOrder ? 1 : TRAIL)) < 1; i--) {
      pen.globalAlpha = 0.6 * crowding * (1 - age);
      line(pen, [fixations[i - 1], fixations[i]].map(at), colour, size / 5);
    }
  }
  pen.globalAlpha = 0.85;
  for (const last of trials.map((fixations) => fixations.at(-1))) {
    if (last && time <= last.end + (byOrder ? 0 : LINGER * usual)) disc(pen, at(last), size * (byOrder ? 1 : grown(last, time, usual)), colour, unit / 5);
  }
}

function drawScanpath({ pen, time, unit, at }, [fixations], { usual, byOrder, firstNumber, colours: [colour, present] }) {
  line(pen, fixations.map(at), HALO, 0.7 * unit);
  line(pen, fixations.map(at), colour, 0.3 * unit);
  Object.assign(pen, { font: `700 ${2.1 * unit}px Inter, Arial, sans-serif`, textAlign: "center", textBaseline: "middle" });
  fixations.forEach((fixation, index) => {
    pen.globalAlpha = 0.8;
    disc(pen, at(fixation), 2.5 * unit * (byOrder ? 1 : grown(fixation, time, usual)), time < fixation.end ? present : colour, 0.3 * unit);
    Object.assign(pen, { globalAlpha: 1, fillStyle: "white" });
    pen.fillText(firstNumber + index, ...at(fixation));
  });
}
