"""A table as SPSS's .sav file, with labels for its variables and their values."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from heatdash.analyses.regions.variables import Labelled
from heatdash.figures.figure import SIMULATED
from heatdash.study.model import Study

# In bytes.
_FILE_LABEL, _VARIABLE_LABEL, _VALUE_LABEL = 64, 255, 120
_NAMES = ("participant", "trial")


def to_sav(table: Labelled, study: Study) -> bytes:
    """A factor becomes codes from 1, in the study's order. People and trials keep their names."""
    import pyreadstat

    columns, formats = {}, {}
    value_labels: dict[str, Any] = {name: dict(its) for name, its in table.value_labels.items()}
    for name, column in table.frame.items():
        if pd.api.types.is_numeric_dtype(column):
            column = column.astype(float)
            formats[name] = "F8.0" if (column.dropna() % 1 == 0).all() else "F10.3"
        elif isinstance(column.dtype, pd.CategoricalDtype) and name not in _NAMES:
            levels = enumerate(column.cat.categories, 1)
            value_labels[name] = {code: _cut(level, _VALUE_LABEL) for code, level in levels}
            column, formats[name] = (column.cat.codes + 1.0).where(column.notna()), "F8.0"
        else:
            column = column.astype("str").fillna("")
        columns[name] = column
    is_scale = formats.keys() - value_labels.keys()
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(
            pd.DataFrame(columns),
            path := Path(folder, "table.sav"),
            file_label=_cut(f"{SIMULATED}: " * study.simulated + study.name, _FILE_LABEL),
            column_labels=[_cut(table.labels[name], _VARIABLE_LABEL) for name in columns],
            variable_value_labels={name: its for name, its in value_labels.items() if its},
            variable_measure={name: "scale" if name in is_scale else "nominal" for name in columns},
            variable_format=formats,
            row_compress=True,
        )
        return path.read_bytes()


def _cut(text: object, most_bytes: int) -> str:
    return str(text).encode(errors="replace")[:most_bytes].decode(errors="ignore")
