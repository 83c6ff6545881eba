"""The study's design and participant tables, from the stored ones, names and tables brought."""

from dataclasses import dataclass

import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.importing import factors
from heatdash.importing.contents import Contents
from heatdash.importing.notices import Notice, about
from heatdash.importing.settings import TableRole
from heatdash.study.model import TRIAL_KEYS


@dataclass(frozen=True)
class Tables:
    design: pd.DataFrame
    participants: pd.DataFrame
    roles: dict[str, TableRole]
    attributes: dict[str, bool]  # every column of the participant tables, and whether it is kept
    notices: list[Notice]


def tables_of(contents: Contents) -> Tables:
    settings, stimuli = contents.settings, list(contents.stimuli)
    design, people = _stored(contents)
    taken = {*TRIAL_KEYS, *settings.trial_factors}
    taken.update(contents.existing.study.trial_factors if contents.existing else ())

    def with_factors(added: pd.DataFrame) -> pd.DataFrame:
        return factors.overlaid(design, factors.apart_from(added, {*taken, *people}, "image"))

    notices, roles = [], {}
    attributes: dict[str, bool] = {}
    if any(settings.name_factors):
        named = factors.from_names(stimuli, settings)
        short = named.index[named.isna().any(axis="columns")]
        notices += about(short, "Names with too few parts, so that a factor is left empty")
        # A table may have corrected a stored level, so names only fill in what is empty.
        design = factors.overlaid(with_factors(named), design)
    for table in contents.inputs.tables:
        role, key = factors.recognise(table, settings, stimuli, contents.people)
        roles[table.name] = role
        if role in ("gaze", "unused"):
            continue
        noun, wanted = (
            ("Images", stimuli) if role == "design" else ("Participants", contents.people)
        )
        try:
            matched = factors.read_matched(table, role, key, wanted)
        except HeatdashError as error:
            notices.append(Notice(str(error), blocks=True))
            continue
        notices += about(matched.without_row, f"{noun} with no row in {table.name}")
        notices += about(matched.unused_rows, f"Rows of {table.name} that match no gaze")
        if role == "design":
            design = with_factors(matched.frame)
            continue
        kept = {
            name: settings.attributes.get(name, not factors.is_identifying(column))
            for name, column in matched.frame.items()
        }
        attributes |= kept
        added = matched.frame[[name for name in kept if kept[name]]]
        added = factors.apart_from(added, {*taken, *design}, "participant")
        people = factors.overlaid(people, added)
    withheld = [
        name for name in attributes if not (attributes[name] or name in settings.attributes)
    ]
    notices += about(withheld, "Columns left out because they may identify people")
    unknown = [name for name in roles if roles[name] == "unused" and name not in settings.tables]
    notices += about(unknown, "Tables left out because they name no image or participant")
    return Tables(design, people, roles, attributes, notices)


def _stored(contents: Contents) -> tuple[pd.DataFrame, pd.DataFrame]:
    """With a row for every image and person, and without the columns that were taken back."""
    design, people = pd.DataFrame(), pd.DataFrame()
    if contents.existing:
        study, before, now = contents.existing.study, contents.history.settings, contents.settings
        withdrawn = [
            name.strip()
            for place, name in enumerate(before.name_factors)
            if now.name_factors[place : place + 1] != (name,)
            or now.name_separator != before.name_separator
        ]
        unwanted = [name for name, is_kept in now.attributes.items() if not is_kept]
        design = study.design.drop(columns=withdrawn, errors="ignore")
        people = study.participants.drop(columns=unwanted, errors="ignore")
    return (
        design.reindex(pd.Index(list(contents.stimuli), dtype="str", name="stimulus")),
        people.reindex(pd.Index(contents.people, dtype="str", name="participant")),
    )
