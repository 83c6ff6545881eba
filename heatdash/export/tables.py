"""Tables as files. In none of them does text become a formula."""

from io import BytesIO

import numpy as np
import pandas as pd

from heatdash.analyses.regions.variables import Labelled
from heatdash.errors import HeatdashError, require_choice
from heatdash.export.spss import to_sav
from heatdash.study.model import Study
from heatdash.words import no_formula

_MOST_EXCEL_ROWS = 1_048_575
_MOST_EXCEL_CELLS = 5_000_000
_WIDEST_COLUMN = 60


def to_csv(frame: pd.DataFrame, study: Study, sample: str = "") -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets an apostrophe."""
    safe = _marked(frame, study, sample).apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(no_formula)
    )
    return safe.rename(columns=no_formula).to_csv(index=False).encode("utf-8-sig")


def to_excel(frame: pd.DataFrame, study: Study, sample: str = "") -> bytes:
    """Cells have types here, so text needs no apostrophe."""
    from xlsxwriter import Workbook

    if len(frame) > _MOST_EXCEL_ROWS or frame.size > _MOST_EXCEL_CELLS:
        raise HeatdashError(
            f"{len(frame):,} rows of {frame.shape[1]:,} columns are too many for an Excel file. "
            "Save them as CSV."
        )
    marked, content = _marked(frame, study, sample), BytesIO()
    with Workbook(content, {"constant_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"subject": study.name, "comments": study.credit})
        sheet = book.add_worksheet("Simulated data" if study.simulated else "Data")
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True, "bottom": 1})
        for place, (name, column) in enumerate(marked.items()):
            texts = [] if pd.api.types.is_numeric_dtype(column) else column.head(200)
            longest = max(len(str(text)) for text in [name, "0.00000000", *texts])
            sheet.set_column(place, place, min(longest + 2, _WIDEST_COLUMN))
            sheet.write_string(0, place, str(name), bold)
        for row, values in enumerate(marked.itertuples(index=False, name=None), 1):
            for place, value in enumerate(values):
                if isinstance(value, bool | np.bool_):
                    sheet.write_boolean(row, place, bool(value))
                elif isinstance(value, int | float | np.number) and np.isfinite(value):
                    sheet.write_number(row, place, value)
                elif not pd.isna(value):
                    sheet.write_string(row, place, str(value))
    return content.getvalue()


WRITERS = {"csv": to_csv, "xlsx": to_excel}
DATA_FORMATS = {"csv": "CSV", "xlsx": "Excel", "sav": "SPSS"}


def to_data_file(table: Labelled, study: Study, kind: str) -> bytes:
    require_choice("format", kind, DATA_FORMATS)
    return to_sav(table, study) if kind == "sav" else WRITERS[kind](table.frame, study)


def _marked(frame: pd.DataFrame, study: Study, sample: str) -> pd.DataFrame:
    """In columns, which go wherever a row is pasted."""
    marks = {"sample": sample, "simulated": study.simulated}
    added = pd.DataFrame({name: mark for name, mark in marks.items() if mark}, frame.index)
    return pd.concat(
        [frame.drop(columns="simulated", errors="ignore") if study.simulated else frame, added],
        axis=1,
    )
