"""How far one model is from another: as a whole, and part by part."""

from dataclasses import dataclass

import numpy as np

from heatdash.hmm.likelihood import log_likelihoods
from heatdash.hmm.model import HMM, Floats, Integers, Trials, normalised

Seed = int | np.random.Generator


@dataclass(frozen=True)
class Estimate:
    value: float
    standard_error: float


@dataclass(frozen=True)
class MatchedL1:
    """The share of probability that differs, from 0 to 1, once states are paired."""

    regions: float
    transitions: float
    prior: float


def kld_rate(true: HMM, other: HMM, length: int, *, trials: int = 1000, seed: Seed = 0) -> Estimate:
    """Kullback–Leibler divergence from `true` to `other`, in nats a fixation."""
    drawn = Trials.of(true.sample(trials, length, seed))
    gaps = (log_likelihoods(true, drawn) - log_likelihoods(other, drawn)) / length
    return Estimate(float(gaps.mean()), float(gaps.std(ddof=1) / np.sqrt(trials)))


def region_l1(first: HMM, second: HMM, *, samples: int = 2000, seed: Seed = 0) -> Floats:
    """(K₁, K₂) One minus the overlap of each state of `first` with each state of `second`."""
    noise = np.random.default_rng(seed).standard_normal((samples, first.dimensions))
    rows = []
    for state, root in enumerate(np.linalg.cholesky(first.covariances)):
        points = first.means[state] + noise @ root.T
        log_ratios = second.log_densities(points) - first.log_densities(points)[:, [state]]
        rows.append(-np.expm1(np.minimum(log_ratios, 0)).mean(axis=0))
    return np.array(rows)


def _onto(costs: Floats) -> Integers:
    """The cheapest column for each row, such that every column is used."""
    from scipy.optimize import linear_sum_assignment

    chosen = costs.argmin(axis=1)
    rows, columns = linear_sum_assignment(costs - costs.min(axis=1, keepdims=True))
    chosen[rows] = columns
    return chosen


def matched_l1(
    true: HMM, other: HMM, length: int = 10, *, samples: int = 2000, seed: Seed = 0
) -> MatchedL1:
    """Pair states so that they overlap most, and compare the models under that pairing.

    Where one model has more states, those paired with the same state are merged, weighted by
    their use in trials of `length` fixations.
    """
    costs = region_l1(true, other, samples=samples, seed=seed)
    large, small = (true, other) if true.states >= other.states else (other, true)
    costs = costs if large is true else costs.T
    partners = _onto(costs)
    merge = np.eye(small.states)[partners]
    use = large.occupancy(length).sum(axis=0) + 1e-12
    transitions = normalised(merge.T @ (use[:, None] * large.transitions) @ merge)
    return MatchedL1(
        float(costs[np.arange(large.states), partners].mean()),
        float(np.abs(transitions - small.transitions).sum(axis=1).mean() / 2),
        float(np.abs(large.prior @ merge - small.prior).sum() / 2),
    )
