"""Maps or people as points that can be clicked and lassoed, wherever they are plotted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses import lasso
from heatdash.analyses.finding import Finding
from heatdash.analyses.maps.point_sets import Points, groupings_of
from heatdash.analyses.trial_table import NOT_GIVEN
from heatdash.analyses.wording import heading
from heatdash.core.arrays import Floats, Integers
from heatdash.core.clustering import Clustering
from heatdash.errors import HeatdashError
from heatdash.figures.figure import Json, escape
from heatdash.figures.theme import level_colour, level_symbol

_MOST_IN_LEGEND = 12


@dataclass(frozen=True)
class Colouring:
    """A level for each point. Colour follows a level's place among the categories."""

    name: str
    levels: pd.Categorical

    @classmethod
    def by(cls, points: Points, colour: "Colour" = None) -> "Colouring":
        if not isinstance(colour, Finding):
            column = colour or next(iter(groupings_of(points.selection, points.are_people)))
            return cls(column, points.levels(column))
        clustered, labels = colour.points, colour.value.labels
        same_maps = len(clustered.of_map) == len(points.of_map)
        if not same_maps or points.are_people > clustered.are_people:
            raise HeatdashError(f"These clusters are not of the same {points.plural}.")
        names = [*(str(label + 1) for label in range(labels.max() + 1)), NOT_GIVEN]
        codes = np.append(labels, len(names) - 1)[clustered.of_map[points.first_maps]]
        return cls("cluster", pd.Categorical.from_codes(codes, names))


Colour = str | Finding[Clustering] | None  # a factor, or the result of `clusters`


def map_points(
    points: Points,
    x: Floats,
    y: Floats,
    colouring: Colouring,
    shown: Integers | None = None,
    **marker: object,
) -> list[Json]:
    """A trace a level, of all points or those `shown`. A click on the page selects one's map."""
    selection = points.selection
    links = list(map(list, zip(points.ids, points.lasso_parts, strict=True)))
    texts, lassoed = [escape(text) for text in points.texts], None
    if selection.group:
        inside = points.of_map[selection.levels(lasso.COLUMN).codes == 0]
        lassoed = np.isin(np.arange(len(points)), inside)
    stamp = lasso.stamp(selection.study)
    shown = np.arange(len(points)) if shown is None else shown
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
            "marker": look | {"size": 8 if len(points) < 500 else 5} | marker,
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
