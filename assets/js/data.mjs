// The Data page: uploads, the preview of an import, and opening a study once it is saved.

import { mountDropZone } from "./lib/data/dropping.js";
import { mountPreview } from "./lib/data/preview.js";
import { widget } from "./lib/dom.js";
import { view } from "./lib/view.js";

widget("data-drop", mountDropZone);
widget("data-preview", mountPreview);

// The browser points at an empty field, which says more than the server's refusal would.
const requireReason = (event) => {
  const field = event.target.closest("[data-act]")?.closest(".page-data .form")?.querySelector("input:required");
  if (field && !field.reportValidity()) event.stopPropagation();
};
addEventListener("click", requireReason, { capture: true });

document.addEventListener("heatdash:shown", ({ detail: { name, result } }) => {
  if (name !== "data.saving" || !result.data?.open) return;
  view.set({ open: result.data.open, page: "means", "means.tab": "gallery" }, { history: "replace", only: true });
  dispatchEvent(new Event("heatdash:changed")); // the open study may be the one that has grown
});
