"""The factors and scores of a study, whichever of its three tables holds them."""

from typing import Literal

import pandas as pd
from natsort import natsorted

from heatdash.corrections.base import Draft
from heatdash.errors import HeatdashError, require_choice
from heatdash.study.model import TRIAL_KEYS, Study
from heatdash.study.scores import participant_table

TableName = Literal["design", "trials", "participants"]
TABLES: dict[TableName, str] = {"design": "image", "trials": "trial", "participants": "participant"}

_RESERVED = (*TRIAL_KEYS, "lasso")


def columns_of(study: Study) -> dict[str, TableName]:
    """Each factor and score, and its table."""
    return {
        name: table for table in TABLES for name in getattr(study, table) if name not in TRIAL_KEYS
    }


def column_of(study: Study, name: str) -> tuple[TableName, pd.Series]:
    require_choice("factor or score", name, columns := columns_of(study))
    return columns[name], getattr(study, columns[name])[name]


def is_score(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu"


def levels_of(column: pd.Series) -> list[str]:
    """In the order in which pages show them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories().cat.categories.tolist()
    return natsorted(column.dropna().unique())


def require_free(draft: Draft, name: str) -> None:
    study = draft.study
    taken = [*_RESERVED, *columns_of(study), *(participant_table(study) if draft.is_new else ())]
    if name in taken:
        raise HeatdashError(f"The study already has a column named “{name}”. Choose another name.")


def put(draft: Draft, table: TableName, name: str, column: pd.Series) -> None:
    frame = getattr(draft.study, table).copy(deep=False)
    frame[name] = column
    draft.change(**{table: frame})
