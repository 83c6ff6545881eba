"""Which column holds what: the user's choices, and how a table is read by them."""

import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat, model_serializer

from heatdash.errors import require_choice
from heatdash.readers.recording import MILLISECONDS, Frame, Kind, Origin, Unit
from heatdash.readers.rules import Is, Rule, is_true
from heatdash.readers.table import Table
from heatdash.readers.table_format import Messages, Position, TableFormat

COLUMN_ROLES = (
    *("x", "y", "participant", "stimulus", "trial", "time", "duration"),
    *("row_type", "valid", "message"),
)
ANY_TABLE = TableFormat(
    name="Table",
    signature=(),
    eyes={},
    lost_at=(-32768, 1e8),  # EyeLink's codes, which scripts pass on
    remedy="Check the table, or choose other columns.",
)


class ColumnMapping(BaseModel):
    """Columns, by name or by number from 1, and how to understand their values.

    What is not given is taken from the file's format, or else guessed. None says that a table has
    no such column.

    Attributes
    ----------
    header
        Whether the first row names the columns.
    row_type, gaze_type
        Only rows whose column `row_type` holds `gaze_type` are gaze.
    valid, valid_value
        Gaze is lost unless the column `valid` holds this value, by default 1, true or valid.
    lost, zero_is_lost
        Gaze is lost where x and y both have this value, or are both 0.
    message
        Markers, at which trials can start and end.
    time_unit
        Of time and duration, unless their names give one: s, ms, us or ns. With days, as a
        spreadsheet counts dates, durations are in ms.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    x: str | None = None
    y: str | None = None
    kind: Kind = "samples"
    participant: str | None = None
    stimulus: str | None = None
    trial: str | None = None
    time: str | None = None
    duration: str | None = None
    time_unit: str = "ms"
    unit: Unit = "px"
    origin: Origin = "top-left"
    frame: Frame = "screen"
    header: bool = True
    row_type: str | None = None
    gaze_type: str | None = None
    valid: str | None = None
    valid_value: str | None = None
    lost: FiniteFloat | None = None
    zero_is_lost: bool = True
    message: str | None = None

    @model_serializer
    def given(self) -> dict[str, Any]:
        """Only this is stored, so that a default never passes for a choice."""
        return {name: value for name, value in self if name in self.model_fields_set}

    @property
    def columns(self) -> list[str]:
        return [column for role in COLUMN_ROLES if (column := getattr(self, role))]

    def fits(self, table: Table) -> bool:
        return all(column_in(table, name) for name in self.columns)


def column_in(table: Table, name: str) -> str | None:
    numbered = {str(number): column for number, column in enumerate(table.header, 1)}
    return table.find(name) or numbered.get(name)


def resolved(chosen: ColumnMapping, table: Table) -> dict[str, Any]:
    """The choices, with each column under the table's own name for it."""
    values = chosen.given()
    for role in COLUMN_ROLES:
        if name := values.get(role):
            values[role] = column_in(table, name) or table.require(name, "Choose another column.")
    return values


def with_columns(format: TableFormat, table: Table, values: dict[str, Any]) -> TableFormat:
    """The format, with the fields of a `ColumnMapping` in place of what it says."""
    meanings = ("kind", "unit", "origin", "frame")
    changes: dict[str, Any] = {name: values[name] for name in meanings if name in values}
    changes |= {role: values[role] or () for role in COLUMN_ROLES[2:7] if role in values}
    if unit := values.get("time_unit"):
        require_choice("unit of time", unit, MILLISECONDS)
        changes["time_unit"] = unit
        if values.get("duration"):  # a format's own keeps its unit
            changes["duration_unit"] = unit.replace("days", "ms")
    if values.get("row_type"):
        changes["only"] = _rule(values["row_type"], values.get("gaze_type"))
    if values.get("message"):
        changes["messages"] = Messages((values["message"],))
    codes: set[Any] = {
        *format.lost_codes,
        values.get("lost"),
        0 if values.get("zero_is_lost") else None,
    }
    codes -= {None, 0} if values.get("zero_is_lost") is False else {None}
    eyes = dict(format.eyes)
    if values.get("x") or values.get("y"):
        own = position_in(format, table, values.get("x")) or Position("x", "y")
        eyes = {"both": Position(values.get("x") or own.x, values.get("y") or own.y, own.valid)}
        changes |= {"fixation": None, "eye_per_row": False}
    if values.get("valid"):
        rule = _rule(values["valid"], values.get("valid_value"))
        eyes = {eye: replace(position, valid=rule) for eye, position in eyes.items()}
    return replace(format, eyes=eyes, lost_at=tuple(codes), **changes)


def position_in(format: TableFormat, table: Table, x: str | None = None) -> Position | None:
    """The format's pair of columns with this x, or else the first that the table has."""
    found = [position for position in format.eyes.values() if table.find(position.x)]
    return next((one for one in found if table.find(one.x) == x), next(iter(found), None))


def _rule(column: str, value: str | None) -> tuple[Rule, ...]:
    return (is_true(column) if value is None else Is(column, re.escape(value)),)
