"""The areas of a difference map, named after the study's regions or their place on the image."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import numeral
from heatdash.gaze.regions.shapes import hits
from heatdash.inference.difference import Difference
from heatdash.inference.grouping import Codes
from heatdash.study.regions import Regions

_THIRDS = (
    ("upper left", "top", "upper right"),
    ("left", "centre", "right"),
    ("lower left", "bottom", "lower right"),
)
_LEAST_SHARE = 0.4  # of the attention in an area, for a region to give it its name


def area_table(found: Difference, names: list[str]) -> pd.DataFrame:
    rows = [
        [number, name, area.change, *area.interval, area.p_value, area.share_of_image]
        for number, (area, name) in enumerate(zip(found.areas, names, strict=True), start=1)
    ]
    columns = ["Area", "Where", "Points", "95% from", "95% to", "p", "Of the image"]
    return pd.DataFrame(rows, columns=columns)


def region_at(
    inside: NDArray[np.bool_], selection: Selection, maps: Codes, regions: Regions
) -> str | None:
    """The region that takes the most of the attention which these maps give to the cells."""
    if not regions:
        return None
    y, x = (np.array(np.nonzero(inside)) + 0.5) / len(inside)
    cells = selection.maps[:, inside][maps]
    shares: Counter[str] = Counter()
    for name, rows in selection.table.iloc[maps].groupby("stimulus", observed=True).indices.items():
        image, attention = selection.study.stimuli[name], cells[rows].sum(axis=0)
        covered = hits(regions.get(name, ()), x * image.width, y * image.height, "smallest")
        shares.update({region: attention @ hit for region, hit in covered.items()})
    leading = [name for name, share in shares.most_common(1) if share > _LEAST_SHARE * cells.sum()]
    return leading[0] if leading else None


def part_of_image(peak: tuple[float, float]) -> str:
    """Such as "upper left"."""
    x, y = peak
    return _THIRDS[int(3 * y)][int(3 * x)]


def points(value: float) -> str:
    """Percentage points of attention, with as many digits as they deserve."""
    return numeral(value, ".1f" if abs(value) >= 0.95 else ".2f")
