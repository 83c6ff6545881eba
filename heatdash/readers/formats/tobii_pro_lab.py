"""Tobii Pro Lab data exports, with or without units in the header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from heatdash.errors import HeatdashError
from heatdash.readers import timeline
from heatdash.readers.format import Format
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Event, Eye, Recording
from heatdash.readers.rules import Is, IsNot
from heatdash.readers.table import Names, spellings
from heatdash.readers.table_format import Messages, Position, TableFormat

_SIDES: dict[Eye, str] = {"both": "", "left": " left", "right": " right"}
_TIME = ("Recording timestamp*", "Computer timestamp*", "Eyetracker timestamp*")
_TYPE = "Eye movement type"
_MAPPED = re.compile(r"Mapped gaze point X \[([^\]]+)\]( ?[\[(]MCS ?px[\])])?", re.IGNORECASE)


def _pixels(name: str) -> tuple[str, ...]:
    return (f"{name} [DACS px]", f"{name} [px]", name)


def _on_screen(name: str) -> Position:
    return Position(_pixels(f"{name} X"), _pixels(f"{name} Y"))


def _on_media(name: str) -> Position:
    return Position(f"{name} X [MCS norm]", f"{name} Y [MCS norm]")


def _signature(*positions: Position) -> tuple[Names, ...]:
    return (_TIME, tuple(name for position in positions for name in spellings(position.x)))


_SCREEN_EYES = {eye: _on_screen(f"Gaze point{side}") for eye, side in _SIDES.items()}
_MEDIA_EYES = {eye: _on_media(f"Gaze point{side}") for eye, side in _SIDES.items()}

_SAMPLES = TableFormat(
    name="Tobii Pro Lab",
    signature=_signature(*_SCREEN_EYES.values()),
    eyes=_SCREEN_EYES,
    # Without a column for the sensor, event rows are known by their event.
    only=(Is("Sensor", "Eye Tracker"), Is("Event", "")),
    participant="Participant name",
    session="Recording name",
    stimulus=("Presented Media name", "Presented Stimulus name"),
    not_stimuli=("Eyetracker Calibration",),
    time=_TIME,
    time_unit=None,
    duration=("Eye movement event duration*", "Gaze event duration*"),
    events=((Event.SACCADE, Is(_TYPE, "Saccade")), (Event.FIXATION, Is(_TYPE, "Fixation"))),
    fixation_index="Eye movement type index",
    fixation=_on_screen("Fixation point"),
    messages=Messages(("Event", "Event value"), where=IsNot("Event", "")),
    rectangle=tuple(
        _pixels(f"Presented Media {part}")
        for part in ("position X", "position Y", "width", "height")
    ),
    screen=(_pixels("Recording resolution width"), _pixels("Recording resolution height")),
    remedy="Make a data export with “Gaze point 2D” in pixels among its fields.",
)
_SAMPLES_ON_MEDIA = replace(
    _SAMPLES,
    signature=_signature(*_MEDIA_EYES.values()),
    eyes=_MEDIA_EYES,
    fixation=_on_media("Fixation point"),
    unit="normalised",
    frame="image",
    rectangle=(),
)
_FIXATIONS = replace(
    _SAMPLES,
    signature=(*_signature(_on_screen("Fixation point")), "Eye movement type index"),
    kind="fixations",
    eyes={"both": _on_screen("Fixation point")},
    only=(*_SAMPLES.only, Is(_TYPE, "Fixation")),
    fixation=None,
)
_WITHOUT_GAZE = replace(_SAMPLES, signature=(_TIME, ("Sensor", _TYPE, "Presented Stimulus name")))


class _Glasses(Format):
    """Their gaze point is in the scene camera's picture; only a mapped one lies on an image."""

    name = "Tobii Pro Lab snapshot"
    _SIGNATURE = (_TIME, ("Mapped gaze point X*", "Gaze point 3D X*"))

    def recognises(self, file: InputFile) -> bool:
        table = file.table(*self._SIGNATURE)
        return table is not None and not table.find("Presented*")

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        table = file.table(*self._SIGNATURE)
        assert table is not None
        mapped = [m for column in table.columns if (m := _MAPPED.fullmatch(column))]
        if len(mapped) != 1:
            raise HeatdashError(
                f"{file.path.name} has gaze from glasses, mapped to {len(mapped)} snapshots. The "
                "scene camera's picture cannot be laid on an image: map the gaze in Pro Lab, and "
                "export one snapshot at a time, in pixels."
            )
        snapshot, unit = mapped[0].groups("")
        x, y = (f"Mapped gaze point {axis} [{snapshot}]{unit}" for axis in "XY")
        layout = replace(
            _SAMPLES,
            name=self.name,
            eyes={"both": Position(x, y)},
            frame="image",
            fixation=None,
            screen=(),
            notes=("Gaze that was not mapped to the snapshot counts as lost.",),
        )
        return timeline.on_one_stimulus(layout.read_table(file, table, keep), snapshot)


FORMATS = (_Glasses(), _SAMPLES, _SAMPLES_ON_MEDIA, _FIXATIONS, _WITHOUT_GAZE)
