"""The gaze of trials, moved onto their images."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heatdash.importing.contents import Contents, Presentation
from heatdash.importing.geometry import Transform
from heatdash.importing.trials import Trial, rows_of, run_edges
from heatdash.readers.recording import Floats, Points, Recording, Rows


class Placed(NamedTuple):
    """A trial's rows in image pixels, with times from its start."""

    x: Floats
    y: Floats
    time_ms: Floats | None
    duration_ms: Floats | None
    event: NDArray[np.int8] | None


def placed(
    contents: Contents, trials: Sequence[Presentation]
) -> Iterator[tuple[Placed, Placed | None]]:
    """For each trial, its rows and, beside samples, the tracker's fixations if it gives any."""
    for file, of_file in groupby(trials, lambda shown: shown.trial.file):
        recording = file.recording
        rows = replace(rows_of(recording, contents.kind, contents.settings), labels={})
        beside = _FixationsBeside.of(recording, contents)
        for shown in of_file:
            trial = shown.trial
            transform = shown.setup.to_image(contents.size_of(shown.stimulus))
            own = rows.take(trial.rows).of_eye(contents.settings.eye)  # type: ignore[arg-type]
            if moves := trial.rectangle and trial.rectangle == shown.setup.rectangle:
                own = _in_first_rectangle(own, trial, recording)
            fixations = beside and own.time_ms is not None and beside.during(trial, own.time_ms)
            if fixations and moves:
                fixations = _in_first_rectangle(fixations, trial, recording)
            yield (
                _on_image(own, trial, transform),
                _on_image(fixations, trial, transform) if fixations else None,
            )


def _on_image(rows: Rows, trial: Trial, transform: Transform) -> Placed:
    x, y = rows.points
    time = None if rows.time_ms is None else rows.time_ms - trial.start_ms
    duration = rows.duration_ms
    if time is not None and duration is not None:  # only what came after onset counts
        time, duration = np.maximum(time, 0), duration + np.minimum(time, 0)
    return Placed(*transform.apply(x, y), time, duration, rows.event)


def _in_first_rectangle(rows: Rows, trial: Trial, recording: Recording) -> Rows:
    """Where the image moved during a trial, as in scrolling, make it seem to have stayed."""
    codes = rows.rectangle
    if codes is None or trial.rectangle is None or not len(codes) or codes.min() == codes.max():
        return rows
    if (recording.unit, recording.origin, recording.frame) != ("px", "top-left", "screen"):
        return rows
    first = trial.rectangle
    left, top, width, height = np.array([*recording.rectangles, first])[codes].T
    x, y = rows.points
    x = first.x + (x - left) * (first.width / width)
    y = first.y + (y - top) * (first.height / height)
    return replace(rows, eyes={"both": Points(x, y)})


class _FixationsBeside:
    """The tracker's fixations, found by the time that a trial's samples cover."""

    def __init__(self, rows: Rows, start: Floats, duration: Floats) -> None:
        edges, sessions = run_edges(rows.labels["session"]), rows.labels["session"]
        self.sessions = {sessions[a]: slice(a, b) for a, b in pairwise(edges)}
        self.rows, self.start, self.end = replace(rows, labels={}), start, start + duration
        self.is_seen = np.isfinite(rows.points.x)
        self.latest_end = self.end.copy()  # never falls within a session, so it can be searched
        for session in self.sessions.values():
            self.latest_end[session] = np.fmax.accumulate(self.end[session])

    @classmethod
    def of(cls, recording: Recording, contents: Contents) -> "_FixationsBeside | None":
        if contents.kind == "fixations" or not recording.fixations:
            return None
        rows = recording.fixations.of_eye(contents.settings.eye)
        if not len(rows) or rows.time_ms is None or rows.duration_ms is None:
            return None
        return cls(rows, rows.time_ms, rows.duration_ms)

    def during(self, trial: Trial, time: Floats) -> Rows:
        session = self.sessions.get(trial.session, slice(0, 0))
        end_ms = time[-1] + (time[-1] - time[0]) / max(1, len(time) - 1)
        first = self.latest_end[session].searchsorted(trial.start_ms, "right")
        stop = self.start[session].searchsorted(time[-1], "right")
        picked = session.start + np.arange(first, stop)
        picked = picked[self.is_seen[picked] & (self.end[picked] > trial.start_ms)]
        duration = np.minimum(self.end[picked], end_ms) - self.start[picked]
        return replace(self.rows.take(picked), duration_ms=duration)
