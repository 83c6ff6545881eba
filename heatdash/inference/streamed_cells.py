"""`cellwise_test` of the roots of maps that are too many to hold.

A batch has all the maps of some people, so whatever a scheme does within a person is done there.
"""

from collections.abc import Callable
from dataclasses import replace
from threading import Lock
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from heatdash.core.arrays import Floats
from heatdash.core.stream import MapStream, Sums, each_batch
from heatdash.core.strips import strips
from heatdash.inference.familywise import Familywise, cellwise_test, max_statistic
from heatdash.inference.grouping import Codes, combine
from heatdash.inference.image_sample import ImageSample
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import Seed, batch_sizes
from heatdash.inference.span import sparse_indicators

Result = TypeVar("Result")

_BUNDLES = 1000
_FEWEST_TO_BUNDLE = 1000  # rows that carry the contrast; the sum of fewer may be far from normal


def streamed_test(
    maps: MapStream, cells: NDArray[np.bool_], scheme: Scheme, permutations: int, seed: Seed
) -> Familywise:
    """For one contrast, in the chosen cells. The scheme uses every row."""
    residuals = _Residuals(maps, cells, scheme)
    test = _within if scheme.kind == "within" else _between
    found = test(residuals, scheme, permutations, seed)
    if scheme.of_images is None:
        return found
    means = _StreamedImages(scheme).values_of(residuals)
    of_images = cellwise_test(means, scheme.of_images, permutations=permutations, seed=seed)
    return found.and_also(of_images)


class _Residuals:
    """The roots less what the held factors explain and, within people, less their blocks' means."""

    def __init__(self, maps: MapStream, cells: NDArray[np.bool_], scheme: Scheme) -> None:
        self._maps, self._cells, self._scheme = maps, cells, scheme
        self._strata, self.length = combine(scheme.term.strata), int(cells.sum())
        self._held: Floats | None = None
        if scheme.counterbalanced:
            self._held = scheme.held_span.coefficients(self.sums(self._strata)).astype(np.float32)
        elif scheme.kind == "between" and scheme.term.held:
            self._held = self.means(self._strata).astype(np.float32)

    def each(self, work: Callable[[Codes, Floats], Result]) -> list[Result]:
        def of_batch(rows: Codes, cells: Floats) -> Result:
            roots = np.sqrt(cells if self._cells.all() else cells.compress(self._cells, axis=1))
            if self._held is not None:
                roots -= self._held[self._strata[rows]]
            if self._scheme.kind == "within":
                _centre(roots, self._scheme.blocks[rows])
            return work(rows, roots)

        return each_batch(of_batch, self._maps, "Testing each place", self._scheme.term.people)

    def sums(self, groups: Codes) -> Floats:
        sums = Sums(groups.max() + 1, self.length)
        self.each(lambda rows, values: sums.add(groups[rows], values))
        return sums.totals

    def means(self, groups: Codes) -> Floats:
        sums = self.sums(groups)
        sums /= np.bincount(groups)[:, None]
        return sums


def _between(residuals: _Residuals, scheme: Scheme, permutations: int, seed: Seed) -> Familywise:
    people = np.arange(len(scheme.blocks))
    term = replace(scheme.term.take(scheme.unit_rows), held={})
    of_people = Scheme(term, "between", people, people, scheme.blocks)
    means = residuals.means(scheme.units)
    return cellwise_test(means, of_people, permutations=permutations, seed=seed)


def _within(residuals: _Residuals, scheme: Scheme, permutations: int, seed: Seed) -> Familywise:
    (contrast,) = scheme.contrasts
    chance = _Bundles if np.sum(contrast**4) < 1 / _FEWEST_TO_BUNDLE else _Shuffles
    null = chance(scheme, residuals.length, permutations, np.random.default_rng(seed))

    def add(rows: Codes, values: Floats) -> Floats:
        effect, squares = contrast[rows].astype(np.float32) @ values, _squares(values)
        null.add(rows, values)
        return np.array([effect, squares], float)

    effect, squares = np.sum(residuals.each(add), axis=0)
    squares[squares < 1e-12 * len(contrast)] = np.nan  # a constant cell leaves rounding error
    scale = (1 / squares).astype(np.float32)
    sizes = batch_sizes(permutations, residuals.length)
    ends = np.cumsum(sizes)
    batches = (null.effects(end - size, end) for size, end in zip(sizes, ends, strict=True))
    return max_statistic(effect**2 / squares, (np.square(its) * scale for its in batches))


