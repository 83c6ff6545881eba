"""Does looking at a region go with a score, such as recall?"""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from heatdash.analyses.analysis import analysis
from heatdash.analyses.correlation import (
    Correlation,
    correlation,
    correlation_figure,
    correlation_table,
    goes_with,
)
from heatdash.analyses.design import Design
from heatdash.analyses.finding import Finding
from heatdash.analyses.regions.conditions import available_measure, measured
from heatdash.analyses.regions.figures import amount
from heatdash.analyses.regions.trials import counting_methods, region_trials, target_of
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading, spoken
from heatdash.errors import require_choice
from heatdash.figures.figure import Figure
from heatdash.figures.table import Table
from heatdash.gaze.regions.measure import Measure
from heatdash.study.scores import participant_table


@dataclass(frozen=True, eq=False)
class AgainstScore(Correlation):
    """`values` has each person's mean of the measure over the selected trials, and their score."""

    measure: Measure


def varying_scores(selection: Selection) -> list[str]:
    """Those of people that are not made of gaze."""
    own = set(participant_table(selection.study)) - selection.from_gaze
    return [
        name for name in selection.scores if name in own and selection.trials[name].nunique() > 1
    ]


@analysis("Regions")
def against_score(
    selection: Selection,
    score: str,
    region: str | None = None,
    measure: str = "share",
    overlap: str = "every",
) -> Finding[AgainstScore]:
    """Each person's mean of a measure against their score: `.r`, `.low`, `.high` and `.p`."""
    require_choice("score", score, varying_scores(selection))
    about, trials = (
        available_measure(selection, measure),
        region_trials(selection, target_of(selection, region, overlap)),
    )
    looking = f"{about.label.lower()} for “{trials.name}”"
    values = pd.Series(measured(trials, about), selection.trials.index, name=looking)
    design = Design.for_trials(selection, score, values.notna().to_numpy(), continuous=True)
    design.require_independent()
    rows = selection.trials.iloc[design.rows()]
    person = rows["participant"].astype(str)
    pair = correlation(
        values[rows.index].groupby(person).mean(), rows[score].groupby(person).first()
    )
    found, title = (
        AgainstScore(**vars(pair), measure=about),
        f"{heading(score)} against the {looking}",
    )
    table = correlation_table(title, found)
    each = found.values.reset_index().set_axis(
        ["Participant", heading(looking), heading(score)], axis=1
    )
    waits = "A trial without a look counts as waiting until it ended." * (about.kind == "wait")

    def draw() -> Figure:
        figure = correlation_figure(title, found, heading(looking), heading(score))
        figure.layout["xaxis"] |= {
            "tickformat": ".3~%" if about.in_percent else ",",
            "ticksuffix": " ms" * (about.unit == "ms"),
        }
        return figure

    return Finding(
        found,
        design.sample(),
        goes_with(heading(score), f"the {looking}", table),
        draw,
        table,
        Table(
            title,
            each,
            formats={heading(looking): partial(amount, about), heading(score): "{:.4g}"},
        ),
        frame=lambda: found.values,
        notes=[waits, *design.lacking],
        methods=[
            *counting_methods(selection, overlap),
            f"Each participant’s mean {looking} was correlated with {spoken(score)} by "
            f"Pearson’s r.",
            waits,
            *design.lacking,
        ],
    )
