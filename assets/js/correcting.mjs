// Dash has no plain file field, and a form's action sends whatever named fields it finds.

import { element, widget } from "./lib/dom.js";

widget("data-file", (node, settings) => {
  const { label, accept } = JSON.parse(settings);
  node.replaceChildren(element("input", { type: "file", name: "file", accept: accept || null, "aria-label": label }));
});
