"""Karcher means and variances by stratum (Angeles et al. 2023, Figure 7 and Table 3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses import lasso
from heatdash.analyses.estimation import estimate_maps
from heatdash.analyses.references import NamedMap, map_kind, reference
from heatdash.analyses.selection import Selection
from heatdash.analyses.sources import MapSources
from heatdash.analyses.wording import describe_selection
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers
from heatdash.core.mean import KarcherMean, karcher_mean
from heatdash.core.parallel import in_turn
from heatdash.inference.grouping import combine, rows_of_each
from heatdash.study.model import Stimulus
from heatdash.words import counted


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


def strata(selection: Selection, by: Sequence[str]) -> dict[tuple[str, ...], Integers]:
    """The maps of each stratum, in the order of the levels. With no factor, there is one."""
    columns = [selection.levels(name) for name in by]
    cells = combine(np.zeros(len(selection), np.intp), *(column.codes for column in columns))
    return {
        tuple(column[members[0]] for column in columns): members for members in rows_of_each(cells)
    }


def means(selection: Selection, by: Sequence[str] = ()) -> Means:
    groups = strata(selection, by)
    parts = map(selection.sources.take, groups.values())
    found = in_turn(_mean, parts, "Averaging maps")
    people = selection.levels("participant").codes
    return Means(
        by=tuple(by),
        levels=list(groups),
        maps=[len(members) for members in groups.values()],
        people=[len(np.unique(people[members])) for members in groups.values()],
        variances=[mean.variance for mean in found],
        densities=np.array([mean.density for mean in found]),
        images=[selection.images(members) for members in groups.values()],
        references=[
            reference("mean", selection.where(dict(zip(by, levels, strict=True))))
            for levels in groups
        ],
    )


def typical_pair(selection: Selection) -> tuple[str, str]:
    """Two maps to open on: those nearest the mean of the first image and of the last.

    With one image, they are the nearest to its mean and one at the median distance.
    """
    images = list(
        strata(selection, [name for name in ["stimulus"] if name in selection.factors]).values()
    )
    first, last = (
        members[np.argsort(_mean(selection.sources.take(members)).distances)]
        for members in (images[0], images[-1])
    )
    return selection.ids[first[0]], selection.ids[last[0 if len(images) > 1 else len(last) // 2]]


@map_kind("mean")
def mean_map(selection: Selection, title: str = "") -> NamedMap:
    mean = _mean(selection.sources)
    lassoed = selection.filters == {lasso.COLUMN: lasso.LEVELS[:1]}
    return NamedMap(
        title=str(title)
        or f"Mean of {'the lassoed maps' if lassoed else describe_selection(selection)}",
        detail=f"{counted(len(selection), 'map')} · Karcher variance {mean.variance:.3f}",
        density=mean.density,
        images=selection.images(),
        sources=selection.sources,
    )


@cached
def _mean(sources: MapSources) -> KarcherMean:
    return karcher_mean(estimate_maps(sources))
