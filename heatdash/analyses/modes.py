"""How maps differ from their mean (Angeles et al. 2023, Figure 8)."""

from collections.abc import Sequence

import numpy as np

from heatdash.analyses.estimation import estimate_maps, require_comparable
from heatdash.analyses.references import NamedMap, map_kind
from heatdash.analyses.selection import Selection
from heatdash.analyses.sources import MapSources
from heatdash.analyses.wording import describe_selection
from heatdash.cache import cached
from heatdash.core.pca import TangentPCA, tangent_pca
from heatdash.errors import HeatdashError

MODES_KEPT = 12
REACH = 2.0  # standard deviations that a slider or strip runs to


def modes(selection: Selection, kept: int = MODES_KEPT) -> TangentPCA:
    require_comparable(selection.sources)
    pca = _pca(selection.sources, kept)
    if not len(pca.variances):
        raise HeatdashError("Modes need at least two maps that differ. Widen the filter.")
    return pca


@map_kind("mode")
def mode_map(selection: Selection, sds: Sequence[float]) -> NamedMap:
    pca = modes(selection)
    steps = np.clip(np.nan_to_num(np.array(sds, dtype=float)), -10, 10)
    moved = [f"mode {index + 1} at {signed(sd)} SD" for index, sd in enumerate(steps) if sd]
    return NamedMap(
        title=" · ".join([describe_selection(selection), ", ".join(moved) or "mean"]),
        detail=f"{pca.share_cut(steps):.1%} cut at zero",
        density=pca.combine(steps),
        images=selection.images(),
    )


def signed(number: float) -> str:
    return f"{number:+g}".replace("-", "−")


@cached
def _pca(sources: MapSources, kept: int) -> TangentPCA:
    return tangent_pca(estimate_maps(sources), modes=kept)
