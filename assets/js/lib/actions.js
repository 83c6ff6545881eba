// Calling the server's actions (heatdash/web/actions.py).

import { forgetAnswers } from "./answers.js";
import { element, toast } from "./dom.js";
import { post } from "./server.js";
import { view } from "./view.js";

/** Resolves to the outcome. A refusal rejects with an error whose message is for the user. */
export async function call(name, values = {}, { signal, query = view.query() } = {}) {
  const body = new FormData();
  const isFile = ([, value]) => value instanceof Blob;
  const entries = Object.entries(values);
  for (const [key, file] of entries.filter(isFile)) body.append(key, file);
  body.append("values", JSON.stringify(Object.fromEntries(entries.filter((one) => !isFile(one)))));
  body.append("view", query);
  const response = await post(`action/${name}`, body, signal);
  if (response.status === 422) throw new Error((await response.json()).problem);
  if (response.status === 413) throw new Error("That is too large to send.");
  if (!response.ok) throw new Error(`That failed (${response.status}). The server’s log has the details.`);
  const fileName = response.headers.get("X-File-Name");
  if (fileName) save(await response.blob(), JSON.parse(fileName));
  const outcome = fileName ? {} : await response.json();
  if (outcome.changed) forgetAnswers();
  return outcome;
}

/** Like `call`, and then shows the message, changes the view and refreshes the panels. */
export async function act(name, values, options) {
  try {
    const outcome = await call(name, values, options);
    if (outcome.message) toast(outcome.message);
    if (Object.keys(outcome.view ?? {}).length) view.set(outcome.view);
    dispatchEvent(new CustomEvent("heatdash:acted", { detail: { name, outcome } }));
    if (outcome.changed) dispatchEvent(new Event("heatdash:changed"));
    return outcome;
  } catch (error) {
    toast(error instanceof TypeError ? "The server cannot be reached." : error.message, "problem");
    return null;
  }
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
