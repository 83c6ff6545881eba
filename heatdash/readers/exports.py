"""Recognise an export by its content, and read it."""

import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np

from heatdash.errors import HeatdashError
from heatdash.readers import formats, timeline
from heatdash.readers.format import Format
from heatdash.readers.guessing import columns_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.mapping import ColumnMapping
from heatdash.readers.recording import Recording, Rows
from heatdash.readers.table_format import TableFormat


@cache
def known_formats() -> list[Format]:
    modules = (
        import_module(f"{formats.__name__}.{module.name}")
        for module in pkgutil.iter_modules(formats.__path__)
    )
    return sorted((f for module in modules for f in module.FORMATS), key=lambda f: f.rank)


def recognise(file: InputFile) -> Format | None:
    return next((format for format in known_formats() if format.recognises(file)), None)


def read_file(
    path: Path,
    *,
    mapping: ColumnMapping | None = None,
    keep: Sequence[str] = (),
    name: str | None = None,
    format: Format | None = None,
) -> Recording:
    """What an export says.

    Parameters
    ----------
    mapping
        Columns that prevail over those of the file's format. In a table of no known format, the
        others are guessed.
    keep
        Names from `Recording.candidates` to read as labels too.
    name
        The path that the user knows the file by, if that is not `path`.
    format
        The file's format, if it is known already.
    """
    file = InputFile(path, name)
    format = format or recognise(file)
    if format and not (mapping and (isinstance(format, TableFormat) or mapping.x)):
        recording = format.read(file, keep)
    else:
        columns = columns_of(file, format, mapping or ColumnMapping())
        if not columns.has_gaze:
            raise HeatdashError(
                f"{path.name} is not an export that heatdash knows, and no columns of x and y were "
                "found in it. Say which columns hold the gaze, or export the gaze data again."
            )
        recording = columns.format.read_table(file, columns.table, keep)
    recording = recording.with_rows(_tidied)
    if recording.samples is None and recording.fixations is None:
        raise HeatdashError(
            f"{path.name} has no usable gaze: every position in it is marked as lost. Check the "
            "recording, or leave it out."
        )
    durations = None if recording.fixations is None else recording.fixations.duration_ms
    if durations is not None and (durations < 0).any():
        raise HeatdashError(f"{path.name} has a fixation of negative duration. Export it again.")
    if recording.samples and (time := recording.samples.time_ms) is not None:
        timeline.require_possible_rate(time, path.name)
        if recording.rate_hz is None and (step := timeline.usual_step(time)):
            recording = replace(recording, rate_hz=round(1000 / step, 1))
    return recording


def _tidied(rows: Rows) -> Rows | None:
    """None for rows without any gaze, and no label that never has a value."""
    if all(np.isnan(eye.x).all() for eye in rows.eyes.values()):
        return None
    labels = {
        name: values
        for name, values in rows.labels.items()
        if name not in ("trial", "stimulus") or not values.isna().all()
    }
    return replace(rows, labels=labels)
