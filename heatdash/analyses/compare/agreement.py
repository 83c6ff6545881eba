"""At which level do people look most alike, and could that be chance?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash import progress
from heatdash.analyses.compare import methods
from heatdash.analyses.compare.factor import MOST_PAIRED_LEVELS
from heatdash.analyses.compare.question import PERMUTATIONS, Hold, pose
from heatdash.analyses.evidence import evidence, p_text
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.inference.significance import ALPHA, UntestableError
from heatdash.inference.spread import against_lowest, equal_spread, spread
from heatdash.words import counted


@dataclass(frozen=True, eq=False)
class SpreadTest:
    """`table` has a row a level. `p_value`, for equal variances, is None where there is no test."""

    factor: str
    p_value: float | None
    sentence: str
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


@cached
def spread_test(
    selection: Selection,
    factor: str,
    hold: Hold = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> SpreadTest:
    question = pose(selection, factor, hold)
    design = question.design
    found = spread(question.selection.distances, design, seed=seed)
    table = pd.DataFrame(
        {
            "Level": design.levels,
            "Variance": found.variances,
            "95% from": found.low,
            "95% to": found.high,
            "Lowest in": found.lowest_share,
            "People": [question.people_at(code) for code in range(len(design.levels))],
        }
    )
    notes = ["“Lowest in” is the share of resamples of people in which the level comes lowest."]
    if design.held:
        notes.append(f"Means are taken with {' and '.join(design.held)} kept the same.")
    lowest = int(np.nanargmin(found.variances))
    interval = found.low[lowest], found.high[lowest]
    opening = (
        f"People look most alike at {design.levels[lowest]}, with a Karcher variance of "
        f"{found.variances[lowest]:.3f} "
        f"{evidence(interval, '{:.3f}'.format, None, found.people[lowest])}"
    )
    try:
        scheme = question.scheme()
        with progress.part(0, 0.3):
            p_value = equal_spread(found, design, permutations=permutations, seed=seed)
    except UntestableError as refusal:
        return SpreadTest(
            factor, None, f"{opening}.", table, [str(refusal), *notes], [methods.INTERVALS]
        )

    done = [
        methods.spread(question.name, permutations, seed),
        *methods.shuffling(question, scheme),
        methods.INTERVALS,
    ]
    if p_value > ALPHA:
        verdict = f", but the levels differ no more than chance allows ({p_text(p_value)})"
    else:
        verdict = f", and the levels do differ in spread ({p_text(p_value)})"
        notes.append(f"Unequal spread can itself raise the pseudo-F of {question.name}.")
    if 2 < len(design.levels) <= MOST_PAIRED_LEVELS:
        with progress.part(0.3, 1):
            versus = against_lowest(found, design, permutations=permutations, seed=seed)
        table.insert(5, "p vs lowest", versus)
        done.append(methods.PAIRS)
        rivals = table["Level"][versus > ALPHA].tolist()
        if p_value <= ALPHA and rivals:
            named = " or ".join(rivals) if len(rivals) <= 3 else counted(len(rivals), "other level")
            verdict += f", though its lead over {named} could be chance"
    elif len(design.levels) > 2:
        verdict += f"; it comes lowest in {found.lowest_share[lowest]:.0%} of resamples"
    return SpreadTest(factor, p_value, f"{opening}{verdict}.", table, notes, done)
