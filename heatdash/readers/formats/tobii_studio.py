"""Tobii Studio: data exports of version 3, and the All-Data and Fixation-Data of older ones."""

from dataclasses import replace

from heatdash.readers.format import size_in, stated, stem_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Event, Eye, Recording
from heatdash.readers.rules import Filled, Is, IsNot, Within
from heatdash.readers.table import Table
from heatdash.readers.table_format import Messages, Position, TableFormat

_SIDES: dict[Eye, str] = {"both": "", "left": "Left", "right": "Right"}
_TYPE = "GazeEventType"
_FIXATION = Position("FixationPointX (MCSpx)", "FixationPointY (MCSpx)")
_OLDER_FIXATION = Position("MappedFixationPointX", "MappedFixationPointY")
# Scripts for Tobii's trackers name gaze and validity as Studio did, but with other codes.
_ONLY_IN_STUDIO = ("Number", "StimuliName", "MappedGazeDataPointX", "CamXLeft", "DateTimeStamp")

_SAMPLES = TableFormat(
    name="Tobii Studio",
    signature=(tuple(f"GazePoint{side}X (ADCSpx)" for side in _SIDES.values()),),
    eyes={
        eye: Position(
            f"GazePoint{side}X (ADCSpx)",
            f"GazePoint{side}Y (ADCSpx)",
            (Within(f"Validity{side}", 0, 1),) if side else (),
        )
        for eye, side in _SIDES.items()
    },
    only=(Filled(("EyeTrackerTimestamp", "GazePointIndex", "ValidityLeft")), Is("StudioEvent", "")),
    participant="ParticipantName",
    session="RecordingName",
    stimulus="MediaName",
    time="RecordingTimestamp",
    duration="GazeEventDuration",
    events=((Event.SACCADE, Is(_TYPE, "Saccade")), (Event.FIXATION, Is(_TYPE, "Fixation"))),
    fixation_index="FixationIndex",
    fixation=replace(_FIXATION, on_media=True),
    messages=Messages(("StudioEvent", "StudioEventData", "ExternalEvent", "ExternalEventValue")),
    rectangle=("MediaPosX (ADCSpx)", "MediaPosY (ADCSpx)", "MediaWidth", "MediaHeight"),
    screen=("RecordingResolution",),
    remedy="Export the data again with GazePointX and GazePointY (ADCSpx).",
)
_SAMPLES_ON_MEDIA = replace(
    _SAMPLES,
    signature=("GazePointX (MCSpx)",),
    eyes={"both": Position("GazePointX (MCSpx)", "GazePointY (MCSpx)")},
    fixation=_FIXATION,
    frame="image",
    rectangle=(),
)
_FIXATIONS = replace(
    _SAMPLES_ON_MEDIA,
    signature=("FixationPointX (MCSpx)",),
    kind="fixations",
    eyes={"both": _FIXATION},
    fixation=None,
    only=(Filled("FixationPointX (MCSpx)"),),
)


def _finish(recording: Recording, file: InputFile, table: Table) -> Recording:
    screen, rows = size_in(stated(table.above, "Screen resolution")), recording.rows
    if screen is None and rows.rectangle is not None and "stimulus" in rows.labels:
        # Between images, the medium is the whole screen.
        between = rows.rectangle[rows.labels["stimulus"].isna() & (rows.rectangle >= 0)]
        box = recording.rectangles[between[0]] if len(between) else None
        screen = (round(box.width), round(box.height)) if box and box.x == box.y == 0 else None
    return replace(recording, screen_px=screen)


_OLDER_SAMPLES = TableFormat(
    name="Tobii Studio All-Data",
    signature=(
        "Timestamp",
        ("GazePointXLeft", "GazePointXRight", "MappedGazeDataPointX"),
        _ONLY_IN_STUDIO,
    ),
    eyes={
        "both": Position("GazePointX", "GazePointY"),
        **{
            eye: Position(
                f"GazePointX{side}", f"GazePointY{side}", (Within(f"Validity{side}", 0, 1),)
            )
            for eye, side in _SIDES.items()
            if side
        },
    },
    only=(Filled(("Number", "ValidityLeft", "GazePointX")),),
    lost_at=0,
    stimulus="StimuliName",
    not_stimuli=("No media",),
    time="Timestamp",
    duration="FixationDuration",
    fixation_index="FixationIndex",
    fixation=replace(_OLDER_FIXATION, on_media=True),
    messages=Messages(("Event", "Descriptor"), where=IsNot("Event", "")),
    rectangle=("MediaPosX", "MediaPosY", "MediaWidth", "MediaHeight"),
    named=lambda file, table: stated(table.above, "Subject") or stated(table.above, "Participant"),
    finish=_finish,
    paired_by=lambda file: (
        "Tobii " + stem_of(file).removesuffix("All-Data").removesuffix("Fixation-Data")
    ),
    remedy="Export the data again with GazePointX and GazePointY.",
)
_OLDER_FIXATIONS = replace(
    _OLDER_SAMPLES,
    name="Tobii Studio Fixation-Data",
    signature=("MappedFixationPointX",),
    kind="fixations",
    eyes={"both": _OLDER_FIXATION},
    fixation=None,
    only=(Filled("MappedFixationPointX"),),
    frame="image",
    rectangle=(),
)

FORMATS = (_SAMPLES, _SAMPLES_ON_MEDIA, _FIXATIONS, _OLDER_SAMPLES, _OLDER_FIXATIONS)
