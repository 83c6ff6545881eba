"""A plain study folder: a table of gaze, the images, and optional tables about both."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xxhash

from heatdash import paths
from heatdash.cache import digest, file_digest
from heatdash.errors import HeatdashError
from heatdash.gaze.angles import pixels_per_degree
from heatdash.importing.folder_gaze import GazeTable, read_gaze_table
from heatdash.readers import attributes, cells, images, media, text
from heatdash.readers.input_file import open_table
from heatdash.readers.table import key_of
from heatdash.study.model import TRIAL_KEYS, Gaze, Stimulus, Study
from heatdash.study.records import Records
from heatdash.words import listed

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".csv.gz", ".tsv.gz")
_SCALE = "pixels_per_degree"


def read_folder(path: Path | str) -> Study:
    """The study in a folder laid out as docs/study-folders.md says. Nothing is written there."""
    folder = Path(path).expanduser().resolve()
    if not folder.is_dir():
        raise HeatdashError(f"There is no folder {path}. Check the spelling.")
    entries = _entries(folder)
    files = {
        stem: file
        for stem in ("samples", "fixations", "stimuli", "participants", "geometry")
        if (file := _table_file(entries, stem))
    }
    tables: dict[str, GazeTable] = {
        kind: read_gaze_table(files[kind], kind)
        for kind in ("samples", "fixations")
        if kind in files
    }
    if not tables:
        raise HeatdashError(
            f"{folder.name} has no samples.csv or fixations.csv, so it is not a study folder. "
            "To read a tracker's exports, use the Data page or `heatdash import`."
        )
    trials, gaze = _with_shared_trials(tables)
    design = _about(trials, "stimulus", files.get("stimuli"))
    participants = _about(trials, "participant", files.get("participants"))
    stimuli = _stimuli(design.index, entries.get("stimuli"))
    scales = _scales(design, files)
    design = design.drop(columns=[name for name in design if key_of(name) == key_of(_SCALE)])
    trials = _without_repeated_columns(trials, design, participants)
    place = xxhash.xxh3_64_hexdigest(bytes(folder))
    return Study(
        name=folder.name,
        fingerprint=_fingerprint([*files.values(), *(s.path for s in stimuli if s.path)]),
        trials=trials,
        stimuli={s.name: replace(s, pixels_per_degree=scales.get(s.name)) for s in stimuli},
        design=design,
        participants=participants,
        records=Records(paths.home() / "records" / f"{folder.name}-{place}"),
        samples=gaze.get("samples"),
        fixations=gaze.get("fixations"),
    )


def _entries(folder: Path) -> dict[str, Path]:
    with text.reading(folder):
        return {cells.tidy(entry.name).casefold(): entry for entry in sorted(folder.iterdir())}


def _table_file(entries: dict[str, Path], stem: str) -> Path | None:
    found = [entries[stem + suffix] for suffix in _TABLE_SUFFIXES if stem + suffix in entries]
    if len(found) > 1:
        raise HeatdashError(
            f"The folder has both {found[0].name} and {found[1].name}. Move one of them away."
        )
    return found[0] if found else None


def _with_shared_trials(tables: dict[str, GazeTable]) -> tuple[pd.DataFrame, dict[str, Gaze]]:
    """One list of trials for samples and fixations; a trial may be empty in one of them."""
    first, *others = tables.values()
    trials, keys = first.trials, list(TRIAL_KEYS)
    gaze = {kind: table.gaze for kind, table in tables.items()}
    for other in others:
        known = pd.MultiIndex.from_frame(trials[keys])
        places = known.get_indexer(pd.MultiIndex.from_frame(other.trials[keys]))
        if (places < 0).any():
            who, what, trial = other.trials[keys].iloc[places.argmin()]
            raise HeatdashError(
                f"The table of fixations has trial “{trial}” of participant “{who}” on “{what}”, "
                "which the table of samples lacks. Use the same names in both, or keep one table."
            )
        gaze["fixations"] = other.regrouped(places, len(trials))
        trials = trials.join(other.trials.set_axis(places).drop(columns=trials, errors="ignore"))
    return trials, gaze


def _about(trials: pd.DataFrame, key: str, file: Path | None) -> pd.DataFrame:
    """A row for each stimulus or participant with gaze, from their table if there is one."""
    names = pd.Index(trials[key].unique(), name=key)
    if file is None:
        return pd.DataFrame(index=names)
    table = (attributes.read_design if key == "stimulus" else attributes.read_participants)(file)
    absent, unused = names.difference(table.index, sort=False), table.index.difference(names)
    if len(absent) and len(unused):  # one alone is a missing survey or recording; both, a slip
        raise HeatdashError(
            f"{file.name} has no row for {key} {_quoted(absent)}, and no gaze belongs to its "
            f"{_quoted(unused)}. Spell the names as in the table of gaze, or add the rows; their "
            "other cells may be empty."
        )
    return table.reindex(names)


def _quoted(names: Iterable[str]) -> str:
    return listed((f"“{name}”" for name in names), 5)


def _stimuli(names: pd.Index, folder: Path | None) -> list[Stimulus]:
    """Images are looked up among the folder's files, so a name cannot lead out of it."""
    if folder is None or not folder.is_dir():
        raise HeatdashError("The study has no folder “stimuli”. Make one and put the images in it.")
    files = {
        cells.tidy(file.relative_to(folder).as_posix()): file
        for file in sorted(folder.rglob("*"))
        if media.is_image(file.name)
    }
    loosely: dict[str, list[Path]] = {}
    for name, file in files.items():
        for spelling in (name, name.removesuffix(file.suffix)):
            loosely.setdefault(spelling.casefold(), []).append(file)
    found = {n: [files[n]] if n in files else loosely.get(n.casefold(), []) for n in names}
    if absent := [name for name, matches in found.items() if len(matches) != 1]:
        raise HeatdashError(
            f"The folder “stimuli” has no image named {_quoted(absent)}. Add it, or write the "
            "file's full name in the column “stimulus”."
        )
    return [Stimulus(name, *images.image_size(file), file) for name, [file] in found.items()]


