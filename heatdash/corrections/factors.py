"""New factors, from part of a name or by cutting a score."""

import re
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from heatdash.corrections.base import Correction, Draft, Name
from heatdash.corrections.columns import TableName, column_of, is_score, put, require_free
from heatdash.errors import HeatdashError
from heatdash.importing.factors import split_names
from heatdash.words import listed

KEPT = {"all": r"(.+)", "letters": r"([^\W\d_]+)", "digits": r"(\d+)"}


class FactorFromName(Correction):
    """The level is a `part` of the name, counted from 1 or back from -1, or whether it `contains`
    a text. `keep` takes only the part's first letters or digits: M of `M1`.
    """

    kind: Literal["name"] = "name"

    name: Name
    names: Literal["participant", "image"]
    separator: Annotated[str, Field(min_length=1, max_length=3)] = "_"
    part: Annotated[int, Field(ge=-20, le=20)] = 1
    keep: Literal["all", "letters", "digits"] = "all"
    contains: Annotated[str, Field(min_length=1, max_length=80)] | None = None

    def apply(self, draft: Draft) -> str:
        require_free(draft, self.name)
        table: TableName = "design" if self.names == "image" else "participants"
        levels = self.levels(getattr(draft.study, table).index)
        if draft.is_new and levels.isna().all():
            raise HeatdashError(f"No {self.names}’s name has such a part.")
        put(draft, table, self.name, levels)
        if self.contains:
            return f"Made “{self.name}” from whether each {self.names}’s name has “{self.contains}”"
        part = "the last part" if self.part == -1 else f"part {self.part}"
        part = part if self.keep == "all" else f"the {self.keep} in {part}"
        return f"Made “{self.name}” from {part} of each {self.names}’s name"

    def levels(self, index: pd.Index) -> pd.Series:
        names = pd.Series(index, index, "str")
        if self.contains:
            has = names.str.casefold().str.contains(self.contains.casefold(), regex=False)
            return has.map({True: "yes", False: "no"}).astype("str")
        parts = split_names(names.tolist(), self.separator)

        def level(words: np.ndarray) -> str | None:
            present = [word for word in words if self.part > 0 or pd.notna(word)]
            at = self.part - 1 if self.part > 0 else len(present) + self.part
            if not 0 <= at < len(present) or pd.isna(present[at]):
                return None
            return found[1] if (found := re.search(KEPT[self.keep], present[at])) else None

        return pd.Series(list(map(level, parts.to_numpy())), index, "str")


class CutScore(Correction):
    """A value at a cut goes to the level above it. Without cuts, the median is taken once."""

    kind: Literal["cut"] = "cut"

    score: str
    name: Name
    at: Annotated[tuple[float, ...], Field(max_length=20)] = ()
    labels: tuple[Name, ...] = ()

    def prepared(self, draft: Draft) -> Self:
        values = self._values(draft)[1].dropna()
        if values.nunique() < 2:
            raise HeatdashError(f"“{self.score}” does not vary, so it cannot be cut.")
        median = values.median()
        if median == values.min():  # nothing would be under it
            median = values[values > median].min()
        cuts = tuple(sorted(set(self.at))) or (float(median),)
        if self.labels and not len(set(self.labels)) == len(self.labels) == len(cuts) + 1:
            raise HeatdashError(f"Give {len(cuts) + 1} different names, one for each level.")
        return self.model_copy(update={"at": cuts})

    def apply(self, draft: Draft) -> str:
        table, values = self._values(draft)
        require_free(draft, self.name)
        cuts = [f"{cut:.12g}" for cut in self.at]
        between = (f"{low} to under {high}" for low, high in pairwise(cuts))
        ranges = [f"under {cuts[0]}", *between, f"{cuts[-1]} or more"]
        codes = np.where(values.isna(), -1, np.searchsorted(self.at, values, "right"))
        levels = pd.Categorical.from_codes(codes, self.labels or ranges)
        put(draft, table, self.name, pd.Series(levels, values.index))
        named = [f"{label} ({its})" for label, its in zip(self.labels, ranges, strict=False)]
        draft.methods[self.id] = (
            f"The factor {self.name} was made by cutting {self.score} into the levels "
            f"{'; '.join(named or ranges)}."
        )
        return f"Made “{self.name}” by cutting “{self.score}” at {listed(cuts)}"

    def _values(self, draft: Draft) -> tuple[TableName, pd.Series]:
        table, values = column_of(draft.study, self.score)
        if not is_score(values):
            raise HeatdashError(f"“{self.score}” is a group. Make it a number first.")
        return table, values
