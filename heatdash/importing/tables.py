"""The study's design and participant tables, from the stored ones, names and tables brought."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.importing import factors, names
from heatdash.importing.contents import Contents
from heatdash.importing.history import SpareRows
from heatdash.importing.notices import Notice, about
from heatdash.importing.settings import TableRole
from heatdash.readers.attributes import is_like_a_number
from heatdash.study.model import TRIAL_KEYS

_NOUNS: dict[TableRole, str] = {"design": "image", "participants": "participant"}


@dataclass(frozen=True)
class Tables:
    design: pd.DataFrame
    participants: pd.DataFrame
    roles: dict[str, TableRole]
    attributes: dict[str, bool]  # every column of the participant tables, and whether it is kept
    spare_rows: SpareRows
    notices: list[Notice]


def tables_of(contents: Contents) -> Tables:
    settings, frames = contents.settings, _stored(contents)
    of_trials = {*TRIAL_KEYS, *settings.trial_factors}
    of_trials.update(contents.existing.study.trial_factors if contents.existing else ())

    def apart(role: TableRole, added: pd.DataFrame) -> pd.DataFrame:
        other = frames["participants" if role == "design" else "design"]
        return factors.apart_from(added, {*of_trials, *other}, _NOUNS[role])

    notices, roles = [], {}
    attributes: dict[str, bool] = {}
    spare = {role: _use_spare_rows(contents, role, frames) for role in _NOUNS}
    for role, frame in frames.items():
        named = factors.from_names(list(frame.index), role, settings)
        short = named.index[named.isna().any(axis="columns")]
        notices += about(short, "Names with too few parts, so that a factor is left empty")
        # A table may have corrected a stored level, so names only fill in what is empty.
        frames[role] = factors.overlaid(factors.overlaid(frame, apart(role, named)), frame)
    for table in contents.inputs.tables:
        role, key = factors.recognise(table, settings, contents.stimuli, contents.people)
        roles[table.name] = role
        if role not in _NOUNS:
            continue
        try:
            matched, unused, absent = factors.read_matched(table, role, key, frames[role].index)
        except HeatdashError as error:
            notices.append(Notice(str(error), blocks=True))
            continue
        everyone = pd.concat([matched, unused])
        kept = {
            name: role == "design" or settings.attributes.get(name, not factors.is_identifying(c))
            for name, c in everyone.items()
        }
        attributes |= kept if role == "participants" else {}
        columns = [name for name in kept if kept[name]]
        for name, row in apart(role, unused[columns]).to_dict("index").items():
            spare[role][name] = spare[role].get(name, {}) | pd.Series(row).dropna().to_dict()
        frames[role] = factors.overlaid(frames[role], apart(role, matched[columns]))
        fate = "are kept for later, but match" if settings.keep_spare_rows else "match"
        notices += about(absent, f"{_NOUNS[role].capitalize()}s with no row in {table.name}")
        notices += about(unused.index, f"Rows of {table.name} that {fate} no gaze")
        notices += about_cells(table.name, matched[columns], scores=role == "participants")
    withheld = [
        name for name in attributes if not (attributes[name] or name in settings.attributes)
    ]
    notices += about(withheld, "Columns left out because they may identify people")
    notices += about(
        (name for name in roles if roles[name] == "unused" and name not in settings.tables),
        "Tables left out because they seem to hold neither gaze nor a row for each image or "
        "participant",
    )
    if contents.existing and "participants" not in roles.values():
        new = frames["participants"].drop(contents.existing.study.participants.index)
        blank = new.index[new.isna().all(axis="columns")] if len(new.columns) else ()
        notices += about(blank, "New participants without attributes or scores. Add a table for")
    spare = {role: rows for role, rows in spare.items() if rows and settings.keep_spare_rows}
    return Tables(frames["design"], frames["participants"], roles, attributes, spare, notices)


def about_cells(file: str, frame: pd.DataFrame, *, scores: bool) -> Iterator[Notice]:
    """Cells that make groups of a score, or two levels of one."""
    for column, cells in frame.select_dtypes(exclude="number").items():
        cells = cells.dropna()
        words = cells[~cells.map(is_like_a_number).astype(bool)]
        if scores and 0 < len(words) <= len(cells) / 3:
            text = f"{file}, column “{column}” is read as groups and not as a score, because of"
            yield from about((f"“{word}” for {name}" for name, word in words.items()), text)
        levels = cells.drop_duplicates()
        alike = levels[levels.str.casefold().duplicated(keep=False)]
        text = f"{file}, column “{column}” has levels that differ only in letter case"
        yield from about((f"“{level}” for {name}" for name, level in alike.items()), text)


def _use_spare_rows(
    contents: Contents, role: TableRole, frames: dict[TableRole, pd.DataFrame]
) -> dict[str, dict[str, str | float]]:
    """Rows of earlier tables whose gaze has now come fill in its cells. Returns the others."""
    frame = frames[role]
    spare = {
        name: {column: cell for column, cell in row.items() if column in frame}
        for name, row in contents.history.spare_rows.get(role, {}).items()
    }
    index = names.NameIndex(spare)
    found = {name: spare.pop(row) for name in frame.index if (row := index.find(name)) in spare}
    added = pd.DataFrame.from_dict(found, "index")
    frames[role] = factors.overlaid(factors.overlaid(frame, added), frame)
    return spare


def _stored(contents: Contents) -> dict[TableRole, pd.DataFrame]:
    """With a row for every image and person, and without the columns that were taken back."""
    design, people = pd.DataFrame(), pd.DataFrame()
    if contents.existing:
        study, before, now = contents.existing.study, contents.history.settings, contents.settings

        def withdrawn(role: TableRole) -> list[str]:
            was, stays = (factors.named_parts(role, settings) for settings in (before, now))
            return [name for name in was if was[name] != stays.get(name)]

        unwanted = [name for name, is_kept in now.attributes.items() if not is_kept]
        design = study.design.drop(columns=withdrawn("design"), errors="ignore")
        people = study.participants
        people = people.drop(columns=unwanted + withdrawn("participants"), errors="ignore")
    return {
        "design": design.reindex(pd.Index(list(contents.stimuli), dtype="str", name="stimulus")),
        "participants": people.reindex(pd.Index(contents.people, dtype="str", name="participant")),
    }
