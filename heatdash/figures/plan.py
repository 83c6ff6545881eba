"""Power, and the steadiness of the mean map, against the number of people."""

import numpy as np

from heatdash.analyses.evidence import percent, spoken
from heatdash.analyses.plan.power import PowerPlan
from heatdash.analyses.plan.steadiness import GrowingMean, MeanSteadiness
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_sample, describe_trials
from heatdash.figures.bands import banded_curve, condition_colour
from heatdash.figures.figure import Figure
from heatdash.figures.mosaic import Tile, grid
from heatdash.figures.parts import guide
from heatdash.figures.table import Table
from heatdash.figures.theme import ACCENT, NEUTRAL
from heatdash.words import counted

_LAYOUT = {"margin": {"l": 56, "r": 16, "t": 8, "b": 48}, "hovermode": "x unified"}
_STEADINESS = "How the mean map steadies"


def power_figure(selection: Selection, plan: PowerPlan) -> Figure:
    curve = plan.curve
    people = curve["People"].tolist()
    data = banded_curve(
        "Planned effect", ACCENT, people, curve[["Power", "Low", "High"]].T, hover=".0%"
    )
    data += [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": people,
            "y": curve[name].round(4).tolist(),
            "line": {"color": NEUTRAL, "dash": dash, "width": 1.8},
            "showlegend": True,
            "hovertemplate": "%{y:.0%}",
        }
        for name, dash in zip(curve.columns[4:], ["dash", "dot"], strict=False)
    ]
    if plan.needed:
        data.append(
            {
                "type": "scatter",
                "mode": "markers+text",
                "x": [plan.needed],
                "y": curve["Power"][curve["People"] == plan.needed].tolist(),
                "text": [f"<b> {plan.needed:,} people</b>"],
                "textposition": "bottom right",
                "marker": {"color": ACCENT, "size": 11},
                "showlegend": False,
                "hoverinfo": "skip",
            }
        )
    layout = _LAYOUT | {
        "xaxis": {"title": {"text": "People in the study"}, "range": [0, people[-1]]},
        "yaxis": {"title": {"text": "Power"}, "tickformat": ".0%", "range": [0, 1.03]},
        "legend": {"traceorder": "normal"},
        "shapes": [guide(plan.target, "solid")],
    }
    return Figure(_power_title(plan), data, layout, describe_trials(selection), (760, 360))


def power_table(selection: Selection, plan: PowerPlan) -> Table:
    return Table(
        _power_title(plan),
        plan.table,
        describe_trials(selection),
        dict.fromkeys(plan.table.columns[1:], _chance),
        current=np.flatnonzero(plan.table["People"] == plan.needed).tolist(),
    )


def steadiness_figure(selection: Selection, result: MeanSteadiness) -> Figure:
    data = []
    for level, rows in result.curves.groupby("Level", sort=False):
        colour = condition_colour(selection, result.factor, level)
        values = rows[["Distance", "Low", "High"]].T
        data += banded_curve(level, colour, rows["People"], values, hover=".2f")
    layout = _LAYOUT | {
        "xaxis": {
            "title": {"text": "People in the study"},
            "type": "log",
            "tickvals": [2, 5, 10, 20, 50, 100, 200],
        },
        "yaxis": {"title": {"text": "Radians from the population’s mean"}, "rangemode": "tozero"},
        "legend": {"traceorder": "normal"},
        "shapes": [guide(result.tolerance, "solid")],
    }
    return Figure(_STEADINESS, data, layout, describe_sample(selection), (760, 360))


def steadiness_table(selection: Selection, result: MeanSteadiness) -> Table:
    formats = dict.fromkeys(result.table.columns[1:], "{:.2f}")
    return Table(_STEADINESS, result.table, describe_sample(selection), formats)


def growing_figure(selection: Selection, result: GrowingMean) -> Figure:
    """The scale ends at a typical peak, because one person's would drown the rest."""
    tiles = [
        Tile(result.images, mean, counted(people, "person", "people"), reference=name)
        for people, mean, name in zip(result.people, result.means, result.references, strict=True)
    ]
    peak = float(np.median([mean.max() for mean in result.means]))
    title = "The mean map as people are added"
    return grid(title, [tiles], subtitle=describe_sample(selection), peak=peak, width=1200)


def _chance(power: float) -> str:
    return "> 99%" if power >= 0.995 else percent(power)


def _power_title(plan: PowerPlan) -> str:
    return f"Power to find an effect of {spoken(plan.factor)}"
