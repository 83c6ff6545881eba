/** Send a form to the server. Where a login has run out, this leads to the login page and back. */
export async function post(path, body, signal) {
  const response = await fetch(path, { method: "POST", body, signal, headers: { "X-Heatdash": "1" } });
  if (response.status !== 401) return response;
  location.reload();
  return new Promise(() => {}); // the page is going, and has no use for an error
}
