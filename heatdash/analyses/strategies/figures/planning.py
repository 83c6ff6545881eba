"""The error of a fitted model against the amount of data."""

from heatdash.analyses.strategies.planning import TARGETS, DataNeeds
from heatdash.figures.bands import banded_curve
from heatdash.figures.figure import Figure
from heatdash.figures.parts import guide
from heatdash.figures.table import Table
from heatdash.figures.theme import level_colour
from heatdash.words import counted

ERRORS = {
    "l1_regions": "Regions (L1)",
    "kld_rate": "Whole model (KLD rate)",
    "l1_transitions": "Transitions (L1)",
    "l1_prior": "Start (L1)",
}


def _subtitle(found: DataNeeds) -> str:
    return f"Simulated from {counted(found.models, 'fitted model')}, {found.repeats} times a design"


def needs_figure(found: DataNeeds, error: str) -> Figure:
    data = []
    for code, (length, rows) in enumerate(found.table.groupby("length")):
        mean, reach = rows[error], 2 * rows[f"{error}_se"]
        band = [mean, (mean - reach).clip(lower=0), mean + reach]
        name = f"{length} fixations a trial"
        data += banded_curve(name, level_colour(code), rows["trials"], band, hover=".3f")
    target, trials = TARGETS[error], sorted(set(found.table["trials"].tolist()))
    words = "Published target" if error == "kld_rate" else "90% overlap"
    layout = {
        "xaxis": {"title": {"text": "Trials a person"}, "type": "log", "tickvals": trials},
        "yaxis": {
            "title": {"text": f"Error: {ERRORS[error][0].lower()}{ERRORS[error][1:]}"},
            "rangemode": "tozero",
        },
        "shapes": [guide(target, "dash")],
        "annotations": [
            {
                "xref": "paper",
                "x": 0,
                "y": target,
                "text": words,
                "xanchor": "left",
                "yanchor": "top",
            }
        ],
    }
    return Figure("How much data a model needs", data, layout, _subtitle(found), (760, 400))


def needs_table(found: DataNeeds) -> Table:
    names = {"trials": "Trials", "length": "Length", **ERRORS, "true_count": "Right count"}
    names |= {"kld_rate": "KLD rate", "kld_rate_se": "SE of KLD"}
    frame = found.table[[name for name in found.table if name in names]].rename(columns=names)
    return Table("Errors of fitted models", frame, _subtitle(found), {"Right count": "{:.0%}"})
