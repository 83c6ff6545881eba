"""SMI: Samples.txt, from the IDF Converter or BeGaze."""

from collections.abc import Sequence
from dataclasses import replace

from heatdash.readers import timeline
from heatdash.readers.format import positive, size_in, stated, stem_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Event, Recording
from heatdash.readers.rules import Is
from heatdash.readers.table import Table
from heatdash.readers.table_format import Messages, Position, TableFormat

_UNTOUCHED_GEOMETRY = ((300, 200), 500)  # what iView X holds until someone measures
_SIDES = ("L", "R", "B")


def subject_in(preamble: Sequence[str]) -> str:
    subject = stated(preamble, "Subject")
    return "" if subject == "NA" else subject


def pair_of(file: InputFile) -> str:
    return f"SMI {stem_of(file)}"


def with_preamble_and_messages(recording: Recording, preamble: Sequence[str]) -> Recording:
    messages = recording.messages
    messages = messages[~messages["text"].str.startswith("# UTC")].reset_index(drop=True)
    size_mm = size_in(stated(preamble, "Stimulus Dimension [mm]"))
    distance = positive(stated(preamble, "Head Distance [mm]"))
    measured = (size_mm, distance) != _UNTOUCHED_GEOMETRY
    notes = recording.notes
    if (axis := stated(preamble, "Reversed").lower()) not in ("", "none"):
        notes += (f"The header says “Reversed: {axis}”. Check that gaze is not mirrored.",)
    recording = replace(
        recording,
        messages=messages.assign(text=messages["text"].str.removeprefix("# Message:").str.strip()),
        screen_px=size_in(stated(preamble, "Calibration Area")),
        screen_mm=size_mm if measured else None,
        distance_mm=distance if measured else None,
        rate_hz=positive(stated(preamble, "Sample Rate")),
        notes=notes,
    )
    return timeline.with_stimuli_from_messages(recording)


def _finish(recording: Recording, file: InputFile, table: Table) -> Recording:
    return with_preamble_and_messages(recording, table.above)


FORMATS = (
    TableFormat(
        name="SMI samples",
        signature=("Time", "Type", "Trial"),
        when=lambda table: (
            bool({"SMP", "MSG"} & set(table.examples(table.require("Type"))))
            or table.find(tuple(f"{side} POR X*" for side in _SIDES)) is not None
        ),
        eyes={
            "left": Position("L POR X [px]", "L POR Y [px]"),
            "right": Position("R POR X [px]", "R POR Y [px]"),
            "both": Position("B POR X [px]", "B POR Y [px]"),
        },
        only=(Is("Type", "SMP"),),
        lost_at=0,
        trial="Trial",
        stimulus="Stimulus",
        not_stimuli=("-",),
        time="Time",
        time_unit="us",
        events=[
            (event, Is(f"{side} Event Info", event.name))
            for event in (Event.BLINK, Event.SACCADE, Event.FIXATION)
            for side in _SIDES
        ],
        # A message is the fourth cell; in a file with commas, its own commas spill into more.
        messages=Messages((3, 4, 5, 6), where=Is("Type", "MSG"), joined_by=", "),
        named=lambda file, table: subject_in(table.above),
        finish=_finish,
        paired_by=pair_of,
        remedy="Export the samples again with “Points of Regard” ticked.",
    ),
)
