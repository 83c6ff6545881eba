"""Pupil Cloud and Neon: the Marker Mapper and Reference Image Mapper enrichments."""

from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from heatdash.readers import cells, media, timeline
from heatdash.readers.formats.pupil_core import recording_folder, surface_of
from heatdash.readers.input_file import InputFile, open_table
from heatdash.readers.recording import Kind, Recording, Rows, Unit
from heatdash.readers.rules import Is, is_true
from heatdash.readers.table import Table
from heatdash.readers.table_format import Position, TableFormat


def _wearers(file: InputFile) -> dict[str, str]:
    """The wearer of each recording, from the sections.csv beside the file."""
    path = file.path.with_name("sections.csv")
    if not path.is_file():
        return {}
    table = open_table(path, "recording id")
    key, name = table.require("recording id"), table.require(("wearer name", "recording name"))
    columns = table.read(labels=[key, name])
    return dict(pd.DataFrame({"key": columns[key], "name": columns[name]}).dropna().to_numpy())


def _finish(recording: Recording, file: InputFile, table: Table) -> Recording:
    wearers = _wearers(file)
    pictures = [
        p.name for p in file.path.parent.glob("reference_image.*") if media.is_image(p.name)
    ]

    def named(rows: Rows) -> Rows:
        people = cells.relabel(rows.labels["participant"], lambda key: wearers.get(key, key))
        return replace(rows, labels={**rows.labels, "participant": people})

    folder = PurePosixPath(PurePosixPath(file.name).parent.name)  # every picture has the same name
    stimulus = str(folder / min(pictures)) if pictures else surface_of(file)
    recording = timeline.on_one_stimulus(recording.with_rows(named), stimulus)
    note = "Without sections.csv beside it, each recording counts as a participant."
    return recording if wearers else replace(recording, notes=(*recording.notes, note))


def _format(kind: Kind, position: str, detected: str, unit: Unit) -> TableFormat:
    suffix = "[px]" if unit == "px" else "[normalized]"
    return TableFormat(
        name="Pupil Cloud " + ("reference image" if unit == "px" else "surface"),
        signature=(detected,),
        kind=kind,
        eyes={
            "both": Position(
                f"{position} x {suffix}",
                f"{position} y {suffix}",
                (is_true(detected), Is("blink id", "")),
            )
        },
        unit=unit,
        frame="image",
        participant="recording id",
        session="section id",
        trial="section id",
        time=("timestamp [ns]", "start timestamp [ns]"),
        one_clock=True,
        duration="duration [ms]",
        fixation_index="fixation id" if kind == "samples" else (),
        finish=_finish,
        named=recording_folder,
        paired_by=lambda file: f"Pupil Cloud {surface_of(file)}",
        sidecar=("section id", ("wearer name", "tl x [px]")),
        remedy="Download the enrichment again once it has been computed.",
    )


FORMATS = (
    _format("samples", "gaze position on surface", "gaze detected on surface", "normalised"),
    _format("fixations", "fixation", "fixation detected on surface", "normalised"),
    _format(
        "samples", "gaze position in reference image", "gaze detected in reference image", "px"
    ),
    _format("fixations", "fixation", "fixation detected in reference image", "px"),
)
