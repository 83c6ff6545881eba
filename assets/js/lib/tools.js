// The buttons in a card's corner.

import { announce, call, complain } from "./actions.js";
import { element, icon } from "./dom.js";
import { ExportDialog } from "./export/dialog.js";
import { inPresentLook, queryOf } from "./picture.js";
import { view } from "./view.js";

const tool = (name, title, onclick, needs) => element("button", { class: "button quiet", title, "aria-label": title, onclick, "data-needs": needs }, icon(name));
const shows = ({ result }) => result.figure || result.table;

/** It changes no result, so no panel is asked for again. */
async function pin({ name }) {
  view.set({ "report.kind": null }, { history: "replace" }); // the Report page then opens on the pins
  try {
    announce(await call("report.pin", { panel: name }, { query: inPresentLook(queryOf(name), "") }));
  } catch (error) {
    complain(error);
  }
}

/** Each gives a panel's button, or nothing. A script may add its own. */
export const tools = [
  (panel) => shows(panel) && tool("pin", "Pin to the report", () => pin(panel), "edit"),
  (panel) => shows(panel) && tool("download", "Export", () => new ExportDialog(panel)),
];
