"""The trials of a selection, split into the conditions that Regions and Time compare."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_selection, heading
from heatdash.errors import HeatdashError, require_choice
from heatdash.gaze.regions.hits import Clock, Timeline
from heatdash.inference.grouping import Codes, combine, distinct_per_group
from heatdash.inference.scheme_choice import permutation_scheme
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import UntestableError
from heatdash.study.model import Study
from heatdash.study.timeline import timeline_of
from heatdash.words import counted

EVERYONE = "All trials"


@dataclass(frozen=True, eq=False)
class Conditions:
    """Each array has an entry a trial. Without a factor, all trials are one condition.

    Attributes
    ----------
    held
        Properties of the images that a comparison must allow for.
    why_circular
        See `Selection.why_circular`.
    """

    factor: str | None
    levels: tuple[str, ...]
    codes: Codes
    people: Codes
    held: dict[str, Codes] = field(default_factory=dict)
    why_circular: str = ""

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.levels)), 2))

    @property
    def person_count(self) -> int:
        return len(np.unique(self.people))

    def rows(self, level: int) -> Codes:
        return np.flatnonzero(self.codes == level)

    def where(self, kept: NDArray[np.bool_]) -> "Conditions":
        """Only these trials, and the levels that they have."""
        present, codes = np.unique(self.codes[kept], return_inverse=True)
        return replace(
            self,
            levels=tuple(self.levels[code] for code in present),
            codes=codes,
            people=self.people[kept],
            held={name: column[kept] for name, column in self.held.items()},
        )

    def scheme(self, pair: tuple[int, int] | None = None) -> Scheme:
        """How to shuffle all levels, or two. Raises `UntestableError` where no test is fair."""
        if self.why_circular:
            raise UntestableError(self.why_circular)
        labels = pd.Series(self.codes).where(np.isin(self.codes, pair or self.codes))
        return permutation_scheme(labels, self.people, self.held, name=self.factor or "the factor")


def condition_factors(selection: Selection) -> list[str]:
    """The columns that split the selected trials, with the likeliest choice first."""
    study = selection.study
    design = sorted(study.design, key=lambda name: name in study.opening_filter)
    named = dict.fromkeys([*design, *selection.factors, *selection.scores])
    ordered = [*(name for name in named if name != "stimulus"), "stimulus"]
    return [name for name in ordered if selection.level_count(name) > 1]


def conditions_of(selection: Selection, by: str | None) -> Conditions:
    """The conditions of `selection.trials`."""
    levels = selection.trial_table.levels.iloc[selection.trials.index]
    people = levels["participant"].array.codes.astype(np.intp)
    if by is None:
        return Conditions(None, (EVERYONE,), np.zeros_like(people), people)
    require_choice("factor", by, [name for name in levels if name not in ("participant", "trial")])
    column = levels[by].cat.remove_unused_categories().array
    codes = column.codes.astype(np.intp)
    held = images_held(selection.study, by, levels)
    return Conditions(by, tuple(column.categories), codes, people, held, selection.why_circular(by))


def images_held(study: Study, factor: str, levels: pd.DataFrame) -> dict[str, Codes]:
    """What a comparison must keep the same of the images, given the `levels` of its trials."""
    if factor not in (*study.design, "stimulus"):
        return {"stimulus": combine(levels["stimulus"].array.codes)}
    own, *others = (combine(levels[name].array.codes) for name in (factor, *study.design))
    # A factor that groups the levels, or divides them, is part of what is being compared.
    named = zip(study.design, others, strict=True)
    return {name: other for name, other in named if not _nested(own, other)}


def selected_timeline(selection: Selection) -> Timeline:
    """The fixations of `selection.trials`, within the time window."""
    timeline = timeline_of(selection.study, selection.trials.index.to_numpy())
    if window := selection.settings.window_ms:
        if timeline.clock is not Clock.TIME:
            raise HeatdashError("This study’s fixations have no times, so it has no time window.")
        timeline = timeline.between(max(window[0], 0), window[1])
    if not len(timeline.trial):
        raise HeatdashError(
            "The selected trials have no fixation"
            + (" within the time window. Widen it." if window else ". Widen the filter.")
        )
    return timeline


def sample_of(selection: Selection, people: int) -> str:
    """A figure's subtitle, such as "Brass · Mouth · 66 people"."""
    return f"{heading(describe_selection(selection))} · {counted(people, 'person', 'people')}"


def _nested(one: Codes, other: Codes) -> bool:
    return min(distinct_per_group(one, other).max(), distinct_per_group(other, one).max()) == 1
