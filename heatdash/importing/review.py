"""An import as the user looks it over: its contents, questions and notices."""

from functools import cached_property

import pandas as pd

from heatdash.importing.changes import about_changes, changed_answers
from heatdash.importing.contents import Contents
from heatdash.importing.notices import Notice, about_contents, about_refused
from heatdash.importing.questions import Question, questions_of
from heatdash.importing.tables import Tables, tables_of


class Review(Contents):
    @cached_property
    def tables(self) -> Tables:
        return tables_of(self)

    @cached_property
    def questions(self) -> list[Question]:
        return questions_of(self)

    @cached_property
    def changed(self) -> list[str]:
        return changed_answers(self)

    @cached_property
    def notices(self) -> list[Notice]:
        notes = dict.fromkeys(note for file in self.segmentations for note in file.metadata.notes)
        return [
            *about_changes(self, self.changed),
            *about_refused(self.inputs.refused),
            *about_contents(self),
            *self.tables.notices,
            *map(Notice, notes),
        ]

    @cached_property
    def obstacle(self) -> str | None:
        """Why the study cannot be saved yet, if it cannot."""
        if asked := [question.text for question in self.questions if question.is_open]:
            return " ".join(asked)
        if blocking := [str(notice) for notice in self.notices if notice.blocks]:
            return blocking[0]
        factor_names = [name.strip() for name in self.settings.name_factors if name.strip()]
        if len(set(factor_names)) < len(factor_names):
            return "Two parts of the file names have the same factor name. Rename one."
        if self.existing:
            study, tables = self.existing.study, self.tables
            pairs = (study.design, tables.design), (study.participants, tables.participants)
            is_new = self.trials or self.images or not all(_same(*pair) for pair in pairs)
            return None if is_new else "There is nothing new to add."
        if not self.inputs.gaze:
            return "There is no gaze yet. Add your tracker’s exports."
        return None if self.trials else "These settings leave no trial."


def _same(stored: pd.DataFrame, new: pd.DataFrame) -> bool:
    return stored.astype(object).to_dict() == new.astype(object).to_dict() or stored.equals(new)
