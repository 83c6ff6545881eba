"""From the columns of a table format to a recording."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.errors import HeatdashError
from heatdash.readers import cells, timeline
from heatdash.readers.format import size_in
from heatdash.readers.recording import (
    MILLISECONDS,
    ROLES,
    Event,
    Floats,
    Points,
    Recording,
    Rectangle,
    Rows,
    no_messages,
)
from heatdash.readers.runs import run_starts
from heatdash.readers.table import Columns, Table
from heatdash.readers.table_columns import KEPT, TableColumns
from heatdash.readers.table_layout import TableLayout

_LONGEST_DISORDER_MS = 100  # samples of two eye cameras interleave; a larger step back restarts
_LONGEST_STEP_MS = 700  # the shortest step in µs is 833, at 1200 Hz


def read_rows(
    layout: TableLayout, table: Table, keep: Sequence[str], named: str, stem: str
) -> Recording:
    """`named` is the participant if there is no column for that; failing it, `stem` is."""
    found = TableColumns(layout, table, keep)
    columns = found.read()
    rows = len(next(iter(columns.values())))
    if not rows or not np.any(columns.get("is gaze", True)):
        raise HeatdashError(f"{table.path.name} has no rows of gaze. {layout.remedy}")
    from_name = "participant" not in columns and not named
    columns.setdefault("participant", cells.same_label(named or stem, rows))
    _convert_times(columns, found, layout)
    _put_in_sessions(columns, layout)
    messages = _take_out_messages(columns)
    screens = {size_in(text) for text in _distinct(columns.pop("screen", None))} - {None}
    gaze, rectangles = _rows(columns, layout)
    if layout.kind == "samples":
        samples, fixations = gaze, _fixations_among(gaze, columns)
    else:
        gaze = replace(gaze, duration_ms=columns.get("duration"), event=None)
        samples, fixations = (
            None,
            _each_once(gaze, columns["index"]) if "index" in columns else gaze,
        )
    notes = list(layout.notes)
    if found.guessed_stimulus:
        notes.append(f"The column “{found.guessed_stimulus}” is taken to name the image.")
    if len(screens) > 1:
        notes.append("The recordings were made on screens of different sizes.")
    return Recording(
        layout.name,
        samples,
        fixations,
        layout.unit,
        layout.origin,
        layout.frame,
        messages,
        rectangles,
        screen_px=screens.pop() if len(screens) == 1 else None,
        candidates=found.candidates,
        participant_from_name=from_name,
        notes=tuple(notes),
    )


def _distinct(labels: pd.Categorical | None) -> list[str]:
    return [] if labels is None else labels.categories.tolist()


def _pick(columns: Columns, rows: NDArray) -> None:
    """In place and one by one, so that a large table is never held twice."""
    for name in columns:
        columns[name] = columns[name][rows]


def _convert_times(columns: Columns, found: TableColumns, layout: TableLayout) -> None:
    for meaning in ("time", "duration", "index"):
        if meaning in columns and np.isnan(columns[meaning]).all():
            del columns[meaning]
    for meaning, unit in (("time", layout.time_unit), ("duration", layout.duration_unit)):
        if meaning in columns:
            unit = unit_in(found.numbers[meaning]) or unit or _unit_by_steps(columns[meaning])
            columns[meaning] *= MILLISECONDS[unit]
    if "time" in columns and (untimed := np.isnan(columns["time"])).any():
        _pick(columns, ~untimed)


def unit_in(name: str) -> str | None:
    """The unit of time at the end of a column's name, as in `time [ms]` or `time_ms`."""
    match = re.search(r"[\[(_ ]([mnuµμ]?s)[\])]?$", name.casefold())
    return match[1].replace("μ", "u") if match else None


def _unit_by_steps(time: Floats) -> str:
    return "us" if timeline.usual_step(time) > _LONGEST_STEP_MS else "ms"


def _put_in_sessions(columns: Columns, layout: TableLayout) -> None:
    """Make each session one run of rows, in time order."""
    columns["participant"] = _filled(columns["participant"])
    keys = [key for key in ("participant", "session") if key in columns]
    starts = run_starts(*(columns[key] for key in keys))
    runs = pd.DataFrame({key: columns[key].codes[starts] for key in keys})
    if runs.duplicated().any():
        group = runs.groupby(keys, sort=False).ngroup().to_numpy()
        rows = len(columns["participant"])
        _pick(columns, np.argsort(group.repeat(np.diff(starts, append=rows)), kind="stable"))
    backwards = restarts = np.zeros(0, np.int64)
    if "time" in columns:
        backwards = np.flatnonzero(columns["time"][1:] < columns["time"][:-1]) + 1
        restarts = restarts if layout.one_clock else _restarts(columns, backwards, layout)
    columns["session"] = timeline.sessions(columns["participant"], columns.get("session"), restarts)
    session = columns["session"].codes
    if (session[backwards] == session[backwards - 1]).any():
        _pick(columns, np.lexsort([columns["time"], session]))


