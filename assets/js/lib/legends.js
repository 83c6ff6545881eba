// The levels that a click in a legend has hidden, and the marks on those that are left.

/** Traces of one group are hidden together. */
export const legendName = ({ legendgroup, name }) => legendgroup ?? name;

/** A level that has left the legend shows again, since no click could bring it back. */
export function withHidden(figure, hidden) {
  const names = hidden.filter((name) => figure.layout.showlegend !== false && figure.data.some((trace) => trace.showlegend !== false && legendName(trace) === name));
  if (!names.length) return figure;
  return { ...figure, data: figure.data.map((trace) => (names.includes(legendName(trace)) ? { ...trace, visible: "legendonly" } : trace)) };
}

/** Where the selected map and the geodesic's ends lie. `shown(key)` names each. */
export function marksOf({ data }, shown) {
  return ["map", "a", "b"].flatMap((key) =>
    data.flatMap(({ meta, customdata, x, y, visible }) => {
      const names = meta?.pairs ?? (meta?.maps ? customdata.map(([name]) => name) : []);
      const index = names.indexOf(shown(key));
      if (index < 0 || visible === "legendonly" || (meta.pairs && key !== "map")) return [];
      return { key, x: meta.pairs ? index : x[index], y: meta.pairs ? index : y[index] };
    }),
  );
}
