// Mantine's fields report a moment after the last key. A click on Save must not overtake that, so
// leaving a field reports it at once.

import { delegate } from "./dom.js";
import { view } from "./view.js";

const TYPED = "input[data-typed]";
const unreported = new Set();
const reportedEarly = new Map();

delegate("input", TYPED, (field) => unreported.add(field.dataset.typed));
delegate("focusin", TYPED, (field) => reportedEarly.delete(field.dataset.typed));
delegate("focusout", TYPED, (field) => {
  const key = field.dataset.typed;
  if (!unreported.delete(key)) return;
  view.set({ [key]: field.value });
  reportedEarly.set(key, view.get(key));
});

/** A late report must not bring back what a save has cleared meanwhile. */
export function report(key, value) {
  const isOvertaken = reportedEarly.has(key) && reportedEarly.get(key) !== view.get(key);
  reportedEarly.delete(key);
  if (!isOvertaken) view.set({ [key]: value });
}
