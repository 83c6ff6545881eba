"""A table with a row for each person and image, such as ratings, as scores of trials."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from heatdash.corrections.base import Correction, Draft
from heatdash.corrections.columns import is_score, put, require_free
from heatdash.errors import HeatdashError, require_choice
from heatdash.importing.factors import is_identifying
from heatdash.importing.names import NameIndex
from heatdash.readers.attributes import read_trials
from heatdash.study.model import TRIAL_KEYS, Study
from heatdash.words import counted, listed

_AS_NUMBERS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class TrialScores(Correction):
    """Columns of equal length. `keys` are participant and stimulus, and trial if it is needed.

    Only rows that match a trial are kept. An empty cell erases nothing.
    """

    kind: Literal["trials"] = "trials"

    keys: dict[Literal["participant", "stimulus", "trial"], list[str]]
    scores: dict[str, list[float | None]] = Field(default_factory=dict)
    factors: dict[str, list[str | None]] = Field(default_factory=dict)
    notices: tuple[str, ...] = ()

    def apply(self, draft: Draft) -> str:
        trials = draft.study.trials
        given = pd.DataFrame(self.scores, dtype=float).join(
            pd.DataFrame(self.factors, dtype="str"), how="outer"
        )
        for name, column in given.items():
            if (
                name in TRIAL_KEYS
                or name not in trials
                or is_score(trials[name]) != is_score(column)
            ):
                require_free(draft, name)
        given.index = pd.MultiIndex.from_frame(pd.DataFrame(self.keys, dtype="str"))
        wanted = pd.MultiIndex.from_frame(trials[list(self.keys)].astype("str"))
        for name, column in given.reindex(wanted).set_axis(trials.index).items():
            older = trials[name].astype(column.dtype) if name in trials else np.nan
            put(draft, "trials", name, column.fillna(older))
        count = f"{wanted.isin(given.index).sum():,} of {counted(len(trials), 'trial')}"
        return ". ".join(
            [f"Added {listed(map('“{}”'.format, given), 5)} to {count}", *self.notices]
        )

    def without(self, participant: str) -> Self | None:
        rows = [at for at, name in enumerate(self.keys["participant"]) if name != participant]
        parts = {
            part: {name: [cells[at] for at in rows] for name, cells in getattr(self, part).items()}
            for part in ("keys", "scores", "factors")
        }
        return self.model_copy(update=parts) if rows else None


def from_table(study: Study, file: Path, columns: Sequence[str] | None = None) -> TrialScores:
    """Without `columns`, those are taken that hold numbers, or yes and no, and describe trials."""
    table = read_trials(file)
    rows = len(table)
    for key, known in (("participant", study.participants.index), ("stimulus", study.stimuli)):
        index = NameIndex(known)
        table[key] = table[key].map(
            {name: index.find(name) for name in table[key].dropna().unique()}
        )
    table = table.dropna(subset=["participant", "stimulus"]).apply(_scored)
    offered = [name for name in table if name not in TRIAL_KEYS]
    for name in columns or ():
        require_choice("column", name, offered)
    taken = list(columns or (name for name in offered if _is_trial_score(table, name)))
    keys = _keys(table[[*table.columns.intersection(TRIAL_KEYS), *taken]], file)
    present = pd.MultiIndex.from_frame(study.trials[keys].astype("str"))
    table = table[pd.MultiIndex.from_frame(table[keys]).isin(present)]
    if table.empty:
        raise HeatdashError(
            f"No row of {file.name} names a trial of this study. Spell the participants and images "
            f"as here, such as “{present[0][0]}” and “{present[0][1]}”."
        )
    if not taken:
        raise HeatdashError(
            f"{file.name} has no column of numbers that differ between a person’s images. Name the "
            f"columns to take: {listed(offered) or 'it has none'}."
        )
    notices = [f"{counted(rows - len(table), 'row')} matched no trial"] if rows > len(table) else []
    if left := [name for name in offered if name not in taken and not columns]:
        notices.append(f"Left out, as text or as being about the person: {listed(left, 8)}")
    table = table.drop_duplicates(keys)
    cells = table.astype(object).where(table.notna(), None)
    return TrialScores.of(
        keys={key: cells[key].tolist() for key in keys},
        scores={name: cells[name].tolist() for name in taken if is_score(table[name])},
        factors={name: cells[name].tolist() for name in taken if not is_score(table[name])},
        notices=notices,
    )


def _scored(column: pd.Series) -> pd.Series:
    if is_score(column) or column.name in TRIAL_KEYS:
        return column
    answers = column.str.casefold()
    return answers.map(_AS_NUMBERS) if answers.dropna().isin(_AS_NUMBERS).all() else column


def _is_trial_score(table: pd.DataFrame, name: str) -> bool:
    """What is the same for all of a person's images, such as their age, is about the person."""
    if not is_score(table[name]) or is_identifying(table[name]):
        return False
    by_person = table[name].groupby(table["participant"])
    return by_person.nunique().max() > 1 or by_person.size().max() == 1


def _keys(table: pd.DataFrame, file: Path) -> list[str]:
    keys, distinct = ["participant", "stimulus"], table.drop_duplicates()
    if distinct.duplicated(keys).any() and "trial" in table:
        keys.append("trial")
    if (repeated := distinct.duplicated(keys)).any():
        who, what = distinct[repeated].iloc[0][["participant", "stimulus"]]
        raise HeatdashError(
            f"{file.name} has two rows that differ for {who} on {what}. Keep one, or tell them "
            "apart in a column “trial”."
        )
    return keys
