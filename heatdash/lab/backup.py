"""All of a home that cannot be computed again, as one zip whose folders are those of the home."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from heatdash import __version__, paths, progress
from heatdash.errors import HeatdashError
from heatdash.lab import people
from heatdash.study import history, journal, lineage, store
from heatdash.study.disk import replacing
from heatdash.study.documents import Documents
from heatdash.study.layout import FILES, MANIFEST
from heatdash.study.records import Records

FORMAT_VERSION = 1
LABEL = "heatdash-backup.json"


def save(file: Path) -> list[str]:
    """Returns the studies' names. The file appears whole or not at all, and only for its owner."""
    if file.exists():
        raise HeatdashError(f"{file} exists already. Choose another name.")
    if not file.parent.is_dir():
        raise HeatdashError(f"There is no folder {file.parent}.")
    with store.disk_space(), replacing(file) as stream:
        return write(stream)


def write(stream: IO[bytes]) -> list[str]:
    with store.scratch_folder() as snapshot:
        names = _take_snapshot(snapshot)
        files = [path for path in sorted(snapshot.rglob("*")) if path.is_file()]
        with ZipFile(stream, "w", strict_timestamps=False) as archive:
            archive.writestr(LABEL, json.dumps({"format": FORMAT_VERSION, "by": __version__}))
            for done, path in enumerate(files):
                progress.report(done / len(files), "Backing up")
                method = ZIP_STORED if path.parent.name == FILES else ZIP_DEFLATED
                archive.write(path, path.relative_to(snapshot).as_posix(), method)
    journal.note("made a backup")
    return names


def _take_snapshot(snapshot: Path) -> list[str]:
    home = paths.home()
    with store.lock():
        names = store.names()
        for parent, files in _kept_folders(home):
            with Records(parent).locked() if history.FILE in files else nullcontext():
                for path in parent.glob("[!.]*"):  # a dot marks a file that is being written
                    if path.is_file() and path.suffix != ".lock":
                        _preserve(path, snapshot / path.relative_to(home))
    if journal.file().exists():
        (snapshot / "lab").mkdir(exist_ok=True)
        shutil.copyfile(journal.file(), snapshot / journal.file().relative_to(home))
    if everyone := people.stored(Documents(journal.lab_folder())).values():
        signed_out = [asdict(replace(person, links={}, sessions={})) for person in everyone]
        Documents(snapshot / "lab").update(people.RECORD, lambda _: signed_out)
        (snapshot / "lab" / f"{people.RECORD}.lock").unlink(missing_ok=True)
    return names


def _preserve(path: Path, copy: Path) -> None:
    """A history grows where it lies. Other files are replaced, so a link keeps their state."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.name != history.FILE:
        with suppress(OSError):  # a disk without links
            copy.hardlink_to(path)
            return
    shutil.copyfile(path, copy)


def _kept_folders(home: Path) -> Iterator[tuple[Path, list[str]]]:
    studies = [
        found.parent for area in ("studies", "trash") for found in home.glob(f"{area}/*/{MANIFEST}")
    ]
    for folder in [*studies, home / "records", home / "lab/folders", home / lineage.AREA]:
        yield from ((Path(parent), files) for parent, _, files in os.walk(folder))
