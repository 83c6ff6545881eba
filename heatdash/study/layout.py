"""A study as files: tables, images, and the manifest that names them.

Every file but the manifest is named after its content and never changes. A study therefore moves
from one whole state to the next at the moment its manifest is replaced.
"""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash
from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from heatdash.cache import file_digest
from heatdash.errors import HeatdashError
from heatdash.readers.media import IMAGE_ENDINGS
from heatdash.study.model import TRIAL_KEYS, Gaze, Stimulus, Study
from heatdash.study.records import Records

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
FILES = "files"
RECORDS = "records"

# Manifests arrive from other machines: a name in one can only be a table or a raster image.
TableFile = Annotated[str, Field(pattern=r"^[0-9a-f]{32}\.parquet$")]
GazeFile = Annotated[str, Field(pattern=r"^[0-9a-f]{32}\.(arrow|parquet)$")]  # Parquet in format 1
ImageFile = Annotated[str, Field(pattern=rf"^[0-9a-f]{{32}}\.({IMAGE_ENDINGS})$")]

_GAZE_COLUMNS = [field.name for field in fields(Gaze) if field.name != "offsets"]


class Source(BaseModel):
    """A file that a study was imported from."""

    name: str
    sha256: str
    size: int
    format: str = ""
    imported: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Provenance(BaseModel):
    """Where a study came from, and the settings with which more of it would be read."""

    sources: list[Source] = []
    settings: dict[str, Any] = {}

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            [(s.name, s.format, s.size, f"{s.imported:%Y-%m-%d}", s.sha256) for s in self.sources],
            columns=["File", "Format", "Bytes", "Imported", "SHA-256"],
        )


class StoredStimulus(BaseModel):
    name: str
    width: PositiveInt
    height: PositiveInt
    file: ImageFile | None
    pixels_per_degree: PositiveFloat | None


class StoredGaze(BaseModel):
    rows: GazeFile
    offsets: TableFile


class Content(BaseModel):
    """The files and facts that make up a study. Its digest is the study's fingerprint."""

    trials: TableFile
    design: TableFile
    participants: TableFile
    samples: StoredGaze | None
    fixations: StoredGaze | None
    stimuli: list[StoredStimulus]
    simulated: bool
    opening_filter: dict[str, tuple[str, ...]]
    credit: str

    def files(self) -> set[str]:
        gaze = [stored for stored in (self.samples, self.fixations) if stored]
        return {
            self.trials,
            self.design,
            self.participants,
            *(name for stored in gaze for name in (stored.rows, stored.offsets)),
            *(stimulus.file for stimulus in self.stimuli if stimulus.file),
        }


class Manifest(BaseModel):
    """`id` lasts through every change and renaming. The study's name is that of its folder."""

    format: int = FORMAT_VERSION
    id: str = Field(default_factory=lambda: uuid4().hex, pattern=r"^[0-9a-f]{32}$")
    saved: datetime = Field(default_factory=lambda: datetime.now(UTC))
    content: Content
    provenance: Provenance = Provenance()


def read_manifest(folder: Path) -> Manifest:
    return parse_manifest((folder / MANIFEST).read_bytes(), folder.name)


def parse_manifest(text: bytes, label: str) -> Manifest:
    try:
        document = json.loads(text)
        is_newer = document["format"] > FORMAT_VERSION
        if not is_newer:
            return Manifest.model_validate(document)
    except (ValueError, ValidationError, KeyError, TypeError, RecursionError) as error:
        raise _damaged(label) from error
    raise HeatdashError(f"“{label}” was saved by a newer heatdash. Upgrade to open it.")


