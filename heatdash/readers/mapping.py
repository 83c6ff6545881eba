"""Which column holds what, in a table of no known format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict

from heatdash.errors import require_choice
from heatdash.readers.attributes import PARTICIPANT_NAMES, STIMULUS_NAMES
from heatdash.readers.input_file import InputFile, open_table
from heatdash.readers.recording import MILLISECONDS, Frame, Kind, Origin, Recording, Unit
from heatdash.readers.table import Table
from heatdash.readers.table_format import Position, TableFormat
from heatdash.readers.table_reading import unit_in

_AXES = (
    *("{}", "{} px", "gaze {}", "gaze {} px", "gaze point {}", "gaze pos {}", "{} pos", "pos {}"),
    *("fix {}", "fixation {}", "{} coordinate", "{} position", "position {}", "por {}", "eye {}"),
)
_X, _Y = (tuple(name.format(axis) for name in _AXES) for axis in "xy")
_TIME = (
    *("time ms", "time s", "time", "timestamp*", "t"),
    *("onset", "start ms", "start time*", "start"),
)
_DURATION = ("duration*", "fixation duration*", "fix duration*", "dur")


class ColumnMapping(BaseModel):
    """Names of columns, in any letter case, and how to understand their values."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    x: str
    y: str
    kind: Kind = "samples"
    participant: str | None = None
    stimulus: str | None = None
    trial: str | None = None
    time: str | None = None
    duration: str | None = None
    time_unit: str = "ms"  # of time and duration, unless their names give one: s, ms, us or ns
    unit: Unit = "px"
    origin: Origin = "top-left"
    frame: Frame = "screen"
    zero_is_lost: bool = True  # most trackers write 0, 0 for lost gaze

    def described_as_guess(self) -> str:
        roles = ("x", "y", "participant", "stimulus", "trial", "time", "duration")
        used = [f"“{column}”" for role in roles if (column := getattr(self, role))]
        return f"The format is unknown. These columns were taken by their names: {', '.join(used)}."


def guess_mapping(path: Path) -> ColumnMapping | None:
    """A mapping from the usual names of columns; None if x and y are not among them."""
    table = open_table(path, _X, _Y)
    x, y = table.find(_X), table.find(_Y)
    if not (x and y):
        return None
    time, duration = table.find(_TIME), table.find(_DURATION)
    if time and not unit_in(time) and not len(_numbers(table, time)):
        time = None  # such as a time of day
    steps = np.diff(_numbers(table, time))
    step = np.median(steps[steps > 0]) if (steps > 0).any() else 1
    is_fixations = bool(duration) or "fix" in (x + path.name).lower()
    in_seconds = step < (5 if is_fixations else 0.2) and time is not None and (steps % 1).any()
    durations = _numbers(table, duration)
    in_seconds = np.median(durations) < 5 if len(durations) else in_seconds
    in_microseconds = step > (50_000 if is_fixations else 400)
    sizes = np.abs(np.concatenate([_numbers(table, x), _numbers(table, y)]))
    return ColumnMapping(
        x=x,
        y=y,
        kind="fixations" if is_fixations else "samples",
        participant=table.find(PARTICIPANT_NAMES),
        stimulus=table.find(STIMULUS_NAMES),
        trial=table.find(("trial", "trial id", "trial index", "trial number")),
        time=time,
        duration=duration,
        time_unit=unit_in(time or duration or "")
        or ("s" if in_seconds else "us" if in_microseconds else "ms"),
        unit="normalised" if sizes.any() and np.quantile(sizes[sizes > 0], 0.9) < 2 else "px",
    )


def _numbers(table: Table, column: str | None) -> np.ndarray:
    values = table.example_numbers(column) if column else np.empty(0)
    return values[np.isfinite(values)]


def read_mapped(file: InputFile, mapping: ColumnMapping, keep: Sequence[str]) -> Recording:
    require_choice("unit of time", mapping.time_unit, MILLISECONDS)
    table = open_table(file.path, mapping.x, mapping.y)
    remedy = "Choose another column."

    def column(name: str | None) -> str | tuple[()]:
        return table.require(name, remedy) if name else ()

    format = TableFormat(
        name="Table",
        signature=(),
        kind=mapping.kind,
        eyes={"both": Position(table.require(mapping.x, remedy), table.require(mapping.y, remedy))},
        lost_at=0 if mapping.zero_is_lost else None,
        unit=mapping.unit,
        origin=mapping.origin,
        frame=mapping.frame,
        participant=column(mapping.participant),
        trial=column(mapping.trial),
        stimulus=column(mapping.stimulus),
        time=column(mapping.time),
        time_unit=mapping.time_unit,
        duration=column(mapping.duration),
        duration_unit=mapping.time_unit,
        remedy="Check the table, or choose other columns.",
    )
    return format.read_table(file, table, keep)
