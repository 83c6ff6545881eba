"""Known groups that share their states, and differ in how they move between them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma

from heatdash.errors import HeatdashError
from heatdash.hmm.fitting import ITERATIONS, TOLERANCE, Optimum, Problem
from heatdash.hmm.likelihood import expected_visits
from heatdash.hmm.model import HMM, Floats, Integers, Sequences, Trials, normalised
from heatdash.hmm.priors import GivenPriors, Priors
from heatdash.hmm.statistics import moment_count, posterior_model


@dataclass(frozen=True, eq=False)
class SharedRegions:
    """A model for each of the `levels`, all with the same states in the same order.

    Attributes
    ----------
    fixation_shares
        (levels, K) The probability that a group's fixation is in each state.
    pooled
        The model of everyone, fitted without the groups: a fair basis for a test.
    bound
        The lower bound on the log evidence. NaN where the regions were given.
    """

    levels: tuple[object, ...]
    models: tuple[HMM, ...]
    fixation_shares: Floats
    pooled: HMM
    bound: float


def _codes(trials: Trials, groups: ArrayLike) -> tuple[tuple[object, ...], Integers]:
    levels, codes = np.unique(groups, return_inverse=True)
    if codes.shape != (len(trials),):
        raise HeatdashError(f"Give one group for each of the {len(trials)} trials with fixations.")
    return tuple(levels.tolist()), codes.astype(np.int64)


def fit_shared_regions(
    sequences: Sequences,
    groups: ArrayLike,
    states: int | Iterable[int] = range(1, 5),
    priors: GivenPriors = None,
    tune: bool = True,
    seed: int = 0,
    *,
    restarts: int = 50,
) -> SharedRegions:
    """Learn states from all trials, and starts and transitions from each group's own.

    `groups` names each trial's group. The other options are those of `fit_hmm`.
    """
    trials = Trials.of(sequences)
    levels, codes = _codes(trials, groups)
    problem = Problem(trials, Priors.for_points(trials.points, priors))
    shares = np.bincount(codes)[:, None, None] / len(codes)

    def by_group(pooled: Optimum) -> Optimum:
        count = pooled.statistics.shape[1]
        start = problem.pack((shares * pooled.statistics)[None], pooled.priors)
        bounds = problem.improve(start, count, tolerance=TOLERANCE / 10, tune=tune, groups=codes)
        return problem.unpack(start[0], count, bounds[0])

    # The pooled fit cannot choose the count: it doubles a region to tell the groups apart.
    pairs = [
        (each, by_group(each)) for each in problem.optima(states, restarts, tune, seed).values()
    ]
    pooled, found = max(pairs, key=lambda pair: pair[1].score)

    everyone, order = problem.reported(pooled)
    statistics, moments = found.statistics.copy(), moment_count(everyone.dimensions)
    statistics[:, :, :moments] = statistics[:, :, :moments].sum(axis=0)
    models = (posterior_model(each, found.priors, problem.origin) for each in statistics)
    return SharedRegions(
        levels,
        tuple(model.reordered(order) for model in models),
        normalised(found.statistics[:, order, 0]),
        everyone,
        found.bound,
    )


def _chain_through(regions: HMM, trials: Trials, weight: float) -> tuple[HMM, Floats]:
    """Variational EM for starts and transitions alone. Also gives each state's fixations."""
    counts = np.zeros((regions.states + 1, regions.states))
    for _ in range(ITERATIONS):
        posterior = counts + weight
        expected = np.exp(digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True)))
        model = replace(regions, prior=expected[-1], transitions=expected[:-1])
        visits = expected_visits(model, trials).summed(np.zeros(len(trials), np.int64))
        before, counts = counts, np.vstack([visits.transitions[0], visits.starts])
        if np.abs(counts - before).max() < TOLERANCE * len(trials):
            break
    chain = normalised(counts + weight)
    return HMM(chain[-1], chain[:-1], regions.means, regions.covariances), visits.fixations[0]


def fit_given_regions(
    sequences: Sequences, groups: ArrayLike, regions: HMM, weight: float = 1.0
) -> SharedRegions:
    """Keep the Gaussians of `regions`, and learn each group's starts and transitions.

    `weight` is the Dirichlet prior of each start and transition.
    """
    trials = Trials.of(sequences)
    levels, codes = _codes(trials, groups)
    parts = (trials.take(np.flatnonzero(codes == code)) for code in range(len(levels)))
    models, fixations = zip(*(_chain_through(regions, part, weight) for part in parts), strict=True)
    pooled = _chain_through(regions, trials, weight)[0]
    return SharedRegions(levels, models, normalised(np.array(fixations)), pooled, np.nan)
