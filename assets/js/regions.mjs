// The Regions page's editor (heatdash/web/regions/editor.py).

import { act } from "./lib/actions.js";
import { delegate, element, widget } from "./lib/dom.js";
import { panels } from "./lib/panel.js";
import { Drawing } from "./lib/regions/drawing.js";
import { Sidebar } from "./lib/regions/sidebar.js";
import { Surface } from "./lib/regions/surface.js";

const NAME = "regions.editor";
const PANEL = `[data-panel="${NAME}"]`;

const drawing = new Drawing();
const surface = new Surface(drawing);
const sidebar = new Sidebar(drawing, surface);

widget("data-region-tools", (node) => node.replaceChildren(...sidebar.parts));

delegate("heatdash:shown", PANEL, (_, { detail: { name } }) => {
  if (name !== NAME) return;
  const { result, plot } = panels.get(NAME);
  if (!result.data) {
    surface.node.remove();
    return plot?.setEditing(false);
  }
  drawing.load(result.data);
  surface.cover(plot);
});
delegate("heatdash:drawn", PANEL, (_, { detail: plot }) => surface.node.isConnected && surface.cover(plot));

delegate("keydown", PANEL, (_, event) => {
  if (event.key === "Escape" && drawing.about) surface.cancel();
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.matches("input")) return;
  event.preventDefault();
  drawing.undo();
});

delegate("click", "#regions-import", () => {
  const onchange = ({ target }) => act("regions.import", { file: target.files[0] });
  element("input", { type: "file", accept: ".json,.csv,.tsv,.txt,.xlsx", onchange }).click();
});

addEventListener("heatdash:acted", ({ detail: { name, values, outcome } }) => {
  if (!drawing.about || !outcome.change) return;
  if (name.startsWith("regions.")) drawing.remember(outcome.change.id);
  if (name === "history.undo") drawing.forget(values.change);
});

addEventListener("beforeunload", (event) => drawing.isSaving && event.preventDefault());
