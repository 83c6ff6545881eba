"""The scaling and the clusters of a selection's maps, from landmarks where they are many."""

from dataclasses import replace

import numpy as np

from heatdash.analyses.estimation import distances_of, geometry_of
from heatdash.analyses.maps.landmarks import inner_products, landmarks_among
from heatdash.analyses.selection import Selection
from heatdash.analyses.sources import MapSources
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers
from heatdash.core.clustering import Clustering, cluster
from heatdash.core.mean import centre_weights
from heatdash.core.scaling import Embedding, mds, place_among


def embedding(selection: Selection) -> Embedding:
    """Turned to match where each map's attention lies, so it keeps its bearings under a filter."""
    return _embedding(selection.sources)


def along_tree(selection: Selection, clustering: Clustering, most: int) -> tuple[Integers, Floats]:
    """Up to `most` maps, evenly spaced along the tree, and the distances between them."""
    landmarks = landmarks_among(len(selection))
    leaves = clustering.leaves[:: -(-len(landmarks) // most)]
    return landmarks[leaves], _distances_among(selection.sources.take(landmarks), leaves)


def approximation(selection: Selection) -> str:
    """What to say where landmarks stand in for a large selection."""
    landmarks = len(landmarks_among(len(selection)))
    return f"approximate, from {landmarks:,} random landmarks" if landmarks < len(selection) else ""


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
def clusters_of(sources: MapSources, number: int, method: str) -> Clustering:
    """Of a large selection the tree holds the landmarks, and other maps join the nearest centre."""
    if len(landmarks := landmarks_among(len(sources))) == len(sources):
        return cluster(distances_of(sources), number, method)
    sample = sources.take(landmarks)
    found = clusters_of(sample, number, method)
    centres = centre_weights(np.cos(distances_of(sample)), found.labels)
    labels = np.argmax(inner_products(sources) @ centres.astype(np.float32), axis=1)
    labels[landmarks] = found.labels
    return replace(found, labels=labels)
