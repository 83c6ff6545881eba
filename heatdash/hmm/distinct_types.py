"""How many distinct types of viewer are there?

Clustering cuts any crowd into groups, and a better fit only shows that people differ. Groups are
types when few people lie between them, and when people keep their group from trial to trial.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from heatdash.hmm.model import Floats, Integers
from heatdash.hmm.profiles import Profiles

SMALLEST_TYPE = 5
MOST_BETWEEN = 0.4  # people between two groups, as a share of those at the sparser centre
# With more than two groups every pair must pass, which is already the harder test.
CHANCE_FOR_TWO, CHANCE_FOR_MORE = 0.025, 0.05
LEAST_KAPPA = 0.4
_WINDOW = 0.25  # half the width of each stretch that is counted, with the centres 1 apart
_SPARE_COMPONENTS = 2  # k types span k − 1; the spare ones are for differences of degree
_RIDGE = 0.5  # of the variance on the first component that is not used
_STARTS, _ITERATIONS = 16, 15


@dataclass(frozen=True, eq=False)
class Gap:
    """The members of two groups, at `positions` on a line from one centre (0) to the other (1)."""

    positions: Floats

    def near(self, place: float) -> int:
        return int((np.abs(self.positions - place) < _WINDOW).sum())

    @property
    def between(self) -> int:
        return self.near(0.5)

    @property
    def at_centre(self) -> int:
        """At the sparser of the two."""
        return min(self.near(0), self.near(1))

    @property
    def chance(self) -> float:
        """Of so few in between, were people spread evenly along the line.

        It serves as a threshold and is no p-value, since these same people chose the line.
        """
        from scipy.special import bdtr

        return float(bdtr(self.between, self.between + self.at_centre, 0.5))

    @property
    def is_deep(self) -> bool:
        return self.between <= MOST_BETWEEN * self.at_centre


@dataclass(frozen=True, eq=False)
class Split:
    """The best split into some number of groups, with the `gap` of its least distinct pair.

    `agreement` is the share of people whom each half of their trials puts in the same group, and
    `kappa` is that corrected for chance.
    """

    groups: int
    labels: Integers
    gap: Gap
    agreement: float
    kappa: float

    @property
    def smallest(self) -> int:
        return int(np.bincount(self.labels, minlength=self.groups).min())

    @property
    def is_distinct(self) -> bool:
        limit = CHANCE_FOR_TWO if self.groups == 2 else CHANCE_FOR_MORE
        has_gaps = self.gap.is_deep and self.gap.chance <= limit
        return self.smallest >= SMALLEST_TYPE and has_gaps and self.kappa >= LEAST_KAPPA


def try_splits(profiles: Profiles, most: int, seed: int = 0) -> list[Split]:
    """From two groups to `most`, or as many as there are people for."""
    scores = profiles.components(most + _SPARE_COMPONENTS)
    halves, splits = profiles.halves(seed), []
    for groups in range(2, min(most, profiles.people // SMALLEST_TYPE) + 1):
        fits = mixture_fits(scores, groups, seed)
        labels = fits.argmax(axis=1)
        gaps = [_gap(fits, labels, *pair) for pair in combinations(range(groups), 2)]
        worst = max(gaps, key=lambda gap: (not gap.is_deep, gap.chance))
        first, second = (_nearest(half.likeness, labels, groups) for half in halves)
        splits.append(Split(groups, labels, worst, *_agreement(first, second)))
    return splits


def mixture_fits(scores: Floats, groups: int, seed: int) -> Floats:
    """(people, groups) How well each group fits each person, up to a constant a person.

    The groups are a Gaussian mixture with one covariance, fitted by EM from many starts at once.
    """
    used = groups - 1 + _SPARE_COMPONENTS
    points, (people, _) = scores[:, :used], scores.shape
    total = points.T @ points / people + (_RIDGE * scores[:, used].var() + 1e-12) * np.eye(used)
    drawn = np.random.default_rng([seed, groups]).random((_STARTS, people)).argsort(axis=1)
    centres = points[drawn[:, :groups]]
    for _ in range(5):  # of k-means
        distances = (centres**2).sum(axis=2)[:, :, None] - 2 * centres @ points.T
        shares = (distances.argmin(axis=1)[:, None] == np.arange(groups)[:, None]) + 1e-9
        centres = shares @ points / shares.sum(axis=2, keepdims=True)
    for _ in range(_ITERATIONS):
        weights = shares.mean(axis=2, keepdims=True) + 1e-12
        centres = shares @ points / (people * weights)
        precisions = np.linalg.inv(total - centres.mT @ (weights * centres))
        slopes = centres @ precisions
        fits = slopes @ points.T - (slopes * centres).sum(axis=2, keepdims=True) / 2
        mass = np.logaddexp.reduce(fits + np.log(weights), axis=1, keepdims=True)
        shares = weights * np.exp(fits - mass)
    spread = np.linalg.slogdet(precisions)[1] - (precisions * total).sum(axis=(1, 2))
    is_filled = people * weights.min(axis=(1, 2)) > SMALLEST_TYPE - 1
    return fits[np.lexsort([mass.mean(axis=(1, 2)) + spread / 2, is_filled])[-1]].T


def _gap(fits: Floats, labels: Integers, first: int, second: int) -> Gap:
    leans = [(fits[:, second] - fits[:, first])[labels == group] for group in (first, second)]
    if not all(map(len, leans)):
        return Gap(np.empty(0))
    start, end = map(np.median, leans)
    return Gap((np.concatenate(leans) - start) / (end - start))


def _nearest(likeness: Floats, labels: Integers, groups: int) -> Integers:
    """The group whose other members each person is nearest to, or −1 for one with no trials."""
    members = np.eye(groups)[labels]
    sizes, sums = members.sum(axis=0), likeness @ members
    within = (members * sums).sum(axis=0) / np.maximum(sizes * (sizes - 1), 1)
    nearest = (sums / np.maximum(sizes - members, 1) - within / 2).argmax(axis=1)
    return np.where(likeness.any(axis=1), nearest, -1)


def _agreement(first: Integers, second: Integers) -> tuple[float, float]:
    """The share that agree, and Cohen's κ."""
    both = (first >= 0) & (second >= 0)
    if not both.any():
        return 0.0, 0.0
    same, by_chance = (first == second)[both].mean(), (first[both, None] == second[both]).mean()
    return float(same), float((same - by_chance) / max(1 - by_chance, 1e-12))
