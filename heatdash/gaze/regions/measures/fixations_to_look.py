from heatdash.gaze.regions.hits import Clock
from heatdash.gaze.regions.measure import Measure

MEASURE = Measure(
    name="fixations_to_look",
    label="Fixations to first look if seen",
    unit="fixations",
    explanation="The number of the first fixation in the region, in the trials with a look alone.",
    missing="Empty without a look.",
    winner="was, in the trials with a look, seen soonest",
    compute=lambda hits: hits.first(hits.timeline.end),
    place=74,
    clocks=(Clock.ORDER,),
    needs_look=True,
    lowest_wins=True,
)
