"""The analyses of the Explore, Means and Modes pages."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from heatdash.analyses import means, modes, similarity
from heatdash.analyses.estimation import MOST_COMPARED
from heatdash.analyses.references import NamedMap, reference, resolve, under_each_rule
from heatdash.api.base import Result, Selected
from heatdash.core.arrays import Floats
from heatdash.core.clustering import Clustering
from heatdash.core.pca import TangentPCA
from heatdash.core.scaling import Embedding
from heatdash.core.sphere import distance, geodesic
from heatdash.errors import require_choice
from heatdash.figures import similarity as similarity_figures
from heatdash.figures.maps import MIDWAY, bandwidth_figure, geodesic_figure, overlay_figure
from heatdash.figures.means import means_figure
from heatdash.figures.modes import mixer_figure, scores_figure, scree_figure, strip_figure
from heatdash.figures.points import Colouring

Colour = str | Result[Clustering] | None  # a factor, or the result of `clusters`


class MapAnalyses(Selected):
    @property
    def table(self) -> pd.DataFrame:
        """A row a map, indexed by its id: participant, stimulus, factors and scores."""
        selection = self.selection
        return selection.table.set_axis(pd.Index(selection.ids, name="map"))

    @property
    def maps(self) -> Floats:
        """(maps, y, x), in the order of `table`."""
        return self.selection.maps

    @property
    def distances(self) -> pd.DataFrame:
        selection = self.selection
        return pd.DataFrame(selection.distances, selection.ids, selection.ids)

    def map(self, name: str, *, gaze: bool = False) -> Result[NamedMap]:
        """One map: an id from `table`, or one of the `references` of `means`."""
        shown = resolve(self.selection, name)
        table = pd.DataFrame(shown.density)
        return Result(
            shown, table, self.study, lambda: overlay_figure(shown, gaze=gaze), shown.title
        )

    def geodesic(self, a: str, b: str, t: float = MIDWAY) -> Result[Floats]:
        """The map a share `t` of the way between two, named as for `map`, and their distance."""
        start, end = (resolve(self.selection, name) for name in (a, b))
        row = {"a": start.title, "b": end.title, "distance": distance(start.density, end.density)}
        between = geodesic(start.density, end.density, t)
        return Result(
            between, pd.DataFrame([row]), self.study, lambda: geodesic_figure(start, end, t)
        )

    def means(self, by: str | Sequence[str] = ()) -> Result[means.Means]:
        """The Karcher mean and variance of each stratum."""
        selection = self.selection
        found = means.means(selection, [by] if isinstance(by, str) else by)
        return Result(found, found.table, self.study, lambda: means_figure(selection, found))

    def modes(
        self, kept: int = modes.MODES_KEPT, *, show: int = 0, reach: float = modes.REACH
    ) -> Result[TangentPCA]:
        """Tangent PCA. The table has each map's scores; the figure is the strip of mode `show`."""
        selection = self.selection
        pca = modes.modes(selection, kept)
        require_choice("mode", show, range(len(pca.variances)))
        scores = {f"mode_{k + 1}": column for k, column in enumerate(pca.scores.T)}
        return Result(
            pca,
            self.table.assign(**scores),
            self.study,
            lambda: strip_figure(selection, pca, show, reach),
        )

    def mode_scores(
        self, across: int = 0, up: int = 1, colour: Colour = None
    ) -> Result[TangentPCA]:
        """`modes`, with the scatter of the scores on two of them, counted from 0."""
        found, colouring = self.modes(show=max(across, up)), self._colouring(colour)
        return replace(
            found, draw=lambda: scores_figure(self.selection, found.value, across, up, colouring)
        )

    def scree(self) -> Result[TangentPCA]:
        """Each mode's variance, and its share of the whole."""
        selection = self.selection
        pca = modes.modes(selection)
        numbers = pd.RangeIndex(1, len(pca.variances) + 1, name="mode")
        table = pd.DataFrame({"variance": pca.variances, "share": pca.explained}, numbers)
        return Result(pca, table, self.study, lambda: scree_figure(selection, pca))

    def along_modes(self, sds: Sequence[float]) -> Result[NamedMap]:
        """The map at these standard deviations from the mean, along the first modes."""
        selection = self.selection
        found = self.map(reference("mode", selection, list(sds)))
        return replace(found, draw=lambda: mixer_figure(selection, modes.modes(selection), sds))

    def bandwidths(self, name: str) -> Result[dict[str, NamedMap]]:
        """One map under each rule. The table has a person's kernel, in the unit square."""
        selection = self.selection
        by_rule = under_each_rule(selection, name)
        widths = [shown.bandwidth or (None, None) for shown in by_rule.values()]
        table = pd.DataFrame(widths, pd.Index(by_rule, name="rule"), ["across", "down"])
        rule = selection.sources.rule
        return Result(by_rule, table, self.study, lambda: bandwidth_figure(by_rule, rule))

    def matrix(self, method: str = "kmeans", colour: Colour = None) -> Result[Floats]:
        """`distances`, with their figure, which is in the order of the method's tree.

        Of over 6,000 maps it has only those that the figure shows, in that order.
        """
        selection, colouring = self.selection, self._colouring(colour)
        tree = similarity.clusters(selection, 1, method)
        if len(selection) <= MOST_COMPARED:
            table = self.distances
        else:
            shown, apart = similarity.along_tree(selection, tree, similarity_figures.MOST_IN_MATRIX)
            names = [selection.ids[index] for index in shown]
            table = pd.DataFrame(apart, names, names)
        return Result(
            table.to_numpy(copy=True),
            table,
            self.study,
            lambda: similarity_figures.matrix_figure(selection, tree, colouring),
        )

    def mds(self, colour: Colour = None) -> Result[Embedding]:
        selection = self.selection
        found, colouring = similarity.embedding(selection), self._colouring(colour)
        table = self.table.assign(mds_1=found.coordinates[:, 0], mds_2=found.coordinates[:, 1])
        return Result(
            found,
            table,
            self.study,
            lambda: similarity_figures.mds_figure(selection, found, colouring),
        )

    def clusters(
        self, number: int, method: str = "kmeans", colour: Colour = None
    ) -> Result[Clustering]:
        """The table numbers the clusters from 1, as the page does. The figure is the dendrogram."""
        selection = self.selection
        found, colouring = (
            similarity.clusters(selection, number, method),
            self._colouring(colour),
        )
        return Result(
            found,
            self.table.assign(cluster_found=found.labels + 1),
            self.study,
            lambda: similarity_figures.dendrogram_figure(selection, found, method, colouring),
        )

    def agreement(self, factor: str, method: str = "kmeans") -> Result[similarity.Agreements]:
        """Rand indices of the clusters against a factor, in each stratum of the other factors."""
        found = similarity.agreements(self.selection, factor, method)
        return Result(
            found, found.table, self.study, similarity_figures.agreement_table(found, method).figure
        )

    def _colouring(self, colour: Colour) -> Colouring:
        if isinstance(colour, Result):
            return similarity_figures.by_cluster(colour.value)
        return Colouring.by(self.selection, colour)
