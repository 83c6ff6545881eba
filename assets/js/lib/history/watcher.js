// A shared worker that asks the server for a study's revision, once for all the tabs that show it.

const FRESH_MS = 500;
const asked = new Map();

async function revisionOf(address, study) {
  const response = await fetch(address, { method: "POST", body: new URLSearchParams({ view: new URLSearchParams({ study }) }), headers: { "X-Heatdash": "1" } });
  if (response.status === 422) return { study, content: "gone" };
  return response.ok ? (await response.json()).data : null;
}

self.onconnect = ({ ports: [port] }) => {
  port.onmessage = async ({ data: { address, study, shown } }) => {
    // Tabs share an answer only if they show the same revision, so none hears of an older one.
    const key = JSON.stringify([address, study, shown]);
    if (!asked.has(key)) {
      const answer = revisionOf(address, study).catch(() => null);
      asked.set(key, answer);
      answer.then(() => setTimeout(() => asked.delete(key), FRESH_MS));
    }
    port.postMessage({ shown, revision: await asked.get(key) });
  };
};
