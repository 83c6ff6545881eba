"""Files that are known but hold no usable gaze, and what to export instead."""

import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from heatdash.errors import HeatdashError
from heatdash.readers.format import Format
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Recording
from heatdash.readers.table import Names


@dataclass(frozen=True)
class Unreadable(Format):
    name: str
    test: Callable[[InputFile], bool]
    remedy: str
    rank: int = 1

    def recognises(self, file: InputFile) -> bool:
        return self.test(file)

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        raise self.refusal(file)

    def refusal(self, file: InputFile) -> HeatdashError:
        return HeatdashError(f"{file.path.name} is {self.name}. {self.remedy}")


def _starts_with(*magic: bytes) -> Callable[[InputFile], bool]:
    return lambda file: file.head.startswith(magic)


def _binary_named(*suffixes: str) -> Callable[[InputFile], bool]:
    return lambda file: not file.is_text and file.path.suffix.lower() in suffixes


def _has(*signature: Names) -> Callable[[InputFile], bool]:
    return lambda file: file.table(*signature) is not None


def _is_document(file: InputFile) -> bool:
    """These are packed as workbooks are."""
    if not file.is_text and file.path.suffix.lower() in (".doc", ".ppt", ".odt", ".odp"):
        return True
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        if file.head.startswith(b"PK"):
            with zipfile.ZipFile(file.path) as archive:
                return any(name.startswith(("word/", "ppt/")) for name in archive.namelist())
    return False


_AS_TABLE = "Save its gaze as a CSV file with a column each for participant, stimulus, x and y."
_CAMERA = "gaze in the scene camera's picture, which cannot be laid on an image"

FORMATS = (
    Unreadable("a text document or slides", _is_document, "It is not used.", rank=-2),
    Unreadable(
        "a saved study",
        lambda file: file.path.suffix.lower() == ".heatdash",
        "Import it by itself, as a study of its own.",
        rank=-2,
    ),
    Unreadable(
        "an EyeLink EDF file, which only SR Research's software reads",
        _starts_with(b"SR_RESEARCH"),
        "Convert it to ASC with edf2asc, or make a fixation or sample report in Data Viewer.",
    ),
    Unreadable(
        "an SMI IDF file, which only SMI's software reads",
        _binary_named(".idf"),
        "Export its samples with the IDF Converter, or its raw data from BeGaze.",
    ),
    Unreadable(
        "a Tobii metrics export, which has no gaze positions",
        _has("TOI", ("AOI", "Total_duration_of_*", "Number_of_*", "Duration_of_interval")),
        "In Pro Lab choose Data Export, with “Gaze point 2D” among the fields.",
    ),
    Unreadable(
        "a Data Viewer report without fixation positions",
        _has(
            "RECORDING_SESSION_LABEL", ("IA_*", "CURRENT_SAC_*", "CURRENT_MSG_*", "FIXATION_COUNT")
        ),
        "Make a fixation report or a sample report.",
    ),
    Unreadable(
        "a BeGaze table of AOI statistics, which has no gaze positions",
        _has("AOI Name", ("Dwell Time [ms]", "Net Dwell Time [ms]", "Entry Time [ms]")),
        "Export the raw data, or “Event Statistics – Single”.",
    ),
    Unreadable(
        f"a Pupil Core export of {_CAMERA}",
        _has("norm_pos_x", ("world_index", "start_frame_index", "base_data")),
        "Export with the Surface Tracker on, and add the folder “surfaces”.",
    ),
    Unreadable(
        "part of a raw Pupil Core recording",
        _binary_named(".pldata"),
        "Export it from Pupil Player with the Surface Tracker on.",
    ),
    Unreadable(
        f"a Pupil Cloud export of {_CAMERA}",
        _has("recording id", ("gaze x [px]", "fixation x [px]")),
        "Download a Marker Mapper or Reference Image Mapper enrichment.",
    ),
    Unreadable("a MATLAB file", _starts_with(b"MATLAB "), _AS_TABLE),
    Unreadable("an HDF5 file", _starts_with(b"\x89HDF"), _AS_TABLE),
    Unreadable(
        "an archive of a kind that cannot be opened here",
        _starts_with(b"Rar!", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh9"),
        "Unpack it, or pack it as a zip file.",
    ),
)
