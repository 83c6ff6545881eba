"""The compiled M step that fitting and clustering share, and the tuning of its priors.

With z = (1, x), a state's log density is a weighted sum of the products zᵢzⱼ, and all that a fit
needs of the data is the sums of those products: the *moments*. A model's *statistics* have a row a
state: its moments, how often it came first, and how often each state came next.

A *prior* is α₀, ε₀, β₀, ν₀, the diagonal of W₀, then m₀. A *chain* has a row of probabilities from
each state, then a row for the start.
"""

import math

from heatdash.hmm.simd import (
    Lanes,
    exp,
    gammas,
    inner,
    invert,
    larger,
    log,
    smaller,
    spread,
)

ALPHA, EPSILON, BETA, NU, SCALE = range(5)
LEAST_PROBABILITY = 1e-100
LOG_2PI = math.log(2 * math.pi)


@inner
def count(statistics: Lanes, moments: int, states: int, source: int, target: int) -> Lanes:
    """The count behind one cell of a chain."""
    if source == states:
        return statistics[target, moments]
    return statistics[source, moments + 1 + target]


@inner
def update_chain(statistics: Lanes, moments: int, states: int, prior: Lanes, chain: Lanes) -> Lanes:
    """Set `chain` to exp E[ln p] under the posterior. Returns its divergence from the prior."""
    divergence = spread(0.0)
    for source in range(states + 1):
        weight = prior[ALPHA] if source == states else prior[EPSILON]
        total = states * weight
        divergence += states * gammas(weight)[0] - gammas(total)[0]
        for target in range(states):
            total += count(statistics, moments, states, source, target)
        log_gamma, digamma_of_total = gammas(total)
        divergence += log_gamma
        for target in range(states):
            seen = count(statistics, moments, states, source, target)
            log_gamma, digamma = gammas(weight + seen)
            divergence += seen * (digamma - digamma_of_total) - log_gamma
            chain[source, target] = larger(exp(digamma - digamma_of_total), LEAST_PROBABILITY)
    return divergence


@inner
def _wishart_gammas(degrees: Lanes, dimensions: int) -> tuple[Lanes, Lanes]:
    """ln Γ_D(ν/2), less its constant, and ψ_D(ν/2)."""
    log_gamma, digamma = spread(0.0), spread(0.0)
    for axis in range(dimensions):
        terms = gammas(0.5 * (degrees - axis))
        log_gamma += terms[0]
        digamma += terms[1]
    return log_gamma, digamma


@inner
def unpack(moments: Lanes, matrix: Lanes) -> None:
    place = 0
    for row in range(len(matrix)):
        for column in range(row, len(matrix)):
            matrix[row, column] = matrix[column, row] = moments[place]
            place += 1


@inner
def set_weights(matrix: Lanes, constant: Lanes, weights: Lanes) -> None:
    """The weights of the moments in ½(constant − zᵀ matrix z)."""
    place = 0
    for row in range(len(matrix)):
        for column in range(row, len(matrix)):
            weights[place] = matrix[row, column] * (-0.5 if row == column else -1.0)
            place += 1
    weights[0] += 0.5 * constant


