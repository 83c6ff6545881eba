"""A stored study as one file, to move between machines: a zip of its folder."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from heatdash import progress
from heatdash.cache import file_digest
from heatdash.errors import HeatdashError
from heatdash.study import layout
from heatdash.study.layout import FILES, MANIFEST, RECORDS, Manifest

SUFFIX = ".heatdash"
MAX_BYTES = 20 * 2**30
MAX_DOCUMENT_BYTES = 256 * 2**20

_NAME_ENTRY = "heatdash-study-name.txt"
_RECORD_ENTRY = re.compile(rf"{RECORDS}/\w[\w.-]{{0,99}}\.json")


def is_package(file: Path) -> bool:
    if not is_zipfile(file):
        return False
    with _opened(file) as archive:
        return _NAME_ENTRY in archive.namelist()


def write(folder: Path, manifest: Manifest, destination: Path | IO[bytes]) -> None:
    with ZipFile(destination, "w", strict_timestamps=False) as archive:
        archive.write(folder / MANIFEST, MANIFEST, ZIP_DEFLATED)
        for name in sorted(manifest.files()):
            archive.write(folder / FILES / name, f"{FILES}/{name}")
        for record in sorted((folder / RECORDS).glob("*.json")):
            archive.write(record, f"{RECORDS}/{record.name}", ZIP_DEFLATED)
        archive.writestr(_NAME_ENTRY, folder.name)  # last: a file without it was left unfinished


def study_name(file: Path) -> str:
    with _opened(file) as archive, archive.open(_NAME_ENTRY) as entry:
        return entry.read(1000).decode(errors="replace")


def extract(file: Path, folder: Path) -> Manifest:
    """Write out the files that the manifest names, and the records. Nothing else is read."""
    with _opened(file) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > MAX_BYTES or any(
            entry.filename.endswith(".json") and entry.file_size > MAX_DOCUMENT_BYTES
            for entry in entries
        ):
            raise HeatdashError(
                f"{file.name} unpacks to more than a study may hold: {MAX_BYTES // 2**30} GB, "
                f"and {MAX_DOCUMENT_BYTES // 2**20} MB in one record."
            )
        manifest = layout.parse_manifest(archive.read(MANIFEST), file.name)
        wanted = [f"{FILES}/{name}" for name in manifest.files()]
        wanted += filter(_RECORD_ENTRY.fullmatch, archive.namelist())
        for done, name in enumerate(wanted):
            progress.report(done / len(wanted), "Unpacking the study")
            target = folder / name
            target.parent.mkdir(exist_ok=True)
            with archive.open(name) as entry, target.open("wb") as copy:
                shutil.copyfileobj(entry, copy)
            # Cache keys come from these names, so a name must not stand for other content.
            if target.parent.name == FILES and file_digest(target) != target.stem:
                raise BadZipFile(name)
    return manifest


@contextmanager
def _opened(file: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(file) as archive:
            yield archive
    except (BadZipFile, KeyError, EOFError, zlib.error, RuntimeError) as error:
        raise HeatdashError(
            f"{file.name} is damaged or is not a study saved by heatdash. Copy it over again."
        ) from error
