"""Who is like whom: MDS, clusters and their agreement (Angeles et al. 2023, Figure 6, Table 2)."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from heatdash.analyses import lasso
from heatdash.analyses.estimation import distances_of, geometry_of
from heatdash.analyses.landmarks import inner_products, landmarks_among
from heatdash.analyses.means import strata
from heatdash.analyses.references import reference
from heatdash.analyses.selection import Selection
from heatdash.analyses.sources import MapSources
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers
from heatdash.core.clustering import Clustering, agreement, cluster
from heatdash.core.mean import centre_weights
from heatdash.core.parallel import in_parallel, in_turn
from heatdash.core.scaling import Embedding, mds, place_among
from heatdash.errors import HeatdashError

_MOST_SIDE_BY_SIDE = 500  # maps in a stratum; larger ones fill the cores, and memory, alone


@dataclass(frozen=True)
class Agreements:
    """In each stratum of the factors in `by`, how well the clusters match `factor`."""

    factor: str
    by: tuple[str, ...]
    levels: list[tuple[str, ...]]
    scores: pd.DataFrame  # maps, rand, adjusted_rand, tied

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([pd.DataFrame(self.levels, columns=self.by), self.scores], axis=1)


def embedding(selection: Selection) -> Embedding:
    """Turned to match where each map's attention lies, so it keeps its bearings under a filter."""
    return _embedding(selection.sources)


def clusters(selection: Selection, number: int, method: str = "kmeans") -> Clustering:
    """Of a large selection the tree holds the landmarks, and other maps join the nearest centre."""
    return _clusters(selection.sources, number, method)


def along_tree(selection: Selection, clustering: Clustering, most: int) -> tuple[Integers, Floats]:
    """Up to `most` maps, evenly spaced along the tree, and the distances between them."""
    landmarks = landmarks_among(len(selection))
    leaves = clustering.leaves[:: -(-len(landmarks) // most)]
    return landmarks[leaves], _distances_among(selection.sources.take(landmarks), leaves)


def approximation(selection: Selection) -> str:
    """What to say where landmarks stand in for a large selection."""
    landmarks = len(landmarks_among(len(selection)))
    return f"approximate, from {landmarks:,} random landmarks" if landmarks < len(selection) else ""


def cluster_centre(selection: Selection, clustering: Clustering, label: int) -> str:
    """The reference of a cluster's mean."""
    trials = selection.sources.take(np.flatnonzero(clustering.labels == label)).trials
    group = f"{lasso.stamp(selection.study)}.{lasso.runs(np.sort(trials))}"
    members = replace(selection, filters={lasso.COLUMN: lasso.LEVELS[:1]}, group=group)
    return reference("mean", members, f"Centre of cluster {label + 1}")


def agreements(selection: Selection, factor: str, method: str = "kmeans") -> Agreements:
    """Cluster each stratum of the design's other factors into as many groups as `factor` has.

    It covers every stratum, so a filter on one of those other factors is set aside.
    """
    study = selection.study
    images = [name for name in study.design if name in selection.factors] or ["stimulus"]
    others = [*([] if factor == "stimulus" else images), *study.trial_factors]
    by = [
        name
        for name in others
        if name != factor and name in selection.factors and len(selection.all_levels(name)) > 1
    ]
    everywhere = replace(
        selection,
        filters={name: kept for name, kept in selection.filters.items() if name not in by},
    )
    found = _agreements(everywhere, factor, by, method) or _agreements(
        selection, factor, [], method
    )
    if not found:
        raise HeatdashError(
            f"Clusters can be set against {factor} only where it has two levels or more, "
            "and fewer levels than maps. Widen the filter or choose another factor."
        )
    return found


@cached
def _agreements(selection: Selection, factor: str, by: list[str], method: str) -> Agreements | None:
    truth, sources = selection.levels(factor).codes, selection.sources
    groups = {
        levels: members
        for levels, members in strata(selection, by).items()
        if 1 < len(np.unique(truth[members])) < len(members)
    }
    if not groups:
        return None

    def score(members: Integers) -> dict[str, float]:
        found = _clusters(sources.take(members), len(np.unique(truth[members])), method)
        indices = asdict(agreement(found.labels, truth[members]))
        return {"maps": len(members), **indices, "tied": found.tied}

    each = in_parallel if max(map(len, groups.values())) <= _MOST_SIDE_BY_SIDE else in_turn
    rows = each(score, groups.values(), "Clustering each stratum")
    return Agreements(factor, tuple(by), list(groups), pd.DataFrame(rows))


@cached
def _distances_among(sources: MapSources, maps: Integers) -> Floats:
    return distances_of(sources)[np.ix_(maps, maps)]


@cached
def _embedding(sources: MapSources) -> Embedding:
    if len(landmarks := landmarks_among(len(sources))) < len(sources):
        return place_among(_embedding(sources.take(landmarks)), inner_products(sources))
    geometry = geometry_of(sources)
    return mds(geometry.distances, align_to=geometry.centres * [1, -1])  # y up


@cached
def _clusters(sources: MapSources, number: int, method: str) -> Clustering:
    if len(landmarks := landmarks_among(len(sources))) == len(sources):
        return cluster(distances_of(sources), number, method)
    sample = sources.take(landmarks)
    found = _clusters(sample, number, method)
    centres = centre_weights(np.cos(distances_of(sample)), found.labels)
    labels = np.argmax(inner_products(sources) @ centres.astype(np.float32), axis=1)
    labels[landmarks] = found.labels
    return replace(found, labels=labels)
