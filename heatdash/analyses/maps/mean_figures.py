"""The means of strata, as a grid of maps and as a table of variances."""

from dataclasses import dataclass

import pandas as pd

from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading
from heatdash.core.arrays import Floats
from heatdash.figures.figure import Figure
from heatdash.figures.mosaic import Tile, grid, wrap
from heatdash.figures.table import Table
from heatdash.study.model import Stimulus

VARIANCE = "Karcher variance"


@dataclass(frozen=True)
class Means:
    """A stratum is a combination of levels of the factors in `by` that has maps."""

    by: tuple[str, ...]
    levels: list[tuple[str, ...]]
    maps: list[int]
    people: list[int]
    variances: list[float]
    densities: Floats
    images: list[list[Stimulus]]
    references: list[str]

    @property
    def table(self) -> pd.DataFrame:
        numbers = {"maps": self.maps, "people": self.people, "karcher_variance": self.variances}
        return pd.concat(
            [pd.DataFrame(self.levels, columns=self.by), pd.DataFrame(numbers)], axis=1
        )


def means_figure(selection: Selection, found: Means) -> Figure:
    """The first factor runs across and the second down. One factor alone wraps into rows."""
    title = " by ".join(
        [
            "Karcher mean" + "s" * bool(found.by),
            *filter(None, [" and ".join(found.by).replace("_", " ")]),
        ]
    )
    tiles = {
        levels: Tile(
            images,
            density,
            reference=reference,
            title="\n".join(
                [*(levels if len(levels) == 1 else []), f"n = {maps:,} · variance {variance:.2f}"]
            ),
        )
        for levels, images, density, reference, maps, variance in zip(
            found.levels,
            found.images,
            found.densities,
            found.references,
            found.maps,
            found.variances,
            strict=True,
        )
    }
    if len(found.by) < 2:
        wrapped = wrap(list(tiles.values()))
        return grid(title, wrapped, width=min(1000, 640 * len(wrapped[0])))
    across, down = (
        [
            level
            for level in selection.all_levels(name)
            if any(levels[place] == level for levels in tiles)
        ]
        for place, name in enumerate(found.by)
    )
    rows = [[tiles.get((column, row)) for column in across] for row in down]
    return grid(
        title,
        rows,
        row_titles=down,
        column_titles=across,
        width=min(1000, 480 * len(across)),
    )


def variance_table(found: Means) -> Table:
    """The lowest variance is bold: of all, or within each level of the first of two factors."""
    frame = found.table.set_axis([*map(heading, found.by), "Maps", "People", VARIANCE], axis=1)
    comparable = pd.Series(found.variances)[[maps > 1 for maps in found.maps]]
    blocks = comparable.groupby(lambda row: found.levels[row][:-1])
    lowest = [block.idxmin() for _, block in blocks if len(block) > 1]
    return Table(
        "Karcher variances",
        frame,
        references=found.references,
        strong=[(row, VARIANCE) for row in lowest],
        bars={VARIANCE: max(found.variances) or 1},
    )
