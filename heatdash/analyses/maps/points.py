"""Maps as points that can be clicked and lassoed, wherever they are plotted."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from heatdash.analyses import lasso
from heatdash.analyses.finding import Finding
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_maps, groupings, heading
from heatdash.core.arrays import Floats, Integers
from heatdash.core.clustering import Clustering
from heatdash.figures.figure import Json, escape
from heatdash.figures.theme import level_colour, level_symbol

_MOST_IN_LEGEND = 12


@dataclass(frozen=True)
class Colouring:
    """A level for each map. Colour follows a level's place among the categories."""

    name: str
    levels: pd.Categorical

    @classmethod
    def by(cls, selection: Selection, colour: "Colour" = None) -> "Colouring":
        if isinstance(colour, Finding):
            names = [str(label + 1) for label in range(colour.value.labels.max() + 1)]
            return cls("cluster", pd.Categorical.from_codes(colour.value.labels, names))
        column = colour or next(iter(groupings(selection)))
        return cls(column, selection.levels(column))


Colour = str | Finding[Clustering] | None  # a factor, or the result of `clusters`


def map_points(
    selection: Selection,
    x: Floats,
    y: Floats,
    colouring: Colouring,
    shown: Integers | None = None,
    **marker: object,
) -> list[Json]:
    """A trace a level, of all maps or those `shown`. A click on the page selects one."""
    sources = selection.sources
    trials = (sources.trials[start:end] for start, end in pairwise(sources.offsets.tolist()))
    links = [[name, lasso.runs(its)] for name, its in zip(selection.ids, trials, strict=True)]
    texts = [escape(text) for text in describe_maps(selection)]
    lassoed = selection.levels(lasso.COLUMN).codes == 0 if selection.group else None
    stamp = lasso.stamp(selection.study)
    shown = np.arange(len(selection)) if shown is None else shown
    present = np.unique(colouring.levels.codes[shown]).tolist()
    traces = []
    for code in present:
        own = colouring.levels.codes[shown] == code
        members = shown[own]
        look = {"color": level_colour(code), "symbol": level_symbol(code), "opacity": 0.85}
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": escape(colouring.levels.categories[code]),
            "showlegend": len(present) <= _MOST_IN_LEGEND,
            "x": x[own].round(4).tolist(),
            "y": y[own].round(4).tolist(),
            "customdata": [links[member] for member in members],
            "hovertext": [texts[member] for member in members],
            "hoverinfo": "text",
            "marker": look | {"size": 8 if len(selection) < 500 else 5} | marker,
            "unselected": {"marker": {"opacity": 0.22}},
            "meta": {"maps": True, "stamp": stamp},
        }
        if lassoed is not None and lassoed.any():
            trace["selectedpoints"] = np.flatnonzero(lassoed[members]).tolist()
        traces.append(trace)
    return traces


def equal_axes(x: Floats, y: Floats, x_title: str, y_title: str, colouring: Colouring) -> Json:
    """The layout of a scatter in which a radian is as long across as up."""
    few_levels = len(np.unique(colouring.levels.codes)) <= 4  # beside a title, more are cut off
    pad = 0.05 * np.max([np.ptp(x), np.ptp(y), 0.1])
    return {
        "xaxis": {"title": {"text": x_title}, "range": [x.min() - pad, x.max() + pad]},
        "yaxis": {
            "title": {"text": y_title},
            "range": [y.min() - pad, y.max() + pad],
            "scaleanchor": "x",
        },
        "legend": {"title": {"text": escape(heading(colouring.name)) if few_levels else ""}},
        "dragmode": "lasso",
    }
