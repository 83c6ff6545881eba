"""Who looked where, and who is like whom?"""

from dataclasses import replace
from typing import Any

import numpy as np

from heatdash.analyses import map_methods as methods
from heatdash.analyses import similarity
from heatdash.analyses.evidence import spoken
from heatdash.analyses.means import typical_pair
from heatdash.analyses.references import NamedMap, resolve, under_each_rule
from heatdash.analyses.wording import groupings, heading
from heatdash.core.clustering import METHODS, Clustering
from heatdash.core.sphere import distance
from heatdash.errors import HeatdashError
from heatdash.figures import similarity as figures
from heatdash.figures.agreement import crossing_figure
from heatdash.figures.figure import Figure
from heatdash.figures.maps import MIDWAY, bandwidth_figure, geodesic_figure
from heatdash.figures.points import Colouring
from heatdash.web import controls
from heatdash.web.choices import own_factor
from heatdash.web.linked import overlay, selected_map
from heatdash.web.pages import Page
from heatdash.web.panels import Content, panel
from heatdash.web.view import FILTER, View
from heatdash.words import counted

_BY_CLUSTER = "~cluster"  # no column's name, so that a study may have a factor named "cluster"
_ADJUSTED_INDEX = "the adjusted index is 0 by chance and 1 at best"
_MOST_CLUSTERS = 12
_MOST_TRIALS_AT_ONCE = 8000
_METHOD_LABELS = {"kmeans": "k-means", "complete": "Complete", "average": "Average", "ward": "Ward"}


def _factor(view: View) -> str:
    """The factor that clusters are set against: the colour's, unless that is the clusters."""
    return own_factor(view, "colour", groupings(view.selection))


def _method(view: View) -> str:
    return view.choice("method", METHODS)


def _cluster_count(view: View) -> int:
    selection = view.selection
    levels = len(np.unique(selection.levels(next(iter(groupings(selection)))).codes))
    usual = levels if 1 < levels <= _MOST_CLUSTERS else 3
    return view.integer("k", usual, 1, min(_MOST_CLUSTERS, len(selection)))


def _clustering(view: View) -> Clustering:
    return similarity.clusters(view.selection, _cluster_count(view), _method(view))


def _colouring(view: View) -> Colouring:
    if view.text("colour") == _BY_CLUSTER:
        return figures.by_cluster(_clustering(view))
    return Colouring.by(view.selection, _factor(view))


def _colour_code(view: View) -> str:
    if view.text("colour") == _BY_CLUSTER:
        return f"colour=study.clusters({_cluster_count(view)}, {_method(view)!r})"
    return f"colour={_factor(view)!r}"


def _colour_control(view: View) -> list[Any]:
    options = groupings(view.selection) | {_BY_CLUSTER: "Cluster"}
    return [controls.select("colour", "Colour", options, own_factor(view, "colour", options), 120)]


@panel(
    "explore.mds",
    "Who is like whom",
    "Each point is a map, placed by multidimensional scaling so that near points are similar in "
    "Fisher–Rao distance. Stress is the share of the distances that a flat picture gets wrong.",
    controls=_colour_control,
)
def scatter(view: View) -> Content:
    embedding = similarity.embedding(view.selection)
    return Content(
        figure=figures.mds_figure(view.selection, embedding, _colouring(view)),
        notes=[
            f"Click a map, or drag around several for their mean · stress {embedding.stress:.2f}",
            heading(similarity.approximation(view.selection)),
        ],
        code=f"study.mds({_colour_code(view)})",
        methods=[
            methods.MDS,
            *methods.landmarks(view.selection),
            *([methods.clustering(_method(view))] if view.text("colour") == _BY_CLUSTER else []),
        ],
    )


def _ends(view: View) -> tuple[NamedMap, NamedMap]:
    chosen = view.text("a"), view.text("b")
    a, b = chosen if all(chosen) else typical_pair(view.selection)
    return resolve(view.selection, chosen[0] or a), resolve(view.selection, chosen[1] or b)


@panel(
    "explore.geodesic",
    "From A to B",
    "The geodesic is the shortest way from one map to another, and its length is their Fisher–Rao "
    "distance: 0 for equal maps, 1.571 for maps with no overlap. Attention fades out in one place "
    "and in at another; it does not slide.",
    controls=lambda view: (
        [controls.button("Reset", dict.fromkeys(["a", "b", "t"]), "quiet")]
        if view.text("a") or view.text("b")
        else []
    ),
)
def geodesic(view: View) -> Content:
    (a, b), t = _ends(view), view.unwatched.number("t", MIDWAY, 0, 1)
    return Content(
        lead=f"Distance {distance(a.density, b.density):.3f} rad",
        figure=geodesic_figure(a, b),
        body=[controls.slider("t", "Position", 0, 1, MIDWAY, step=0.005, play_seconds=2.5)],
        notes=[f"A: {a.title}", f"B: {b.title}"],
        implied={"a": a.reference, "b": b.reference},
        code=f"study.geodesic({a.reference!r}, {b.reference!r}, t={t!r})",
        methods=[methods.GEODESIC],
    )


def _cluster_controls(view: View) -> list[Any]:
    return [
        controls.select("method", "Method", _METHOD_LABELS, _method(view), 100),
        controls.number(
            "k",
            "Clusters",
            _cluster_count(view),
            width=54,
            min=1,
            max=_MOST_CLUSTERS,
            allowDecimal=False,
        ),
    ]


