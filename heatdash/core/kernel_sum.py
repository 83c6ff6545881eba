"""The compiled sum of Gaussian kernels. Lengths are in grid cells."""

import math

import numpy as np
from numba import njit

from heatdash.core.arrays import Floats, Integers
from heatdash.core.compiling import INNER

REACH = 6.0  # bandwidths, beyond which a kernel is nil
_NIL = np.float32(-(REACH**2) / 2 / math.log(2))  # as a power of two
_SERIES = tuple(np.float32(math.log(2) ** k / math.factorial(k)) for k in range(7, -1, -1))
_LONGEST_RUN = 64
_RUN_RADIUS = 3.0
_MIRRORED = 4.0  # bandwidths from an edge, within which a reflection counts
_VECTOR = 8  # cells that the processor takes at once


@njit(inline="always")
def _two_to(power: np.float32) -> np.float32:
    """For powers up to 0, to single precision. Unlike `math.exp`, it compiles to vector code."""
    bounded = max(power, _NIL)
    whole = np.int32(bounded - np.float32(0.5))
    rest, total = bounded - np.float32(whole), np.float32(0)
    for coefficient in _SERIES:
        total = total * rest + coefficient
    total *= np.int32((whole + 127) << 23).view(np.float32)  # the bits of 2 ** whole
    return total if power > _NIL else np.float32(0)


@njit(fastmath=True, error_model="numpy", **INNER)
def _profiles(positions: Floats, bandwidth: float, grid: int) -> tuple[Floats, int]:
    """Each point's kernel along one axis, over the cells that any reaches, and the first cell."""
    reach = min(int(REACH * bandwidth) + 1, 2 * grid)
    low, high = grid - 1, 0
    for position in positions:
        low, high = min(low, int(position)), max(high, min(int(position), grid - 1))
    first = low - reach
    width = (high + reach - first + _VECTOR) // _VECTOR * _VECTOR
    profiles = np.empty((len(positions), width), np.float32)
    sharpness = np.float32(-0.5 / bandwidth**2 / math.log(2))
    for point in range(len(positions)):
        nearest = min(int(positions[point]), grid - 1)
        twice_offset = np.float32(2 * (nearest + 0.5 - positions[point]))
        for cell in range(width):
            # Heights are relative to the nearest cell's, so the narrowest kernel cannot underflow.
            steps = np.float32(np.int32(first - nearest + cell))
            profiles[point, cell] = _two_to(sharpness * steps * (steps + twice_offset))
    if first < 0 or first + width > grid:
        return _reflected(profiles, first, grid), max(first, 0)
    return profiles, first


@njit(inline="always")
def _reflected(profiles: Floats, first: int, grid: int) -> Floats:
    """The part on the grid, with what lies beyond each edge folded back once."""
    end = first + profiles.shape[1]
    start, stop = max(first, 0), min(end, grid)
    folded = np.zeros((len(profiles), stop - start), np.float32)
    for point in range(len(profiles)):
        row, target = profiles[point], folded[point]
        for cell in range(stop - start):
            target[cell] = row[np.uint64(start - first + cell)]
        for cell in range(min(start - first, grid)):
            target[cell] += row[np.uint64(-1 - cell - first)]
        for cell in range(min(end - stop, grid)):
            target[np.uint64(stop - start - 1 - cell)] += row[np.uint64(grid + cell - first)]
    return folded


@njit(inline="always")
def _add_run(x: Floats, y: Floats, weights: Floats, widths: Floats, density: Floats) -> float:
    """Returns the sum of what it added."""
    across, left = _profiles(x, widths[0], density.shape[1])
    down, top = _profiles(y, widths[1], len(density))
    for point in range(len(x)):
        wide = tall = np.float32(0)
        for column in range(across.shape[1]):
            wide += across[point, column]
        for row in range(down.shape[1]):
            tall += down[point, row]
        scale = np.float32(weights[point] / (wide * tall))
        for column in range(across.shape[1]):
            across[point, column] *= scale
    patch, total = np.dot(down.T, across), 0.0
    for row in range(patch.shape[0]):
        for column in range(patch.shape[1]):
            # Unsigned indices spare numba its check for negative ones.
            density[np.uint64(top + row), np.uint64(left + column)] += patch[row, column]
            total += patch[row, column]
    return total


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sum_kernels(
    x: Floats, y: Floats, weights: Floats, offsets: Integers, widths: Floats, maps: Floats
) -> None:
    """Set `maps[i]` to the weighted kernels of points `offsets[i]:offsets[i + 1]`, with mean 1.

    Gaze rests between jumps, so a run of points covers one small patch, and since the kernel is
    separable that patch is one matrix product.
    """
    rows, columns = maps.shape[1:]
    density = np.zeros((rows, columns))
    for index in range(len(maps)):
        start, end, total = offsets[index], offsets[index + 1], 0.0
        while start < end:
            stop = start + 1
            while (
                stop < min(end, start + _LONGEST_RUN)
                and abs(x[stop] - x[start]) < _RUN_RADIUS + widths[index, 0]
                and abs(y[stop] - y[start]) < _RUN_RADIUS + widths[index, 1]
            ):
                stop += 1
            total += _add_run(
                x[start:stop], y[start:stop], weights[start:stop], widths[index], density
            )
            start = stop
        for row in range(rows):
            for column in range(columns):
                maps[index, row, column] = density[row, column] * (rows * columns / total)
                density[row, column] = 0.0


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def densities_of_others(
    xy: Floats, offsets: Integers, kernels: Floats, kernel_offsets: Integers
) -> Floats:
    """At each point of each set, the sum of the other sets' kernels, reflected at the edges.

    Here lengths are in the unit square. The rows of `kernels` are x, y, hx, hy and the height.
    """
    at_x, at_y, heights = kernels[0], kernels[1], kernels[4].copy()
    scale = np.float32(-0.5 / math.log(2))
    sharp_x, sharp_y = scale / (kernels[2] * kernels[2]), scale / (kernels[3] * kernels[3])
    reach_x, reach_y = _MIRRORED * kernels[2].max(), _MIRRORED * kernels[3].max()
    densities = np.zeros(xy.shape[1])
    for index in range(len(offsets) - 1):
        own = slice(kernel_offsets[index], kernel_offsets[index + 1])
        heights[own] = 0
        for point in range(offsets[index], offsets[index + 1]):
            for x in (xy[0, point], -xy[0, point], 2 - xy[0, point]):
                for y in (xy[1, point], -xy[1, point], 2 - xy[1, point]):
                    if -reach_x < x < 1 + reach_x and -reach_y < y < 1 + reach_y:
                        total = np.float32(0)
                        for other in range(len(heights)):
                            across, down = np.float32(x) - at_x[other], np.float32(y) - at_y[other]
                            power = sharp_x[other] * across * across + sharp_y[other] * down * down
                            total += heights[other] * _two_to(power)
                        densities[point] += total
        heights[own] = kernels[4, own]
    return densities
