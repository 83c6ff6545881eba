"""A column of a study, set up to be tested: on which maps, and with what held."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.evidence import spoken
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import people
from heatdash.core.arrays import Floats
from heatdash.core.scaling import gower
from heatdash.errors import HeatdashError, require_choice
from heatdash.inference.grouping import Codes, combine, distinct_per_group
from heatdash.inference.scheme_choice import scheme_for
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import UntestableError
from heatdash.inference.term import Term, encode_term

PERMUTATIONS = 9999
_LIKE_POOLS = 1.1  # the most trials in one map over the fewest

Hold = Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Question:
    """`selection` has the maps that make a fair test, which may be one a trial."""

    selection: Selection
    column: str
    design: Term
    held: tuple[str, ...]
    unpooled: bool

    @property
    def name(self) -> str:
        return spoken(self.column)

    def products(self) -> Floats:
        return gower(self.selection.distances)

    def require_independent(self) -> None:
        if reason := self.selection.why_circular(self.column):
            raise UntestableError(reason)

    def scheme(self, levels: tuple[int, int] | None = None) -> Scheme:
        """How to shuffle all levels, or two. Raises `UntestableError` where no test is fair."""
        self.require_independent()
        return scheme_for(self.design if levels is None else self.design.only(levels))

    def code_of(self, level: str) -> int:
        require_choice("level", level, self.design.levels)
        return self.design.levels.index(level)

    def rows(self, code: int) -> Codes:
        return np.flatnonzero(self.design.codes == code)

    def people_at(self, code: int) -> int:
        return len(np.unique(self.design.people[self.rows(code)]))

    def notes(self, scheme: Scheme | None = None) -> list[str]:
        """The small print of a test."""
        notes = [scheme.description] if scheme else []
        if self.unpooled:
            notes.append(
                "Each trial is its own map here, because a map of many trials is smoother than a "
                "map of few, which would look like an effect."
            )
        if scheme:
            everyone = len(np.unique(self.design.people[scheme.term.codes >= 0]))
            if left_out := everyone - scheme.people:
                why = "saw one level only" if scheme.kind == "within" else "fit no single group"
                who = people(left_out)
                notes.append(f"The test leaves out {who} who {why}, other things being equal.")
        return notes


def pose(
    selection: Selection,
    column: str,
    hold: Hold = None,
    *,
    continuous: bool = False,
    beside: Sequence[str] = (),
) -> Question:
    """Set a column up for testing. A score counts in thirds, unless it is `continuous`.

    `hold` names the factors to keep as they are: by default, those of the images and trials.
    `beside` are columns that will be tested with it, so that all get the same maps.
    """
    known = selection.scores if continuous else [*selection.factors, *selection.scores]
    require_choice("score" if continuous else "factor", column, known)
    pools = np.diff(selection.sources.offsets)
    of_trials = not {column, *beside}.isdisjoint(selection.study.trial_factors)
    unpooled = bool(pools.max() > (1 if of_trials else _LIKE_POOLS * pools.min()))
    if unpooled:
        selection = selection.with_settings(single_trials=True)

    held = tuple(usual_hold(selection, column) if hold is None else hold)
    if column in held:
        raise HeatdashError(f"{column} cannot be both tested and held.")
    design = encode_term(
        selection.table[column] if continuous else _known_levels(selection, column),
        selection.levels("participant").codes,
        {spoken(name): selection.levels(name).codes for name in held},
        name=spoken(column),
        continuous=continuous,
    )
    return Question(selection, column, design, held, unpooled)


def testable_factors(selection: Selection) -> list[str]:
    """The columns that have two levels or more among the selected maps, factors before scores."""
    named = [name for name in selection.factors if name != "stimulus"]
    images = ["stimulus"] if "stimulus" in selection.factors else []
    of_design = [*selection.study.design, *selection.study.trial_factors]
    first = [name for name in named if name in of_design]
    # The images come first where nothing else describes what people saw.
    ordered = (
        [*named, *selection.scores, *images] if first else [*images, *named, *selection.scores]
    )
    return selection.varying(ordered)


def usual_hold(selection: Selection, column: str) -> list[str]:
    """What else was on the screen or in the trial, as far as it can be kept the same."""
    study = selection.study
    of_images = [name for name in study.design if name in selection.factors]
    if column not in (*of_images, "stimulus") and "stimulus" in selection.factors:
        of_images = ["stimulus"]
    codes = combine(selection.levels(column).codes)
    strata, held = np.zeros_like(codes), []
    for name in selection.varying([*of_images, *study.trial_factors]):
        other = combine(selection.levels(name).codes)
        finer = distinct_per_group(codes, other).max() == 1
        coarser = distinct_per_group(other, codes).max() == 1
        together = combine(strata, other)
        comparable = np.mean(distinct_per_group(codes, together)[together] > 1) >= 0.5
        # These two can leave no test, and then the reader must be told why.
        confounds = name == "stimulus" or (finer and coarser)
        if name != column and (confounds or (comparable and not coarser)):
            strata = together
            held.append(name)
    return held


def _known_levels(selection: Selection, column: str) -> pd.Series:
    return pd.Series(selection.levels(column)).where(selection.table[column].notna())
