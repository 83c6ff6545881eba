"""Effects and variances as points with their intervals, and the tables beside them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heatdash.analyses.compare.agreement import SpreadTest
from heatdash.analyses.compare.factor import FactorTest, JointTest
from heatdash.analyses.evidence import p_digits, p_text, percent, spoken
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_trials
from heatdash.figures.bands import condition_colour
from heatdash.figures.figure import Figure, escape
from heatdash.figures.parts import estimate, level_axis
from heatdash.figures.table import Table
from heatdash.figures.theme import ACCENT, NEUTRAL
from heatdash.inference.significance import ALPHA

_ENDS = ["95% from", "95% to"]
_ROOMY_ROWS = 12


def effects_figure(selection: Selection, result: FactorTest | JointTest) -> Figure | None:
    """Each effect's share of the variation: in colour where it is beyond chance."""
    table = result.table
    if "R²" not in table or table["R²"].isna().all():
        return None
    table = table.dropna(subset="R²")
    figure = _forest(
        _effects_title(result),
        describe_trials(selection),
        table.iloc[:, 0].tolist(),
        table[["R²", *_ENDS]],
        [ACCENT if p <= ALPHA else NEUTRAL for p in table["p"]],
        [f"<b>{percent(r)}</b> · {escape(p_text(p))}" for r, p in table[["R²", "p"]].to_numpy()],
    )
    top = table["95% to"].max()
    figure.layout["xaxis"] |= {
        "title": {"text": "Share of the variation between maps (R²), with 95% interval"},
        "tickformat": ".3~%",
        "range": [-0.03 * top, 1.2 * top],
        "zeroline": True,
    }
    return figure


def effects_table(selection: Selection, result: FactorTest | JointTest) -> Table:
    formats = dict.fromkeys(["R²", *_ENDS], "{:.1%}") | {"Distance": "{:.2f}", "Pseudo-F": "{:.1f}"}
    return results_table(_effects_title(result), selection, result.table, formats)


def spread_figure(selection: Selection, result: SpreadTest) -> Figure:
    table = result.table.dropna(subset="Variance")
    figure = _forest(
        _spread_title(result),
        describe_trials(selection),
        table["Level"].tolist(),
        table[["Variance", *_ENDS]],
        [condition_colour(selection, result.factor, level) for level in table["Level"]],
        [f"<b>{variance:.3f}</b>" for variance in table["Variance"]],
    )
    figure.layout["xaxis"]["title"] = {"text": "Karcher variance, with 95% interval"}
    return figure


def spread_table(selection: Selection, result: SpreadTest) -> Table:
    return results_table(_spread_title(result), selection, result.table, {"Lowest in": "{:.0%}"})


def results_table(title: str, selection: Selection, frame: pd.DataFrame, formats: dict) -> Table:
    """With p-values as they are reported, in bold where they are beyond chance."""
    tested = [name for name in frame if name.split()[0] == "p"]
    strong = [(int(row), name) for name in tested for row in np.flatnonzero(frame[name] <= ALPHA)]
    formats = formats | dict.fromkeys(tested, p_digits)
    return Table(title, frame, describe_trials(selection), formats, strong=strong)


def _forest(
    title: str,
    subtitle: str,
    names: Sequence[str],
    values: pd.DataFrame,
    colours: Sequence[str],
    texts: Sequence[str],
) -> Figure:
    """A row for each of `values`: an estimate and the two ends of its interval."""
    roomy, data = len(names) <= _ROOMY_ROWS, []
    near_the_axis = 0.12 * values.max(axis=None)
    for place, row in enumerate(values.to_numpy().tolist()):
        point = estimate(place, row, colours[place], names[place], texts[place], roomy=roomy)
        data.append(point | ({"textposition": "top right"} if row[0] < near_the_axis else {}))
    layout = {
        "xaxis": {"fixedrange": True},
        "yaxis": level_axis(names)
        | {"range": [len(names) - 0.55, -0.7], "tickfont": {"size": 13 if roomy else 10}},
        "margin": {"l": 8, "r": 24, "t": 8, "b": 48},
        "showlegend": False,
    }
    return Figure(title, data, layout, subtitle, (720, 90 + (46 if roomy else 16) * len(names)))


def _effects_title(result: FactorTest | JointTest) -> str:
    factors = result.factors if isinstance(result, JointTest) else (result.factor,)
    return f"The effect of {' and '.join(map(spoken, factors))} on where people look"


def _spread_title(result: SpreadTest) -> str:
    return f"How much people differ, by {spoken(result.factor)}"
