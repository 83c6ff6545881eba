from heatdash.gaze.regions.measure import Measure

MEASURE = Measure(
    name="looked",
    label="Trials with a look",
    unit="%",
    explanation="Whether at least one fixation fell in the region.",
    missing="0 without a look.",
    winner="was seen most often",
    compute=lambda hits: hits.looked.astype(float),
    kind="yes or no",
    event="is seen",
    place=10,
)
