"""Joining files that hold parts of one recording: samples and fixations, or an eye each."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.readers import timeline
from heatdash.readers.recording import Ending, Recording, Rows


def joined(first: Recording, second: Recording, names: str) -> Recording:
    worst = max(first.ending, second.ending, key=get_args(Ending).index)
    notes = tuple(dict.fromkeys(first.notes + second.notes))
    return replace(_joined(first, second, names), ending=worst, notes=notes)


def _joined(first: Recording, second: Recording, names: str) -> Recording:
    if first.samples is None:
        first, second = second, first
    if first.samples is None:
        raise HeatdashError(f"{names} both list the fixations of one recording. Add one of them.")
    if first.trial_table is not None and second.trial_table is not None:
        trials = _shared_trials(first.trial_table, second.trial_table)
        return replace(first, fixations=second.fixations, trial_table=trials)
    if second.samples is not None:
        return _both_eyes(first, first.samples, second.samples, names)
    same_frame = (first.unit, first.origin, first.frame) == (
        second.unit,
        second.origin,
        second.frame,
    )
    if not same_frame or (fixations := _labelled_like(first, second.rows)) is None:
        return first
    return replace(first, fixations=fixations)


def _shared_trials(of_samples: pd.DataFrame, of_fixations: pd.DataFrame) -> pd.DataFrame:
    if len(extra := of_fixations.drop(of_samples.index, errors="ignore")):
        who, what, trial = extra.iloc[0][["participant", "stimulus", "trial"]]
        raise HeatdashError(
            f"The table of fixations has trial “{trial}” of participant “{who}” on “{what}”, "
            "which the table of samples lacks. Use the same names in both, or keep one table."
        )
    return of_samples.join(of_fixations.drop(columns=of_samples, errors="ignore"))


def _both_eyes(recording: Recording, one: Rows, other: Rows, names: str) -> Recording:
    same_moments = len(one) == len(other) and np.array_equal(one.time_ms, other.time_ms)  # type: ignore[arg-type]
    if one.eyes.keys() & other.eyes.keys() or not same_moments:
        raise HeatdashError(
            f"{names} are of one recording, but not of two eyes at the same moments. Add one of "
            "them."
        )
    return replace(recording, samples=replace(one, eyes={**one.eyes, **other.eyes}))


def _labelled_like(recording: Recording, fixations: Rows) -> Rows | None:
    """The fixations with the labels of the samples they began at; None if their clocks differ."""
    samples = recording.rows
    sessions = [set(rows.labels["session"].categories) for rows in (samples, fixations)]
    if samples.time_ms is None or fixations.time_ms is None or not sessions[1] <= sessions[0]:
        return None
    changing = [labels.codes for labels in samples.labels.values()]
    starts = timeline.trial_starts(
        samples, *changing, *[r for r in [samples.rectangle] if r is not None]
    )
    moments = pd.DataFrame(
        {name: pd.Series(labels[starts], dtype="str") for name, labels in samples.labels.items()}
    )
    moments["time_ms"] = np.where(moments["session"].duplicated(), samples.time_ms[starts], -np.inf)
    if samples.rectangle is not None:
        moments["rectangle"] = samples.rectangle[starts]
    bare = replace(fixations, labels={"session": fixations.labels["session"]})
    return timeline.with_labels(Recording(recording.format, fixations=bare), moments).fixations
