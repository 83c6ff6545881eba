"""Participant attributes and scores that an analysis made, kept so that every page can use them."""

from typing import Any
from uuid import uuid4

import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.study.conflicts import ask_first
from heatdash.study.model import Study
from heatdash.words import listed

RECORD = "scores"
RENAMINGS = "renamed_scores"  # for the pins that name a column or a level as it was

Columns = dict[str, dict[str, Any]]


def save_scores(
    study: Study, source: str, scores: pd.DataFrame, *, from_gaze: bool = True, method: str = ""
) -> None:
    """Keep columns indexed by participant, in place of those that `source` saved before.

    `from_gaze` marks them as computed from the gaze, so that no test sets them against it.
    `method` says how, for the methods text of any finding that uses them.
    """
    columns = {
        str(name): {
            "levels": None
            if pd.api.types.is_numeric_dtype(column)
            else pd.Categorical(column).categories.tolist(),
            "values": {str(person): value for person, value in column.dropna().to_dict().items()},
        }
        for name, column in scores.items()
    }

    def replace(sources: dict[str, dict]) -> dict[str, dict]:
        others = {name: entry for name, entry in sources.items() if name != source}
        taken = {*study.trials, *study.design, *study.participants}
        taken.update(name for entry in others.values() for name in entry["columns"])
        if clashes := taken.intersection(columns):
            raise HeatdashError(
                f"The study already has a column named “{min(clashes)}”. Choose another name."
            )
        entry = {"from_gaze": from_gaze, "columns": columns, "method": method}
        return others | ({source: entry} if columns else {})

    with study.records.changing("") as change:
        old = _saved(study).get(source, {}).get("columns", {})
        what = f"Kept {_named(columns)}" if columns else f"Removed {_named(old)}"
        if old and columns and (renamed := _renamings(old, columns)) is not None:
            what = f"Renamed {_named(old)}"
            study.records.update(RENAMINGS, lambda earlier: [*earlier, *renamed], [])
        elif old and columns:
            ask_first(f"Replace what was kept before: {_named(old)}?", old)
        change.what = change.what or what
        study.records.update(RECORD, replace, {})


def _named(columns: Columns) -> str:
    return listed((f"“{name}”" for name in columns), 2)


def _renamings(old: Columns, new: Columns) -> list[dict[str, Any]] | None:
    """None unless the columns differ in nothing but their names and those of their levels."""
    if len(old) != len(new):
        return None
    away, back = [], []
    for (was, before), (name, after) in zip(old.items(), new.items(), strict=True):
        levels = dict(zip(before["levels"] or (), after["levels"] or (), strict=False))
        if {who: levels.get(its, its) for who, its in before["values"].items()} != after["values"]:
            return None
        if was != name or before["levels"] != after["levels"]:
            interim = uuid4().hex[:12]  # two columns may swap their names
            away.append({"id": f"{interim}-1", "column": was, "name": interim})
            back.append(
                {"id": interim, "column": interim, "name": name, "levels": [*levels.items()]}
            )
    return [*away, *back]


def _saved(study: Study) -> dict[str, dict]:
    with study.records.reading(RECORD, {}) as sources:
        return {
            source: entry | {"columns": dict(entry["columns"])} for source, entry in sources.items()
        }


def remove_scores(study: Study, source: str) -> None:
    save_scores(study, source, pd.DataFrame())


def participant_table(study: Study) -> pd.DataFrame:
    """The study's own attributes and scores, then the saved ones."""
    table = study.participants.copy()
    for entry in _saved(study).values():
        for name, column in entry["columns"].items():
            dtype = float if column["levels"] is None else pd.CategoricalDtype(column["levels"])
            if name not in table:
                table[name] = pd.Series(column["values"], dtype=dtype).reindex(table.index)
    return table


def how_made(study: Study, column: str) -> str:
    entries = study.records.read(RECORD, {}).values()
    method = next((entry.get("method") for entry in entries if column in entry["columns"]), "")
    # Only groups of hidden Markov models were ever kept without their method.
    method = method or "It came from hidden Markov models."
    return f"“{column.replace('_', ' ')}” was made from this same gaze. {method}"


def saved_columns(study: Study, source: str) -> list[str]:
    return list(study.records.read(RECORD, {}).get(source, {}).get("columns", ()))


def columns_from_gaze(study: Study) -> set[str]:
    entries = _saved(study).values()
    saved = {name for entry in entries if entry["from_gaze"] for name in entry["columns"]}
    return saved - set(study.participants)
