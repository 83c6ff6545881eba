"""Tables with a row for each stimulus or each participant."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.readers import cells
from heatdash.readers.input_file import open_table
from heatdash.readers.table import BadRow, Batch, Columns, Names

PARTICIPANT_NAMES = (
    *("participant", "participant id", "participant name", "subject", "subject id"),
    *("respondent", "respondent id", "respondent name", "subj", "sub", "pid"),
    *("observer", "observer id", "viewer", "person", "subject nr", "subject number", "vp", "ppn"),
)
STIMULUS_NAMES = (
    *("stimulus", "stimulus name", "stimuli", "image", "image name", "picture", "media name"),
    *("media", "stim", "stim file"),
)
_NUMBER_LIKE = re.compile(r"[-+−]?\d+([.,]\d{3})*([.,]\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_NO_LEVEL = {"NA", "N/A", "n/a", "NaN", "nan", "#N/A"}  # "None" is a level: no label, no use


def read_design(path: Path, key: Names | None = None) -> pd.DataFrame:
    """Factors as text, indexed by stimulus. `key` is the column of names, if not a usual one."""
    key = key or (*STIMULUS_NAMES, "file name", "file")
    return _read(path, key, with_scores=False).rename_axis("stimulus")


def read_participants(path: Path, key: Names | None = None) -> pd.DataFrame:
    """Attributes as text and scores as numbers, indexed by participant."""
    key = key or (*PARTICIPANT_NAMES, "id")
    return _read(path, key, with_scores=True).rename_axis("participant")


def read_trials(path: Path) -> pd.DataFrame:
    """`participant`, `stimulus` and any `trial` as text, then scores as numbers and other text."""
    people, images = (*PARTICIPANT_NAMES, "id"), (*STIMULUS_NAMES, "file name", "file")
    table = open_table(path, people, images, multiline=True)
    keys = {table.require(people): "participant", table.require(images): "stimulus"}
    keys |= {trial: "trial"} if (trial := table.find("trial")) else {}

    def convert(batch: Batch) -> Columns:
        read = (
            batch.labels(c) if c in keys else _scores_or_levels(batch, c) for c in table.columns
        )
        return {
            name: np.asarray(its, object) for name, its in zip(table.columns, read, strict=True)
        }

    columns = table.collect(list(table.columns), convert)
    frame = pd.DataFrame({name: _typed(values) for name, values in columns.items()})
    frame = frame.astype(dict.fromkeys(keys, "str")).rename(columns=keys)
    return frame.loc[:, frame.notna().any() | frame.columns.isin(["participant", "stimulus"])]


def as_levels(labels: pd.Categorical, decimal_mark: str | None = None) -> pd.Categorical:
    """A factor's levels, with decimal points, and NA where a cell says that it has none."""

    def level(text: str) -> str | None:
        if decimal_mark == "," and re.fullmatch(r"-?\d+,\d+", text):
            return text.replace(",", ".").removesuffix(".0")
        return None if text in _NO_LEVEL else text

    return cells.relabel(labels, level)


def is_like_a_number(text: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(text) or _FORMULA_ERROR.fullmatch(text))


def _read(path: Path, key: Names, with_scores: bool) -> pd.DataFrame:
    table = open_table(path, key, multiline=True)
    key = table.require(key)
    others = [column for column in table.columns if column != key]

    def convert(batch: Batch) -> Columns:
        names = batch.labels(key)
        batch.refuse(names.isna(), key, "the name is missing. Fill it in, or delete the row")
        values = {
            column: _scores_or_levels(batch, column) if with_scores else _levels(batch, column)
            for column in others
        }
        return {name: np.asarray(column, object) for name, column in values.items()} | {key: names}

    columns = table.collect([key, *others], convert)
    if table.ending == "cut":
        raise HeatdashError(f"{path.name} is cut short in its last row. Copy it again.")
    if not len(columns[key]):
        raise HeatdashError(f"{path.name} has a header but no rows. Fill it in, or remove it.")
    frame = pd.DataFrame({column: _typed(values) for column, values in columns.items()})
    frame[key] = pd.Series(columns[key], dtype="str")
    frame = frame.drop_duplicates().set_index(key)
    if frame.index.has_duplicates:
        raise HeatdashError(
            f"{path.name}, column “{key}”: “{frame.index[frame.index.duplicated()][0]}” has two "
            "rows that differ. Keep one of them."
        )
    return frame.dropna(axis="columns", how="all")


def _levels(batch: Batch, column: str) -> pd.Categorical:
    return as_levels(batch.labels(column), batch.table.decimal_mark)


def _scores_or_levels(batch: Batch, column: str) -> np.ndarray | pd.Categorical:
    labels = _levels(batch, column)
    texts = [text for text in labels.categories.tolist() if text not in cells.NO_NUMBER]
    if any(re.fullmatch(r"0\d+", text) for text in texts):  # codes, such as 007
        return labels
    numeric = sum(map(is_like_a_number, texts))
    # Neither a typing error nor an unclear decimal mark may turn a score into groups.
    if numeric >= min(max(0.9 * len(texts), 8), len(texts)):
        return batch.numbers(column)
    with suppress(BadRow):
        return batch.numbers(column)
    return labels


def _typed(values: np.ndarray) -> pd.Series:
    if all(isinstance(value, float) for value in values):
        return pd.Series(values, dtype="float64")
    return pd.Series(values, dtype="str")
