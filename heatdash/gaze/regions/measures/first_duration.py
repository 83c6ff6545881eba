from heatdash.gaze.regions.measure import TIMED, Measure

MEASURE = Measure(
    name="first_duration_ms",
    label="First fixation duration",
    unit="ms",
    explanation="How long the first fixation in the region lasted.",
    missing="Empty without a look.",
    winner="held its first fixation longest",
    compute=lambda hits: hits.first(hits.timeline.duration),
    place=80,
    clocks=TIMED,
    needs_look=True,
)
