from heatdash.gaze.regions.measure import Measure

MEASURE = Measure(
    name="fixations",
    label="Fixation count",
    unit="fixations",
    explanation="The number of fixations in the region.",
    missing="0 without a look.",
    winner="drew the most fixations",
    compute=lambda hits: hits.total(1),
    place=40,
)
