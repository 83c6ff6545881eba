// What a person is asked when a change could not be saved.

import { element } from "../dom.js";

/** Resolves to the value of the button that was pressed, or to "" if the dialog was dismissed. */
function choose(title, parts, buttons) {
  return new Promise((resolve) => {
    const row = buttons.map(([value, label, look = ""]) => element("button", { class: `button ${look}`, onclick: () => dialog.close(value) }, label));
    const onclose = () => (dialog.remove(), resolve(dialog.returnValue));
    // The focus rests on the dialog itself, so that a key meant for a field presses no button.
    const dialog = element("dialog", { class: "unsaved", "aria-label": title, tabindex: -1, onclose }, element("h2", {}, title), ...parts, element("div", { class: "row" }, ...row));
    document.body.append(dialog);
    dialog.showModal();
    dialog.focus();
  });
}

/** Resolves to "ours", "theirs" or "". */
export function chooseVersion(problem, { things, more, who }, isUndo) {
  const heads = ["", who ? `${who}’s version` : "The saved version", isUndo ? "After undoing" : "Your version"];
  const rows = things.map(({ label, theirs, ours }) => element("tr", {}, element("th", { scope: "row" }, label), element("td", {}, theirs), element("td", {}, ours)));
  const table = element("table", {}, element("tr", {}, ...heads.map((head) => element(head ? "th" : "td", { scope: head ? "col" : null }, head))), ...rows);
  const parts = [element("p", {}, problem.replace(/^Not saved\. /, "")), table, more ? element("p", {}, more) : null];
  return choose(isUndo ? "Not undone" : "Not saved", parts, [["theirs", "Keep the saved version"], ["ours", isUndo ? "Undo anyway" : "Use mine", "primary"]]);
}

let signingIn = null;

/** Resolves to whether to try again. Signing in takes another tab, so this one keeps its work. */
export function askToSignIn() {
  const link = element("a", { href: "login", target: "_blank" }, "Sign in again");
  const words = element("p", {}, "Your sign-in has ended. ", link, " in a new tab, then come back and save.");
  signingIn ??= choose("Not saved", [words], [["", "Cancel"], ["again", "Save", "primary"]]).finally(() => (signingIn = null));
  return signingIn;
}
