// Dash's shims for old browsers replace these with far slower ones, which Plotly then calls for
// every number that it draws. This script runs before the shims, and afterwards puts them back.
{
  const [parsers, { trim }] = [{ parseFloat, parseInt }, String.prototype];
  addEventListener("DOMContentLoaded", () => {
    Object.assign(window, parsers);
    Object.assign(String.prototype, { trim });
  });
}
