// Mantine's fields (heatdash/web/controls.py), and what people enter in them.
//
// A field is read from the page after each thing that a person does to it. Dash's own reports come
// late, and cannot tell a person's change from the server's, so a reply could undo a pick.

import { view } from "./view.js";

const QUIET_MS = 400; // after the last key
const DIVIDER = "\u001f"; // between a list's picks, in its hidden input
const KEYED = `input[id^='{"field"'], input[id^='{"switch"']`;

let touched = null; // the field of the latest event, and what it held before
let typing = null; // the keyed field that is being typed in: { input, timer, isOverruled }
const unsent = new WeakSet(); // forms' fields that have been typed in
const listeners = new Set();

const keyOf = (input) => Object.values(JSON.parse(input.id))[0];
const picksOf = (input) => input.closest("label.field")?.querySelector("input[type=hidden]");
const isTyped = (input) => input.type !== "checkbox" && !picksOf(input);

function textOf(input) {
  if (input.type === "checkbox") return input.checked;
  if (input.inputMode === "decimal") return input.value.replace(/[^\d.-]/g, ""); // without its unit
  return (picksOf(input) ?? input).value;
}

/** `listener(input, isOverruled)` hears when a field may no longer show what the server gave it. */
export const onEntered = (listener) => listeners.add(listener);

function report(input) {
  const [key, text] = [keyOf(input), textOf(input)];
  const changes = { [key]: picksOf(input) ? text.split(DIVIDER) : text };
  // A change of unit takes its number along.
  const { key: measured, sizes, from } = JSON.parse(input.dataset.unitOf ?? "{}");
  if (measured && view.get(measured)) changes[measured] = Number(((view.get(measured) * sizes[view.get(key) ?? from]) / sizes[text]).toPrecision(3));
  for (const listener of listeners) listener(input, false);
  const own = typing;
  typing = null; // or the change would look like someone else's
  view.set(changes);
  typing = own;
}

/** Put into the view whatever was just picked. */
export function catchUp() {
  const { input, before } = touched ?? {};
  touched = null;
  if (!input?.isConnected || textOf(input) === before) return;
  if (!isTyped(input) || input !== document.activeElement) return report(input);
  clearTimeout(typing?.timer);
  const own = (typing = { ...typing, input });
  own.timer = setTimeout(() => ((own.timer = null), report(own.input)), QUIET_MS);
}

function endTyping() {
  const { input, timer, isOverruled } = typing;
  typing = null;
  clearTimeout(timer);
  if (timer) report(input);
  if (isOverruled) for (const listener of listeners) listener(input, true);
}

for (const type of ["pointerdown", "click", "keydown", "beforeinput", "paste", "focusout"]) {
  addEventListener(type, ({ target, key }) => {
    if (!target.closest || (type === "focusout" && isRebuilding)) return;
    const input = target.closest(KEYED) ?? target.closest("label.field")?.querySelector(KEYED);
    catchUp();
    if (typing && target === typing.input && (type === "focusout" || key === "Enter")) endTyping();
    if (type === "beforeinput" && target.matches("input[name]")) unsent.add(target);
    if (!input) return;
    // A box is already ticked when its click comes.
    touched = { input, before: target.type === "checkbox" && type === "click" ? !input.checked : textOf(input) };
    setTimeout(catchUp);
  }, { capture: true });
}

// Back, or a button, has the last word over what was being typed.
view.onChange((changed) => {
  if (!typing || !changed.includes(keyOf(typing.input))) return;
  clearTimeout(typing.timer);
  typing = null;
});

/** A form has been sent, so the server may clear it. */
export const markSent = (fields) => fields.forEach((field) => unsent.delete(field));

/**
 * The props of a component that is about to be rebuilt inside `part`, changed so that its field
 * keeps what a person has entered. With `isOutdated`, they were made for an earlier view.
 */
export function keepingEntry({ type, props }, part, isOutdated) {
  const isKeyed = props.id?.field || props.id?.switch;
  if (!isKeyed && !(props.name && type === "TextInput")) return props;
  const inputs = [...(part?.querySelectorAll("input") ?? [])];
  const [input, twin] = inputs.filter((one) => (isKeyed ? one.id === JSON.stringify(props.id) : one.name === props.name));
  if (!input) return props;
  const text = textOf(input);
  if (!isKeyed) return unsent.has(input) && !twin ? { ...props, value: text } : props;
  if (type === "Switch") return isOutdated ? { ...props, checked: text } : props;
  if (type === "MultiSelect") {
    const value = isOutdated ? text.split(DIVIDER).filter(Boolean) : props.value;
    return { ...props, value, searchValue: input.value };
  }
  if (input === typing?.input) typing.isOverruled = String(props.value) !== text;
  return isOutdated || input === typing?.input ? { ...props, value: text } : props;
}

let isRebuilding = false;

/** Run `rebuild()`. If that makes the focused field anew, the focus and the caret move to the new one. */
export function keepingFocus(rebuild) {
  const old = document.activeElement;
  const caret = old?.matches(KEYED) && [old.selectionStart, old.selectionEnd];
  isRebuilding = true;
  try {
    rebuild();
  } finally {
    isRebuilding = false;
  }
  const input = caret && !old.isConnected && document.getElementById(old.id);
  if (typing && !typing.input.isConnected) {
    if (input) typing.input = input;
    else endTyping();
  }
  if (!input) return;
  input.focus({ preventScroll: true });
  if (isTyped(input)) input.setSelectionRange(...caret);
}
