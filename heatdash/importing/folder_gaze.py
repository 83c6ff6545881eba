"""The samples.csv or fixations.csv of a plain study folder."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.errors import HeatdashError
from heatdash.readers import cells
from heatdash.readers.attributes import as_levels
from heatdash.readers.input_file import open_table
from heatdash.readers.runs import run_starts
from heatdash.readers.table import Batch, Columns
from heatdash.readers.timeline import require_possible_rate
from heatdash.study.model import TRIAL_KEYS, Gaze

REQUIRED_COLUMNS = ("participant", "stimulus", "x", "y")
_MEASURES = ("x", "y", "time_ms", "duration_ms")
_VARIES = "\0"  # the one level of a column that is no factor
_LONGEST_LEAD_IN_MS = 5000


@dataclass(frozen=True)
class GazeTable:
    trials: pd.DataFrame
    gaze: Gaze

    def regrouped(self, places: NDArray, trials: int) -> Gaze:
        """The gaze with its trials moved to these places in a longer list."""
        trial = np.repeat(places, np.diff(self.gaze.offsets))
        measures = {name: getattr(self.gaze, name) for name in _MEASURES}
        return _grouped({k: v for k, v in measures.items() if v is not None}, trial, trials)


def is_named_as_gaze(file: str) -> bool:
    return file.casefold().partition(".")[0] in ("samples", "fixations")


def read_gaze_table(file: Path, kind: str) -> GazeTable:
    table = open_table(file, *REQUIRED_COLUMNS)
    optional = ("trial", "time_ms", *(["duration_ms"] if kind == "fixations" else []))
    named = {name: table.require(name) for name in REQUIRED_COLUMNS}
    named |= {name: column for name in optional if (column := table.find(name))}
    others = [
        column
        for column in table.columns
        if column not in named.values() and column != table.find("duration_ms")
    ]

    def convert(batch: Batch) -> Columns:
        columns: Columns = {column: _factor_or_nothing(batch, column, named) for column in others}
        for name, column in named.items():
            columns[name] = batch.numbers(column) if name in _MEASURES else batch.labels(column)
            if name in TRIAL_KEYS:
                batch.refuse(columns[name].isna(), column, "the cell is empty. Fill it in")
        lost = np.isnan(columns["x"] + columns["y"])
        columns["x"][lost] = columns["y"][lost] = np.nan
        for name in ("time_ms", "duration_ms"):
            if name in named and not np.isnan(columns[name]).all():
                untimed = np.isnan(columns[name]) & (~lost | (name == "time_ms"))
                batch.refuse(untimed, named[name], "there is no number. Fill it in")
        if "duration_ms" in named:
            negative = columns["duration_ms"] < 0
            batch.refuse(negative, named["duration_ms"], "it is negative. Correct it")
        return columns

    columns = table.collect([*named.values(), *others], convert)
    measures = {
        name: columns[name] for name in _MEASURES if name in named and _any_number(columns[name])
    }
    if "x" not in measures:
        raise HeatdashError(f"{file.name} has no row with both x and y. Add the gaze to it.")
    trial, first_rows, trials = _trials(columns)
    for column in others:
        codes = columns[column].codes
        varies = _VARIES in columns[column].categories or (codes != codes[first_rows][trial]).any()
        if not varies and (codes >= 0).any():
            trials[column] = pd.Series(columns[column][first_rows], dtype="str")
    gaze = _grouped(measures, trial, len(trials))
    if gaze.time_ms is not None:
        time = _times_from_zero(gaze, trials, file)
        require_possible_rate(time, file.name)
        gaze = replace(gaze, time_ms=time)
    return GazeTable(trials, gaze)


def _factor_or_nothing(batch: Batch, column: str, named: dict[str, str]) -> pd.Categorical:
    """A measure such as pupil size is given up early, before its values are turned into text."""
    values = len(batch.cells[column].unique())
    keys = [named[key] for key in TRIAL_KEYS if key in named]
    if values > 256 and values > len(run_starts(*map(batch.labels, keys))):
        return cells.same_label(_VARIES, len(batch))
    return as_levels(batch.labels(column), batch.table.decimal_mark)


def _any_number(values: NDArray) -> bool:
    return not np.isnan(values).all()


def _trials(columns: Columns) -> tuple[NDArray, NDArray, pd.DataFrame]:
    """The trial of each row, the first row of each trial, and the trials' names.

    Without a column `trial`, each unbroken viewing of an image by a person is a trial.
    """
    keys = [key for key in TRIAL_KEYS if key in columns]
    starts = run_starts(*(columns[key] for key in keys))
    runs = pd.DataFrame({key: pd.Series(columns[key][starts], dtype="str") for key in keys})
    if "trial" not in runs:
        person = runs.groupby("participant", sort=False)["stimulus"]
        viewing = (runs["stimulus"] != person.shift()).groupby(runs["participant"]).cumsum()
        runs["trial"] = viewing.astype("str")
    trial_of_run = runs.groupby(list(TRIAL_KEYS), sort=False).ngroup().to_numpy()
    is_first = ~runs.duplicated().to_numpy()
    trial = np.repeat(trial_of_run, np.diff(starts, append=len(columns["x"])))
    return trial, starts[is_first], runs[is_first].reset_index(drop=True)


def _grouped(measures: Columns, trial: NDArray, trials: int) -> Gaze:
    if (np.diff(trial) < 0).any():
        order = np.argsort(trial, kind="stable")
        measures = {name: values[order] for name, values in measures.items()}
    offsets = np.concatenate([[0], np.bincount(trial, minlength=trials).cumsum()])
    return Gaze(offsets, **measures)


def _times_from_zero(gaze: Gaze, trials: pd.DataFrame, file: Path) -> np.ndarray:
    time = gaze.time_ms
    assert time is not None
    starts = gaze.offsets[:-1]
    backwards = np.setdiff1d(np.flatnonzero(~(np.diff(time) >= 0)) + 1, starts)
    if len(backwards):
        row = backwards[0]
        who, what = trials.iloc[np.searchsorted(starts, row) - 1][["participant", "stimulus"]]
        raise HeatdashError(
            f"{file.name}, column “time_ms”: time runs back from {time[row - 1]:g} to "
            f"{time[row]:g} for participant “{who}” on “{what}”. Sort the rows by time, or add a "
            "column “trial” that tells the viewings apart."
        )
    # A first fixation may start after the image appeared. Only a clock that runs on is reset.
    person = trials["participant"].to_numpy()
    previous_end = pd.Series(time[gaze.offsets[1:] - 1]).groupby(person).shift().to_numpy()
    follows = ~np.isnan(previous_end)
    runs_on = follows.any() and (time[starts] >= previous_end)[follows].all()
    if runs_on or np.median(time[starts]) > _LONGEST_LEAD_IN_MS:
        return time - np.repeat(time[starts], np.diff(gaze.offsets))
    return time
