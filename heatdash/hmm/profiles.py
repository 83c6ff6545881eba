"""Each person's gaze as a point: how often they make each move between everyone's states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heatdash.hmm.model import HMM, Floats, Integers, Trials, normalised
from heatdash.hmm.priors import Priors

REGIONS = 8
_MOST_FIXATIONS = 5000  # behind one layout's states
_FARTHEST = 1.5  # in units of the median distance from the average person
_ROUNDS_OF_FILLING_IN = 10


@dataclass(frozen=True, eq=False)
class Moves:
    """The trials of one layout: each one's person, and its counts of starts and moves."""

    people: Integers
    counts: Floats

    @classmethod
    def of(cls, trials: Trials, people: Integers, priors: Priors, seed: int) -> "Moves":
        """The states are fitted to everyone at once, and so know nothing of who is who."""
        from heatdash.hmm.fitting import fit_hmm

        order = np.random.default_rng(seed).permutation(len(trials))
        enough = np.searchsorted(np.cumsum(trials.lengths[order]), _MOST_FIXATIONS) + 1
        regions = fit_hmm(trials.take(order[:enough]), REGIONS, priors, False, seed, restarts=8)
        return cls(people, _counts(regions, trials))

    def take(self, chosen: Integers) -> "Moves":
        return Moves(self.people[chosen], self.counts[chosen])

    def profiles(self) -> tuple[Integers, Floats]:
        """The viewers, and the roots of each one's shares of the moves, less the usual ones."""
        viewers, rows, trials = np.unique(self.people, return_inverse=True, return_counts=True)
        totals = np.zeros((len(viewers), self.counts.shape[1]))
        np.add.at(totals, rows, self.counts)
        roots = np.sqrt(normalised(totals))
        # Few trials leave many shares at zero, which must not make a type of those who had few.
        usual = np.column_stack([np.ones(len(viewers)), trials**-0.5])
        return viewers, roots - usual @ np.linalg.lstsq(usual, roots)[0]


def _counts(regions: HMM, trials: Trials) -> Floats:
    """A fixation is shared among the states by its place alone.

    The model's own chain can learn to sort whole trials in two, and so make types of a continuum.
    """
    densities = regions.log_densities(trials.points)
    shares = normalised(np.exp(densities - densities.max(axis=1, keepdims=True)))
    before = np.column_stack([np.roll(shares, 1, axis=0), np.zeros(len(shares))])
    before[trials.offsets[:-1]] = np.eye(regions.states + 1)[-1]
    firsts = trials.offsets[:-1]
    return np.hstack([np.add.reduceat(one[:, None] * shares, firsts) for one in before.T])


@dataclass(frozen=True, eq=False)
class Profiles:
    """People, numbered from 0, over all layouts. They may have missed some."""

    layouts: Sequence[Moves]
    people: int

    @cached_property
    def _table(self) -> Floats:
        """A row a person and a column a move on a layout, NaN where they did not see it."""
        blocks = []
        for moves in self.layouts:
            blocks.append(np.full((self.people, moves.counts.shape[1]), np.nan))
            viewers, profiles = moves.profiles()
            blocks[-1][viewers] = profiles
        return np.hstack(blocks)

    @cached_property
    def likeness(self) -> Floats:
        """(people, people) Inner products. The diagonal is 0: nobody vouches for themselves."""
        known = np.nan_to_num(self._table)
        return known @ known.T * (1 - np.eye(self.people))

    def components(self, count: int) -> Floats:
        """(people, count) Scores on the principal components.

        What a person missed is filled in from what they saw, so that it does not set them apart.
        """
        seen, table = np.isfinite(self._table), np.nan_to_num(self._table)
        # One odd person would otherwise take a component for themselves.
        distances = np.sqrt((table**2).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)) + 1e-12
        table *= np.minimum(1, _FARTHEST * np.median(distances) / distances)[:, None]
        for _ in range(0 if seen.all() else _ROUNDS_OF_FILLING_IN):
            axes = _principal(table, count)[0]
            table = np.where(seen, table, axes @ (axes.T @ table))
        axes, sizes = _principal(table, count)
        return axes * sizes

    def halves(self, seed: int) -> tuple["Profiles", "Profiles"]:
        """Each person's trials, dealt in turn. With one trial an image, images go whole."""
        random = np.random.default_rng(seed)
        parts: tuple[list[Moves], list[Moves]] = [], []
        for turn, layout in enumerate(random.permutation(len(self.layouts))):
            moves = self.layouts[layout]
            order = np.lexsort([random.random(len(moves.people)), moves.people])
            people = moves.people[order]
            sides = (turn + np.arange(len(order)) - np.searchsorted(people, people)) % 2
            for side in np.unique(sides):
                parts[side].append(moves.take(order[sides == side]))
        return Profiles(parts[0], self.people), Profiles(parts[1], self.people)


def _principal(table: Floats, count: int) -> tuple[Floats, Floats]:
    """The first left singular vectors and values, from the smaller of the two products."""
    from scipy.linalg import eigh

    is_wide = table.shape[1] >= len(table)
    products = table @ table.T if is_wide else table.T @ table
    values, vectors = eigh(
        products, subset_by_index=[max(len(products) - count, 0), len(products) - 1]
    )
    sizes, vectors = np.sqrt(values[::-1].clip(1e-24)), vectors[:, ::-1]
    axes = vectors if is_wide else table @ vectors / sizes
    missing = count - len(sizes)
    return np.pad(axes, [(0, 0), (0, missing)]), np.pad(sizes, (0, missing))
