"""Gorilla's eye-tracking workbooks, one for each screen of a task."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.readers import timeline
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Recording, Rectangle
from heatdash.readers.rules import Is
from heatdash.readers.table import Table
from heatdash.readers.table_format import Position, TableFormat

_BOX = ("zone_x", "zone_y", "zone_width", "zone_height")


def _zones(table: Table) -> pd.DataFrame:
    columns = [column for name in ("zone_name", *_BOX) if (column := table.find(name))]
    if len(columns) <= len(_BOX):
        return pd.DataFrame(columns=_BOX)
    name, *box = columns
    zones = pd.DataFrame(table.read(labels=[name], numbers=box))[columns]
    return zones.dropna().drop_duplicates().set_index(name)


def _finish(recording: Recording, file: InputFile, table: Table) -> Recording:
    """Windows differ between people, so gaze is placed through a zone of the same file."""
    zones = _zones(table)
    if not {"screen", "gorilla"} <= set(zones.index):
        return recording
    if zones.index[zones.index.isin(["screen", "gorilla"])].has_duplicates:
        raise HeatdashError(
            f"{file.path.name} joins browser windows of different sizes. Add Gorilla's own "
            "files, one for each screen."
        )
    _, _, window_width, window_height = zones.loc["screen"]
    content = zones.drop(["screen", "gorilla"])
    x, y, width, height = content.iloc[0] if len(content) == 1 else zones.loc["gorilla"]
    places, rectangles = timeline.numbered(
        [Rectangle(x, window_height - y - height, width, height)]
    )
    note = (
        f"The image is taken to fill the zone “{content.index[0]}”."
        if len(content) == 1
        else "The image is taken to be a picture of Gorilla's whole stage, with all its zones."
    )
    return replace(
        recording,
        samples=replace(recording.rows, rectangle=np.repeat(places, len(recording.rows))),
        rectangles=rectangles,
        screen_px=(round(window_width), round(window_height)),
        notes=(*recording.notes, note),
    )


FORMATS = (
    TableFormat(
        name="Gorilla",
        signature=("x_pred", "type"),
        eyes={"both": Position("x_pred", "y_pred")},
        only=(Is("type", "prediction"),),
        lost_at=0,
        origin="bottom-left",
        participant="participant_id",
        session="screen_index",
        trial="spreadsheet_row",
        time="time_elapsed",
        finish=_finish,
        remedy="Calibration logs have none: add the eyetracking_collection files.",
    ),
)
