"""A number a trial, moment by moment: its mean, and when two conditions differ in it."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.core.arrays import Floats
from heatdash.inference.familywise import Familywise, among_images, max_statistic
from heatdash.inference.grouping import Codes, combine, group_means, rows_of_each
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import Seed


def mean_curve(values: Floats, people: Codes) -> tuple[Floats, Floats]:
    """For each column of `values` (trials, moments): the mean of people's means, and the
    half-width of its 95% interval."""
    from scipy.special import stdtrit

    means = pd.DataFrame(group_means(values, combine(people)))
    count = means.count().to_numpy()
    return means.mean().to_numpy(), stdtrit(count - 1, 0.975) * means.sem().to_numpy()


def curve_test(
    values: Floats, scheme: Scheme, *, permutations: int, seed: Seed = 0
) -> tuple[Familywise, Floats]:
    """Test two levels at each moment of `values` (trials, moments), corrected over the moments.

    Also gives the sign of the effect at each, which flips where the levels change places.
    The statistic sets the effect against how much people differ in it. Shuffling makes the test
    exact where nobody is affected, and this statistic keeps it near its level where people are
    affected in opposite ways that cancel.
    """
    reduced = scheme.reduce(values)
    reduced[np.abs(reduced) < 1e-9] = 0
    if scheme.kind == "within":
        reduced *= once_each(scheme)[:, None]
    units_of = rows_of_each(scheme.person_of_unit)
    parts = [(units, reduced[units].astype(np.float32)) for units in units_of]

    def statistic(contrasts: NDArray) -> Floats:
        effects = np.array([contrasts[:, 0, units] @ part for units, part in parts])
        return effects.sum(axis=0) ** 2 / (np.sum(effects**2, axis=0) + 1e-12)

    observed = statistic(scheme.contrasts[None].astype(np.float32))[0]
    null = map(statistic, scheme.shuffled_contrasts(permutations, seed))
    found = among_images(max_statistic(observed, null), values, scheme, permutations, seed)
    return found, np.sign(scheme.contrasts[0] @ reduced)


def once_each(scheme: Scheme) -> Floats:
    """Weights of units that turn a person's part of the contrast into their own difference."""
    person = scheme.person_of_unit
    return 1 / np.bincount(person, scheme.contrasts[0] ** 2).clip(1e-9)[person]


def runs_of(marks: NDArray) -> list[slice]:
    """The stretches of equal marks other than zero."""
    padded = np.concatenate([[0], marks, [0]], dtype=float)
    edges = np.flatnonzero(np.diff(padded))
    return [slice(start, stop) for start, stop in pairwise(edges) if marks[start]]
