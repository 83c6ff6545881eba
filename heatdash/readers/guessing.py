"""What the columns of a table probably hold, from their names and first cells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heatdash.readers import cells, clock
from heatdash.readers.attributes import PARTICIPANT_NAMES, STIMULUS_NAMES
from heatdash.readers.format import Format
from heatdash.readers.input_file import InputFile
from heatdash.readers.mapping import (
    ANY_TABLE,
    ColumnMapping,
    position_in,
    resolved,
    with_columns,
)
from heatdash.readers.table import Names, Table
from heatdash.readers.table_format import TableFormat
from heatdash.readers.table_reading import unit_in

_AXES = (
    *("{}", "{} px", "gaze {}", "gaze {} px", "gaze point {}", "gaze pos {}", "{} pos", "pos {}"),
    *("fix {}", "fixation {}", "{} coordinate", "{} position", "position {}", "por {}", "eye {}"),
)
_USUAL_NAMES = {
    **{axis: tuple(name.format(axis) for name in _AXES) for axis in "xy"},
    "participant": PARTICIPANT_NAMES,
    "stimulus": STIMULUS_NAMES,
    "trial": ("trial", "trial id", "trial index", "trial number", "trial nr", "trial no"),
    "duration": ("duration*", "fixation duration*", "fix duration*", "dur"),
    "message": ("message", "msg", "marker", "trigger", "annotation"),
}
_TIME = (
    *("time ms", "time s", "time", "timestamp*", "t"),
    *("onset", "start ms", "start time*", "start t", "start"),  # the last may be a sample's number
)
_ROW_TYPE = ("type", "event type", "row type", "event", "kind", "category")
_GAZE_TYPES = {"samples": r".*sample.*|smp|gaze", "fixations": r"e?fix.*"}
_LOST_CODES = (-1, -99, -999, -9999, 9999, 99999)


@dataclass(frozen=True)
class Columns:
    """How a table is read. `guessed` names the fields that neither it nor the user gave."""

    table: Table
    format: TableFormat
    mapping: ColumnMapping
    guessed: tuple[str, ...]

    @property
    def has_gaze(self) -> bool:
        return bool(self.mapping.x and self.mapping.y)


def columns_of(file: InputFile, format: Format | None, chosen: ColumnMapping) -> Columns:
    """The user's choices come first, then the format if it is a table's, then guesses."""
    if isinstance(format, TableFormat) and chosen.header:
        table = file.require_table(*format.signature)
        given = resolved(chosen, table)
        stated = _stated(format, table)
        is_foreign = given.get("x") not in (None, *(table.find(p.x) for p in format.eyes.values()))
        guess = {"unit": _unit(table, stated | given)} if is_foreign else {}
        if given.get("time") not in (None, stated["time"]):
            guess["time_unit"] = _time_unit(table, stated | given | {"duration": None})
    else:
        table, format, stated = table_of(file, chosen), ANY_TABLE, {}
        given = resolved(chosen, table)
        guess = _guess(table, given)
    values: dict[str, Any] = guess | given
    guessed = tuple(
        name for name, value in guess.items() if name not in given and value is not None
    )
    format = with_columns(format, table, values)
    format = replace(format, guessed={name: values[name] for name in guessed})
    return Columns(table, format, ColumnMapping(**stated | values), guessed)


def table_of(file: InputFile, chosen: ColumnMapping) -> Table:
    """A first row of numbers is taken to be data, unless the user says otherwise."""
    named: list[Names] = [name for name in chosen.columns if not name.isdecimal()]
    table = file.require_table(*(named or [_USUAL_NAMES["x"], _USUAL_NAMES["y"]]))
    has_header = chosen.given().get("header", _numbers_among(table.header) < 2)
    return table if has_header else table.without_header()


def may_hold_gaze(table: Table) -> bool:
    """It has two columns of numbers, and not a row for each person or image."""
    keys = map(table.find, ((*PARTICIPANT_NAMES, "id"), STIMULUS_NAMES))
    if any(len(set(table.examples(key))) == len(table.sample) for key in keys if key):
        return False
    return sum(_numbers_among(table.examples(column)) > 1 for column in table.columns[:200]) >= 2


def _numbers_among(texts: Iterable[str]) -> int:
    return int(np.isfinite(cells.roughly_as_numbers(texts)).sum())


def _stated(format: TableFormat, table: Table) -> dict[str, Any]:
    position = position_in(format, table)
    names = {role: getattr(format, role) for role in ("participant", "stimulus", "trial")}
    names |= {"time": format.time, "duration": format.duration}
    names |= {"x": position.x, "y": position.y} if position else {}
    meanings = {name: getattr(format, name) for name in ("kind", "unit", "origin", "frame")}
    found = {role: table.find(spellings) for role, spellings in names.items()} | meanings
    unit = format.time_unit or _time_unit(table, found | {"duration": None})
    return found | {"time_unit": unit, "zero_is_lost": 0 in format.lost_codes}


def _guess(table: Table, given: dict[str, Any]) -> dict[str, Any]:
    """Each guess builds on the choices and the guesses before it."""
    found: dict[str, Any] = {"header": False} if table.is_numbered else {}
    for role, names in _USUAL_NAMES.items():
        column = table.find(names)
        found[role] = None if column in given.values() else column
    found |= given
    is_fixations = found["duration"] or "fix" in f"{found['x']} {table.path.name}".lower()
    found.setdefault("kind", "fixations" if is_fixations else "samples")
    found.setdefault("time", _time_column(table, found["kind"]))
    if found["duration"] or (found["time"] and not clock.is_clock(table.examples(found["time"]))):
        found.setdefault("time_unit", _time_unit(table, found))
    found.setdefault("unit", _unit(table, found))
    found.setdefault("lost", _lost_code(table, found))
    return {"zero_is_lost": True, "frame": "screen", "origin": "top-left"} | (
        _gaze_rows(table, found) | _validity(table, found) | found
    )


def _numbers(table: Table, column: str | None) -> np.ndarray:
    values = table.example_numbers(column) if column else np.empty(0)
    return values[np.isfinite(values)]


def _time_column(table: Table, kind: str) -> str | None:
    """A date is no sample's time unless it has parts of a second."""
    for column in filter(None, map(table.find, _TIME)):
        examples = table.examples(column)
        if clock.is_clock(examples):
            if kind == "fixations" or any(
                re.search(r":\d\d[.,]\d|:\d{3}|\d{9}", t) for t in examples
            ):
                return column
        elif unit_in(column) or len(_numbers(table, column)):
            return column
    return None


