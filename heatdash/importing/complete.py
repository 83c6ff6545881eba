"""Studies that arrive complete and raise no question: a packed file or a plain study folder."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from heatdash.errors import HeatdashError
from heatdash.importing.assembly import provenance
from heatdash.importing.folder import import_folder
from heatdash.readers import archives
from heatdash.readers.formats.plain import REQUIRED_COLUMNS
from heatdash.readers.gather import is_clutter
from heatdash.readers.input_file import HEAD_BYTES, InputFile
from heatdash.study import package, store

Place = TypeVar("Place", Path, zipfile.Path)


def is_complete_study(path: Path) -> bool:
    """It looks at names and headers only, so it is quick whatever the size."""
    if path.is_dir():
        return _is_plain(path)
    if _is_packed(path):
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return _is_plain(_inner(zipfile.Path(archive)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        return False  # reading it as any other file will say what is wrong


def own_name(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name
    return package.study_name(path) if _is_packed(path) else path.stem


def store_complete(path: Path, name: str | None = None) -> str:
    name = store.check_new_name(name or own_name(path))
    if path.is_dir():
        study, review = import_folder(path.resolve())
        return store.save(replace(study, name=name), provenance(review))
    if _is_packed(path):
        return store.unpack(path, name)
    with store.scratch_folder() as scratch:
        archives.unpack(path, scratch, packed_bytes=path.stat().st_size)
        return store_complete(_inner(scratch), name)


def _is_packed(file: Path) -> bool:
    return file.suffix == package.SUFFIX or package.is_package(file)


def _entries(folder: Place) -> Iterator[Place]:
    return (entry for entry in folder.iterdir() if not is_clutter(entry.name))


def _inner(root: Place) -> Place:
    """A zip holds a folder's files, or the folder itself."""
    entries = list(_entries(root))
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else root


def _is_plain(folder: Place) -> bool:
    entries = list(_entries(folder))
    return any(entry.name.casefold() == "stimuli" and entry.is_dir() for entry in entries) and any(
        entry.name.casefold().partition(".")[0] in ("samples", "fixations")
        and entry.is_file()
        and _has_plain_columns(entry)
        for entry in entries
    )


def _has_plain_columns(file: Place) -> bool:
    """Trackers, too, name their exports fixations.csv."""
    with store.scratch_folder() as scratch, file.open("rb") as content:
        (start := scratch / "start").write_bytes(content.read(4 * HEAD_BYTES))
        try:
            return InputFile(start).table(*REQUIRED_COLUMNS) is not None
        except HeatdashError:  # a large workbook or Parquet file cannot be told by its start
            return True