def _scales(design: pd.DataFrame, files: dict[str, Path]) -> dict[str, float]:
    """Pixels per degree of each image: its own from stimuli.csv, else that of geometry.csv."""
    scales = {}
    if "geometry" in files:
        scales = dict.fromkeys(design.index, _scale_of_screen(files["geometry"]))
    for column in (name for name in design if key_of(name) == key_of(_SCALE)):
        for name, cell in design[column].dropna().items():
            scales[name] = float(pd.to_numeric(cell.replace(",", "."), errors="coerce"))
            if not 0 < scales[name] < np.inf:
                raise HeatdashError(
                    f"{files['stimuli'].name}, column “{column}”: “{cell}” for {name} is not a "
                    "number above zero. Correct it, or leave the cell empty."
                )
    return scales


def _scale_of_screen(file: Path) -> float:
    wanted = ("screen_width_px", "screen_width_mm", "distance_mm")
    table = open_table(file, *wanted)
    values = np.array(list(table.read(numbers=[table.require(name) for name in wanted]).values()))
    if values.shape != (3, 1) or not (values > 0).all():
        raise HeatdashError(
            f"{file.name} needs one row, with a number above zero under each of "
            f"{', '.join(wanted)}. Correct it."
        )
    return pixels_per_degree(*values[:, 0].tolist())


def _without_repeated_columns(
    trials: pd.DataFrame, design: pd.DataFrame, participants: pd.DataFrame
) -> pd.DataFrame:
    """A factor that the table of gaze only repeats is dropped there; a clash is refused."""
    for key, table in (("stimulus", design), ("participant", participants)):
        for column in table:
            clashes = column in TRIAL_KEYS or (table is participants and column in design)
            if column in trials and not clashes:
                stated, repeated = trials[key].map(table[column]), trials[column]
                if stated.dtype.kind == "f":
                    repeated = pd.to_numeric(repeated.str.replace(",", "."), errors="coerce")
                clashes = not (repeated.isna() | (repeated == stated)).all()
                trials = trials.drop(columns=column)
            if clashes:
                raise HeatdashError(
                    f"The column “{column}” of the {key} table is also in another table, with "
                    "other values. Rename one of the two."
                )
    return trials


def _fingerprint(files: Iterable[Path]) -> str:
    contents = []
    for file in files:
        with text.reading(file):
            contents.append((file.name, file_digest(file)))
    return digest(contents)
