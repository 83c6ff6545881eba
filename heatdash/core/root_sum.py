"""The compiled pass over the maps that a step towards their Karcher mean takes."""

import math

import numpy as np
from numba import njit

from heatdash.core.arrays import Floats


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sum_logarithms(cells: Floats, base: Floats, cosines: Floats, total: Floats) -> None:
    """Add to `total` the tangent vector from the root `base` to each row of `cells`, a map.

    Sets each one's inner product with `base` in `cosines`. Only one root exists at a time.
    """
    root = np.empty(len(base), cells.dtype)
    along_base = 0.0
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
        stretch = angle / math.sin(angle)
        along_base += stretch * cosines[index]
        scale = stretch / length
        for cell in range(len(base)):
            total[cell] += scale * root[cell]
    for cell in range(len(base)):
        total[cell] -= along_base * base[cell]
