from heatdash.gaze.regions.measure import TIMED, Measure

MEASURE = Measure(
    name="time_to_look_ms",
    label="Time to first fixation if seen",
    unit="ms",
    explanation="Time to first fixation, in the trials with a look alone.",
    missing="Empty without a look.",
    winner="was, in the trials with a look, seen soonest",
    compute=lambda hits: hits.first(hits.timeline.start) - hits.timeline.origin,
    place=72,
    clocks=TIMED,
    needs_look=True,
    lowest_wins=True,
)
