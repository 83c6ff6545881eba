"""Variational EM for a hidden Markov model, compiled whole, for many starts at once."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from heatdash.hmm.conjugate import (
    SCALE,
    tune_chain,
    tune_regions,
    unpack,
    update_chain,
    update_region,
)
from heatdash.hmm.simd import (
    WIDTH,
    Lanes,
    buffer,
    exp,
    larger,
    log,
    split_power,
    spread,
    take_turns,
    unrolled,
    view,
    zeros,
)

_PLANAR = 6  # moments of a fixation that has x and y alone


@unrolled
def _forward_backward(
    products: NDArray[np.float64],
    offsets: NDArray[np.int64],
    group_of_trial: NDArray[np.int64],
    chains: Lanes,
    weights: Lanes,
    statistics: Lanes,
    work: Lanes,
    states: int,
    moments: int,
) -> Lanes:
    """Add the expected statistics of every trial. Returns the sum of their log normalisers."""
    forward, density, backward = 0, 1, 2
    total, product = spread(0.0), spread(1.0)
    for trial in range(len(group_of_trial)):
        group, first = np.uint64(group_of_trial[trial]), np.uint64(offsets[trial])
        length = offsets[trial + 1] - offsets[trial]
        for step in range(length):
            row = first + np.uint64(step)
            peak = spread(-np.inf)
            for state in range(states):
                value = weights[state, 0]
                for place in range(1, moments):
                    value += weights[state, place] * products[row, place]
                work[step, density, state] = value
                peak = larger(peak, value)
            mass = spread(0.0)
            for state in range(states):
                arriving = chains[group, states, state]
                if step:
                    arriving = spread(0.0)
                    for source in range(states):
                        arriving += work[step - 1, forward, source] * chains[group, source, state]
                value = exp(work[step, density, state] - peak)
                work[step, density, state] = value
                work[step, forward, state] = arriving * value
                mass += arriving * value
            scale = 1.0 / mass
            for state in range(states):
                work[step, forward, state] *= scale
                work[step, density, state] *= scale
            # The masses are multiplied, so that one logarithm serves them all.
            product, rest = split_power(product * mass)
            total += peak + rest

        for step in range(length - 1, -1, -1):
            row = first + np.uint64(step)
            for state in range(states):
                here, ahead = work[step, forward, state], spread(1.0)
                if step + 1 < length:
                    ahead = spread(0.0)
                    for target in range(states):
                        onward = chains[group, state, target] * work[step + 1, backward, target]
                        statistics[group, state, moments + 1 + target] += here * onward
                        ahead += onward
                work[step, backward, state] = ahead * work[step, density, state]
                here *= ahead
                for place in range(moments):
                    statistics[group, state, place] += here * products[row, place]
                if step == 0:
                    statistics[group, state, moments] += here
    return total + log(product)


@njit(cache=True, nogil=True, error_model="numpy")
def run_em(
    products: NDArray[np.float64],
    offsets: NDArray[np.int64],
    group_of_trial: NDArray[np.int64],
    shape: tuple[int, int, int, int],
    starts: NDArray[np.float64],
    limits: NDArray[np.int64],
    tolerance: float,
    tunings: int,
    prior_bounds: NDArray[np.float64],
    scores: NDArray[np.float64],
    queue: NDArray[np.int64],
) -> None:
    """Improve each start in place, and put its lower bound in `scores`.

    `shape` is groups, states, dimensions and the longest trial. A start is each group's statistics,
    then a prior. Groups share states. The prior takes `tunings` steps before each M step.
    """
    groups, states, dimensions, longest = shape
    moments = products.shape[1]
    size = groups * states * (moments + 1 + states)
    numbers = buffer(starts.shape[1])
    flat = view(numbers, (size,))
    statistics = view(numbers, (groups, states, moments + 1 + states))
    prior = view(numbers[size * WIDTH :], (SCALE + 2 * dimensions,))
    chains, work = zeros((groups, states + 1, states)), zeros((longest, 3, states))
    weights, pooled = zeros((states, moments)), zeros((states, moments))
    matrix, mean = zeros((dimensions + 1, dimensions + 1)), zeros((dimensions + 1, dimensions + 1))
    bounds = zeros((2, SCALE + dimensions))
    for side in range(2):
        for place in range(SCALE + dimensions):
            bounds[side, place] = spread(prior_bounds[side, place])

    bound = spread(0.0)
    while take_turns(numbers, starts, scores, bound, limits, tolerance, queue):
        for state in range(states):
            for place in range(moments):
                pooled[state, place] = statistics[0, state, place]
                for group in range(1, groups):
                    pooled[state, place] += statistics[group, state, place]
        for tuning in range(tunings + 1):
            bound, log_precision = spread(0.0), spread(0.0)
            for state in range(states):
                unpack(pooled[state], matrix)
                terms = update_region(prior, matrix, weights[state])
                bound -= terms[0]
                log_precision += terms[1] / states
                for row in range(dimensions + 1):
                    for column in range(dimensions + 1):
                        before = mean[row, column] if state else spread(0.0)
                        mean[row, column] = before + matrix[row, column] * (1 / states)
            if tuning < tunings:
                tune_regions(mean, log_precision, prior, bounds)
                tune_chain(statistics, moments, prior, bounds)
        for group in range(groups):
            bound -= update_chain(statistics[group], moments, states, prior, chains[group])
        for place in range(size):
            flat[place] = spread(0.0)
        arrays = products, offsets, group_of_trial, chains, weights, statistics, work
        # The usual sizes get code of their own.
        if moments == _PLANAR and states == 2:
            bound += _forward_backward(*arrays, np.int64(2), np.int64(_PLANAR))
        elif moments == _PLANAR and states == 3:
            bound += _forward_backward(*arrays, np.int64(3), np.int64(_PLANAR))
        elif moments == _PLANAR and states == 4:
            bound += _forward_backward(*arrays, np.int64(4), np.int64(_PLANAR))
        else:
            bound += _forward_backward(*arrays, states, moments)