@inner
def update_region(prior: Lanes, matrix: Lanes, weights: Lanes) -> tuple[Lanes, Lanes]:
    """From a state's moments in `matrix`, set the `weights` of its expected log density.

    Leaves in `matrix` the Q for which zᵀQz = E[(x − μ)ᵀΛ(x − μ)]. Returns the posterior's
    divergence from the prior, and E[ln |Λ|].
    """
    size = len(matrix)
    dimensions = size - 1
    centre = SCALE + dimensions - 1  # prior[centre + i] is m₀ along entry i of z
    beta, nu = prior[BETA] + matrix[0, 0], prior[NU] + matrix[0, 0]
    prior_determinant = spread(1.0)
    matrix[0, 0] = beta
    for row in range(1, size):
        pull = prior[BETA] * prior[centre + row]
        matrix[0, row] += pull
        matrix[row, 0] += pull
        for column in range(1, size):
            matrix[row, column] += pull * prior[centre + column]
        matrix[row, row] += 1.0 / prior[SCALE + row - 1]
        prior_determinant *= prior[SCALE + row - 1]
    # The inverse holds W, −Wm and mᵀWm + 1/β, and the determinant is β / |W|.
    log_determinant = log(beta) - invert(matrix)
    for row in range(size):
        for column in range(size):
            matrix[row, column] *= nu
    matrix[0, 0] += (dimensions - nu) / beta

    log_gamma, digamma = _wishart_gammas(nu, dimensions)
    log_precision = digamma + dimensions * math.log(2.0) + log_determinant
    set_weights(matrix, log_precision - dimensions * LOG_2PI, weights)

    offset, trace = matrix[0, 0], spread(0.0)
    for row in range(1, size):
        trace += matrix[row, row] / prior[SCALE + row - 1]
        across = 2.0 * matrix[row, 0]
        for column in range(1, size):
            across += matrix[row, column] * prior[centre + column]
        offset += across * prior[centre + row]
    twice = dimensions * (log(beta / prior[BETA]) - 1.0 - nu) + prior[BETA] * offset + trace
    twice += prior[NU] * (log(prior_determinant) - log_determinant) + (nu - prior[NU]) * digamma
    return 0.5 * twice + _wishart_gammas(prior[NU], dimensions)[0] - log_gamma, log_precision


@inner
def tune_chain(statistics: Lanes, moments: int, prior: Lanes, bounds: Lanes) -> None:
    """One step of Minka's fixed point for α₀ and ε₀, which cannot lower the evidence."""
    states = statistics.shape[1]
    for place in range(2):
        weight = prior[place]
        of_one, of_all = gammas(weight)[1], gammas(states * weight)[1]
        above, below = spread(1e-9), spread(1e-9)  # with nothing counted, the weight stays
        for group in range(len(statistics)):
            for source in range(states if place == ALPHA else 0, states + (place == ALPHA)):
                total = states * weight
                for target in range(states):
                    seen = count(statistics[group], moments, states, source, target)
                    above += gammas(weight + seen)[1] - of_one
                    total += seen
                below += states * (gammas(total)[1] - of_all)
        prior[place] = smaller(larger(weight * above / below, bounds[0, place]), bounds[1, place])


@inner
def tune_regions(mean: Lanes, log_precision: Lanes, prior: Lanes, bounds: Lanes) -> None:
    """Move the prior towards the states' posteriors, given their mean Q and mean E[ln |Λ|].

    The bounds at `SCALE` are on ν₀W₀, the expected precision, whose optimum is free of ν₀.
    """
    dimensions = len(mean) - 1
    planar = min(dimensions, 2)
    shared = spread(0.0)  # x and y keep their ratio
    for axis in range(planar):
        shared += mean[axis + 1, axis + 1] / prior[SCALE + axis] / planar
    shortfall = 0.0 - log_precision
    for axis in range(dimensions):
        place = SCALE + axis
        seen = mean[axis + 1, axis + 1]
        best = shared * prior[place] if axis < planar else seen
        prior[place] = smaller(larger(best, bounds[0, place]), bounds[1, place])
        shortfall += log(prior[place]) + seen / prior[place] - 1.0
    # E[ln |Λ|] falls short of ln |E[Λ]| by an amount close to a constant over ν₀ − D + 1.
    nu = prior[NU]
    expected = dimensions * log(0.5 * nu) - _wishart_gammas(nu, dimensions)[1]
    nu = (nu - (dimensions - 1)) * expected / larger(shortfall, 1e-12) + (dimensions - 1)
    prior[NU] = smaller(larger(nu, bounds[0, NU]), bounds[1, NU])
    invert(mean)
    for axis in range(dimensions):
        prior[SCALE + axis] /= prior[NU]
        prior[SCALE + dimensions + axis] = mean[0, axis + 1] / mean[0, 0]
    prior[BETA] = smaller(larger(dimensions * mean[0, 0], bounds[0, BETA]), bounds[1, BETA])
