"""Rules that choose a kernel's width on each axis, from points of shape (2, n).

`count` is the n of a rule's formula. It is below the number of points where a study mixes
sampling rates.
"""

from collections.abc import Callable

import numpy as np

from heatdash.core.arrays import Floats

_MAD_OF_A_NORMAL = 0.6745
_BINS = 256


def silverman(points: Floats, count: float) -> Floats:
    """Silverman's rule with the median absolute deviation (Angeles et al. 2023, section 3.1)."""
    deviation = _median(np.abs(points - _median(points)[:, None]))
    return deviation * (count ** (-1 / 6) / _MAD_OF_A_NORMAL)


def _median(rows: Floats) -> Floats:
    ordered = np.sort(rows)  # several times quicker than np.median on rows this short
    length = rows.shape[1]
    return (ordered[:, (length - 1) // 2] + ordered[:, length // 2]) / 2


def improved_sheather_jones(points: Floats, count: float) -> Floats:
    """The bivariate plug-in rule of Botev, Grotowski and Kroese (2010).

    Its equation has no solution for a stare or a handful of points; Silverman's rule answers then.
    """
    from scipy.fft import dct

    from heatdash.core.plug_in import curvatures

    span = 1.5 * np.ptp(points, axis=1)
    if not span.all():
        return silverman(points, count)
    bins = ((points - points.min(axis=1)[:, None]) / span[:, None] + 1 / 6) * _BINS
    rows, columns = bins.astype(int)
    occupied, rows = np.unique_inverse(rows)
    counts = np.bincount(rows * _BINS + columns, minlength=len(occupied) * _BINS)
    cosines = np.zeros((_BINS, _BINS))  # y by x, so that both transforms run along rows
    cosines[:, occupied] = dct(counts.reshape(-1, _BINS) / len(rows), overwrite_x=True).T
    cosines = dct(cosines, overwrite_x=True)
    cosines[0] /= 2
    cosines[:, 0] /= 2
    xx, xy, yy = curvatures(np.square(cosines, out=cosines), float(count))
    if np.isnan(xy):
        return silverman(points, count)
    balance = np.array([yy / xx, xx / yy]) ** (3 / 4)
    return span * (balance / (4 * np.pi * count * (xy + np.sqrt(xx * yy)))) ** (1 / 6)


RULES: dict[str, Callable[[Floats, float], Floats]] = {
    "silverman": silverman,
    "isj": improved_sheather_jones,
}
