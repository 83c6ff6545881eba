"""Who is like whom: MDS, clusters and distances (Angeles et al. 2023, Figure 6)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heatdash.analyses import lasso
from heatdash.analyses.analysis import analysis
from heatdash.analyses.estimation import MOST_COMPARED
from heatdash.analyses.finding import Finding
from heatdash.analyses.maps import similarity_figures as figures
from heatdash.analyses.maps.clustering import along_tree, approximation, clusters_of, embedding
from heatdash.analyses.maps.landmarks import landmarks_among
from heatdash.analyses.maps.means import mean_map
from heatdash.analyses.maps.points import Colour, Colouring
from heatdash.analyses.references import NamedMap, map_kind
from heatdash.analyses.sample import Sample
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_selection, groupings, heading
from heatdash.core.clustering import METHODS, Clustering
from heatdash.core.scaling import Embedding
from heatdash.errors import require_choice

MOST_CLUSTERS = 12


def usual_cluster_count(selection: Selection) -> int:
    """As many as the likeliest factor has levels."""
    levels = len(np.unique(selection.levels(next(iter(groupings(selection)))).codes))
    return min(levels if 1 < levels <= MOST_CLUSTERS else 3, len(selection))


@analysis("Exploration")
def mds(selection: Selection, colour: Colour = None) -> Finding[Embedding]:
    """The maps as points in two dimensions. `colour` is a factor, or the result of `clusters`."""
    found, colouring = embedding(selection), Colouring.by(selection, colour)
    x, y = found.coordinates.T
    return Finding(
        found,
        Sample.of_maps(selection),
        draw=lambda: figures.mds_figure(selection, found, colouring),
        frame=lambda: selection.table_by_id.assign(mds_1=x, mds_2=y),
        notes=[heading(approximation(selection))],
        methods=[
            "Distances were shown in two dimensions by metric multidimensional scaling (SMACOF, "
            "started from classical scaling).",
            _landmark_method(selection),
            *(colour.methods if isinstance(colour, Finding) else []),
        ],
    )


@analysis("Exploration")
def clusters(
    selection: Selection, number: int, method: str = "kmeans", colour: Colour = None
) -> Finding[Clustering]:
    """The table numbers the clusters from 1, as the page does. The figure is the dendrogram."""
    found = clusters_of(selection.sources, number, method)
    colouring = Colouring.by(selection, colour)
    decided = ", so mean distance decided it" * (method == "complete")
    return Finding(
        found,
        Sample.of_maps(selection),
        draw=lambda: figures.dendrogram_figure(selection, found, method, colouring),
        frame=lambda: selection.table_by_id.assign(cluster_found=found.labels + 1),
        notes=[
            f"The cut falls among merges of equal height{decided}." * found.tied,
            heading(approximation(selection)),
        ],
        methods=[clustering_method(method, f" into {number} groups"), _landmark_method(selection)],
    )


@analysis("Exploration")
def matrix(
    selection: Selection, method: str = "kmeans", colour: Colour = None
) -> Finding[Clustering]:
    """`distances` as the table, with their figure, which is in the order of the method's tree.

    Of over 6,000 maps it has only those that the figure shows, in that order.
    """
    tree, colouring = clusters_of(selection.sources, 1, method), Colouring.by(selection, colour)

    def distances() -> pd.DataFrame:
        """Only when asked for, since the figure of a large selection needs few of them."""
        if len(selection) <= MOST_COMPARED:
            return pd.DataFrame(selection.distances, selection.ids, selection.ids)
        shown, apart = along_tree(selection, tree, figures.MOST_IN_MATRIX)
        names = [selection.ids[index] for index in shown]
        return pd.DataFrame(apart, names, names)

    thinned = len(selection) > figures.MOST_IN_MATRIX
    return Finding(
        tree,
        Sample.of_maps(selection),
        draw=lambda: figures.matrix_figure(selection, tree, colouring),
        frame=distances,
        notes=["Evenly spaced maps along the tree, not all." * thinned],
    )


@map_kind("cluster")
def cluster_centre(selection: Selection, label: int, number: int, method: str) -> NamedMap:
    require_choice("cluster", label + 1, range(1, number + 1))
    members = np.flatnonzero(clusters_of(selection.sources, number, method).labels == label)
    trials = np.sort(selection.sources.take(members).trials)
    group = f"{lasso.stamp(selection.study)}.{lasso.runs(trials)}"
    own = replace(selection, filters={lasso.COLUMN: lasso.LEVELS[:1]}, group=group)
    title = f"Centre of cluster {label + 1} of {number} by {METHODS[method]}"
    centre = mean_map(own, " · ".join(filter(None, [title, describe_selection(selection, "")])))
    return replace(centre, sample=Sample.of_maps(selection, members))


def clustering_method(method: str, into: str = "") -> str:
    if method == "kmeans":
        return (
            f"Maps were clustered{into} by k-means on Karcher means, started from Ward’s linkage."
        )
    return f"Maps were clustered{into} hierarchically by {METHODS[method]}."


def _landmark_method(selection: Selection) -> str:
    used = len(landmarks_among(len(selection)))
    return (
        f"Scaling and clustering were computed on {used:,} randomly drawn maps; the others were "
        "placed by their distances to these, and joined the cluster with the nearest mean."
    ) * (used < len(selection))
