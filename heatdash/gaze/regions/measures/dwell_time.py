from heatdash.gaze.regions.measure import TIMED, Measure

MEASURE = Measure(
    name="dwell_ms",
    label="Dwell time",
    unit="ms",
    explanation="The durations of the fixations in the region, added up.",
    missing="0 without a look.",
    winner="was looked at longest",
    compute=lambda hits: hits.total(hits.timeline.duration),
    place=20,
    clocks=TIMED,
)
