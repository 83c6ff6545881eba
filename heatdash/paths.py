"""Where heatdash keeps its files."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from heatdash.errors import HeatdashError

_PACKAGE = Path(__file__).parent
# A wheel carries assets/ and data/ inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _BUNDLE / "assets"
DATA = _BUNDLE / "data"
OTHERS = 0o077  # the permissions of everybody but a file's owner


def home() -> Path:
    """The folder for studies and caches. Only its owner can look inside."""
    folder = Path(os.environ.get("HEATDASH_HOME") or user_data_path("heatdash", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.name == "posix" and (mode := folder.stat().st_mode) & OTHERS:
        if mode & stat.S_ISVTX:
            raise HeatdashError(
                f"Every account shares {folder}. Set HEATDASH_HOME to a folder of its own."
            )
        with suppress(OSError):  # a mounted volume may be another's; what is made in it is not
            folder.chmod(stat.S_IMODE(mode) & ~OTHERS)
    return folder.absolute()


@contextmanager
def private_files() -> Iterator[None]:
    """Files that this process and its children make inside the block are their owner's alone."""
    before = os.umask(OTHERS)
    try:
        yield
    finally:
        os.umask(before)
