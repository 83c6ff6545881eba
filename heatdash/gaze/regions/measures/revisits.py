from heatdash.gaze.regions.measure import Measure

MEASURE = Measure(
    name="revisits",
    label="Revisit count",
    unit="revisits",
    explanation="The number of visits to the region after the first.",
    missing="0 without a look.",
    winner="was returned to most often",
    compute=lambda hits: hits.total(hits.entries) - hits.looked,
    place=84,
)
