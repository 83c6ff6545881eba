import numpy as np

from heatdash.core.arrays import Floats
from heatdash.gaze.regions.hits import Clock, RegionHits
from heatdash.gaze.regions.measure import Measure


def fixations_to_first_look(hits: RegionHits) -> Floats:
    return np.where(hits.looked, hits.first(hits.timeline.end), hits.timeline.trial_end)


MEASURE = Measure(
    name="first_fixation_number",
    label="Fixations to first look",
    unit="fixations",
    explanation="The number of the first fixation in the region, counting from 1.",
    missing="Without a look it is censored: the value is the number of fixations, and looked is 0.",
    winner="was seen soonest",
    compute=fixations_to_first_look,
    kind="wait",
    place=70,
    clocks=(Clock.ORDER,),
    lowest_wins=True,
)
