"""What plans of power share."""

import numpy as np

from heatdash.analyses.wording import percent
from heatdash.errors import HeatdashError
from heatdash.figures.bands import CURVES_LAYOUT
from heatdash.figures.figure import Json
from heatdash.figures.parts import guide
from heatdash.figures.theme import ACCENT

ROUND_NUMBERS = np.outer([1, 10, 100, 1000], [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]).ravel()


def require_goal(target: float, alpha: float) -> None:
    if not 0 < alpha < target < 1:
        raise HeatdashError("The level of the test must lie above 0 and below the power, below 1.")


def chance(power: float) -> str:
    return "> 99%" if power >= 0.995 else percent(power)


def needed_mark(needed: int, power: float, unit: str) -> Json:
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [needed],
        "y": [power],
        "text": [f"<b> {needed:,} {unit}</b>"],
        "textposition": "bottom right",
        "marker": {"color": ACCENT, "size": 11},
        "showlegend": False,
        "hoverinfo": "skip",
    }


def power_layout(unit: str, most: float, target: float) -> Json:
    return CURVES_LAYOUT | {
        "xaxis": {"title": {"text": f"{unit} in the study"}, "range": [0, most]},
        "yaxis": {"title": {"text": "Power"}, "tickformat": ".0%", "range": [0, 1.03]},
        "legend": {"traceorder": "normal"},
        "shapes": [guide(target, "solid")],
    }
