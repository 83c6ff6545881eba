"""Predicted outcomes against observed ones."""

import numpy as np

from heatdash.analyses.compare.regression import OutcomePrediction
from heatdash.analyses.evidence import spoken
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_trials
from heatdash.figures.bands import condition_colour
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import guide
from heatdash.figures.table import Table
from heatdash.figures.theme import PALETTE


def prediction_figure(selection: Selection, result: OutcomePrediction) -> Figure:
    """A scatter about the line of perfect prediction or, for two levels, a box for each."""
    data, layout = _by_level(selection, result) if result.levels else _scatter(result)
    layout |= {"margin": {"l": 56, "r": 12, "t": 8, "b": 48}, "showlegend": False}
    return Figure(_title(result), data, layout, describe_trials(selection), (480, 480))


def prediction_table(selection: Selection, result: OutcomePrediction) -> Table:
    decimals = max(2 - int(np.floor(np.log10(np.ptp(result.table["Observed"])))), 0)
    formats = {"Observed": "{:.4g}", "Predicted": f"{{:.{decimals}f}}"}
    return Table(_title(result), result.table, describe_trials(selection), formats)


def _scatter(result: OutcomePrediction) -> tuple[list[Json], Json]:
    table, name = result.table, escape(spoken(result.outcome))
    low, high = table["Observed"].min(), table["Observed"].max()
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": table["Observed"].tolist(),
        "y": table["Predicted"].tolist(),
        "text": [escape(person) for person in table["Participant"]],
        "marker": {"color": PALETTE[0], "size": 8, "opacity": 0.8},
        "hovertemplate": "%{text}: observed %{x:.4~g}, predicted %{y:.3~g}<extra></extra>",
    }
    return [trace], {
        "xaxis": {"title": {"text": f"Observed {name}"}},
        "yaxis": {"title": {"text": f"Predicted {name}"}},
        "shapes": [guide(low) | {"xref": "x", "x0": low, "x1": high, "y1": high}],
    }


def _by_level(selection: Selection, result: OutcomePrediction) -> tuple[list[Json], Json]:
    table, data = result.table, []
    for code, level in enumerate(result.levels):
        own = table[table["Observed"] == code]
        colour = condition_colour(selection, result.outcome, level)
        data.append(
            {
                "type": "box",
                "name": escape(level),
                "y": own["Predicted"].round(4).tolist(),
                "text": [escape(person) for person in own["Participant"]],
                "boxpoints": "all",
                "pointpos": 0,
                "jitter": 0.6,
                "hoveron": "points",
                "hoverinfo": "text+y",
                "marker": {"color": colour, "size": 6 if len(table) < 200 else 3, "opacity": 0.6},
            }
        )
    usual = float(np.mean(table["Observed"]))
    zero, one = map(escape, result.levels)
    return data, {
        "xaxis": {
            "title": {"text": f"Observed {escape(spoken(result.outcome))}"},
            "type": "category",
        },
        "yaxis": {"title": {"text": f"Predicted: 0 is {zero}, 1 is {one}"}},
        "shapes": [guide(usual)],
    }


def _title(result: OutcomePrediction) -> str:
    return f"Predicting {spoken(result.outcome)} in people left out of the fit"
