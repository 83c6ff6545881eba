"""iMotions sensor data: the CSV of current versions and the text export of version 7."""

import re
from dataclasses import replace

from heatdash.readers.format import positive, size_in, stated
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Recording
from heatdash.readers.rules import Filled, Is
from heatdash.readers.table import Table
from heatdash.readers.table_format import Messages, Position, TableFormat


def _with_tracker_line(recording: Recording, file: InputFile, table: Table) -> Recording:
    def after(pattern: str) -> str:
        match = re.search(pattern, stated(table.above, "Tracker"), re.IGNORECASE)
        return match[1] if match else ""

    sides = re.findall(r"=([\d.,]*\d)", after(r"Screen Size\(cms\)-\{(.*?)\}"))
    width, height = map(positive, sides) if len(sides) == 2 else (None, None)
    distance = positive(after(r"Distance\(Resp\)-([\d.,]+)cm"))
    return replace(
        recording,
        screen_px=size_in(after(r"Screen Res-\{(.*?)\}")),
        screen_mm=(10 * width, 10 * height) if width and height else None,
        distance_mm=10 * distance if distance else None,
        rate_hz=positive(after(r"Freq-([\d.,]+)Hz")),
    )


_CURRENT = TableFormat(
    name="iMotions",
    signature=("Timestamp", ("ET_GazeLeftx", "ET_GazeRightx", "SourceStimuliName")),
    eyes={
        "left": Position("ET_GazeLeftx", "ET_GazeLefty"),
        "right": Position("ET_GazeRightx", "ET_GazeRighty"),
        "both": Position("Gaze X", "Gaze Y"),
    },
    only=(Filled(("ET_GazeLeftx", "ET_GazeRightx", "Gaze X")),),  # other sensors leave it empty
    lost_at=-1,
    stimulus="SourceStimuliName",
    time="Timestamp",
    duration="Fixation Duration",
    fixation_index="Fixation Index",
    fixation=Position("Fixation X", "Fixation Y"),
    messages=Messages(("SlideEvent",)),
    named=lambda file, table: stated(table.above, "Respondent Name"),
    remedy="Export the sensor data again with the eye tracker ticked.",
)
_VERSION_7 = replace(
    _CURRENT,
    signature=("StimulusName", "EventSource"),
    eyes={
        "both": Position("GazeX", "GazeY"),
        "left": Position("GazeLeftx", "GazeLefty"),
        "right": Position("GazeRightx", "GazeRighty"),
    },
    only=(Is("EventSource", r".*\bET\b.*"),),
    participant="Name",
    stimulus="StimulusName",
    fixation_index="FixationSeq",
    messages=Messages(("LiveMarker", "MarkerText")),
    finish=_with_tracker_line,
)

# The lines of #METADATA can repeat the names of the columns, but only the header starts with Row.
_WITH_METADATA = replace(_CURRENT, signature=("Row", *_CURRENT.signature))

FORMATS = (_WITH_METADATA, _CURRENT, _VERSION_7)