def _time_unit(table: Table, found: dict[str, Any]) -> str:
    time, duration, is_fixations = found["time"], found["duration"], found["kind"] == "fixations"
    steps = np.diff(times := _numbers(table, time))
    step = np.median(steps[steps > 0]) if (steps > 0).any() else 1
    if step < (1e-3 if is_fixations else 2e-5) and 25_000 < np.median(times) < 80_000:
        return "days"  # a spreadsheet's date, shown as a number
    in_seconds = step < (5 if is_fixations else 0.2) and (steps % 1).any()
    if len(durations := _numbers(table, duration)):
        in_seconds = np.median(durations) < 5
    longest_ms = 50_000 if is_fixations else 400
    by_steps = "ns" if step > 1000 * longest_ms else "us" if step > longest_ms else "ms"
    return unit_in(time or duration or "") or ("s" if in_seconds else by_steps)


def _unit(table: Table, found: dict[str, Any]) -> str:
    sizes = np.abs(np.concatenate([_numbers(table, found.get(axis)) for axis in "xy"]))
    sizes = sizes[(sizes > 0) & (sizes != 1) & ~np.isin(sizes, (99, 999, 9999, 32768))]
    return "normalised" if len(sizes) and np.quantile(sizes, 0.9) < 2 else "px"


def _lost_code(table: Table, found: dict[str, Any]) -> float | None:
    if not (found["x"] and found["y"]):
        return None
    x, y = table.example_numbers(found["x"]), table.example_numbers(found["y"])
    return next((code for code in _LOST_CODES if ((x == code) & (y == code)).any()), None)


def _gaze_rows(table: Table, found: dict[str, Any]) -> dict[str, Any]:
    is_chosen = "row_type" in found
    column = found["row_type"] if is_chosen else table.find(_ROW_TYPE)
    types = Counter(filter(None, table.examples(column) if column else ())).most_common()
    pattern = _GAZE_TYPES[found["kind"]]
    usual = [name for name, _ in types if is_chosen or re.fullmatch(pattern, name, re.IGNORECASE)]
    return {"row_type": column, "gaze_type": usual[0]} if usual else {}


def _validity(table: Table, found: dict[str, Any]) -> dict[str, Any]:
    """Only words tell: some trackers write 0 for good gaze, and others 1."""
    side = re.search("left|right", found["x"] or "", re.IGNORECASE)
    names = ("{}valid", "{}validity", "valid{}", "validity{}")
    column = table.find(tuple(name.format(side[0] if side else "") for name in names))
    words = {text.lower() for text in table.examples(column) if text} if column else set()
    return {"valid": column} if words and words <= {"valid", "invalid", "true", "false"} else {}
