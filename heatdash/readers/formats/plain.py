"""The samples.csv and fixations.csv of a plain study folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.errors import HeatdashError
from heatdash.readers import cells
from heatdash.readers.attributes import as_levels, is_like_a_number
from heatdash.readers.format import Format
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Floats, Points, Recording, Rows
from heatdash.readers.runs import run_starts
from heatdash.readers.table import ROW, Batch, Columns, Table

REQUIRED_COLUMNS = ("participant", "stimulus", "x", "y")
_KEYS = ["participant", "stimulus", "trial"]
_MEASURES = ("x", "y", "time_ms", "duration_ms")
_NAME = re.compile(r"(samples|fixations)([^.]*)", re.IGNORECASE)
_VARIES = "\0"  # the one level of a column that is no factor
_LONGEST_LEAD_IN_MS = 5000


class Plain(Format):
    name = "Plain table"
    rank = -1

    def recognises(self, file: InputFile) -> bool:
        """Trackers, too, name their exports fixations.csv."""
        return (
            _NAME.match(file.path.name) is not None
            and any(folder.is_dir() for folder in file.path.parent.glob("[sS]timuli"))
            and file.table(*REQUIRED_COLUMNS) is not None
        )

    def pairing(self, file: InputFile) -> str:
        return "Plain " + _NAME.sub(r"\2", file.path.name.partition(".")[0])

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        is_samples = file.path.name.casefold().startswith("samples")
        table = file.require_table(*REQUIRED_COLUMNS)
        columns, others = _read(table, is_samples)
        if np.isnan(columns["x"]).all():
            raise HeatdashError(f"{file.path.name} has no row with both x and y. Add the gaze.")
        trial, first_rows, trials = _trials(columns)
        notes = []
        for name, levels in others.items():
            if _VARIES in levels.categories or levels.isna().all():
                continue
            if (levels.codes == levels.codes[first_rows][trial]).all():
                trials[name] = pd.Series(levels[first_rows], trials.index, "str")
            elif slip := _slip(levels, trial, first_rows):
                where = f"{file.path.name}, row {columns[ROW][slip.row]}, column “{name}”"
                problem = f"{where}: “{slip.odd}” differs from “{slip.usual}” in the same trial"
                if slip.odd.casefold() == slip.usual.casefold():
                    raise HeatdashError(f"{problem}. Spell them alike.")
                notes.append(f"{problem}, so the column is not used as a factor.")
        order = np.argsort(trial, kind="stable") if (np.diff(trial) < 0).any() else slice(None)
        x, y, time, duration = (
            columns[name][order] if name in columns and not np.isnan(columns[name]).all() else None
            for name in _MEASURES
        )
        counts = np.bincount(trial)
        labels = {key: pd.Categorical(trials[key]).repeat(counts) for key in _KEYS}
        labels["session"] = pd.Categorical(trials.index).repeat(counts)
        time = None if time is None else _from_onset(time, counts, trials, file.path)
        rows = Rows({"both": Points(x, y)}, labels, time, duration)  # type: ignore[arg-type]
        samples, fixations = (rows, None) if is_samples else (None, rows)
        return Recording(
            self.name,
            samples,
            fixations,
            frame="image",
            candidates={
                name: tuple(trials[name].dropna().unique()[:5]) for name in trials.columns[3:]
            },
            trial_table=trials,
            ending=table.ending,
            notes=tuple(notes),
        )


def _read(table: Table, is_samples: bool) -> tuple[Columns, dict[str, pd.Categorical]]:
    """The columns with a meaning, and the others, which may be factors."""
    optional = ("trial", "time_ms", *([] if is_samples else ["duration_ms"]))
    named = {name: table.require(name) for name in REQUIRED_COLUMNS}
    named |= {name: column for name in optional if (column := table.find(name))}
    others = [c for c in table.columns if c not in (*named.values(), table.find("duration_ms"))]

    def convert(batch: Batch) -> Columns:
        columns: Columns = {column: _factor_or_nothing(batch, column, named) for column in others}
        for name, column in named.items():
            columns[name] = batch.numbers(column) if name in _MEASURES else batch.labels(column)
            if name in _KEYS:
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
        return columns | ({ROW: batch.places} if others else {})

    columns = table.collect([*named.values(), *others], convert)
    return columns, {name: columns.pop(name) for name in others}


def _factor_or_nothing(batch: Batch, column: str, named: dict[str, str]) -> pd.Categorical:
    """A measure such as pupil size is given up early, before its values are turned into text."""
    values = len(batch.cells[column].unique())
    keys = [named[key] for key in _KEYS if key in named]
    if values > 256 and values > len(run_starts(*map(batch.labels, keys))):
        return cells.same_label(_VARIES, len(batch))
    return as_levels(batch.labels(column), batch.table.decimal_mark)


class _Slip(NamedTuple):
    row: int
    odd: str
    usual: str


def _slip(levels: pd.Categorical, trial: NDArray, first_rows: NDArray) -> _Slip | None:
    """An odd cell in a column that would otherwise be a factor, as a measure would not."""
    varying = np.unique(trial[levels.codes != levels.codes[first_rows][trial]])
    folded = cells.relabel(levels, str.casefold).codes
    if len(varying) > max(1, len(first_rows) / 10) and (folded != folded[first_rows][trial]).any():
        return None
    rows = np.flatnonzero(trial == varying[0])
    texts = pd.Series(levels[rows], rows, "str").fillna("")
    usual = texts.value_counts().index[0]
    row = texts.index[texts != usual][0]
    is_measure = texts.nunique() > 2 or (is_like_a_number(usual) and len(first_rows) < 10)
    return None if is_measure else _Slip(row, texts[row], usual)


def _trials(columns: Columns) -> tuple[NDArray, NDArray, pd.DataFrame]:
    """The trial of each row, the first row of each trial, and the trials' names by session.

    Without a column `trial`, each unbroken viewing of an image by a person is a trial.
    """
    keys = [key for key in _KEYS if key in columns]
    starts = run_starts(*(columns[key] for key in keys))
    runs = pd.DataFrame({key: pd.Series(columns[key][starts], dtype="str") for key in keys})
    if "trial" not in runs:
        person = runs.groupby("participant", sort=False)["stimulus"]
        viewing = (runs["stimulus"] != person.shift()).groupby(runs["participant"]).cumsum()
        runs["trial"] = viewing.astype("str")
    trial_of_run = runs.groupby(_KEYS, sort=False).ngroup().to_numpy()
    is_first = ~runs.duplicated().to_numpy()
    trial = np.repeat(trial_of_run, np.diff(starts, append=len(columns["x"])))
    trials = runs[is_first]
    sessions = trials["participant"] + "\n" + trials["stimulus"] + "\n" + trials["trial"]
    return trial, starts[is_first], trials.set_axis(sessions.array)


def _from_onset(time: Floats, counts: NDArray, trials: pd.DataFrame, path: Path) -> Floats:
    starts = counts.cumsum() - counts
    backwards = np.setdiff1d(np.flatnonzero(~(np.diff(time) >= 0)) + 1, starts)
    if len(backwards):
        row = backwards[0]
        who, what = trials.iloc[np.searchsorted(starts, row) - 1][["participant", "stimulus"]]
        raise HeatdashError(
            f"{path.name}, column “time_ms”: time runs back from {time[row - 1]:g} to "
            f"{time[row]:g} for participant “{who}” on “{what}”. Sort the rows by time, or add a "
            "column “trial” that tells the viewings apart."
        )
    # A first fixation may start after the image appeared. Only a clock that runs on is reset.
    person = trials["participant"].to_numpy()
    previous_end = pd.Series(time[starts + counts - 1]).groupby(person).shift().to_numpy()
    follows = ~np.isnan(previous_end)
    runs_on = follows.any() and (time[starts] >= previous_end)[follows].all()
    if runs_on or np.median(time[starts]) > _LONGEST_LEAD_IN_MS:
        return time - np.repeat(time[starts], counts)
    return time


PLAIN = Plain()
FORMATS = (PLAIN,)
