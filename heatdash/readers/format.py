"""What a reader of one format offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import PurePosixPath

from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Kind, Recording

_EXTENSIONS = re.compile(r"(\.[a-z]\w{1,6})?(\.gz)?$", re.IGNORECASE)
_PART_OF_A_PAIR = re.compile(
    r"[-_ ]+(all[-_ ]gaze|fixations|samples|events|TOBII_output)$", re.IGNORECASE
)


class Format(ABC):
    name: str
    kind: Kind = "samples"  # what it usually holds
    # A format with a lower rank is asked first.
    rank: int = 0

    @abstractmethod
    def recognises(self, file: InputFile) -> bool:
        """Whether the file is of this format, even if it turns out to lack something."""

    @abstractmethod
    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        """The recording, with the candidate columns in `keep` among its labels."""

    def pairing(self, file: InputFile) -> str | None:
        """A key shared by the files of one folder that hold parts of the same recording."""
        return None

    def is_sidecar(self, file: InputFile) -> bool:
        """Whether the file only describes a recording of this format that lies beside it."""
        return False


def stem_of(file: InputFile) -> str:
    """The file's name without extensions, and without a word such as “_fixations” at its end."""
    stem = _EXTENSIONS.sub("", PurePosixPath(file.name).name, count=1)
    return _PART_OF_A_PAIR.sub("", stem) or "unnamed"


def stated(lines: Sequence[str], key: str) -> str:
    """The value on the first line of a preamble such as `## Key: value`; empty without one."""
    pattern = re.compile(rf'[#"\s]*{re.escape(key)}"?\s*[:,;\t](.*)', re.IGNORECASE)
    return next((m[1].strip(' \t,;"') for line in lines if (m := pattern.match(line))), "")


def size_in(text: str) -> tuple[int, int] | None:
    """A width and a height from text such as `1920 x 1080`."""
    numbers = [int(number) for number in re.findall(r"(\d{1,9})(?:\.\d+)?", text)]
    return (numbers[0], numbers[1]) if len(numbers) == 2 and min(numbers) > 0 else None


def positive(value: object) -> float | None:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return number if 0 < number < 1e9 else None
