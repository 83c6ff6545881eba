"""Columns as other statistics programs want them: with plain names, and labels beside those."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from heatdash.gaze.regions.measure import Measure

LONGEST_IN_SAS, LONGEST_IN_SPSS = 32, 64
_RESERVED_IN_SPSS = "all and by eq ge gt le lt ne not or to with"


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table, with a label for each column and for the values of those that hold codes."""

    frame: pd.DataFrame
    labels: Mapping[str, str]
    value_labels: Mapping[str, Mapping[int, str]] = field(default_factory=dict)


def variables(
    columns: Iterable[str], taken: Iterable[str] = (), longest: int = LONGEST_IN_SAS
) -> list[str]:
    """A name for each column, unlike the others and those that are taken."""
    used, names = {*taken, *_RESERVED_IN_SPSS.split()}, []
    for column in columns:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode().lower()
        stem = "_".join(re.findall(r"[a-z0-9]+", plain))
        name = stem = (stem if stem[:1].isalpha() else f"v{stem}")[:longest]
        copy = 1
        while name in used:
            copy += 1
            name = f"{stem[: longest - 5].rstrip('_')}_{copy}"
        used.add(name)
        names.append(name)
    return names


def stored_unit(measure: Measure) -> str:
    return {"share": "0 to 1", "yes or no": "0 or 1"}.get(measure.kind, measure.unit)
