"""One set of hyperparameters for many fits, so that people with few fixations borrow strength."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import digamma, gammaln

from heatdash import progress
from heatdash.core.parallel import in_parallel
from heatdash.hmm.fitting import Problem
from heatdash.hmm.model import Floats, Sequences, Trials
from heatdash.hmm.priors import Priors
from heatdash.hmm.statistics import posterior_regions, split

_ROUNDS = 3
_RESTARTS = 8
_WEIGHTS = 3  # α₀, ε₀ and β₀ come first in packed priors


def _dirichlet_evidence(counts: Floats, weight: float) -> tuple[float, float]:
    """Of rows of counts, and its slope in `weight`."""
    states = counts.shape[1]
    posterior, totals = counts + weight, counts.sum(axis=1) + states * weight
    value = (gammaln(posterior) - gammaln(weight)).sum()
    value -= (gammaln(totals) - gammaln(states * weight)).sum()
    slope = (digamma(posterior) - digamma(weight)).sum()
    return value, slope - states * (digamma(totals) - digamma(states * weight)).sum()


class Evidence:
    """The log evidence of any number of models' statistics, as a function of the priors."""

    def __init__(self, statistics: Sequence[Floats], origin: Floats):
        self.origin = origin
        parts = [split(each, len(origin)) for each in statistics]
        self.matrices = np.concatenate([matrices for matrices, _, _ in parts])
        sizes = sorted({len(each) for each in statistics})
        self.starts = [np.array([p[1] for p in parts if len(p[1]) == size]) for size in sizes]
        self.moves = [np.vstack([p[2] for p in parts if len(p[2]) == size]) for size in sizes]

    def __call__(self, priors: Priors) -> tuple[float, Floats]:
        """The value, and its gradient in the order of `Priors.packed`."""
        starts = np.sum([_dirichlet_evidence(rows, priors.alpha0) for rows in self.starts], axis=0)
        moves = np.sum([_dirichlet_evidence(rows, priors.epsilon0) for rows in self.moves], axis=0)
        dimensions, scale0 = len(self.origin), np.array(priors.W0)
        beta, nu, centres, scatter = posterior_regions(self.matrices, priors, self.origin)
        halves = (nu[:, None] - np.arange(dimensions)) / 2
        halves0 = (priors.v0 - np.arange(dimensions)) / 2
        log_scale, log_scale0 = -np.linalg.slogdet(scatter)[1], np.log(scale0).sum()
        twice = dimensions * (np.log(priors.beta0 / beta) - (nu - priors.v0) * np.log(np.pi))
        twice += nu * log_scale - priors.v0 * log_scale0
        regions = twice.sum() / 2 + (gammaln(halves) - gammaln(halves0)).sum()

        precisions = nu[:, None, None] * np.linalg.inv(scatter)
        offsets = centres - (priors.mu0 - self.origin)
        pulls = np.einsum("kij,kj->ki", precisions, offsets)
        gradient = [
            starts[1],
            moves[1],
            ((1 / priors.beta0 - 1 / beta).sum() * dimensions - (pulls * offsets).sum()) / 2,
            ((digamma(halves) - digamma(halves0)).sum() + (log_scale - log_scale0).sum()) / 2,
            *(np.einsum("kii->i", precisions) / scale0**2 - len(nu) * priors.v0 / scale0) / 2,
            *priors.beta0 * pulls.sum(axis=0),
        ]
        return float(starts[0] + moves[0] + regions), np.array(gradient)

    def best_priors(self, start: Priors, *, light: bool = False) -> Priors:
        """Maximise by L-BFGS, over logarithms, within the bounds that all tuning keeps to.

        With `light`, the weights α₀, ε₀ and β₀ may only fall.
        """
        from scipy.optimize import minimize

        dimensions = len(self.origin)
        size, unit = 4 + dimensions, np.array(start.W0) ** -0.5
        # The free numbers: α₀, ε₀, β₀, ν₀, one multiplier of ν₀W₀ for x and y, one for each other
        # column, then m₀ in units of the prior's spread.
        free = np.array([0, 1, 2, 3, *(4 + max(axis - 1, 0) for axis in range(dimensions))])
        count, first = free[-1] + 1, np.unique(free, return_index=True)[1]
        trials = max(rows.sum(axis=1).max() for rows in self.starts)
        base = start.packed(self.origin)
        base[4:size] *= start.v0

        def priors_at(point: Floats) -> Floats:
            packed = np.concatenate([base[:size] * np.exp(point[free]), point[count:] * unit])
            packed[4:size] /= packed[3]
            return packed

        def loss(point: Floats) -> tuple[float, Floats]:
            packed = priors_at(point)
            value, gradient = self(start.unpacked(packed, self.origin))
            by_log = gradient[:size] * packed[:size]
            by_log[3] -= by_log[4:].sum()
            return -value, -np.r_[np.bincount(free, by_log), gradient[size:] * unit]

        limits = start.tuning_bounds(trials)
        if light:
            limits[1, :_WEIGHTS] = base[:_WEIGHTS]
        bounds = [
            *np.log(limits / base[:size]).T[first],
            *[(None, None)] * dimensions,
        ]
        point = np.concatenate([np.zeros(count), base[size:] / unit])
        best = minimize(loss, point, jac=True, method="L-BFGS-B", bounds=bounds).x
        return start.unpacked(priors_at(best), self.origin)


def share_priors(
    people: Iterable[Sequences], states: Iterable[int], start: Priors, seed: int = 0
) -> Priors:
    """The priors under which everyone's trials together have the most evidence.

    α₀, ε₀ and β₀ count as fixations already seen, and stay light. Heavier, they would outweigh a
    short trial: every state would sit at m₀, with even chances, and everyone would look alike.
    """
    everyone, counts, priors = [Trials.of(each) for each in people], list(states), start
    origin = np.array(start.mu0)

    def statistics_of_best(trials: Trials) -> Floats:
        problem = Problem(trials, priors, origin)
        optima = problem.optima(counts, _RESTARTS, False, seed).values()
        return max(optima, key=lambda optimum: optimum.score).statistics[0]

    for done in range(_ROUNDS):
        with progress.part(done / _ROUNDS, (done + 1) / _ROUNDS):
            evidence = Evidence(in_parallel(statistics_of_best, everyone, "Tuning priors"), origin)
        priors = evidence.best_priors(start, light=True)
    return priors
