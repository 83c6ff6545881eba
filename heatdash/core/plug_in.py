"""The compiled fixed point of Botev, Grotowski and Kroese (2010). A *time* is a squared width."""

import math

import numpy as np
from numba import njit

from heatdash.core.arrays import Floats

_NEGLIGIBLE = 1e-100
# The size of the 2s-th derivative of the standard normal density at zero.
_NORMAL_PEAKS = np.array([1, 1, 3, 15, 105]) / np.sqrt(2 * np.pi)


@njit(inline="always")
def _whole_power(base: float, exponent: int) -> float:
    result = 1.0
    for _ in range(exponent):
        result *= base
    return result


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _norms(power: Floats, times: Floats, norms: Floats, order: int) -> None:
    """Set `norms[s]`: of the derivative s times along axis 0 and `order` − s times along axis 1,
    after smoothing for `times[s]`."""
    bins = len(power)
    first, second = np.zeros((order + 1, bins)), np.zeros((order + 1, bins))
    for s in range(order + 1):
        # From one frequency to the next a Gaussian falls by a ratio that falls by a constant.
        height, ratio = 1.0, math.exp(-times[s] * math.pi**2)
        decay = ratio * ratio
        for k in range(bins):
            weight, frequency = height / 2 if k else height, (math.pi * k) ** 2
            first[s, k] = weight * _whole_power(frequency, s)
            second[s, k] = weight * _whole_power(frequency, order - s)
            height *= ratio
            ratio *= decay
            if height < _NEGLIGIBLE:
                break
    along = np.dot(first, power)
    for s in range(order + 1):
        total = _NEGLIGIBLE
        for k in range(bins):
            total += along[s, k] * second[s, k]
        norms[s] = total


@njit(cache=True, nogil=True, error_model="numpy")
def curvatures(power: Floats, count: float) -> tuple[float, float, float]:
    """The squared norms of the second derivatives xx, xy and yy, or NaN without a solution.

    `power` holds the squared cosine coefficients of the binned points, y by x.
    """
    times, norms = np.zeros(6), np.zeros(6)
    time = 0.0  # from below, it rises to the equation's smallest solution
    for _ in range(100):
        for order in range(5, 1, -1):  # each stage is piloted by the order above it
            factor = 2 * (1 + 0.5 ** (order + 1)) / 3
            for s in range(order + 1):
                times[s] = time
                if order < 5:
                    peaks = factor * _NORMAL_PEAKS[s] * _NORMAL_PEAKS[order - s]
                    times[s] = (peaks / (count * (norms[s] + norms[s + 1]))) ** (1 / (order + 2))
            _norms(power, times, norms, order)
        earlier = time
        time = (2 * math.pi * count * (norms[2] + 2 * norms[1] + norms[0])) ** (-1 / 3)
        if time > 0.1:
            break
        if abs(time - earlier) < 1e-3 * time:
            return norms[0], norms[1], norms[2]
    return math.nan, math.nan, math.nan
