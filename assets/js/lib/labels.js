// Plotly takes 2 ms over an annotation, and a tenth of that over a text of a trace.

const MANY = 20;

const looksOf = ({ text, x, y, ...looks }) => JSON.stringify(looks);

/** The same figure, with its annotations as one trace if they are many plain titles of tiles. */
export function withQuickLabels(data, layout) {
  const { annotations = [], meta } = layout;
  const [first] = annotations;
  const areAlike = annotations.length > MANY && annotations.every((one) => looksOf(one) === looksOf(first));
  if (!areAlike || annotations.length !== meta?.tiles?.filter(({ label }) => label).length) return [data, layout];
  const [x, y, text] = ["x", "y", "text"].map((part) => annotations.map((one) => one[part]));
  const clearOfTile = { mode: "markers+text", marker: { size: 2, opacity: 0 } };
  const titles = { ...clearOfTile, x, y, text, textposition: "top center", textfont: first.font, cliponaxis: false, hoverinfo: "skip" };
  return [[...data, titles], { ...layout, annotations: [] }];
}
