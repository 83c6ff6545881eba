// Where there are logins: signing out, and the one-time links of heatdash/web/lab/accounts.py.

import { element } from "./lib/dom.js";

addEventListener("heatdash:acted", ({ detail: { name, outcome } }) => {
  if (name === "lab.sign-out") {
    outcome.changed = false; // the panels would ask again, and be turned away
    sessionStorage.clear(); // it holds what was typed and not saved
    location.assign("login");
  }
  if (name === "lab.add" || name === "lab.reset") showLink(outcome.data);
});

function showLink({ name, link, days }) {
  const field = element("input", { value: new URL(link, location.href), readonly: "", "aria-label": "Link" });
  async function copy({ target }) {
    field.select();
    await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy")); // plain HTTP has no clipboard
    target.textContent = "Copied";
  }
  const dialog = element(
    "dialog",
    { class: "link", "aria-label": `Link for ${name}`, onclose: () => dialog.remove() },
    element("h2", {}, `Send this link to ${name}`),
    element("p", {}, `There they choose a password. It works once, within ${days} days, and is not shown again.`),
    field,
    element(
      "div",
      { class: "row" },
      element("button", { class: "button", onclick: () => dialog.close() }, "Close"),
      element("button", { class: "button primary", onclick: copy }, "Copy"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  field.select();
}
