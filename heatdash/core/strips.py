"""Large matrices a strip at a time, since one copy of the pairs of 6,000 maps takes 290 MB."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from heatdash.core.arrays import Floats, Integers

CELLS_AT_A_TIME = 1_000_000


def strips(count: int, length: int) -> list[slice]:
    """Split `count` rows of this length into strips of about `CELLS_AT_A_TIME`."""
    step = max(CELLS_AT_A_TIME // max(length, 1), 1)
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def on_both_sides(
    transform: Callable[[Floats], Floats], matrix: Floats, dtype: DTypeLike = float
) -> Floats:
    """T M Tᵀ for a symmetric M, where `transform` multiplies by a T with no more rows than M."""
    count, size = len(matrix), len(transform(matrix[:, :1]))
    result = np.empty((count, size), dtype)
    for rows in strips(count, count):
        result[rows] = transform(matrix[:, rows]).T
    for columns in strips(size, count):
        result[:size, columns] = transform(result[:, columns])
    return result[:size]


def among(matrix: Floats, rows: Integers) -> Floats:
    """These rows and columns, in rising order. Where that is all of them, it is no copy."""
    return matrix if len(rows) == len(matrix) else matrix[np.ix_(rows, rows)]