@panel(
    "explore.tree",
    "Clusters",
    "The tree joins the most similar maps first, and the dotted line cuts it into clusters. "
    "K-means starts from Ward’s tree and moves each map to its nearest Karcher mean; the paper "
    "used complete linkage.",
    controls=_cluster_controls,
)
def tree(view: View) -> Content:
    selection, clustering = view.selection, _clustering(view)
    sizes = np.bincount(clustering.labels).tolist()
    centres = [
        controls.button(
            f"{label + 1}: {counted(size, 'map')}" if len(sizes) <= 4 else str(label + 1),
            {"map": similarity.cluster_centre(selection, clustering, label)},
            title=f"Show the mean of cluster {label + 1} ({counted(size, 'map')})",
        )
        for label, size in enumerate(sizes)
    ]
    tied = "The cut falls among merges of equal height" + (
        ", so mean distance decided it." if _method(view) == "complete" else "."
    )
    return Content(
        figure=figures.dendrogram_figure(selection, clustering, _method(view), _colouring(view)),
        body=[controls.row("Show the centre of cluster", *centres)],
        notes=[tied if clustering.tied else "", heading(similarity.approximation(selection))],
        code=f"study.clusters({_cluster_count(view)}, {_method(view)!r}, {_colour_code(view)})",
        methods=[methods.clustering(_method(view)), *methods.landmarks(selection)],
    )


@panel(
    "explore.matrix",
    "Distances",
    "The Fisher–Rao distance between every two maps, in the order of the tree, so dark squares are "
    "groups of similar maps. Click a cell to see the geodesic between its two maps.",
)
def matrix(view: View) -> Content:
    thinned = len(view.selection) > figures.MOST_IN_MATRIX
    return Content(
        figure=figures.matrix_figure(view.selection, _clustering(view), _colouring(view)),
        notes=["Evenly spaced maps along the tree, not all."] if thinned else [],
        code=f"study.matrix({_method(view)!r}, {_colour_code(view)})",
    )


def _agreements(view: View) -> similarity.Agreements:
    """All strata of a large study take seconds, and as a job they do not slow the other cards."""
    arguments = view.selection, _factor(view), _method(view)
    if len(view.study.trials) > _MOST_TRIALS_AT_ONCE:
        return view.in_background(similarity.agreements, *arguments)
    return similarity.agreements(*arguments)


def _crossing(view: View, title: str) -> Figure:
    """Where there are no strata, one row of indices says little by itself."""
    selection, factor = view.selection, _factor(view)
    levels = len(np.unique(selection.levels(factor).codes))
    return crossing_figure(
        title, selection, factor, similarity.clusters(selection, levels, _method(view))
    )


@panel(
    "explore.agreement",
    "Do clusters match the design?",
    "Each stratum is clustered into as many groups as the colour’s factor has levels. The Rand "
    "index is the share of pairs on which the two groupings agree; adjusted, it is 0 by chance "
    "and 1 at best.",
)
def agreement(view: View) -> Content:
    found = _agreements(view)
    filters = [
        {FILTER + name: [level] for name, level in zip(found.by, levels, strict=True)}
        for levels in found.levels
    ]
    current = [
        row
        for row, levels in enumerate(found.levels)
        if found.by
        and all(
            view.filters.get(name) == (level,) for name, level in zip(found.by, levels, strict=True)
        )
    ]
    table = figures.agreement_table(found, _method(view), current)
    beside_strata = {name: kept for name, kept in view.filters.items() if name not in found.by}
    verdict = f"mean adjusted index {found.scores['adjusted_rand'].mean():.2f}"
    return Content(
        figure=None if found.by else _crossing(view, table.title),
        table=replace(table, on_click=filters if found.by else None),
        notes=[f"Against {spoken(found.factor)} · {verdict if found.by else _ADJUSTED_INDEX}"],
        code=f"study.agreement({found.factor!r}, {_method(view)!r})",
        methods=[methods.clustering(_method(view)), methods.agreement(found.factor, found.by)],
        sample=replace(view.selection, filters=beside_strata),
    )


@panel(
    "explore.bandwidths",
    "How much smoothing?",
    "Silverman’s rule suits the gaze’s overall spread, Sheather–Jones follows each fixation "
    "and tends to overfit, and a fixed width treats all alike. Click one to use it everywhere.",
)
def bandwidths(view: View) -> Content:
    shown = selected_map(view)
    if shown.sources is None:
        raise HeatdashError("This map has no gaze of its own. Select a person’s map or a mean.")
    by_rule = under_each_rule(view.selection, shown.reference)
    return Content(
        figure=bandwidth_figure(by_rule, shown.sources.rule),
        code=f"study.bandwidths({shown.reference!r})",
        methods=[methods.BANDWIDTHS],
    )


PAGE = Page(
    "Explore",
    "Who looked where, and who is like whom?",
    order=10,
    layout=lambda view: [
        *(one.card(4, "var(--upper)") for one in (scatter, overlay, geodesic)),
        tree.card(5, "var(--lower)"),
        matrix.card(3, "var(--lower)"),
        agreement.card(4, "var(--lower)"),
        bandwidths.card(),
    ],
)
