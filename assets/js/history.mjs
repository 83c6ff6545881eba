// The study's history: its list, and following what others change while a page is open.

import { isActing } from "./lib/actions.js";
import { delegate, toast } from "./lib/dom.js";
import { HistoryList } from "./lib/history/list.js";
import { isSameRevision, setRevision, shownRevision } from "./lib/history/revisions.js";
import { view } from "./lib/view.js";

const LOOK_EVERY_MS = 2000;

delegate("click", "#history", () => new HistoryList());

document.addEventListener("heatdash:shown", ({ detail: { name, result: { data: revision } } }) => {
  if (name !== "shell.study" || !revision) return;
  document.body.classList.toggle("read-only", !revision.editable);
  if (!(shownRevision(revision.study)?.number > revision.number)) setRevision(revision);
  if (revision.notice && localStorage.getItem("heatdash-noticed") !== revision.change) {
    toast(`${revision.notice}.`, "lasting", { label: "OK", onclick: () => localStorage.setItem("heatdash-noticed", revision.change) });
  }
});

const { port } = new SharedWorker(new URL("lib/history/watcher.js", import.meta.url));

port.onmessage = ({ data: { shown, revision } }) => {
  // This tab's own changes bring their revision with them.
  if (!revision || isActing() || !isSameRevision(shown, shownRevision(shown.study))) return;
  if (isSameRevision(shown, revision) || revision.study !== view.get("study")) return;
  setRevision(revision);
  if (revision.news && revision.change !== shown.change && !document.querySelector(".toast")) toast(revision.news);
  dispatchEvent(new Event("heatdash:changed"));
};

function look() {
  const shown = shownRevision(view.get("study"));
  if (shown && !document.hidden) port.postMessage({ address: new URL("action/history.revision", location.href).href, study: shown.study, shown });
}

setInterval(look, LOOK_EVERY_MS);
document.addEventListener("visibilitychange", look);
