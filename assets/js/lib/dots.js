// Points painted on a canvas. Plotly makes an element of each, and takes 0.2 ms over it.

import { element } from "./dom.js";
import { unpack } from "./heat.js";

/** A pen for the whole of a canvas, cleared, that draws in the page's pixels. */
export function penOf(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

export function paintGaze(pen, traces, toPixels) {
  for (const { x, y, marker } of traces) {
    Object.assign(pen, { fillStyle: marker.color, strokeStyle: marker.line.color, lineWidth: marker.line.width });
    unpack(x).forEach((across, i) => {
      pen.beginPath();
      pen.arc(...toPixels(across, unpack(y)[i]), marker.size / 2, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    });
  }
}

/** Plotly then draws one map of a trace, unseen, and still does the legend, hovering and the lasso. */
export const withOneDot = (trace) => (trace.meta?.maps ? { ...trace, marker: { ...trace.marker, maxdisplayed: 1 } } : trace);

/** The canvas with the maps of a graph, which keeps in step with it. */
export function dotsOf(graph) {
  const canvas = element("canvas", { class: "dots" });
  const paint = () => paintMaps(canvas, graph);
  for (const change of ["afterplot", "relayouting", "selecting", "selected", "deselect"]) graph.on(`plotly_${change}`, paint);
  paint();
  return canvas;
}

function paintMaps(canvas, graph) {
  const { width, height, xaxis, yaxis } = graph._fullLayout;
  const pen = penOf(canvas, width, height);
  pen.rect(xaxis._offset, yaxis._offset, xaxis._length, yaxis._length);
  pen.clip();
  for (const { meta, visible, uid, x, y, marker, selectedpoints, unselected } of graph._fullData) {
    if (!meta?.maps || visible !== true) continue;
    const drawn = graph.querySelector(`.trace${uid} .point`);
    if (!drawn) continue; // none of the trace is in sight
    drawn.style.visibility = "hidden";
    const [shape, selected] = [new Path2D(drawn.getAttribute("d")), selectedpoints && new Set(selectedpoints)];
    pen.fillStyle = marker.color;
    x.forEach((across, i) => {
      pen.globalAlpha = selected && !selected.has(i) ? unselected.marker.opacity : marker.opacity;
      const [left, top] = [xaxis._offset + xaxis.l2p(across), yaxis._offset + yaxis.l2p(y[i])];
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, left * devicePixelRatio, top * devicePixelRatio);
      pen.fill(shape);
    });
  }
}
