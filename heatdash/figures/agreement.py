"""Clusters against the levels of a factor."""

import numpy as np
import pandas as pd

from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_sample
from heatdash.core.clustering import Clustering
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import level_axis
from heatdash.figures.theme import PALETTE, rgba

_MOST_NAMED, _MOST_IN_WORDS = 6, 3


def crossing_figure(title: str, selection: Selection, factor: str, found: Clustering) -> Figure:
    """How many maps of each level are in each cluster. A perfect match is a diagonal."""
    counts = pd.crosstab(pd.Series(selection.levels(factor)), found.labels + 1)
    counts = counts.iloc[:, np.argsort(counts.to_numpy().argmax(axis=0), kind="stable")]
    named = len(counts) <= _MOST_NAMED
    levels, clusters = list(map(str, counts.index)), [f"Cluster {label}" for label in counts]
    cells: Json = {
        "type": "heatmap",
        "z": counts.to_numpy().tolist(),
        "zmin": 0,
        "colorscale": [[0, rgba(PALETTE[0], 0.05)], [1, rgba(PALETTE[0], 0.6 if named else 1)]],
        "showscale": False,
        "text": [[f"{escape(level)} in {name}" for name in clusters] for level in levels],
        "hovertemplate": "%{text}: %{z} maps<extra></extra>",
    }
    ticks = clusters if len(clusters) <= _MOST_IN_WORDS else list(map(str, counts))
    layout: Json = {
        "xaxis": level_axis(ticks) | {"tickangle": 0},
        "yaxis": level_axis(levels, downwards=True),
    }
    if named:
        cells |= {"xgap": 2, "ygap": 2}
        layout["annotations"] = [
            {"x": column, "y": row, "text": f"{maps:,}"}
            for (row, column), maps in np.ndenumerate(counts.to_numpy())
            if maps
        ]
    else:
        for axis, name in (("xaxis", "Clusters"), ("yaxis", "Levels")):
            layout[axis] |= {"showticklabels": False, "title": {"text": name}}
    return Figure(title, [cells], layout, describe_sample(selection), (560, 300))
