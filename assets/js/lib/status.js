// What stands in place of a panel's result: its progress, or why there is none.

import { act } from "./actions.js";
import { element } from "./dom.js";

export const isWorking = ({ status }) => ["waiting", "running"].includes(status?.state);

const button = (label, onclick) => element("button", { class: "button", onclick }, label);

/** `silent` says that the server did not answer, and `again()` asks it anew. */
export function showStatus(node, { status, job, problem, silent }, again) {
  if (isWorking({ status })) return showProgress(node, status, job);
  delete node.dataset.working;
  if (status) node.replaceChildren(element("p", {}, status.message || "Cancelled."), button("Run again", () => act("job.forget", { job }).then(again)));
  else node.replaceChildren(...(problem ? [element("p", {}, problem)] : []), ...(silent ? [button("Try again", again)] : []));
}

function showProgress(node, { message, share_done: shareDone }, job) {
  if (node.dataset.working !== (job ?? "")) {
    const cancel = job ? [button("Cancel", () => act("job.cancel", { job }))] : [];
    node.replaceChildren(element("p"), element("progress", { "aria-label": "Progress", value: 0.02 }), ...cancel);
    node.dataset.working = job ?? "";
  }
  node.firstChild.textContent = message;
  if (shareDone) node.querySelector("progress").value = shareDone;
}
