"""How good the samples of one trial are."""

import numpy as np
from numba import njit

from heatdash.gaze.fixations import Floats, sample_interval


@njit(cache=True, nogil=True)
def real_rate(time: Floats) -> float:
    """Samples a second as they arrived, so that dropped samples lower it."""
    if len(time) < 2 or not time[-1] > time[0]:
        return np.nan
    return 1000 * (len(time) - 1) / (time[-1] - time[0])


@njit(cache=True, nogil=True)
def precision(x: Floats, y: Floats, time: Floats, starts: Floats, ends: Floats) -> float:
    """The root mean square distance from one sample to the next, inside the same fixation.

    The fixations are given by their times, and one ends an interval after its last sample.
    """
    half = sample_interval(time) / 2
    total, steps = 0.0, 0
    for fixation in range(len(starts)):
        first = np.searchsorted(time, starts[fixation] - half)
        for i in range(first + 1, np.searchsorted(time, ends[fixation] - half)):
            squared = (x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2
            if np.isfinite(squared) and time[i] - time[i - 1] < 3 * half:
                total += squared
                steps += 1
    return np.sqrt(total / steps) if steps else np.nan
