"""Compiled passes over many maps: a step towards their Karcher mean, and their sums."""

import math

import numpy as np
from numba import njit

from heatdash.core.arrays import Floats, Integers


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sum_roots(cells: Floats, base: Floats, cosines: Floats, total: Floats) -> None:
    """Add to `total` the root of each row of `cells`, times θ / sin θ of its angle with `base`.

    Sets cos θ in `cosines`. Only one root exists at a time.
    """
    root = np.empty(len(base), cells.dtype)
    for index in range(len(cells)):
        density = cells[index]
        square = product = 0.0
        for cell in range(len(base)):
            root[cell] = np.sqrt(density[cell])
            square += np.float64(root[cell]) * np.float64(root[cell])
            product += root[cell] * base[cell]
        length = math.sqrt(square)
        cosines[index] = min(product / length, 1.0)
        angle = max(math.acos(cosines[index]), 1e-20)
        scale = angle / math.sin(angle) / length
        for cell in range(len(base)):
            total[cell] += scale * root[cell]


@njit(cache=True, nogil=True, fastmath=True)
def add_rows(totals: Floats, codes: Integers, values: Floats) -> None:
    for index in range(len(values)):
        total, row = totals[codes[index]], values[index]
        for cell in range(len(row)):
            total[cell] += row[cell]
