"""Gorilla's Task Builder 2, which writes a file for each screen of a task."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.readers import timeline
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Points, Recording, Rectangle
from heatdash.readers.rules import Is
from heatdash.readers.table import Table
from heatdash.readers.table_format import Position, TableFormat

_BOX = ("Zone X", "Zone Y", "Zone W", "Zone H")
_Y = "Predicted Gaze Y"
_SHARE = "Predicted Gaze Y Normalised"
_OF_THE_TRIAL = ("Spreadsheet", "Display", "Screen")


def _finish(recording: Recording, file: InputFile, table: Table) -> Recording:
    """Windows differ between people, so gaze is placed through the zones of the same file."""
    name, *box = (table.require(column) for column in ("Zone Name", *_BOX))
    zones = pd.DataFrame(table.read(labels=[name], numbers=box)).dropna().drop_duplicates()
    zones = zones[~zones[name].isin(["screen", "gorilla"]) & (zones[box[2:]] > 0).all(axis=1)]
    if zones.empty or zones[name].duplicated().any():
        raise HeatdashError(
            f"{file.path.name} gives no one place for each zone, so its gaze cannot be laid on an "
            "image. Add Gorilla's own files, one for each screen."
        )
    corners = zones[box[:2]].to_numpy()
    low, high = corners.min(axis=0), (corners + zones[box[2:]].to_numpy()).max(axis=0)
    places, rectangles = timeline.numbered([Rectangle(*low.tolist(), *(high - low).tolist())])
    rows = replace(recording.rows, rectangle=np.repeat(places, len(recording.rows)))
    names = " and ".join(f"“{zone}”" for zone in zones[name][:4])
    notes = [f"The image is taken to fill the rectangle around Gorilla's zone {names}."]
    if not _counts_downwards(table):
        x, y = rows.points
        rows = replace(rows, eyes={"both": Points(x, low[1] + high[1] - y)})
        notes.append("Gorilla's y is taken to grow upwards. Check that gaze is not upside down.")
    candidates = {c: v for c, v in recording.candidates.items() if c.startswith(_OF_THE_TRIAL)}
    return replace(
        recording,
        samples=rows,
        rectangles=rectangles,
        candidates=candidates,
        missing_columns=() if table.find(_SHARE) else (_SHARE,),
        notes=(*recording.notes, *notes),
    )


def _counts_downwards(table: Table) -> bool:
    """Normalised y grows upwards, so the two columns together tell which way pixels run."""
    if not (normalised := table.find(_SHARE)):
        return False
    is_gaze = [kind.lower() == "prediction" for kind in table.examples(table.require("Type"))]
    pixels, shares = (table.example_numbers(c)[is_gaze] for c in (table.require(_Y), normalised))
    return bool(np.nansum(np.diff(pixels) * np.diff(shares)) < 0)


FORMATS = (
    TableFormat(
        name="Gorilla Task Builder 2",
        signature=("Predicted Gaze X", "Type"),
        eyes={"both": Position("Predicted Gaze X", _Y)},
        only=(Is("Type", "prediction"),),
        lost_at=0,
        participant="Participant Private ID",
        session="Screen Index",
        trial=("Trial Number", "Spreadsheet Index"),
        time="Elapsed",
        finish=_finish,
        remedy="Calibration logs have none: add the files with “collection” in their names.",
    ),
)
