"""BIDS eye tracking: a physio table without a header, its JSON sidecar and the events."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
import orjson
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_pascal

from heatdash.errors import HeatdashError, require_choice
from heatdash.readers import delimited, text, timeline
from heatdash.readers.attributes import as_levels
from heatdash.readers.format import Format, positive, stem_of
from heatdash.readers.formats.unreadable import Unreadable
from heatdash.readers.input_file import InputFile, open_table
from heatdash.readers.recording import MILLISECONDS, ROLES, Eye, Points, Recording
from heatdash.readers.table import Table
from heatdash.readers.table_format import Position, TableFormat

_MAX_SIDECAR_BYTES = 4 << 20
_EYES: dict[str, Eye] = {"left": "left", "right": "right"}
_PIXELS = ("", "pixel", "pixels", "px", "a.u.", "arbitrary")


class _Sidecar(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal, allow_inf_nan=False)


class _Column(_Sidecar):
    units: str = ""


class _Physio(_Sidecar):
    columns: list[str]
    sampling_frequency: Annotated[float, Field(gt=1e-3, lt=1e6)] | None = None
    physio_type: str = "generic"
    start_time: float = 0
    recorded_eye: str = ""
    sample_coordinate_system: str = "gaze-on-screen"
    timestamp: _Column = Field(_Column(), alias="timestamp")
    x_coordinate: _Column = Field(_Column(), alias="x_coordinate")


class _Screen(_Sidecar):
    screen_resolution: tuple[int, int] | str | None = None
    screen_size: tuple[float, float] | str | None = None
    screen_distance: float | tuple[float, float, float] | str | None = None
    screen_origin: tuple[str, str] = ("top", "left")


class _Events(_Sidecar):
    stimulus_presentation: _Screen = _Screen()


_Model = TypeVar("_Model", bound=_Sidecar)


class Bids(Format):
    name = "BIDS"

    def recognises(self, file: InputFile) -> bool:
        """The table holds bare numbers; only its name and sidecar tell what they are."""
        return re.search(r"_physio\.tsv(\.gz)?$", file.path.name, re.IGNORECASE) is not None

    def pairing(self, file: InputFile) -> str:
        return "BIDS " + re.sub(r"_recording-[^_]+", "", stem_of(file))

    def is_sidecar(self, file: InputFile) -> bool:
        name = file.path.name
        return (
            name == "dataset_description.json"
            or re.search(r"_physio\.json$|_physioevents\.", name) is not None
            or re.search(r"task-.*_events\.(tsv|json)$", name) is not None
        )

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        if not _applicable(file.path, "_physio.json"):
            raise HeatdashError(
                f"{file.path.name} has no _physio.json beside it to name its columns. Add the "
                "whole folder."
            )
        physio = _sidecar(file.path, "_physio.json", _Physio)
        _require_screen_pixels(physio, file.path.name)
        subject = re.search(r"sub-([^_]+)", file.path.name)
        table = _table(file, physio)
        format = TableFormat(
            name=self.name,
            signature=(),
            eyes={
                _EYES.get(physio.recorded_eye.lower(), "both"): Position(
                    "x_coordinate", "y_coordinate"
                )
            },
            time="timestamp",
            time_unit=_time_unit(table, physio),
            one_clock=True,
            named=lambda file, table: (
                subject[1] if subject else re.sub("_recording-.*|_physio$", "", stem_of(file))
            ),
            remedy="Its sidecar must list x_coordinate and y_coordinate among the columns.",
        )
        recording = replace(
            format.read_table(file, table, ()),
            rate_hz=physio.sampling_frequency,
            candidates={},
            participant_from_name=subject is None,
        )
        screen = _sidecar(file.path, "_events.json", _Events).stimulus_presentation
        return _with_events(_on_screen(recording, screen, file), file, physio, keep)


def _applicable(path: Path, ending: str) -> list[Path]:
    """The files that BIDS inheritance applies to this one, the most general first."""
    folders = [path.parent]
    for depth, folder in enumerate(path.parents[:3]):
        if folder.name.startswith("sub-"):
            folders = list(path.parents[: depth + 2])
    entities = set(path.name.split("_")[:-1])
    return [
        file
        for folder in reversed(folders)
        for file in sorted(folder.glob(f"*{ending}"), key=lambda file: len(file.name))
        if set(file.name.split("_")[:-1]) <= entities
    ]


def _sidecar(path: Path, ending: str, model: type[_Model]) -> _Model:
    merged: dict[str, Any] = {}
    file = path
    try:
        for file in _applicable(path, ending):
            merged |= orjson.loads(text.read_text(file, _MAX_SIDECAR_BYTES))
        return model.model_validate(merged)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        raise HeatdashError(f"{file.name}: “{key}” is missing or wrong. Correct it.") from error
    except (orjson.JSONDecodeError, TypeError, ValueError) as error:
        raise HeatdashError(f"{file.name} is not a valid JSON sidecar. Correct it.") from error


def _require_screen_pixels(physio: _Physio, name: str) -> None:
    system, units = physio.sample_coordinate_system, physio.x_coordinate.units
    if system != "gaze-on-screen" or units.lower() not in _PIXELS:
        raise HeatdashError(
            f"{name} holds {system} positions in “{units}”, which cannot be laid on an image. "
            "Convert the recording again as gaze on the screen, in pixels."
        )


def _table(file: InputFile, physio: _Physio) -> Table:
    def named(names: list[str]) -> Table:
        separator = delimited.separator_of(file.lines[:100])
        return delimited.DelimitedTable(file.path, file.lines, 0, separator, names=names)

    if not file.lines or not physio.columns:
        raise HeatdashError(f"{file.path.name} holds no table of gaze. Convert it again.")
    table = named(physio.columns)
    # Early converters list the timestamp last although they write it first.
    others = [name for name in physio.columns if name != "timestamp"]
    if "timestamp" in table.columns and not _steps(table).size:
        reordered = named(["timestamp", *others])
        return reordered if _steps(reordered).size else table
    return table


def _steps(table: Table) -> np.ndarray:
    """The first steps of the time column; none unless it rises like a clock."""
    steps = np.diff(table.example_numbers("timestamp"))
    return (
        steps[steps > 0]
        if (steps >= 0).all() and (steps > 0).sum() > 0.4 * len(steps)
        else steps[:0]
    )


def _time_unit(table: Table, physio: _Physio) -> str:
    if "timestamp" in table.columns and physio.sampling_frequency and len(steps := _steps(table)):
        ratio = 1000 / physio.sampling_frequency / np.clip(np.median(steps), 1e-9, 1e12)
        return min(
            MILLISECONDS,
            key=lambda unit: max(ratio / MILLISECONDS[unit], MILLISECONDS[unit] / ratio),
        )
    return physio.timestamp.units if physio.timestamp.units in MILLISECONDS else "ms"


def _on_screen(recording: Recording, screen: _Screen, file: InputFile) -> Recording:
    pixels = screen.screen_resolution if isinstance(screen.screen_resolution, tuple) else None
    size, distance = screen.screen_size, screen.screen_distance
    metres = positive(distance[2] if isinstance(distance, tuple) else distance)
    recording = replace(
        recording,
        origin="bottom-left" if screen.screen_origin[0] == "bottom" else "top-left",
        screen_px=pixels if pixels and min(pixels) > 0 else None,
        screen_mm=(1000 * size[0], 1000 * size[1]) if isinstance(size, tuple) else None,
        distance_mm=1000 * metres if metres else None,
    )
    if screen.screen_origin in (("top", "left"), ("bottom", "left")):
        return recording
    if screen.screen_origin != ("center", "center") or recording.screen_px is None:
        raise HeatdashError(
            f"{file.path.name} counts from the {' '.join(screen.screen_origin)} of the screen. "
            "Only a left corner, or the centre with a ScreenResolution, can be read."
        )
    width, height = recording.screen_px
    eyes = {e: Points(x + width / 2, y + height / 2) for e, (x, y) in recording.rows.eyes.items()}
    note = "Gaze is counted from the screen's centre; y is taken to grow upwards, as in PsychoPy."
    return replace(
        recording, samples=replace(recording.rows, eyes=eyes), origin="bottom-left", notes=(note,)
    )


def _with_events(
    recording: Recording, file: InputFile, physio: _Physio, keep: Sequence[str]
) -> Recording:
    files, time = _applicable(file.path, "_events.tsv"), recording.rows.time_ms
    events = _events(files[-1]) if files and time is not None else pd.DataFrame()
    names = [name for name in events if name not in ("onset", "duration", *ROLES)]
    for name in keep:
        require_choice("column", name, names)
    if time is None or events.empty:
        return recording
    # Converters have also put the tracker's own clock there, which is no offset.
    lead_ms = 1000 * physio.start_time if abs(physio.start_time) < 3600 else 0
    events = events.assign(
        session=recording.rows.labels["session"][0],
        time_ms=time[0] - lead_ms + 1000 * events["onset"],
    )
    examples = {
        name: tuple(events[name].dropna().unique())
        for name in events
        if name in (*names, "stimulus")
    }
    column = "stim_file" if "stim_file" in events else timeline.image_column(examples)
    words = events.get("trial_type", events.get(column, events["onset"].astype("str")))
    recording = replace(
        recording,
        messages=timeline.messages_from(events["session"], events["time_ms"], words),
        candidates={name: examples[name][:5] for name in names},
    )
    labels = {name: events[name] for name in keep} | (
        {"stimulus": events[column]} if column else {}
    )
    shown = events.index[events[column].notna()] if column else events.index
    if not labels or shown.empty:
        return recording
    starts = events[["session", "time_ms"]].assign(**labels).loc[shown]
    starts["trial"] = [str(number + 1) for number in range(len(starts))]
    ends = starts[["session"]].assign(time_ms=starts["time_ms"] + 1000 * events["duration"])
    is_gap = (ends["time_ms"] > starts["time_ms"]) & ~(
        ends["time_ms"] >= starts["time_ms"].shift(-1)
    )
    moments = pd.concat([ends[is_gap], starts]).sort_values("time_ms", kind="stable")
    return timeline.with_labels(recording, moments)


def _events(path: Path) -> pd.DataFrame:
    table = open_table(path, "onset")
    onset, duration = table.require("onset"), table.require("duration")
    others = [name for name in table.columns if name not in (onset, duration, "session", "time_ms")]
    columns = table.read(numbers=[onset, duration], labels=others)
    events = pd.DataFrame({"onset": columns[onset], "duration": columns[duration]})
    events = events.assign(**{n: pd.Series(as_levels(columns[n]), dtype="str") for n in others})
    return events.dropna(subset="onset").sort_values("onset", kind="stable")


def _is_of_another_sensor(file: InputFile) -> bool:
    if not (Bids().recognises(file) and _applicable(file.path, "_physio.json")):
        return False
    physio = _sidecar(file.path, "_physio.json", _Physio)
    return physio.physio_type != "eyetrack" and "x_coordinate" not in physio.columns


FORMATS = (
    Unreadable("a BIDS recording of another sensor", _is_of_another_sensor, "It is not used.", -1),
    Bids(),
)
