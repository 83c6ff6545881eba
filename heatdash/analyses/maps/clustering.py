"""The scaling and the clusters of maps or people, from landmarks where they are many."""

from dataclasses import replace

import numpy as np

from heatdash.analyses.maps.landmarks import landmarks_among
from heatdash.analyses.maps.metrics import Metric
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers
from heatdash.core.clustering import METHODS, Clustering, cluster
from heatdash.core.scaling import Embedding, mds, place_among
from heatdash.errors import require_choice


def methods_for(on_sphere: bool) -> list[str]:
    """The ways to cluster, the usual one first. K-means needs the means that only maps have."""
    return list(METHODS) if on_sphere else ["ward", "average", "complete"]


def checked_method(metric: Metric, method: str | None) -> str:
    methods = methods_for(metric.on_sphere)
    require_choice("clustering method", method or methods[0], methods)
    return method or methods[0]


def along_tree(metric: Metric, clustering: Clustering, most: int) -> tuple[Integers, Floats]:
    """Up to `most` items, evenly spaced along the tree, and the distances between them."""
    landmarks = landmarks_among(len(metric))
    leaves = clustering.leaves[:: -(-len(landmarks) // most)]
    return landmarks[leaves], _distances_among(metric.take(landmarks), leaves)


def approximation(metric: Metric) -> str:
    """What to say where landmarks stand in for a large selection."""
    landmarks = len(landmarks_among(len(metric)))
    return f"approximate, from {landmarks:,} random landmarks" if landmarks < len(metric) else ""


@cached
def _distances_among(metric: Metric, items: Integers) -> Floats:
    return metric.distances()[np.ix_(items, items)]


@cached
def embedding(metric: Metric) -> Embedding:
    if len(landmarks := landmarks_among(len(metric))) < len(metric):
        return place_among(embedding(metric.take(landmarks)), metric.landmark_cosines())
    distances, bearings = metric.with_bearings()
    return mds(distances, align_to=bearings)


@cached
def clusters_of(metric: Metric, number: int, method: str) -> Clustering:
    """Of a large selection the tree holds the landmarks, and the others join the nearest centre."""
    if len(landmarks := landmarks_among(len(metric))) == len(metric):
        return cluster(metric.distances(), number, method)
    sample = metric.take(landmarks)
    found = clusters_of(sample, number, method)
    labels = metric.nearest_cluster(sample.distances(), found.labels)
    labels[landmarks] = found.labels
    return replace(found, labels=labels)
