// Calling the server's actions (heatdash/web/actions.py).

import { forgetAnswers } from "./answers.js";
import { element, toast } from "./dom.js";
import { askToSignIn, chooseVersion } from "./history/dialogs.js";
import { setRevision, shownRevision } from "./history/revisions.js";
import { send } from "./server.js";
import { view } from "./view.js";

let underWay = 0;

export const isActing = () => underWay > 0;

/** The person was asked, and chose not to go on. */
const withdrawal = () => Object.assign(new Error("Nothing was changed."), { withdrawn: true });

/** Resolves to the outcome. A refusal rejects with an error whose message is for the user. */
export async function call(name, values = {}, { signal, query = view.query() } = {}) {
  const body = new FormData();
  const isFile = ([, value]) => value instanceof Blob;
  const entries = Object.entries(values);
  for (const [key, file] of entries.filter(isFile)) body.append(key, file);
  body.append("values", JSON.stringify(Object.fromEntries(entries.filter((one) => !isFile(one)))));
  body.append("view", query);
  const shown = shownRevision(new URLSearchParams(query).get("study"));
  if (shown?.change !== undefined) body.append("seen", shown.change);
  underWay++;
  const outcome = await negotiate(name, body, signal).finally(() => underWay--);
  if (outcome.changed) forgetAnswers();
  // With a gap in the numbers, someone else's change is yet to be shown.
  const latest = shown && shownRevision(shown.study);
  if (latest && outcome.change?.number === latest.number + 1) setRevision({ ...latest, change: outcome.change.id, number: outcome.change.number });
  return outcome;
}

/** Send a request again for as long as the server has a question and the person says yes. */
async function negotiate(name, body, signal) {
  for (;;) {
    const response = await send(`action/${name}`, body, signal);
    if (response.status === 401) {
      if (await askToSignIn()) continue;
      throw new Error("Not saved: your sign-in has ended.");
    }
    if (response.status === 413) throw new Error("That is too large to send.");
    if (!response.ok && response.status !== 422) throw new Error(`That failed (${response.status}). The server’s log has the details.`);
    const fileName = response.headers.get("X-File-Name");
    if (fileName) return save(await response.blob(), JSON.parse(fileName)), {};
    const answer = await response.json();
    if (answer.versions) {
      const chosen = await chooseVersion(answer.problem, answer.versions, name === "history.undo");
      if (chosen !== "ours") dispatchEvent(new Event("heatdash:changed")); // to show the saved version
      if (chosen !== "ours") throw chosen ? withdrawal() : new Error(answer.problem);
    } else if (answer.problem) throw new Error(answer.problem);
    else if (!answer.question) return answer;
    else if (!confirm(answer.question)) throw withdrawal();
    body.append("accepted", answer.token);
  }
}

/** Show an outcome's message, with the way back if it changed the study. */
export function announce({ message, change }, query = view.query()) {
  const isElsewhere = () => new URLSearchParams(query).get("study") !== view.get("study");
  const undo = { label: message?.startsWith("Undid: ") ? "Redo" : "Undo", onclick: () => act("history.undo", { change: change.id }, isElsewhere() ? { query } : {}) };
  if (message) toast(message, "", change && !change.final ? undo : null);
}

export function complain(error) {
  if (!error.withdrawn) toast(error instanceof TypeError ? "The server cannot be reached, so nothing was saved." : error.message, "problem");
}

/** Like `call`, and then shows the message unless `quiet`, changes the view and refreshes the panels. */
export async function act(name, values, { quiet, query = view.query(), ...options } = {}) {
  try {
    const outcome = await call(name, values, { query, ...options });
    if (!quiet) announce(outcome, query);
    if (Object.keys(outcome.view ?? {}).length) view.set(outcome.view);
    dispatchEvent(new CustomEvent("heatdash:acted", { detail: { name, values, outcome } }));
    if (outcome.changed) dispatchEvent(new Event("heatdash:changed"));
    return outcome;
  } catch (error) {
    complain(error);
    return null;
  }
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
