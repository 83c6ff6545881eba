"""Strategies against attributes and scores."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from heatdash.analyses import correlation
from heatdash.analyses.strategies.relations import Association, Correlation, Difference, Hierarchy
from heatdash.analyses.strategies.sentences import measure, measure_heading
from heatdash.analyses.wording import p_digits, people
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import dots, level_axis
from heatdash.figures.table import Table
from heatdash.figures.theme import NEUTRAL, PALETTE, level_colour

_SIZE = 640, 290
_INTERVAL = {"low": "95% from", "high": "95% to", "people": "People"}


def _axis(column: object) -> Json:
    return {"title": {"text": escape(measure_heading(str(column)))}}


def association_figure(found: Association, names: Sequence[str]) -> Figure:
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
    title = f"Strategy by {measure(str(counts.index.name))}"
    return Figure(title, data, layout, people(int(totals.sum())), _SIZE)


def association_table(found: Association) -> Table:
    name = str(found.counts.index.name)
    frame = found.counts.set_axis([f"People in {group}" for group in found.counts], axis=1)
    frame = frame.rename_axis(measure_heading(name)).reset_index()
    return Table(f"Strategy by {measure(name)}", frame, people(int(found.counts.sum(axis=None))))


def difference_figure(found: Difference) -> Figure:
    (factor, levels), (score, values) = found.values.items()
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
        "xaxis": level_axis(list(map(str, summary.index))) | _axis(factor),
        "yaxis": _axis(score),
    }
    title = f"{measure_heading(str(score))} by {measure(str(factor))}"
    subtitle = f"{people(len(values))}, with means and 95% intervals"
    return Figure(title, [*data, means], layout, subtitle, _SIZE)


def difference_table(found: Difference) -> Table:
    factor, score = map(str, found.values.columns)
    frame = found.summary.rename(columns=_INTERVAL | {"mean": "Mean", "sd": "SD"})
    formats = dict.fromkeys(frame.columns[1:], "{:#.4g}")
    frame = frame.rename_axis(measure_heading(factor)).reset_index()
    title = f"{measure_heading(score)} by {measure(factor)}"
    return Table(title, frame, people(len(found.values)), formats)


def correlation_figure(found: Correlation, groups: pd.Series | None = None) -> Figure:
    x, y = map(str, found.values.columns)
    title = f"{measure_heading(y)} against the {measure(x)}"
    return correlation.correlation_figure(
        title, found, measure_heading(x), measure_heading(y), groups
    )


def correlations_table(
    table: pd.DataFrame, gaze_measure: str, current: str, on_click: Callable[[str], Json]
) -> Table:
    names = _INTERVAL | {"score": "Score", "spearman": "Spearman", "p_holm": "p (Holm)"}
    frame = table.assign(score=table["score"].map(measure_heading)).rename(columns=names)
    return Table(
        f"Correlations with the {measure(gaze_measure)}",
        frame,
        formats=dict.fromkeys(frame.columns[2:6], "{:.2f}") | {"p": p_digits, "p (Holm)": p_digits},
        on_click=[on_click(name) for name in table["score"]],
        current=np.flatnonzero(table["score"] == current).tolist(),
    )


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
    subtitle = f"{people(found.people)}, with 95% intervals"
    size = _SIZE[0], 90 + 30 * len(terms)
    return Figure(f"What predicts {measure(found.outcome)}", [points], layout, subtitle, size)


def hierarchy_table(found: Hierarchy) -> Table:
    added = [", ".join(map(measure_heading, block)) for block in found.blocks]
    names = {"added": "Added", "r_squared": "R²", "change": "Change", "f": "F"}
    frame = found.steps.assign(added=added).rename(columns=names)
    title = f"Hierarchical regression of {measure(found.outcome)}"
    return Table(title, frame, people(found.people), {"F": "{:.2f}", "p": p_digits})
