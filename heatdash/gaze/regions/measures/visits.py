from heatdash.gaze.regions.measure import Measure

MEASURE = Measure(
    name="visits",
    label="Visit count",
    unit="visits",
    explanation="The number of times that gaze entered the region. "
    "A visit ends at a fixation elsewhere, not at a blink.",
    missing="0 without a look.",
    winner="was visited most often",
    compute=lambda hits: hits.total(hits.entries),
    place=50,
)
