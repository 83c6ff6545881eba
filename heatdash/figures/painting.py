"""A mosaic's maps and images in a look, for Plotly to draw with no script of heatdash's."""

from base64 import b64decode
from functools import cache
from typing import Any

import numpy as np

from heatdash.figures import looks
from heatdash.figures.looks import Painting
from heatdash.figures.stimuli import data_uri
from heatdash.study.aligned import stimulus_at
from heatdash.study.model import Study

Json = dict[str, Any]

_MOST_AT_FULL_SIZE = 12  # tiles


def painted(
    data: list[Json], layout: Json, study: Study, painting: Painting
) -> tuple[list[Json], Json]:
    if not (tiles := layout.get("meta", {}).get("tiles")):
        return data, layout
    maps = {tile["trace"] for tile in tiles}
    traces: list[Json] = []
    notes = list(layout["annotations"])
    for index, trace in enumerate(data):
        if index in maps and "z" in trace:
            traces += _map(trace, painting)
        elif not trace.get("meta", {}).get("scale"):
            traces.append(trace)
        elif painting.look == "reveal":
            place = {"xref": "paper", "yref": "paper", "y": 0, "yanchor": "top", "yshift": -12}
            across = trace["marker"]["colorbar"].get("x", 0.5)
            notes.append(place | {"x": across, "text": looks.reveal_key(painting)})
        else:
            marker = trace["marker"] | {"colorscale": looks.key_colours(painting)}
            traces.append(trace | {"marker": marker})

    @cache
    def source(name: str) -> str:
        size = "full" if len(tiles) <= _MOST_AT_FULL_SIZE else "small"
        return data_uri(stimulus_at(study, name), size, grey=painting.greyness * bool(data))

    images = [image | {"source": source(image["name"])} for image in layout["images"]]
    return traces, layout | {"images": images, "annotations": notes}


def _map(trace: Json, painting: Painting) -> list[Json]:
    root, top = np.frombuffer(b64decode(trace["z"]["bdata"]), "<f4"), trace["zmax"]
    shared = {key: trace[key] for key in ("z", "x0", "dx", "y0", "dy", "showscale", "hoverinfo")}
    lines = [
        shared
        | {"type": "contour", "line": line, "showlegend": False}
        | {"contours": {"coloring": "none", "start": level, "end": level, "size": 1}}
        for level, line in looks.contour_lines(root, top, painting)
    ]
    return [trace | {"colorscale": looks.heat_colours(root, top, painting)}, *lines]
