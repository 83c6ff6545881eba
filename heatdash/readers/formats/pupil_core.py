"""Pupil Player's surface exports."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from heatdash.readers import timeline
from heatdash.readers.format import stem_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Recording
from heatdash.readers.rules import Within, is_true
from heatdash.readers.table import Table
from heatdash.readers.table_format import Position, TableFormat

MIN_CONFIDENCE = 0.6
_FLAG = ("on_surf", "on_srf")


def surface_of(file: InputFile) -> str:
    return stem_of(file).partition("_on_surface")[2].removeprefix("_")


def recording_folder(file: InputFile, table: Table) -> str:
    """Exports lie in RECORDING/exports/000/surfaces, and RECORDING is often SESSION/000."""
    folders = list(PurePosixPath(file.name).parent.parts)
    if folders[-1:] == ["surfaces"]:
        del folders[-3 if folders[-3:-2] == ["exports"] else -1 :]
    numbered = bool(folders) and re.fullmatch(r"\d{3}", folders[-1])
    return "/".join(folders[-2 if numbered else -1 :]).strip("/")


def _finish(recording: Recording, file: InputFile, table: Table) -> Recording:
    recording = timeline.on_one_stimulus(recording, surface_of(file))
    return replace(recording, participant_from_name=True)


_SAMPLES = TableFormat(
    name="Pupil Core surface",
    signature=("x_norm", _FLAG),
    eyes={
        "both": Position(
            "x_norm",
            "y_norm",
            (is_true(_FLAG), Within("confidence", MIN_CONFIDENCE, 1, needed=True)),
        )
    },
    unit="normalised",
    origin="bottom-left",
    frame="image",
    time=("gaze_timestamp", "world_timestamp"),
    time_unit="s",
    one_clock=True,
    named=recording_folder,
    finish=_finish,
    paired_by=lambda file: f"Pupil Core {surface_of(file)}",
    sidecar=(("img_to_surf_trans", "m_to_screen", "surface_name", "marker_uid"),),
    remedy="Check in Pupil Player that the surface was detected, and export again.",
    notes=(f"Gaze off the surface or with confidence under {MIN_CONFIDENCE} counts as lost.",),
)
_FIXATIONS = replace(
    _SAMPLES,
    signature=("norm_pos_x", _FLAG),
    kind="fixations",
    eyes={"both": Position("norm_pos_x", "norm_pos_y", (is_true(_FLAG),))},
    time="start_timestamp",
    duration="duration",
    fixation_index=("fixation_id", "id"),
    notes=(),
)

FORMATS = (_SAMPLES, _FIXATIONS)
