"""Factors of the images and attributes of the people, from file names and tables."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from heatdash.importing import names
from heatdash.importing.inputs import SideTable
from heatdash.importing.settings import ImportSettings, TableRole
from heatdash.readers import attributes, encodings, media
from heatdash.readers.table import key_of

_USUAL_NAMES: dict[TableRole, set[str]] = {
    "design": {key_of(name) for name in attributes.STIMULUS_NAMES},
    "participants": {key_of(name) for name in attributes.PARTICIPANT_NAMES},
}
_CODE_COLUMN = re.compile(r"(id|code|number|nr|no)$")
_IDENTIFYING = re.compile(
    r"name$|initials|e?mail|phone|mobile$|address|^ip$|postcode|postalcode|^zip|^dob$|^ssn$"
    r"|birthda|dateofbirth|latitude|longitude|prolific|mturk|workerid|studentid|signature"
)


class Matched(NamedTuple):
    """A table's rows under the study's own names, the other rows, and the names without one."""

    frame: pd.DataFrame
    unused_rows: pd.DataFrame
    without_row: list[str]


def split_names(labels: Sequence[str], separator: str | None) -> pd.DataFrame:
    """A column for each part of the names: `Pipe01_lung_base.jpg` has three.

    Without a separator, names split at any, and between a letter and a digit. A name with fewer
    parts than others, such as `Pipe01_no_partial`, has each put where they have the same word, and
    NA elsewhere.
    """
    pattern = re.escape(separator) if separator else r"[-_.\s]+|(?<=[^\W\d])(?=\d)"
    parts = {
        name: re.split(pattern, media.without_extension(names.path_parts(name)[-1]))
        for name in labels
    }
    counts = Counter(map(len, parts.values()))
    common = [count for count, names in counts.items() if names >= max(2, len(parts) / 10)]
    usual = max(common or counts, default=0)
    full = [words for words in parts.values() if len(words) >= usual]
    levels = [{words[place] for words in full} for place in range(usual)]
    numbered = [all(map(str.isdecimal, own)) for own in levels]

    def aligned(words: list[str]) -> dict[int, str]:
        placed, place = {}, 0
        for index, word in enumerate(words):
            free = range(place, usual - (len(words) - index) + 1)
            alike = (p for p in free if numbered[p] and word.isdecimal())
            place = next((p for p in free if word in levels[p]), next(alike, place))
            placed[place] = word
            place += 1
        return placed

    width = max(counts, default=0)
    frame = pd.DataFrame(map(aligned, parts.values()), list(parts), range(width), dtype="str")
    return frame.mask(frame == "")


class NamePart(NamedTuple):
    place: int
    separator: str | None
    level_names: dict[str, str]


def named_parts(role: TableRole, settings: ImportSettings) -> dict[str, NamePart]:
    """The factors that are made from the names of images, or of participants."""
    of_images = role == "design"
    given = map(str.strip, settings.name_factors if of_images else settings.participant_factors)
    separator = settings.name_separator if of_images else None
    return {
        factor: NamePart(place, separator, settings.level_names.get(factor, {}))
        for place, factor in enumerate(given)
        if factor
    }


def from_names(labels: Sequence[str], role: TableRole, settings: ImportSettings) -> pd.DataFrame:
    frame = pd.DataFrame(index=pd.Index(labels, dtype="str"))
    for factor, (place, separator, renamed) in named_parts(role, settings).items():
        if (levels := split_names(labels, separator).get(place)) is not None:
            levels = levels.fillna("").map(lambda old, new=renamed: new.get(old, "").strip() or old)
            frame[factor] = levels.mask(levels == "").astype("str")
    return frame


def recognise(
    table: SideTable, settings: ImportSettings, stimuli: Collection[str], people: Collection[str]
) -> tuple[TableRole, str | None]:
    """What a table is, and which of its columns holds the names."""
    stated = settings.tables.get(table.name)
    if table.holds_gaze or stated == "unused":
        return stated or "gaze", None
    known: dict[TableRole, Collection[str]] = {"design": stimuli, "participants": people}
    scores: dict[tuple[TableRole, str | None], float] = {(stated or "unused", None): 0.49}
    for role in [stated] if stated else known:
        index = names.NameIndex(known[role])
        for place, (column, cells) in enumerate(table.examples.items()):
            values = list(filter(None, cells))
            if not values or not known[role]:
                continue
            found = {index.find(value) for value in values} - {None}
            share = len(found) / min(len(values), len(known[role]))
            is_usual = key_of(column) in _USUAL_NAMES[role]
            # Ranks from 1 to 5 look like participants 1 to 5, so numbers need a further sign.
            is_code = bool(_CODE_COLUMN.search(key_of(column)))
            is_key = len(set(values)) >= 0.9 * len(values) and (
                place == 0 or is_code or not all(value.isdecimal() for value in values)
            )
            scores[role, column] = share * is_key + 0.6 * is_usual
    return max(scores, key=scores.__getitem__)


def read_matched(
    table: SideTable, role: TableRole, key: str | None, wanted: Sequence[str]
) -> Matched:
    if (role, key) not in table.cache:
        read = attributes.read_design if role == "design" else attributes.read_participants
        with encodings.decoding(table.encoding):
            table.cache[role, key] = read(table.path, key)
    frame: pd.DataFrame = table.cache[role, key]
    index = names.NameIndex(frame.index)
    rows = {name: row for name in wanted if (row := index.find(name)) is not None}
    return Matched(
        frame.loc[list(rows.values())].set_axis(pd.Index(list(rows), dtype="str")),
        frame.drop(list(rows.values())),
        [name for name in wanted if name not in rows],
    )


def is_identifying(column: pd.Series) -> bool:
    """Whether a column seems to say who somebody is, by its name or by differing for everyone."""
    if _IDENTIFYING.search(key_of(str(column.name))):
        return True
    if column.dtype.kind == "f":
        return False
    values = column.dropna()
    return bool(values.str.contains("@").any() or (len(values) >= 8 and values.is_unique))


def overlaid(frame: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The frame with more columns or newer cells. An empty cell erases nothing."""
    frame = frame.copy()
    spelling = {key_of(name): name for name in frame.columns}
    for name, column in added.reindex(frame.index).items():
        name = spelling.get(key_of(name), name)
        if name in frame and column.isna().all():
            continue
        if name in frame:
            older = frame[name]
            if older.dtype != column.dtype:
                older, column = _as_text(older), _as_text(column)
            column = column.fillna(older)
        frame[name] = column
    return frame


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f":
        column = column.map("{:.15g}".format, na_action="ignore")
    return column.astype("str")


def apart_from(frame: pd.DataFrame, taken: Collection[str], word: str) -> pd.DataFrame:
    """No two tables of a study share a column name: `group` becomes `participant group`."""
    return frame.rename(columns={name: f"{word} {name}" for name in frame if name in taken})
