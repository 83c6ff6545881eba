// Points painted on a canvas. Plotly makes an element of each, and takes 0.2 ms over it.

import { element } from "./dom.js";

const MANY = 100;

/** A pen for the whole of a canvas, cleared, that draws in the page's pixels. */
export function penOf(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

export function paintGaze(pen, traces) {
  for (const { x, y, marker } of traces) {
    Object.assign(pen, { fillStyle: marker.color, strokeStyle: marker.line.color, lineWidth: marker.line.width });
    x.forEach((across, i) => {
      if (across === null) return;
      pen.beginPath();
      pen.arc(across, y[i], marker.size / 2, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    });
  }
}

/** Maps, or many points that all look alike. */
export function isPainted({ meta, mode, x, marker = {}, xaxis, yaxis, error_x, error_y }) {
  const isPlain = mode === "markers" && !(xaxis || yaxis || error_x || error_y) && Object.values(marker).every((look) => typeof look !== "object");
  return !!meta?.maps || (isPlain && x?.length > MANY);
}

/** Plotly then draws one point of a trace, unseen, and still does the legend, hovering and the lasso. */
export const withOneDot = (trace) => (isPainted(trace) ? { ...trace, marker: { ...trace.marker, maxdisplayed: 1 } } : trace);

/** The canvas with the painted points of a graph, which keeps in step with it. */
export function dotsOf(graph) {
  const canvas = element("canvas", { class: "dots" });
  const paint = () => paintDots(canvas, graph);
  for (const change of ["afterplot", "relayouting", "selecting", "selected", "deselect"]) graph.on(`plotly_${change}`, paint);
  paint();
  return canvas;
}

function paintDots(canvas, graph) {
  const { width, height, xaxis, yaxis } = graph._fullLayout;
  const pen = penOf(canvas, width, height);
  for (const points of graph.calcdata) {
    const { uid, marker, selectedpoints, unselected } = points[0].trace;
    const drawn = marker?.maxdisplayed === 1 && graph.querySelector(`.trace${uid} .point`);
    if (!drawn) continue; // it is Plotly's own, or hidden, or out of sight
    drawn.style.visibility = "hidden";
    const [shape, selected] = [new Path2D(drawn.getAttribute("d")), selectedpoints && new Set(selectedpoints)];
    pen.fillStyle = marker.color;
    for (const { x, y, i } of points) {
      const [left, top] = [xaxis.c2p(x), yaxis.c2p(y)];
      if (!(left >= 0 && left <= xaxis._length && top >= 0 && top <= yaxis._length)) continue;
      pen.globalAlpha = selected && !selected.has(i) ? unselected.marker.opacity : marker.opacity;
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, (xaxis._offset + left) * devicePixelRatio, (yaxis._offset + top) * devicePixelRatio);
      pen.fill(shape);
    }
  }
}
