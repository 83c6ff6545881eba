"""A random sample of maps that stands for a selection too large to compare pair by pair."""

import numpy as np

from heatdash import progress
from heatdash.analyses.estimation import estimate_maps
from heatdash.analyses.sources import MapSources
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers

MOST_EXACT = 3000
LANDMARKS = 1500
_MAPS_AT_A_TIME = 1000


def landmarks_among(count: int) -> Integers:
    """Which of this many maps are landmarks: all of them, up to `MOST_EXACT`."""
    if count <= MOST_EXACT:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, LANDMARKS, replace=False))


@cached
def inner_products(sources: MapSources) -> Floats:
    """Of every map with every landmark. The maps are made in batches, and never all held."""
    count = len(sources)
    landmarks = _roots(sources.take(landmarks_among(count)))
    products = np.empty((count, len(landmarks)), np.float32)
    for start in range(0, count, _MAPS_AT_A_TIME):
        batch = np.arange(start, min(start + _MAPS_AT_A_TIME, count))
        progress.report(start / count, "Comparing the maps")
        with progress.listening(None):
            products[batch] = _roots(sources.take(batch)) @ landmarks.T
    return products


def _roots(sources: MapSources) -> Floats:
    """In the maps' own single precision, which is finer than what the landmarks approximate."""
    cells = estimate_maps(sources).reshape(len(sources), -1)
    cells /= cells.shape[1]
    return np.sqrt(cells, out=cells)
