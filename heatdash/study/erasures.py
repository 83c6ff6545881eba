"""That participants were erased, without saying who."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from heatdash.cache import digest
from heatdash.study.documents import Documents
from heatdash.study.model import Study
from heatdash.study.records import Records
from heatdash.study.splicing import take_trials
from heatdash.words import counted

RECORD = "erasures"

_applied: WeakKeyDictionary[Study, Study] = WeakKeyDictionary()


class Erasure(BaseModel):
    """`mark` is a salted digest of the name. It knows them again in a backup or a plain folder."""

    id: str = Field(default_factory=lambda: uuid4().hex)
    when: datetime = Field(default_factory=lambda: datetime.now(UTC))
    mark: str = ""

    @classmethod
    def of(cls, participant: str) -> "Erasure":
        blank = cls()
        return blank.model_copy(update={"mark": blank._mark(participant)})

    def is_of(self, participant: str) -> bool:
        return self.mark == self._mark(participant)

    def _mark(self, participant: str) -> str:
        return hashlib.sha256(f"{self.id} {participant}".encode(errors="replace")).hexdigest()


def of(records: Records) -> list[Erasure]:
    with records.reading(RECORD, []) as stored:
        return [Erasure.model_validate(one) for one in stored]


def add(records: Records, erasure: Erasure) -> None:
    with records.changing("Erased a participant") as draft:
        draft.is_final = True
        records.update(RECORD, lambda stored: [*stored, erasure.model_dump(mode="json")], [])


def noted_in(folder: Path) -> list[Erasure]:
    """Those kept apart from the study, in its `lineage`."""
    return [Erasure.model_validate(one) for one in Documents(folder).read(RECORD, [])]


def note(folder: Path, erasure: Erasure) -> None:
    new = erasure.model_dump(mode="json")
    Documents(folder).update(RECORD, lambda old: old if new in old else [*old, new], [])


def sentence(study: Study) -> str:
    """For a methods section."""
    if not (count := len(of(study.records))):
        return ""
    return f"The data of {counted(count, 'further participant')} were erased and not analysed."


def applied(study: Study) -> Study:
    """A plain folder still has their rows, and so has a study that was open before the erasure."""
    if len(made := of(study.records)) <= study.erased:
        return study
    if study not in _applied or _applied[study].erased != len(made):
        rest = study.uncorrected or study
        for participant in rest.participants.index:
            if any(erasure.is_of(participant) for erasure in made[study.erased :]):
                rest = without(rest, participant)
                rest = replace(rest, fingerprint=digest(rest, participant))
        _applied[study] = replace(rest, erased=len(made))
    return _applied[study]


def without(study: Study, participant: str) -> Study:
    """Also without the levels that only they had. The fingerprint stays."""
    rest = take_trials(study, np.flatnonzero(study.trials["participant"] != participant))
    people = study.participants.drop(participant, errors="ignore")
    kept = {
        column: tuple(level for level in levels if (column, level) != ("participant", participant))
        for column, levels in study.opening_filter.items()
    }
    return replace(
        rest,
        trials=_without_lost_levels(rest.trials, study.trials),
        participants=_without_lost_levels(people, study.participants),
        opening_filter={column: levels for column, levels in kept.items() if levels},
    )


def _without_lost_levels(table: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    table = table.copy()
    for name in table.select_dtypes("category"):
        lost = set(whole[name].dropna()) - set(table[name].dropna())
        table[name] = table[name].cat.remove_categories(lost)
    return table
