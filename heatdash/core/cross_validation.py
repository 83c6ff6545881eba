"""How well a kernel predicts a person's gaze on an image from everyone else's."""

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.core.density import PointSets

EVEN_SHARE = 0.01  # mixed in, so that one stray look cannot decide the width
_MOST_POINTS = 8000  # of all people together; neighbouring samples say much the same


def left_out_bits(people: PointSets, bandwidths: Floats, most_pairs: int) -> Floats:
    """The log-likelihood, in bits over an even spread, of gaze under the others' average map.

    `bandwidths` is (kernels, people, 2), and the result (kernels, people). Gaze is thinned evenly
    until about `most_pairs` pairs of points are left.
    """
    from heatdash.core.kernel_sum import densities_of_others

    count = len(people)
    known = _thinned(people, max(_MOST_POINTS // count, 1))
    tested = _thinned(people, max(most_pairs // known.xy.shape[1] // count, 1))
    assert known.weights is not None and tested.weights is not None
    own = np.repeat(np.arange(count), np.diff(known.offsets))
    densities = []
    for widths in bandwidths[:, own].mT:
        heights = known.weights / (2 * np.pi * widths.prod(axis=0) * (count - 1))
        kernels = np.vstack([known.xy, widths, heights]).astype(np.float32, order="C")
        densities.append(densities_of_others(tested.xy, tested.offsets, kernels, known.offsets))
    bits = np.log2((1 - EVEN_SHARE) * np.array(densities) + EVEN_SHARE)
    return np.add.reduceat(bits * tested.weights, tested.offsets[:-1], axis=1)


def _thinned(sets: PointSets, most: int) -> PointSets:
    """Up to `most` points of each set, at even steps of its weight. Each set's weights sum to 1."""
    weights = np.ones(sets.xy.shape[1]) if sets.weights is None else sets.weights
    kept, shares = [], []
    for start, end in zip(sets.offsets[:-1], sets.offsets[1:], strict=True):
        share = weights[start:end] / weights[start:end].sum()
        if end - start > most:
            steps = np.searchsorted(share.cumsum(), (np.arange(most) + 0.5) / most)
            share = np.bincount(steps) / most
        kept.append(start + np.flatnonzero(share))
        shares.append(share[share > 0])
    xy = sets.xy.take(np.concatenate(kept), axis=1)
    return PointSets(xy, np.cumsum([0, *map(len, kept)]), np.concatenate(shares))
