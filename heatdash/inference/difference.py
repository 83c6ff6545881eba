"""Where on the image does attention differ between two levels, or change with a number?"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from heatdash.core.arrays import Floats
from heatdash.inference.familywise import cellwise_test
from heatdash.inference.grouping import Codes
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import ALPHA, Seed
from heatdash.inference.slope import slope, slope_weights

LEAST_ATTENTION = 0.1  # of an even spread, in the mean of all the maps


@dataclass(frozen=True)
class Area:
    """Touching cells that differ in one direction. The change is in percentage points of attention.

    The area was picked for its large difference, so a new study should expect somewhat less.
    """

    change: float
    interval: tuple[float, float]
    p_value: float  # the smallest of its cells, corrected
    share_of_image: float
    peak: tuple[float, float]  # x, y in the unit square


@dataclass(frozen=True, eq=False)
class Difference:
    """Grids are (y, x).

    Attributes
    ----------
    change
        The later level less the earlier, or the slope for a number, in percentage points of
        attention per 1% of the image.
    p_values
        Corrected over all tested cells; NaN where there is too little attention to test.
    labels
        0 outside the areas, and k + 1 inside `areas[k]`. The largest change comes first.
    """

    change: Floats
    p_values: Floats
    labels: Codes
    areas: tuple[Area, ...]
    people: int

    def times(self, factor: float) -> "Difference":
        """The change over `factor` units; −1 swaps the two levels."""
        areas = []
        for area in self.areas:
            low, high = sorted(factor * end for end in area.interval)
            areas.append(replace(area, change=factor * area.change, interval=(low, high)))
        return replace(self, change=factor * self.change, areas=tuple(areas))


def difference_map(
    maps: Floats, scheme: Scheme, *, permutations: int = 9999, seed: Seed = 0
) -> Difference:
    """Test every cell that holds appreciable attention, for a factor of two levels or a number."""
    flat, shape = maps.reshape(len(maps), -1), maps.shape[1:]
    weights = slope_weights(scheme)
    change = weights.astype(flat.dtype) @ flat
    used = np.bincount(scheme.rows, minlength=len(maps)) / len(scheme.rows)
    tested = used.astype(flat.dtype) @ flat >= LEAST_ATTENTION
    # Roots are less skewed than densities, so one person's stare counts for less.
    roots = np.sqrt(flat.compress(tested, axis=1))
    p_values = np.full(flat.shape[1], np.nan)
    p_values[tested] = cellwise_test(roots, scheme, permutations=permutations, seed=seed).p_values

    direction = np.zeros(flat.shape[1])
    direction[tested] = np.sign(weights @ roots)
    direction[~(p_values <= ALPHA) | (direction != np.sign(change))] = 0
    labels = _touching(direction.reshape(shape), change)
    inside = labels.ravel() == np.arange(1, labels.max() + 1)[:, None]
    shares = flat @ inside.T.astype(flat.dtype) * (100 / flat.shape[1])
    low, high = slope(shares, scheme).interval() if len(inside) else np.empty((2, 0))
    areas = []
    for index, cells in enumerate(inside):
        row, column = np.unravel_index(np.argmax(np.abs(change) * cells), shape)
        areas.append(
            Area(
                change=float(weights @ shares[:, index]),
                interval=(float(low[index]), float(high[index])),
                p_value=float(p_values[cells].min()),
                share_of_image=float(cells.mean()),
                peak=(float(column + 0.5) / shape[1], float(row + 0.5) / shape[0]),
            )
        )
    return Difference(
        change.reshape(shape), p_values.reshape(shape), labels, tuple(areas), scheme.people
    )


def _touching(direction: NDArray, change: Floats) -> Codes:
    """Number the patches of one direction, from the largest total change down."""
    from scipy.ndimage import label

    corners_count = np.ones((3, 3))
    rising, count = label(direction > 0, corners_count)
    falling, _ = label(direction < 0, corners_count)
    labels = np.where(falling, falling + count, rising)
    totals = np.abs(np.bincount(labels.ravel(), change))
    totals[0] = np.inf
    return np.argsort(np.argsort(-totals))[labels]
