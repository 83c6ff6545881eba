export const send = (path, body, signal) => fetch(path, { method: "POST", body, signal, headers: { "X-Heatdash": "1" } });

/** For what changes nothing. Where a login has run out, this leads to the login page and back. */
export async function post(path, body, signal) {
  let response = await send(path, body, signal);
  // A reload would drop the change that such a dialog is holding.
  for (let dialog; response.status === 401 && (dialog = document.querySelector("dialog.unsaved")); ) {
    await new Promise((resume) => dialog.addEventListener("close", () => setTimeout(resume, 500)));
    response = await send(path, body, signal);
  }
  if (response.status !== 401) return response;
  location.reload();
  return new Promise(() => {}); // the page is going, and has no use for an error
}
