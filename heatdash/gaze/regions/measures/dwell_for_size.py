import numpy as np

from heatdash.core.arrays import Floats
from heatdash.gaze.regions.hits import RegionHits
from heatdash.gaze.regions.measure import TIMED, Measure


def dwell_for_size(hits: RegionHits) -> Floats:
    return hits.total(hits.timeline.duration) / np.where(hits.area > 0, 100 * hits.area, np.nan)


MEASURE = Measure(
    name="dwell_for_size_ms",
    label="Dwell time for size",
    unit="ms",
    explanation="Dwell time for each 1% of the image that the region covers.",
    missing="0 without a look.",
    winner="was looked at longest for its size",
    compute=dwell_for_size,
    place=88,
    clocks=TIMED,
)