class _Bundles:
    """The effect under a shuffle is a sum over thousands of rows, and so is normal.

    Rows are added with random signs into bundles, which keeps the covariance of that sum. The
    bundles' signs then take the place of the shuffles.
    """

    def __init__(self, scheme: Scheme, length: int, _: int, rng: np.random.Generator) -> None:
        count = len(scheme.blocks)
        self._weights = np.sqrt(scheme.shuffle_weights(scheme.contrasts.T)).astype(np.float32)
        self._weights *= rng.choice([-1, 1], count)
        self._bundle, self._sums = rng.permutation(count) % _BUNDLES, Sums(_BUNDLES, length)
        self._rng = rng
        self._totals: Floats | None = None

    def add(self, rows: Codes, values: Floats) -> None:
        self._sums.add(self._bundle[rows], values * self._weights[rows, None])

    def effects(self, start: int, end: int) -> Floats:
        if self._totals is None:
            self._totals = self._sums.totals.astype(np.float32)
        return (
            self._rng.choice(np.array([-1, 1], np.float32), (end - start, _BUNDLES)) @ self._totals
        )


class _Shuffles:
    """People are shuffled apart from each other, so the effects of batches add up."""

    def __init__(self, scheme: Scheme, length: int, count: int, rng: np.random.Generator) -> None:
        self._scheme, self._entropy = scheme, int(rng.integers(2**62))
        self._contrast = (scheme.contrasts * np.sqrt(scheme.inflation)).astype(np.float32)
        self._effects, self._lock = np.zeros((count, length), np.float32), Lock()

    def add(self, rows: Codes, values: Floats) -> None:
        from heatdash.inference.shuffle import shuffled

        rng, blocks = np.random.default_rng([self._entropy, rows[0]]), self._scheme.blocks[rows]
        for some in strips(len(self._effects), len(rows)):
            contrasts = shuffled(self._contrast[:, rows], blocks, some.stop - some.start, rng)
            effects = contrasts[:, 0] @ values
            with self._lock:
                self._effects[some] += effects

    def effects(self, start: int, end: int) -> Floats:
        return self._effects[start:end]


class _StreamedImages(ImageSample):
    def values_of(self, residuals: _Residuals) -> Floats:
        """`values`, in one pass for the images' means and one for the scatter about them."""
        counts, sums = np.bincount(self._image), Sums(self._image.max() + 1, residuals.length)
        weights = (self._contrasts[0] / counts)[self._image]

        def viewings(rows: Codes, values: Floats) -> tuple[Codes, Floats]:
            codes = self._viewing[rows]
            own = np.unique(codes)
            return (codes, values) if len(own) == len(rows) else (own, _means(values, codes))

        def add(rows: Codes, values: Floats) -> None:
            own, values = viewings(rows, values)
            sums.add(self._image[own], values)

        residuals.each(add)
        means = sums.totals / counts[:, None]
        rounded = means.astype(np.float32)

        def scatter(rows: Codes, values: Floats) -> Floats:
            own, values = viewings(rows, values)
            values -= rounded[self._image[own]]
            by_person = sparse_indicators(self._person[own], weights[own].astype(np.float32))
            of_people = _squares(by_person.T @ values)
            return np.array([of_people, _squares(_centre(values, self._own_level[own]))], float)

        people, trials = np.sum(residuals.each(scatter), axis=0)
        images = np.square(self._about_levels(means)).sum(axis=0)
        return self._shrunk(means, self._kept(self._scaled(images, people, trials)))


def _means(values: Floats, groups: Codes) -> Floats:
    """These helpers stay in single precision, which is three times as quick."""
    codes = combine(groups)
    return sparse_indicators(codes, (1 / np.bincount(codes)[codes]).astype(np.float32)).T @ values


def _centre(values: Floats, groups: Codes) -> Floats:
    values -= _means(values, groups)[combine(groups)]
    return values


def _squares(values: Floats) -> Floats:
    return np.einsum("ij,ij->j", values, values)
