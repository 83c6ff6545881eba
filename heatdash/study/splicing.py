"""Studies made of some trials of others, with everything that has a row for each trial."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from heatdash.core.arrays import Integers
from heatdash.readers.recording import Eye
from heatdash.study.model import Event, EyeGaze, Gaze, Study

Piece = tuple[Study, Integers]  # a study, and rows of its trials

_UNKNOWN = {"event": np.int8(Event.UNKNOWN)}  # for a column that a piece lacks; NaN otherwise


def take_trials(study: Study, rows: Integers) -> Study:
    """Only these trials, and their people. The images stay, and so does the fingerprint."""
    taken = spliced([(study, rows)])
    is_left = study.participants.index.isin(taken.trials["participant"])
    return replace(taken, participants=study.participants[is_left])


def spliced(pieces: Sequence[Piece]) -> Study:
    """The first piece's study, with the trials of all the pieces in turn."""
    studies = [study for study, _ in pieces]

    def gaze(eye: Eye | None) -> EyeGaze:
        parts = [(gaze_of_eye(study, eye), rows) for study, rows in pieces]
        return EyeGaze(*(spliced_gaze([(its[k], rows) for its, rows in parts]) for k in (0, 1)))

    def table(frames: list[pd.DataFrame]) -> pd.DataFrame:
        parts = [frame.iloc[rows] for frame, (_, rows) in zip(frames, pieces, strict=True)]
        return pd.concat(parts, ignore_index=True)

    own, has_setups = gaze(None), any(study.setups is not None for study in studies)
    return replace(
        studies[0],
        trials=table([study.trials for study in studies]),
        samples=own.samples,
        fixations=own.fixations,
        setups=table([setups_of(study) for study in studies]) if has_setups else None,
        eyes={eye: gaze(eye) for eye in dict.fromkeys(e for one in studies for e in one.eyes)},
    )


def gaze_of_eye(study: Study, eye: Eye | None) -> EyeGaze:
    """A study that has one set of positions gives that, whichever eye is asked for."""
    return study.eyes[eye] if eye and eye in study.eyes else EyeGaze(study.samples, study.fixations)


def setups_of(study: Study) -> pd.DataFrame:
    """`study.setups`, also where none is known."""
    if study.setups is not None:
        return study.setups
    unknown = pd.Series(None, study.trials.index, "str")
    return pd.DataFrame({"setup": unknown, "eye": unknown, "binocular": False})


def spliced_gaze(pieces: Sequence[tuple[Gaze | None, Integers]]) -> Gaze | None:
    """These trials of each in turn. Those of a piece without gaze are empty."""
    names = dict.fromkeys(name for gaze, _ in pieces if gaze for name in gaze.columns)
    if not names:
        return None
    counts = [np.diff(g.offsets)[rows] if g else np.zeros(len(rows), int) for g, rows in pieces]
    offsets = np.concatenate([[0], *counts]).cumsum(dtype=np.int64)
    columns = {name: np.full(offsets[-1], _UNKNOWN.get(name, np.nan)) for name in names}
    at = 0
    for gaze, rows in pieces:
        if gaze is None or not len(rows):
            continue
        for run in np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1):
            first, stop = gaze.offsets[run[0]], gaze.offsets[run[-1] + 1]
            for name, values in gaze.columns.items():
                columns[name][at : at + stop - first] = values[first:stop]
            at += stop - first
    return Gaze(offsets, **columns)