def write_content(study: Study, folder: Path) -> Content:
    """Write a study's tables and images into a folder of files."""

    def add(suffix: str, write: Callable[[Path], object]) -> str:
        draft = folder / "draft"
        write(draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        return draft.replace(folder / f"{file_digest(draft)}{suffix}").name

    def add_table(table: pa.Table) -> str:
        return add(".parquet", lambda to: pq.write_table(table, to, write_page_checksum=True))

    def add_frame(frame: pd.DataFrame) -> str:
        return add_table(pa.Table.from_pandas(frame))

    def add_gaze(gaze: Gaze | None) -> StoredGaze | None:
        if gaze is None:
            return None
        columns = {name: getattr(gaze, name) for name in _GAZE_COLUMNS}
        rows = pa.table({name: values for name, values in columns.items() if values is not None})
        return StoredGaze(
            rows=add(".arrow", lambda to: _write_arrow(rows, to)),
            offsets=add_table(pa.table({"offsets": gaze.offsets})),
        )

    def add_stimulus(stimulus: Stimulus) -> StoredStimulus:
        path = stimulus.path
        return StoredStimulus(
            name=stimulus.name,
            width=stimulus.width,
            height=stimulus.height,
            file=add(path.suffix.lower(), lambda to: shutil.copyfile(path, to)) if path else None,
            pixels_per_degree=stimulus.pixels_per_degree,
        )

    return Content(
        trials=add_frame(study.trials),
        design=add_frame(study.design),
        participants=add_frame(study.participants),
        samples=add_gaze(study.samples),
        fixations=add_gaze(study.fixations),
        stimuli=[add_stimulus(stimulus) for stimulus in study.stimuli.values()],
        simulated=study.simulated,
        opening_filter=dict(study.opening_filter),
        credit=study.credit,
    )


def read_study(folder: Path, name: str, content: Content) -> Study:
    """Read the study whose files and records are in a folder."""
    files = folder / FILES

    def table(file: str) -> pa.Table:
        return (_read_arrow if file.endswith(".arrow") else _read_parquet)(files / file)

    def arrays(file: str) -> dict[str, np.ndarray]:
        columns = table(file)
        return {name: columns[name].to_numpy() for name in columns.column_names}

    def gaze(stored: StoredGaze | None) -> Gaze | None:
        return Gaze(**arrays(stored.offsets), **arrays(stored.rows)) if stored else None

    try:
        study = Study(
            name=name,
            fingerprint=xxhash.xxh3_128_hexdigest(content.model_dump_json().encode()),
            trials=table(content.trials).to_pandas(),
            stimuli={
                stored.name: Stimulus(
                    stored.name,
                    stored.width,
                    stored.height,
                    files / stored.file if stored.file else None,
                    stored.pixels_per_degree,
                )
                for stored in content.stimuli
            },
            design=table(content.design).to_pandas(),
            participants=table(content.participants).to_pandas(),
            records=Records(folder / RECORDS),
            samples=gaze(content.samples),
            fixations=gaze(content.fixations),
            simulated=content.simulated,
            opening_filter=content.opening_filter,
            credit=content.credit,
        )
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise _damaged(name) from error
    if not _is_consistent(study):
        raise _damaged(name)
    return study


def _read_parquet(file: Path) -> pa.Table:
    with pq.ParquetFile(file, page_checksum_verification=True) as parquet:
        return parquet.read()


def _write_arrow(table: pa.Table, file: Path) -> None:
    """Uncompressed and in one batch, so that each column can be used where it lies."""
    with file.open("wb") as stream, pa.ipc.new_file(stream, table.schema) as writer:
        writer.write_table(table)


def _read_arrow(file: Path) -> pa.Table:
    """Mapped, so that a server's processes hold one copy of the gaze between them.

    Windows could not rename or delete a study while one of its files is mapped.
    """
    if file_digest(file) != file.stem:
        raise ValueError("The content does not match the name.")
    with (pa.OSFile if os.name == "nt" else pa.memory_map)(str(file)) as source:
        table = pa.ipc.open_file(source).read_all()
    table.validate()
    return table


def _is_consistent(study: Study) -> bool:
    """Compiled loops trust the offsets, so files are held to the model before any use."""
    kinds = [gaze for gaze in (study.samples, study.fixations) if gaze]
    return bool(
        kinds
        and set(TRIAL_KEYS) <= set(study.trials.columns)
        and study.trials["stimulus"].isin(list(study.stimuli)).all()
        and study.trials["stimulus"].isin(study.design.index).all()
        and study.trials["participant"].isin(study.participants.index).all()
        and all(
            gaze.offsets.dtype == np.int64
            and gaze.x.dtype == gaze.y.dtype == np.float64
            and len(gaze.offsets) == len(study.trials) + 1
            and (gaze.offsets[0], gaze.offsets[-1]) == (0, len(gaze.x))
            and (np.diff(gaze.offsets) >= 0).all()
            for gaze in kinds
        )
    )


def _damaged(label: str) -> HeatdashError:
    return HeatdashError(
        f"The study “{label}” is damaged. Restore it from a copy or import it again."
    )
