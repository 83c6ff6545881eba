"""How well a model describes trials, and which state each fixation belongs to."""

import numpy as np
from numba import njit

from heatdash.hmm.model import HMM, Floats, Integers, Sequences, Trials
from heatdash.hmm.visits import Visits


@njit(cache=True, nogil=True, error_model="numpy")
def _forward(
    densities: Floats, offsets: Integers, chain: Floats, shares: Floats, mass: Floats
) -> None:
    """Set each fixation's `shares` of the states given the past, and the `mass` they had."""
    states = densities.shape[1]
    for trial in range(len(offsets) - 1):
        for row in range(offsets[trial], offsets[trial + 1]):
            mass[row] = 0.0
            for state in range(states):
                arriving = chain[states, state]
                if row > offsets[trial]:
                    arriving = 0.0
                    for source in range(states):
                        arriving += shares[row - 1, source] * chain[source, state]
                shares[row, state] = arriving * densities[row, state]
                mass[row] += shares[row, state]
            for state in range(states):
                shares[row, state] /= mass[row]


@njit(cache=True, nogil=True, error_model="numpy")
def _backward(offsets: Integers, chain: Floats, shares: Floats, transitions: Floats) -> None:
    """Condition the `shares` on the future too, and add up each trial's `transitions`."""
    states = shares.shape[1]
    for trial in range(len(offsets) - 1):
        for row in range(offsets[trial + 1] - 2, offsets[trial] - 1, -1):
            smoothed = np.zeros(states)
            for target in range(states):
                arriving = 0.0
                for source in range(states):
                    arriving += shares[row, source] * chain[source, target]
                for source in range(states):
                    pair = shares[row, source] * chain[source, target] / arriving
                    smoothed[source] += pair * shares[row + 1, target]
                    transitions[trial, source, target] += pair * shares[row + 1, target]
            for source in range(states):
                shares[row, source] = smoothed[source]


def _filter(hmm: HMM, trials: Trials) -> tuple[Floats, Floats]:
    """Each fixation's shares of the states, and its log density, given those before it."""
    log_densities = hmm.log_densities(trials.points)
    peaks = np.maximum.reduce(list(log_densities.T))
    shares, mass = np.empty_like(log_densities), np.empty(len(peaks))
    _forward(np.exp(log_densities - peaks[:, None]), trials.offsets, hmm.chain, shares, mass)
    return shares, peaks + np.log(mass)


def stepwise_log_densities(hmm: HMM, sequences: Sequences) -> Floats:
    """The log density of each fixation, given those before it in its trial."""
    return _filter(hmm, Trials.of(sequences))[1]


def log_likelihoods(hmm: HMM, sequences: Sequences) -> Floats:
    """ln p(trial) of each trial."""
    trials = Trials.of(sequences)
    return np.add.reduceat(_filter(hmm, trials)[1], trials.offsets[:-1])


def mean_log_likelihood(hmm: HMM, sequences: Sequences) -> float:
    """Each trial's log-likelihood a fixation, averaged over trials."""
    trials = Trials.of(sequences)
    return float((log_likelihoods(hmm, trials) / trials.lengths).mean())


def expected_visits(hmm: HMM, sequences: Sequences) -> Visits:
    """Each trial's visits, with every fixation shared among the states that may hold it."""
    trials = Trials.of(sequences)
    shares = _filter(hmm, trials)[0]
    transitions = np.zeros((len(trials), hmm.states, hmm.states))
    _backward(trials.offsets, hmm.chain, shares, transitions)
    first = trials.offsets[:-1]
    return Visits(np.add.reduceat(shares, first), shares[first], transitions)