def _filled(labels: pd.Categorical) -> pd.Categorical:
    """Rows of messages may leave the participant out."""
    return pd.Series(labels).ffill().bfill().array if labels.isna().any() else labels


def _restarts(columns: Columns, backwards: NDArray[np.int64], layout: TableLayout) -> NDArray:
    if layout.kind == "fixations":
        return backwards
    is_restart = columns["time"][backwards - 1] - columns["time"][backwards] > _LONGEST_DISORDER_MS
    for role in ("trial", "stimulus"):
        if role in columns:
            before, after = columns[role].codes[backwards - 1], columns[role].codes[backwards]
            is_restart |= (before != after) & (before >= 0) & (after >= 0)
    if "is gaze" in columns:  # a message can be logged late
        is_restart &= columns["is gaze"][backwards] | _stays_back(columns, backwards)
    return backwards[is_restart]


def _stays_back(columns: Columns, backwards: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether the next row of gaze is also earlier than the row before the step back."""
    gaze = np.flatnonzero(columns["is gaze"])
    following = gaze[np.minimum(np.searchsorted(gaze, backwards), len(gaze) - 1)]
    return (following > backwards) & (columns["time"][following] < columns["time"][backwards - 1])


def _take_out_messages(columns: Columns) -> pd.DataFrame:
    if "message" not in columns:
        return no_messages()
    text, is_gaze = columns.pop("message"), columns.pop("is gaze")
    rows = np.flatnonzero(~text.isna())
    messages = no_messages()
    if "time" in columns:
        messages = timeline.messages_from(
            columns["session"][rows], columns["time"][rows], text[rows]
        )
    if not is_gaze.all():
        _pick(columns, is_gaze)
    return messages


def _rows(columns: Columns, layout: TableLayout) -> tuple[Rows, tuple[Rectangle, ...]]:
    labels = {name.removeprefix(KEPT): columns[name] for name in columns if name.startswith(KEPT)}
    labels |= {role: columns[role] for role in ROLES if role in columns}
    if "stimulus" in labels:
        labels["stimulus"] = cells.relabel(
            labels["stimulus"], lambda name: None if name in layout.not_stimuli else name
        )
    indices = None
    rectangles: tuple[Rectangle, ...] = ()
    if "rectangle" in columns:
        places, rectangles = timeline.numbered(
            [Rectangle(*map(float, text.split())) for text in _distinct(columns["rectangle"])]
        )
        indices = (
            np.append(places, np.int32(-1))[columns["rectangle"].codes] if rectangles else None
        )
    eyes = {
        eye: Points(columns.pop(f"{eye} x"), columns.pop(f"{eye} y"))
        for eye in layout.eyes
        if f"{eye} x" in columns
    }
    rows = Rows(eyes, labels, columns.get("time"), None, columns.get("event"), indices)
    return replace(rows, eye_per_row=layout.eye_per_row).without_spare_eyes(), rectangles


def _each_once(fixations: Rows, index: Floats) -> Rows:
    """One row for a fixation that the file repeats on every sample or video frame."""
    by_eye = (
        [np.isfinite(eye.x) for eye in fixations.eyes.values()] if fixations.eye_per_row else []
    )
    starts = timeline.trial_starts(fixations, index, *by_eye)
    eyes = {eye: timeline.mean_of_runs(points, starts) for eye, points in fixations.eyes.items()}
    return replace(fixations.take(starts), eyes=eyes)


def _fixations_among(samples: Rows, columns: Columns) -> Rows | None:
    """The runs of samples that the tracker counts as one fixation, cut where a trial ends."""
    index, time = columns.get("index"), samples.time_ms
    if samples.event is not None and (samples.event == Event.FIXATION).any():
        inside = samples.event == Event.FIXATION
    elif index is not None:
        inside = np.isfinite(index)
    else:
        return None
    identity = [inside] if index is None else [inside, np.nan_to_num(index, nan=-1)]
    starts = timeline.trial_starts(samples, *identity)
    ends = np.append(starts[1:], len(samples)) - 1
    eyes = {eye: timeline.mean_of_runs(points, starts) for eye, points in samples.eyes.items()}
    if "fixation x" in columns and np.isfinite(columns["fixation x"]).any():
        eyes = {"both": Points(columns["fixation x"][ends], columns["fixation y"][ends])}
    duration = None if time is None else time[ends] - time[starts] + timeline.usual_step(time)
    if "duration" in columns:
        is_whole = np.isin(starts, run_starts(*identity))
        is_whole &= np.append(is_whole[1:], True) & np.isfinite(columns["duration"][ends])
        stated = columns["duration"][ends]
        duration = stated if duration is None else np.where(is_whole, stated, duration)
    runs = replace(samples.take(starts), eyes=eyes, duration_ms=duration, event=None)
    return runs.take(inside[starts] & np.isfinite(runs.points.x))
