"""Strategies against attributes and scores."""

from collections.abc import Sequence

import numpy as np

from heatdash.analyses.strategies.between_people import Association, Difference, Hierarchy
from heatdash.analyses.strategies.scores import measure, measure_heading
from heatdash.analyses.wording import p_digits
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import dots, level_axis
from heatdash.figures.theme import NEUTRAL, PALETTE, level_colour

_SIZE = 640, 290


def _axis(column: object) -> Json:
    return {"title": {"text": escape(measure_heading(str(column)))}}


def association_figure(title: str, found: Association, names: Sequence[str]) -> Figure:
    counts, totals = found.counts, found.counts.sum(axis=1)
    data = [
        {
            "type": "bar",
            "name": escape(name),
            "showlegend": True,
            "x": list(range(len(counts))),
            "y": (column / totals).round(4).tolist(),
            "text": [str(number or "") for number in column],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "width": 0.6,
            "marker": {"color": level_colour(names.index(str(name))), "line": {"width": 0}},
            "hovertemplate": "%{y:.0%}",
        }
        for name, column in counts.items()
    ]
    layout = {
        "barmode": "stack",
        "legend": {"traceorder": "normal"},
        "xaxis": level_axis(list(map(str, counts.index))) | _axis(counts.index.name),
        "yaxis": {"title": {"text": "Share of people"}, "tickformat": ".0%", "range": [0, 1]},
    }
    return Figure(title, data, layout, "with the number of people in each bar", _SIZE)


def difference_figure(title: str, found: Difference, factor: str) -> Figure:
    (_, levels), (score, values) = found.values.items()
    summary, order = found.summary, list(levels.astype("category").cat.categories)
    data = [
        dots(values[levels == level], place, level_colour(order.index(level)))
        for place, level in enumerate(summary.index)
    ]
    reach = (summary["high"] - summary["mean"]).fillna(0).tolist()
    means = {
        "type": "scatter",
        "mode": "markers",
        "x": (np.arange(len(summary)) + 0.3).tolist(),
        "y": summary["mean"].tolist(),
        "marker": {"color": NEUTRAL, "size": 10, "symbol": "diamond"},
        "error_y": {"array": reach, "color": NEUTRAL, "width": 0, "thickness": 2},
        "hovertemplate": "Mean %{y:.3g}<extra></extra>",
        "showlegend": False,
    }
    layout = {
        "xaxis": level_axis(list(map(str, summary.index))) | {"title": {"text": escape(factor)}},
        "yaxis": _axis(score),
    }
    return Figure(title, [*data, means], layout, "means and 95% intervals", _SIZE)


def hierarchy_figure(found: Hierarchy) -> Figure:
    terms = found.coefficients
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": terms["beta"].round(4).tolist(),
        "y": list(range(len(terms))),
        "marker": {"color": PALETTE[0], "size": 9},
        "error_x": {
            "array": terms["beta_reach"].round(4).tolist(),
            "color": PALETTE[0],
            "width": 0,
        },
        "hovertext": [
            f"b = {row.b:.3g}, t = {row.t:.2f}, p: {escape(p_digits(row.p))}"
            for row in terms.itertuples()
        ],
        "hoverinfo": "text",
    }
    layout = {
        "xaxis": {
            "title": {"text": "Standardised coefficient"},
            "zeroline": True,
            "rangemode": "tozero",
        },
        "yaxis": level_axis([measure_heading(term) for term in terms["term"]], downwards=True),
    }
    size = _SIZE[0], 90 + 30 * len(terms)
    return Figure(
        f"What predicts {measure(found.outcome)}", [points], layout, "95% intervals", size
    )
