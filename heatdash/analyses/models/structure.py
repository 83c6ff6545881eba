"""The random effects that a design implies."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from heatdash.analyses.terms import FEWEST_PICTURES
from heatdash.inference.grouping import Codes, combine, constant_within, distinct_per_group
from heatdash.inference.mixed.formula import INTERCEPT, Columns, Formula, RandomTerm

_MOST_FIXED_LEVELS = 12
_MOST_CORRELATED = 6
# Trials for each random slope, below which it cannot be told from noise.
_REPLICATED = {"gaussian": 1.2, "binomial": 3}


class Decided(Protocol):
    """What a design has decided for one column."""

    @property
    def held(self) -> tuple[str, ...]: ...
    @property
    def of_images(self) -> bool: ...
    @property
    def sampled(self) -> tuple[str, ...]: ...


def held_and_units(
    designs: Mapping[str, Decided], codes: Mapping[str, Codes], images_are: str = "auto"
) -> tuple[list[str], list[str]]:
    """For several columns at once: what is kept the same, and what is a sample."""
    decided = designs.values()
    held = list(dict.fromkeys(name for one in decided for name in one.held))
    images = [one.sampled[-1] for one in decided if one.sampled]
    of_images = any(one.of_images for one in decided)
    several = len(np.unique(codes["stimulus"])) >= FEWEST_PICTURES
    if images or ("stimulus" in held and several and not of_images and images_are != "fixed"):
        images = [*dict.fromkeys(name for name in images if name != "stimulus"), "stimulus"]
    apart = {*designs, *images, *["stimulus"] * of_images}
    return [name for name in held if name not in apart], ["participant", *images]


@dataclass(frozen=True, eq=False)
class Structure:
    """A model of `table`, in which factors are categorical and nothing is missing.

    The `asked` terms are tested, and vary among the `units` wherever they can. What is `held` is
    only allowed for.
    """

    table: pd.DataFrame
    response: str
    family: str
    asked: tuple[Columns, ...]
    held: tuple[str, ...] = ()
    units: tuple[str, ...] = ()

    def formula(self, *, correlated: bool = True) -> Formula:
        """The fullest one. Without `correlated`, each variance is a term of its own."""
        taken: set[tuple[Columns, bytes]] = set()

        def is_new(group: Columns, numbers: Columns = ()) -> bool:
            cells = self._cells(group)
            key = numbers, pd.factorize(cells)[0].tobytes()
            is_fixed = any(
                self._numbers(term) == numbers and self.count((*term, *group)) == self.count(term)
                for term in self.fixed
            )
            fresh = key not in taken and not is_fixed and self._replicated(group, 1 + len(numbers))
            taken.add(key)
            return fresh

        random = []
        for unit in self.units:
            asked = [part for term in self.asked if (part := self.within(term, unit))]
            slopes = [one for one in dict.fromkeys(asked) if len(one) == 1]
            slopes = [
                one for one in slopes if self._replicated((unit, *one[: self._is_factor(*one)]))
            ]
            width = 1 + sum(map(self._width, slopes))
            fits = width <= min(_MOST_CORRELATED, self.count((unit,)) // 3)
            if is_new((unit,)):
                joined = slopes if correlated and fits and self._replicated((unit,), width) else []
                random.append(RandomTerm((unit,), (INTERCEPT, *joined)))
                for slope in joined:
                    is_new(*self._by_kind(unit, slope))
            others = [self.within((name,), unit) for name in self._held if self._is_factor(name)]
            for part in filter(None, [*asked, *others]):
                group, numbers = self._by_kind(unit, part)
                random += [RandomTerm(group, (numbers,))] * is_new(group, numbers)
        random += [RandomTerm((name,)) for name in self._blocks if is_new((name,))]
        return Formula(self.response, self.fixed, tuple(random))

    @cached_property
    def fixed(self) -> tuple[Columns, ...]:
        return tuple(sorted([INTERCEPT, *self.asked, *((name,) for name in self._held)], key=len))

    def within(self, term: Columns, unit: str) -> Columns:
        """The part of a term that varies within most of the units."""
        return tuple(name for name in term if name in self._varying[unit])

    def design_df(self, term: Columns) -> float:
        """The denominator degrees of freedom that an analysis of variance would give the term,
        by people or by images, whichever has fewer."""
        dfs = [np.inf]
        for unit in self.units:
            between = sum(self._width(one) for one in self.fixed if not self.within(one, unit))
            left = self.count((unit,)) - between
            dfs += [left * self._width(self.within(term, unit))] * (left > 0)
        return float(min(dfs))

    def never_varies(self, term: Columns) -> bool:
        """Whether a combination of the term's levels is missing, or is all yes or all no."""
        cells, factors = self._cells(term), [name for name in term if self._is_factor(name)]
        if cells.max() + 1 < np.prod([self.count((name,)) for name in factors]):
            return True
        values = self._codes[self.response]
        return self.family == "binomial" and distinct_per_group(values, cells).min() < 2

    @cached_property
    def _held(self) -> list[str]:
        """The held columns that are fixed effects. One that another implies adds nothing."""
        kept = [term[0] for term in self.asked if len(term) == 1]
        first = len(kept)
        for name in self.held:
            if self._is_factor(name):
                own, others = self._codes[name], [self._cells((one,)) for one in kept]
                implied = any(constant_within(own, one) for one in others)
                if implied or name in self._blocks or not own.any():
                    continue
            kept.append(name)
        return kept[first:]

    @cached_property
    def _blocks(self) -> list[str]:
        """Held factors that are better as random intercepts: those with many levels, or with one
        whose odds would be infinite, or that would leave nothing of an asked factor."""
        asked = [self._codes[name] for term in self.asked for name in term if self._is_factor(name)]
        return [
            name
            for name in filter(self._is_factor, self.held)
            if self.count((name,)) > _MOST_FIXED_LEVELS
            or self.never_varies((name,))
            or any(constant_within(one, self._codes[name]) for one in asked)
        ]

    @cached_property
    def _codes(self) -> dict[str, Codes]:
        return {name: column.factorize()[0] for name, column in self.table.items()}

    @cached_property
    def _varying(self) -> dict[str, set[str]]:
        return {
            unit: {
                name
                for name, codes in self._codes.items()
                if np.mean(distinct_per_group(codes, self._codes[unit]) > 1) >= 0.5
            }
            for unit in self.units
        }

    @cached_property
    def _factors(self) -> set[str]:
        return {name for name, kind in self.table.dtypes.items() if kind == "category"}

    def _is_factor(self, name: str) -> bool:
        return name in self._factors

    def _numbers(self, term: Columns) -> Columns:
        return tuple(name for name in term if not self._is_factor(name))

    def _by_kind(self, unit: str, part: Columns) -> tuple[Columns, Columns]:
        return (unit, *filter(self._is_factor, part)), self._numbers(part)

    def _cells(self, term: Columns) -> Codes:
        """Each trial's combination of a term's factors."""
        if term not in self._known_cells:
            codes = [self._codes[name] for name in term if self._is_factor(name)]
            self._known_cells[term] = combine(np.zeros(len(self.table), np.intp), *codes)
        return self._known_cells[term]

    @cached_property
    def _known_cells(self) -> dict[Columns, Codes]:
        return {}

    def count(self, group: Columns) -> int:
        """The combinations of these factors that occur."""
        return int(self._cells(group).max()) + 1

    def _width(self, term: Columns) -> int:
        return int(np.prod([self.count((name,)) - 1 for name in term if self._is_factor(name)]))

    def _replicated(self, group: Columns, effects: int = 1) -> bool:
        is_slope = effects > 1 or len(group) > 1
        least = _REPLICATED[self.family if is_slope else "gaussian"]
        return len(self.table) >= least * effects * self.count(group)
