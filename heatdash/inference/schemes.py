"""Which labels may change places if a factor has no effect, worked out from the design."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import lgamma, log
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from heatdash import progress
from heatdash.core.arrays import Floats
from heatdash.errors import HeatdashError
from heatdash.inference.grouping import (
    Codes,
    centre,
    combine,
    distinct_per_group,
    encode,
    group_means,
    indicators,
    orthonormal,
)

ALPHA = 0.05
MAX_PERMUTATIONS = 1_000_000
_BATCH_VALUES = 250_000  # a batch of shuffles fits the processor's cache
_COUNT_TOLERANCE = 1.15  # of the noise in people's means, one group against another

Held: TypeAlias = Mapping[str, ArrayLike] | pd.DataFrame | None
Seed = int | np.random.Generator | None


class UntestableError(HeatdashError):
    """The design cannot support a test. The message says why."""


@dataclass(frozen=True, eq=False)
class Design:
    """A factor, the people and the other factors, as codes with one entry a row."""

    name: str
    levels: list
    codes: Codes  # -1 where the level is missing
    people: Codes
    held: dict[str, Codes]
    continuous: bool = False

    @cached_property
    def strata(self) -> Codes:
        """The combinations of the held factors."""
        return combine(np.zeros_like(self.codes), *self.held.values())

    def columns(self, rows: NDArray) -> Floats:
        """The factor as regressors: its standardised values, or an indicator a level."""
        if not self.continuous:
            return indicators(self.codes[rows])
        values = np.asarray(self.levels, dtype=float)[self.codes[rows]]
        return ((values - values.mean()) / values.std())[:, None]


@dataclass(frozen=True, eq=False)
class Scheme:
    """Units change places within blocks. A unit is a row (within people) or a person (between).

    Attributes
    ----------
    rows
        The rows that the test uses. The others say nothing about the factor.
    units
        The unit of each of those rows.
    blocks
        The block of each unit.
    counterbalanced
        Nobody saw two levels with the other factors equal. Those factors are then regressed out,
        and the test is approximate.
    thinned
        Rows were left out so that people have like numbers of them in every group.
    """

    design: Design
    kind: Literal["within", "between"]
    rows: Codes
    units: Codes
    blocks: Codes
    counterbalanced: bool = False
    thinned: bool = False

    @property
    def people(self) -> int:
        """How many people the test rests on."""
        return len(np.unique(self.design.people[self.rows]))

    @cached_property
    def unit_rows(self) -> Codes:
        """A row of each unit."""
        return self.rows[np.unique(self.units, return_index=True)[1]]

    @cached_property
    def person_of_unit(self) -> Codes:
        """Numbered from 0 among the people that the test rests on."""
        return combine(self.design.people[self.unit_rows])

    @property
    def description(self) -> str:
        """The scheme in words, for a reader."""
        name, held = self.design.name, " and ".join(self.design.held)
        if self.kind == "between":
            text = f"{name} varies between people, so whole people were shuffled"
            text += f", allowing for {held}." if held else "."
        else:
            text = f"{name} varies within people, so it was shuffled within each person"
            how = f"allowing for {held}" if self.counterbalanced else f"keeping {held} the same"
            text += f", {how}." if held else "."
        if self.thinned:
            text += " The groups had unlike numbers of trials, so some were left out to match them."
        return text[0].upper() + text[1:]

    def relabellings(self, count: int, seed: Seed = 0) -> Iterator[Codes]:
        """Batches (shuffles, rows) of level codes, for any statistic. Unused rows keep theirs."""
        codes = self.design.codes
        for batch in self._shuffles(codes[self.unit_rows][None], count, seed):
            relabelled = np.tile(codes, (len(batch), 1))
            relabelled[:, self.rows] = batch[:, 0, self.units]
            yield relabelled

    def reduce(self, values: NDArray) -> Floats:
        """Values (rows, ...) as (units, ...), less what people and the other factors explain.

        A missing value counts as no evidence either way.
        """
        values = values[self.rows]
        if self.kind == "between":
            if self.design.held:
                values = centre(values, self.design.strata[self.rows])
            values = group_means(values, self.units)
        reduced = centre(values, self.blocks)
        reduced[np.isnan(reduced)] = 0
        if self.counterbalanced:
            reduced -= self.nuisance @ (self.nuisance.T @ reduced)
        return reduced

    def row_weights(self, contrast: Floats) -> Floats:
        """Weights on all rows for which `weights @ values` is `contrast @ reduce(values)`."""
        used: Floats = (contrast / np.bincount(self.units))[self.units]
        if self.kind == "between":
            used = centre(used, self.design.strata[self.rows])
        return np.bincount(self.rows, used, len(self.design.codes)).astype(float)

    @cached_property
    def contrasts(self) -> Floats:
        """Orthonormal rows (degrees of freedom, units): the factor's sum of squares in reduced
        values `y` is the squared length of `contrasts @ y`."""
        columns = centre(self.design.columns(self.unit_rows), self.blocks)
        if self.counterbalanced:
            columns -= self.nuisance @ (self.nuisance.T @ columns)
        return orthonormal(columns).T

    def shuffled_contrasts(self, count: int, seed: Seed = 0) -> Iterator[NDArray[np.float32]]:
        """Batches (shuffles, degrees of freedom, units) of `contrasts` as chance would set them."""
        for batch in self._shuffles(self.contrasts.astype(np.float32), count, seed):
            if self.counterbalanced:
                free = batch - (batch @ self.nuisance) @ self.nuisance.T
                batch = np.linalg.qr(free.mT)[0].mT.astype(np.float32)
            yield batch

    @cached_property
    def nuisance(self) -> Floats:
        """Orthonormal columns for the held factors, where they are regressed out."""
        return orthonormal(centre(indicators(self.design.strata[self.rows]), self.blocks))

    def _shuffles(self, columns: NDArray, count: int, seed: Seed) -> Iterator[NDArray]:
        from heatdash.inference.shuffle import shuffled

        rng = np.random.default_rng(seed)
        sizes = batch_sizes(count, columns.size)
        for done, size in enumerate(sizes):
            progress.report(done / len(sizes), "Shuffling")
            yield shuffled(columns, self.blocks, size, rng)


def batch_sizes(permutations: int, values_each: int) -> list[int]:
    """Split the permutations into batches of bounded memory."""
    if not 1 <= permutations <= MAX_PERMUTATIONS:
        raise HeatdashError(f"Ask for 1 to {MAX_PERMUTATIONS:,} permutations, not {permutations}.")
    size = 128 * max(_BATCH_VALUES // values_each // 128, 1)
    return [min(size, permutations - done) for done in range(0, permutations, size)]


def p_value(observed: float, null: NDArray) -> float:
    """(b + 1) / (m + 1). Statistics that tie but for rounding count against the effect."""
    return float((np.count_nonzero(null >= observed - 1e-5 * abs(observed)) + 1) / (len(null) + 1))


def describe_design(
    groups: ArrayLike,
    participants: ArrayLike | None = None,
    held: Held = None,
    *,
    name: str = "the factor",
    continuous: bool = False,
) -> Design:
    """Encode the labels. Without `participants`, every row is a different person."""
    codes, levels = encode(groups)
    people = np.arange(len(codes)) if participants is None else encode(participants)[0]
    others = {} if held is None else {str(key): encode(held[key])[0] for key in held}
    for what, column in {"participants": people, **others}.items():
        if len(column) != len(codes):
            raise HeatdashError(
                f"There are {len(codes)} labels of {name} but {len(column)} of {what}. "
                "Give one of each for every map."
            )
    if (people < 0).any():
        raise HeatdashError("Some maps have no participant. Name one for every map.")
    varying = {key: column for key, column in others.items() if len(np.unique(column)) > 1}
    return Design(name, levels, codes, people, varying, continuous)


def permutation_scheme(
    groups: ArrayLike,
    participants: ArrayLike | None = None,
    held: Held = None,
    *,
    name: str = "the factor",
    continuous: bool = False,
) -> Scheme:
    """The scheme for testing `groups`, with the factors in `held` kept as they are.

    Every argument has one entry a row. `continuous` reads `groups` as numbers with a linear
    effect. Raises `UntestableError` where the design cannot support a test.
    """
    return scheme_for(describe_design(groups, participants, held, name=name, continuous=continuous))


def scheme_for(design: Design) -> Scheme:
    """The scheme that rests on the most people, or the reason why there is none."""
    rows = np.flatnonzero(design.codes >= 0)
    if len(np.unique(design.codes[rows])) < 2:
        raise UntestableError(
            f"There is nothing to compare: {design.name} has fewer than two levels among these "
            "maps. Widen the filter."
        )
    rows = _rows_that_vary(design, rows, design.strata)
    if not len(rows):
        raise _confounded(design)

    repeated = _rows_that_vary(design, rows, design.people)
    single = np.setdiff1d(rows, repeated)
    attempts = [(_within, repeated), (_between, single)]
    attempts.sort(key=lambda attempt: -len(np.unique(design.people[attempt[1]])))
    refusals = []
    for build, its_rows in attempts:
        try:
            if len(its_rows):
                return _checked(build(design, its_rows))
        except UntestableError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _rows_that_vary(design: Design, rows: Codes, groups: Codes) -> Codes:
    """Those of the rows whose group holds more than one level of the factor."""
    return rows[distinct_per_group(design.codes[rows], groups[rows])[groups[rows]] > 1]


def _confounded(design: Design) -> UntestableError:
    rows = np.flatnonzero(design.codes >= 0)
    alone = [
        key
        for key, column in design.held.items()
        if not len(_rows_that_vary(design, rows, combine(column)))
    ]
    others = " and ".join(alone or design.held)
    return UntestableError(
        f"The effect of {design.name} cannot be told from that of {others}: it never changes "
        f"while {others} stays the same."
    )


def _within(design: Design, rows: Codes) -> Scheme:
    blocks = combine(design.people, design.strata)
    matched = _rows_that_vary(design, rows, blocks)
    if 2 * len(matched) >= len(rows):
        return Scheme(design, "within", matched, np.arange(len(matched)), combine(blocks[matched]))
    people = combine(design.people[rows])
    return Scheme(design, "within", rows, np.arange(len(rows)), people, counterbalanced=True)


def _between(design: Design, rows: Codes) -> Scheme:
    kept = _with_like_counts(design, rows)
    units = combine(design.people[kept])
    of_people = [
        column[kept]
        for column in design.held.values()
        if distinct_per_group(column[kept], units).max() == 1
    ]
    blocks = combine(np.zeros_like(units), *of_people)[np.unique(units, return_index=True)[1]]
    return Scheme(design, "between", kept, units, blocks, thinned=len(kept) < len(rows))


def _with_like_counts(design: Design, rows: Codes) -> Codes:
    """Thin the rows until each group has the same spread of rows per person.

    A mean of 30 maps is steadier than a mean of 8, so people cannot change places fairly where
    one group has more of them.
    """
    _, first, people, counts = np.unique(
        design.people[rows], return_index=True, return_inverse=True, return_counts=True
    )
    groups = combine(design.codes[rows][first])
    if design.continuous:
        groups = combine(np.searchsorted(np.quantile(groups, [1 / 3, 2 / 3]), groups))
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    members = [its for its in members if len(its) > 1]
    noise = [np.mean(1 / counts[its]) for its in members]
    if not noise or max(noise) <= _COUNT_TOLERANCE * min(noise):
        return rows

    allowed = counts.copy()
    for its in members:
        places = (np.arange(len(its)) + 0.5) / len(its)
        each = [np.quantile(counts[other], places, method="inverted_cdf") for other in members]
        allowed[its[np.argsort(counts[its], kind="stable")]] = np.min(each, axis=0)
    # A fixed seed, so that the rows in use are a property of the design.
    lots = pd.Series(np.random.default_rng(0).random(len(rows)))
    return rows[lots.groupby(people).rank().to_numpy() <= allowed[people]]


def _checked(scheme: Scheme) -> Scheme:
    design = scheme.design
    codes = design.codes[scheme.rows]
    people_per_level = distinct_per_group(design.people[scheme.rows], codes)
    if not design.continuous and np.count_nonzero(people_per_level > 1) < 2:
        raise UntestableError(
            f"A test of {design.name} needs at least two people at each of two levels. With one, "
            "the level's effect cannot be told from that person's habits."
        )
    if log_arrangements(scheme) < log(1 / ALPHA) - 1e-9:
        who = "with more than one level " if scheme.kind == "within" else ""
        raise UntestableError(
            f"There are too few people to test {design.name}: {scheme.people} {who}can be "
            f"shuffled in so few ways that no result could reach p = {ALPHA}."
        )
    if not len(scheme.contrasts):
        raise _confounded(design)
    return scheme


def log_arrangements(scheme: Scheme) -> float:
    """The logarithm of how many shuffles differ by more than the names of the levels."""
    codes = combine(scheme.design.codes[scheme.unit_rows])
    table = np.zeros((codes.max() + 1, scheme.blocks.max() + 1), dtype=np.intp)
    np.add.at(table, (codes, scheme.blocks), 1)

    def log_factorials(counts: NDArray) -> float:
        return sum(lgamma(count + 1) for count in counts[counts > 1])

    total = log_factorials(table.sum(axis=0)) - log_factorials(table)
    if scheme.design.continuous:
        return total
    alike = np.unique([hash(level.tobytes()) for level in table], return_counts=True)[1]
    return total - log_factorials(alike)
