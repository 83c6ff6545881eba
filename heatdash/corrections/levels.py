"""Renaming, merging, reordering and recoding levels, and telling numbers from groups."""

import re
from collections import defaultdict
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from heatdash.corrections.base import Correction, Draft, Name
from heatdash.corrections.columns import TABLES, column_of, is_score, levels_of, put, require_free
from heatdash.errors import HeatdashError
from heatdash.words import counted, listed

_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")  # 1,234 could be either


class Renaming(BaseModel):
    """What became of a column's name and levels, for whatever refers to them by name.

    Each pair is a level before and after. None stands for no level.
    """

    id: str
    column: str
    name: str
    levels: list[tuple[str | None, str | None]] = []
    of_scores: bool = False  # of those that an analysis made, which no correction reaches

    def inverse(self) -> "Renaming":
        pairs = [(new, old) for old, new in self.levels]
        return Renaming(id=self.id, column=self.name, name=self.column, levels=pairs)


class EditLevels(Correction):
    """Levels that get one name are merged, and one that gets None is emptied.

    `missing` is the level for empty cells, `order` lists the new levels, and `name` is the
    column's new name.
    """

    kind: Literal["levels"] = "levels"

    column: str
    name: Name | None = None
    levels: dict[str, Name | None] = Field(default_factory=dict)
    missing: Name | None = None
    order: tuple[str, ...] = ()

    def prepared(self, draft: Draft) -> Self:
        """A level that others are merged into is listed too, so that the merge can be retraced."""
        _, column = column_of(draft.study, self.column)
        changed = {old: new for old, new in self.levels.items() if old != new}
        targets = {*changed.values(), self.missing}
        kept = {
            old: old for old in ([] if is_score(column) else levels_of(column)) if old in targets
        }
        name = None if self.name == self.column else self.name
        if not (changed or name or self.missing or self.order):
            raise HeatdashError("Nothing is changed yet.")
        return self.model_copy(update={"levels": kept | changed, "name": name})

    @property
    def renaming(self) -> Renaming:
        pairs = [*self.levels.items(), *([(None, self.missing)] if self.missing else [])]
        return Renaming(id=self.id, column=self.column, name=self.name or self.column, levels=pairs)

    def apply(self, draft: Draft) -> str:
        table, column = column_of(draft.study, self.column)
        if self.name:
            require_free(draft, self.name)
        if self.levels or self.missing or self.order:
            put(draft, table, self.column, self._relabelled(draft, column))
        name, opening = self.name or self.column, dict(draft.study.opening_filter)
        kept = (self.levels.get(level, level) for level in opening.pop(self.column, ()))
        if levels := tuple(dict.fromkeys(filter(None, kept))):
            opening[name] = levels
        renamed = getattr(draft.study, table).rename(columns={self.column: name})
        draft.change(**{table: renamed}, opening_filter=opening)
        return self._worded(draft)

    def _relabelled(self, draft: Draft, column: pd.Series) -> pd.Series:
        if is_score(column):
            raise HeatdashError(f"“{self.column}” is a number. Cut it, or make it a group first.")
        before = levels_of(column)
        draft.require("level", self.levels, before)
        new = {old: self.levels.get(old, old) for old in before}
        after = list(dict.fromkeys(filter(None, [*new.values(), self.missing])))
        draft.require("level", self.order, after)
        cells = column.astype("str").map(new).astype("str")
        cells = cells.mask(column.isna(), self.missing) if self.missing else cells
        if self.order or isinstance(column.dtype, pd.CategoricalDtype):
            return cells.astype(pd.CategoricalDtype(list(dict.fromkeys([*self.order, *after]))))
        return cells

    def _worded(self, draft: Draft) -> str:
        sources = defaultdict(list)
        for old, new in self.renaming.levels:
            sources[new].append("the empty cells" if old is None else f"“{old}”")
        parts = [
            f"{'merged' if len(olds) > 1 else 'renamed'} {listed(olds, 6)} as “{new}”"
            if new
            else f"emptied {listed(olds, 6)}"
            for new, olds in sources.items()
        ]
        merges = [
            f"{' and '.join(olds)} were merged as “{new}”"
            if new
            else f"{' and '.join(olds)} counted as missing"
            for new, olds in sources.items()
            if len(olds) > 1 or not new
        ]
        if merges:
            draft.methods[self.id] = f"Of {self.name or self.column}, {'; '.join(merges)}."
        parts += [f"ordered the levels {listed(self.order, 6)}"] if self.order else []
        parts += [f"named it “{self.name}”"] if self.name else []
        return f"Changed “{self.column}”: {listed(parts, 5, '; ')}"


class Recode(Correction):
    """Other values for some people or some images."""

    kind: Literal["recode"] = "recode"

    column: str
    values: dict[str, Name | None]

    def apply(self, draft: Draft) -> str:
        table, column = column_of(draft.study, self.column)
        if table == "trials":
            raise HeatdashError(f"“{self.column}” belongs to trials. Add a table of its values.")
        draft.require(TABLES[table], self.values, column.index)
        given = pd.Series(self.values, dtype="str").filter(column.index)
        cells = column.astype(float if is_score(column) else "str")
        cells[given.index] = as_numbers(given, self.column) if is_score(column) else given
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = dict.fromkeys([*column.cat.categories, *given.dropna()])
            cells = cells.astype(pd.CategoricalDtype(list(levels)))
        put(draft, table, self.column, cells)
        draft.methods[self.id] = (
            f"The value of {self.column} was corrected by hand for "
            f"{counted(len(given), TABLES[table])}."
        )
        cases = (f"{who} to {f'“{its}”' if its else 'nothing'}" for who, its in self.values.items())
        return f"Set “{self.column}” of {listed(cases, 4)}"

    def without(self, participant: str) -> Self | None:
        others = {name: value for name, value in self.values.items() if name != participant}
        return self.model_copy(update={"values": others}) if others else None


class TreatAs(Correction):
    kind: Literal["type"] = "type"

    column: str
    type: Literal["number", "group"]

    def apply(self, draft: Draft) -> str:
        table, column = column_of(draft.study, self.column)
        if is_score(column) == (self.type == "number"):
            if draft.is_new:
                raise HeatdashError(f"“{self.column}” is a {self.type} already.")
        elif self.type == "group":
            names = {value: f"{value:.15g}" for value in np.unique(column.dropna())}
            order = pd.CategoricalDtype(list(dict.fromkeys(names.values())))
            put(draft, table, self.column, column.map(names).astype(order))
        else:
            numbers = as_numbers(column.astype("str"), self.column)
            if table == "design":  # images have only factors, so their trials take the number
                draft.change(design=draft.study.design.drop(columns=self.column))
                table, numbers = "trials", draft.study.trials["stimulus"].astype("str").map(numbers)
            put(draft, table, self.column, numbers)
            opening = dict(draft.study.opening_filter)
            opening.pop(self.column, None)
            draft.change(opening_filter=opening)
        return f"Made “{self.column}” a {self.type}"


def as_numbers(cells: pd.Series, column: str) -> pd.Series:
    """Refuses the first cell that is not one."""

    def number(text: str) -> float:
        plain = text.replace("−", "-")
        plain = plain.replace(",", ".") if _DECIMAL_COMMA.fullmatch(plain) else plain
        if not np.isfinite(value := float(pd.to_numeric(plain, errors="coerce"))):
            raise HeatdashError(
                f"“{text}” in “{column}” is not a number. Rename or empty it first."
            )
        return value

    return cells.map({text: number(text) for text in cells.dropna().unique()}).astype(float)
