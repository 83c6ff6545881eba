"""Figures of a model: its means, a slope, and its residuals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading
from heatdash.figures.bands import banded_curve, legend_room
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import guide, level_axis
from heatdash.figures.theme import ACCENT, NEUTRAL, PALETTE, level_colour
from heatdash.gaze.regions.measure import Measure

_MARGIN = {"l": 64, "r": 16, "t": 8, "b": 48}


def measure_axis(measure: Measure, title: str) -> Json:
    unit = " (ms)" * (measure.unit == "ms")
    return {
        "title": {"text": escape(title) + unit},
        "tickformat": ".3~%" if measure.in_percent else ",",
    }


def interaction_plot(
    title: str, selection: Selection, factors: Sequence[str], means: pd.DataFrame, axis: Json
) -> Figure:
    """The first factor runs along the axis, with a line for each combination of the others.

    `means` has a column for each, and estimate, low and high.
    """
    across, *others = factors
    levels = means[across].unique().tolist()
    lines = list(means.groupby(others, sort=False)) if others else [(("",), means)]
    data, names = [], [" · ".join(key) for key, _ in lines]
    for place, (key, own) in enumerate(lines):
        colour = selection.colour(others[0], key[0]) if len(others) == 1 else level_colour(place)
        points = colour if others else [selection.colour(across, one) for one in own[across]]
        aside = (place - (len(lines) - 1) / 2) * min(0.08, 0.5 / len(lines))
        bars = {
            "array": (own["high"] - own["estimate"]).fillna(0).tolist(),
            "arrayminus": (own["estimate"] - own["low"]).fillna(0).tolist(),
        }
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers" if others else "markers",
                "name": escape(names[place]),
                "x": [levels.index(one) + aside for one in own[across]],
                "y": own["estimate"].tolist(),
                "line": {"color": colour, "width": 1.8},
                "marker": {"color": points, "size": 9 if others else 12},
                "error_y": bars
                | {"color": colour if others else NEUTRAL, "thickness": 2, "width": 0},
                "showlegend": bool(others),
                "hovertext": [escape(f"{one} {names[place]}") for one in own[across]],
                "hovertemplate": "%{hovertext}: %{y}<extra></extra>",
            }
        )
    layout = {
        "xaxis": level_axis(levels) | {"title": {"text": escape(heading(across))}},
        "yaxis": axis
        | {"fixedrange": True, "hoverformat": axis["tickformat"].replace(",", ",.4~r")},
        "legend": {"title": {"text": escape(" · ".join(map(heading, others)))}},
        "margin": _MARGIN | {"t": legend_room(names) if others else 8},
    }
    return Figure(title, data, layout, "The model’s means, with 95% intervals", (720, 400))


def slope_figure(
    title: str, points: pd.DataFrame, curve: pd.DataFrame, axes: tuple[Json, Json], subtitle: str
) -> Figure:
    """`points` has x and y, under their names. `curve` has x, estimate, low and high."""
    line = banded_curve(
        "Model", ACCENT, curve["x"], curve[["estimate", "low", "high"]].T, hover=".3~r"
    )
    data = [*(one | {"showlegend": False} for one in line), _points(points["x"], points["y"], 7)]
    data[-1] |= {
        "hovertext": [escape(name) for name in points.index],
        "hovertemplate": "%{hovertext}: %{x}, %{y:.3~r}<extra></extra>",
        "hoverinfo": None,
    }
    layout = {"xaxis": axes[0], "yaxis": axes[1], "margin": _MARGIN}
    return Figure(title, data, layout, subtitle, (720, 400))


def residual_plots(title: str, spread: pd.DataFrame, quantiles: pd.DataFrame, axis: Json) -> Figure:
    """Residuals against the fitted values, and against a normal distribution. Each has x and y."""
    ends = [quantiles["x"].min(), quantiles["x"].max()]
    second = {"xaxis": "x2", "yaxis": "y2"}
    diagonal = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    data = [
        _points(spread["x"], spread["y"], 4),
        diagonal | second | {"line": {"color": NEUTRAL, "dash": "dot", "width": 1.2}},
        _points(quantiles["x"], quantiles["y"], 4) | second,
    ]
    layout = {
        "xaxis": axis | {"domain": [0, 0.47]},
        "yaxis": {"title": {"text": "Residual, in standard deviations"}},
        "xaxis2": {"title": {"text": "Normal quantile"}, "domain": [0.53, 1], "anchor": "y2"},
        "yaxis2": {"anchor": "x2", "matches": "y"},
        "shapes": [guide(0) | {"x1": 0.47}],
        "margin": _MARGIN,
        "showlegend": False,
    }
    return Figure(title, data, layout, size=(760, 320))


def binned_residual_plot(title: str, bins: pd.DataFrame, axis: Json) -> Figure:
    """`bins` has x, y, and the `reach` within which 95% should fall."""
    edge = {"type": "scatter", "mode": "lines", "x": bins["x"].tolist(), "hoverinfo": "skip"}
    data = [
        edge | {"y": (sign * bins["reach"]).tolist(), "line": {"color": NEUTRAL, "width": 1}}
        for sign in (-1, 1)
    ]
    layout = {
        "xaxis": axis,
        "yaxis": {"title": {"text": "Observed less fitted"}, "tickformat": ".2~%"},
        "shapes": [guide(0)],
        "margin": _MARGIN,
        "showlegend": False,
    }
    return Figure(title, [*data, _points(bins["x"], bins["y"], 7)], layout, size=(760, 320))


def _points(x: pd.Series, y: pd.Series, size: int) -> Json:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": np.round(x, 4).tolist(),
        "y": np.round(y, 4).tolist(),
        "marker": {"color": PALETTE[0], "size": size, "opacity": 0.4 if len(x) > 200 else 0.7},
        "hoverinfo": "skip",
        "showlegend": False,
    }
