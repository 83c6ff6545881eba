"""The rules of a design: what is held, and whether the images are a sample."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from heatdash.inference.grouping import Codes, combine, constant_within, distinct_per_group
from heatdash.inference.term import Term

IMAGES_ARE = {"auto": "As the design says", "sample": "A sample", "fixed": "Fixed"}
FEWEST_PICTURES = 6  # levels from which a factor of the images is taken only to name them
_FEW_LEVELS = 12


@dataclass(frozen=True)
class Choice:
    """The combinations of the `sampled` columns are the sample of images, if there is one."""

    held: tuple[str, ...]
    of_images: bool
    sampled: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class TrialCodes:
    """Each trial's levels, with −1 for a missing one. Only the `kept` trials have a say."""

    codes: Mapping[str, Codes]
    image_factors: Sequence[str]
    trial_factors: Sequence[str]
    kept: NDArray[np.bool_]

    def choose(
        self,
        column: str,
        hold: Sequence[str] | None = None,
        images_are: str = "auto",
        *,
        of_regions: bool = False,
    ) -> Choice:
        known = self.kept & (self.codes[column] >= 0)
        names = dict.fromkeys(
            [column, "stimulus", *self.image_factors, *self.trial_factors, *(hold or ())]
        )
        codes = {name: self.codes[name][known] for name in names}
        codes = {name: its for name, its in codes.items() if len(its) and np.ptp(its)}
        if column not in codes:
            return Choice((), False, ())
        # A column of the trials that goes with the image describes it, wherever it was given.
        on_images = [
            name
            for name in [*self.image_factors, *self.trial_factors]
            if name in codes and "stimulus" in codes and _fixed_by(codes[name], codes["stimulus"])
        ]
        of_images = column in (*on_images, "stimulus")
        others = [name for name in on_images if name != column]
        if hold is None:
            in_trials = [name for name in self.trial_factors if name not in on_images]
            shown = [] if column == "stimulus" else others if of_images else ["stimulus"]
            hold = _held_by_default(codes, column, [*shown, *in_trials])
        held = tuple(name for name in dict.fromkeys(hold) if name in codes and name != column)
        if column not in on_images or images_are == "fixed":
            return Choice(held, of_images, ())
        return Choice(held, True, _sampled(codes, column, others, images_are, of_regions))

    def pictures(self, images_are: str = "auto") -> Codes | None:
        """For a contrast within each trial: the sampled picture of each, if they are a sample.

        Images that the image factors tell apart, none of which merely names them, are fixed.
        """
        codes = {name: self.codes[name][self.kept] for name in [*self.image_factors, "stimulus"]}
        many = [name for name in codes if _count(codes[name]) >= FEWEST_PICTURES]
        cells = combine(0 * codes["stimulus"], *(codes[name] for name in self.image_factors))
        if many == ["stimulus"] and _fixed_by(codes["stimulus"], cells):
            many = []
        if images_are == "fixed" or not (many or images_are == "sample"):
            return None
        return self.codes[min(many, key=lambda name: _count(codes[name]), default="stimulus")]

    def term(
        self,
        column: str,
        choice: Choice,
        levels: Sequence,
        spoken: Callable[[str], str] = str,
        *,
        continuous: bool = False,
    ) -> Term:
        """A missing value is no level, so a trial with one, held or compared, is left out."""
        known = self.kept & np.all([self.codes[name] >= 0 for name in (column, *choice.held)], 0)
        sampled = [self.codes[name] for name in choice.sampled]
        return Term(
            spoken(column),
            list(levels),
            np.where(known, self.codes[column], -1),
            self.codes["participant"],
            {spoken(name): self.codes[name] for name in choice.held},
            continuous,
            combine(*sampled) if sampled else None,
        ).take(np.arange(len(known)))


def _held_by_default(codes: Mapping[str, Codes], column: str, others: Sequence[str]) -> list[str]:
    """What else was on the screen or in the trial, as far as it can be kept the same."""
    own, held = codes[column], []
    strata = np.zeros_like(own)
    for name in others:
        if name == column or name not in codes:
            continue
        other, known = combine(codes[name]), codes[name] >= 0
        finer, coarser = _fixed_by(own, other), _fixed_by(other, own)
        alone, together = (
            np.mean(known & (distinct_per_group(own, groups)[groups] > 1))
            for groups in (other, combine(strata, other))
        )
        # A column of remarks, with a value of its own for most trials, would leave nothing to test.
        comparable = together >= 0.1 and (
            alone >= 0.5 or (known.all() and other.max() < _FEW_LEVELS)
        )
        loses_a_level = _count(own[known]) < _count(own)
        # These two can leave no test, and then the reader must be told why.
        confounds = name == "stimulus" or (finer and coarser)
        if confounds or (comparable and not coarser and not loses_a_level):
            strata = combine(strata, other)
            held.append(name)
    return held


def _sampled(
    codes: Mapping[str, Codes], column: str, others: list[str], images_are: str, of_regions: bool
) -> tuple[str, ...]:
    nested = [name for name in others if _fixed_by(codes[column], codes[name])]
    crossed = [name for name in others if name not in nested]
    pictures = sorted(
        (name for name in others if _count(codes[name]) >= FEWEST_PICTURES),
        key=lambda name: _count(codes[name]),
    )
    cells = combine(*(codes[name] for name in (column, *crossed)))
    several = distinct_per_group(codes["stimulus"], cells).max() > 1
    for name in pictures:
        counts = several if name in nested else of_regions or images_are == "sample"
        if counts and not _fixed_by(codes[name], codes[column]):
            return column, name
    return ("stimulus",) if several or images_are == "sample" else ()


def _fixed_by(codes: Codes, groups: Codes) -> bool:
    return constant_within(codes, combine(groups))


def _count(codes: Codes) -> int:
    return len(np.unique(codes))
