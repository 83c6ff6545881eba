"""The analyses of the Strategies page. `options` are those of `ModelOptions`, such as `most=6`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from heatdash.analyses.strategies import keeping, relations, scores, sentences
from heatdash.analyses.strategies.figures import groups as group_figures
from heatdash.analyses.strategies.figures import known_groups as known_figures
from heatdash.analyses.strategies.figures import models as model_figures
from heatdash.analyses.strategies.figures import relations as relation_figures
from heatdash.analyses.strategies.figures.planning import needs_figure
from heatdash.analyses.strategies.groups import Groups, Suggestion, find_groups, suggest_groups
from heatdash.analyses.strategies.held_out import HeldOut, check_groups
from heatdash.analyses.strategies.known_groups import (
    KnownGroups,
    on_drawn_regions,
    on_learned_regions,
)
from heatdash.analyses.strategies.models import (
    ModelOptions,
    Models,
    Person,
    fit_models,
    region_table,
)
from heatdash.analyses.strategies.planning import TARGETS, DataNeeds, data_needs
from heatdash.analyses.strategies.scanpaths import Scanpaths, scanpaths_of
from heatdash.analyses.strategies.sensitivity import keep_d_prime
from heatdash.api.base import Result, Selected
from heatdash.errors import require_choice
from heatdash.hmm import storage
from heatdash.study.regions import regions_of


class Strategies(Result[Groups]):
    """Groups of people, with each person's scores as the `table`, and all that follows from them.

    Where a method takes a column, it is one of that table, or an attribute or score of the study.
    """

    def __init__(self, of: Selected, groups: Groups, image: str | None):
        layout = groups.models.scanpaths.layout(image)
        super().__init__(
            groups,
            groups.table,
            of.study,
            lambda: model_figures.groups_figure(groups, layout),
            sentences.of_groups(groups),
        )
        self._of, self._layout = of, layout

    @property
    def _call(self) -> tuple[Scanpaths, ModelOptions]:
        return self.value.models.scanpaths, self.value.models.options

    @property
    def _people(self) -> pd.DataFrame:
        return relations.people_table(self._of.selection, self.value)

    def _column(self, name: str, *, numeric: bool) -> pd.Series:
        people = self._people
        kind = people.select_dtypes("number") if numeric else people.select_dtypes(exclude="number")
        require_choice("score" if numeric else "attribute", name, kind.columns)
        return people[name]

    def keep(self, attribute: str = scores.GROUP) -> None:
        """Add the groups and scores to the study's participants, for every page and analysis."""
        keeping.keep_scores(self.study, self.value.table, attribute)

    def save(self, path: str | Path) -> None:
        """Write everyone's models and the representatives as JSON, for `hd.load_models`."""
        storage.save_models(keeping.saved_models(self.study, self.value), path)

    def regions(self) -> pd.DataFrame:
        """The representative models in numbers."""
        return self.value.regions_on(self._layout)

    def scale(self) -> Result[Groups]:
        """The scores, with the A–B scale as the figure."""
        groups = self.value
        return Result(
            groups,
            groups.table,
            self.study,
            lambda: group_figures.scale_figure(groups),
            sentences.of_scale(groups),
        )

    def suggested(self) -> Result[Suggestion]:
        """How many groups VBHEM favours."""
        found = suggest_groups(*self._call)
        return Result(
            found,
            found.by_groups,
            self.study,
            lambda: group_figures.suggestion_figure(found),
            sentences.of_suggestion(found),
        )

    def held_out(self) -> Result[HeldOut]:
        """Whether groups formed on half of the trials differ on the other half."""
        names = self.value.names
        found = check_groups(*self._call, len(names))
        tests = found.tests
        return Result(
            found,
            tests.assign(**{end: [names[group] for group in tests[end]] for end in "ab"}),
            self.study,
            lambda: group_figures.held_out_figure(found, names),
            sentences.of_held_out(found, names),
        )

    def images(self) -> Result[pd.Series]:
        """The images, ranked by how well they separate the groups."""
        ranked = self.value.separation
        return Result(
            ranked,
            ranked.to_frame(),
            self.study,
            lambda: group_figures.separation_figure(self.value),
            sentences.of_separation(ranked),
        )

    def membership(self, attribute: str) -> Result[relations.Association]:
        """Does the choice of strategy depend on an attribute?"""
        found = relations.association(
            self._people[scores.GROUP], self._column(attribute, numeric=False)
        )
        return Result(
            found,
            found.counts,
            self.study,
            lambda: relation_figures.association_figure(found, self.value.names),
            sentences.of_association(found),
        )

    def difference(self, score: str, by: str = scores.GROUP) -> Result[relations.Difference]:
        """Does a score differ between the strategies, or between the levels of an attribute?"""
        relations.require_independent(self.value, score, by)
        found = relations.difference(
            self._column(by, numeric=False), self._column(score, numeric=True)
        )
        return Result(
            found,
            found.summary,
            self.study,
            lambda: relation_figures.difference_figure(found),
            sentences.of_difference(found),
        )

    def correlation(self, score: str, measure: str = scores.SCALE) -> Result[relations.Correlation]:
        """A gaze `measure` against a score. The table has its correlation with every score."""
        gaze = self._column(measure, numeric=True)
        found = relations.correlation(gaze, self._column(score, numeric=True))
        return Result(
            found,
            relations.correlations(gaze, self._people.drop(columns=self.table.columns)),
            self.study,
            lambda: relation_figures.correlation_figure(found, self.table[scores.GROUP]),
            sentences.of_correlation(found),
        )

    def regression(self, outcome: str, *blocks: Sequence[str]) -> Result[relations.Hierarchy]:
        """Blocks enter in turn, as in `regression("recall", ["age", "gender"], ["AB_scale"])`."""
        found = relations.hierarchical_regression(self._people, outcome, blocks)
        return Result(
            found,
            found.steps,
            self.study,
            lambda: relation_figures.hierarchy_figure(found),
            sentences.of_hierarchy(found),
        )


class StrategyAnalyses(Selected):
    def _scanpaths(self, options: dict[str, Any]) -> tuple[Scanpaths, ModelOptions]:
        for name in options:
            require_choice("model option", name, vars(ModelOptions()))
        chosen = ModelOptions(**options)
        return scanpaths_of(self.selection, chosen.duration), chosen

    def hmms(self, image: str | None = None, **options: Any) -> Result[Models]:
        """A model of each person on each image. The figure is the gallery of one `image`."""
        models = fit_models(*self._scanpaths(options))
        layout = models.scanpaths.layout(image)
        images = models.scanpaths.layouts[layout]
        return Result(
            models,
            models.table,
            self.study,
            lambda: model_figures.gallery_figure(models.on(layout), layout, images),
            sentences.of_models(models),
        )

    def hmm(self, participant: str, image: str | None = None, **options: Any) -> Result[Person]:
        """One person's model: `.hmm`, `.paths`, and their `.points` with the `.regions` of each."""
        models = fit_models(*self._scanpaths(options))
        person = models.person(str(participant), models.scanpaths.layout(image))
        return Result(
            person,
            region_table(person.hmm),
            self.study,
            lambda: model_figures.person_figure(person),
            f"{sentences.of_person(person)} {sentences.sufficiency(person.hmm)}",
        )

    def strategies(
        self,
        groups: int = 2,
        names: Sequence[str] | None = None,
        image: str | None = None,
        **options: Any,
    ) -> Strategies:
        """Sort people into groups, over all selected images. The figure shows one `image`.

        People whom no chain of shared images joins to that one are left out.
        """
        paths, chosen = self._scanpaths(options)
        found = find_groups(paths.linked_to(image), chosen, groups)
        named = keeping.with_kept_names(self.study, found) if names is None else found.named(names)
        return Strategies(self, named, image)

    def scores_under(self, path: str | Path) -> pd.DataFrame:
        """Score these people against groups that were saved, perhaps from another study."""
        saved = storage.load_models(path)
        return keeping.scores_under(self.selection, saved)

    def known_groups(
        self,
        by: str,
        regions: str = "learned",
        image: str | None = None,
        *,
        moves: bool = False,
        permutations: int = 9999,
        **options: Any,
    ) -> Result[KnownGroups]:
        """Compare the levels of a factor on shared regions, "learned" on one image or "drawn".

        The table and figure show fixation probabilities, or with `moves` starts and transitions.
        """
        require_choice("kind of regions", regions, ("learned", "drawn"))
        selection, (_, chosen) = self.selection, self._scanpaths(options)
        if regions == "drawn":
            drawn = regions_of(self.study)
            found = on_drawn_regions(selection, by, drawn, permutations, chosen.seed)
        else:
            found = on_learned_regions(selection, by, chosen, image, permutations)
        rows = known_figures.MOVES if moves else known_figures.SHARES
        draw = known_figures.moves_figure if moves else known_figures.shares_figure
        return Result(
            found,
            found.table_of(rows),
            self.study,
            lambda: draw(found, selection.all_levels(by)),
            sentences.of_known_groups(found, rows),
        )

    def shared_regions(
        self, by: str, image: str | None = None, **options: Any
    ) -> Result[KnownGroups]:
        """`known_groups` on learned regions, with those regions as the figure."""
        found = self.known_groups(by, "learned", image, **options).value
        return Result(found, found.table, self.study, lambda: known_figures.regions_figure(found))

    def data_needed(
        self,
        repeats: int = 20,
        designs: Sequence[tuple[int, int]] | None = None,
        error: str = "l1_regions",
        **options: Any,
    ) -> Result[DataNeeds]:
        """The error of a model at each (trials, length), if people are like those fitted here."""
        require_choice("error", error, TARGETS)
        found = data_needs(*self._scanpaths(options), repeats, designs)
        return Result(
            found,
            found.table,
            self.study,
            lambda: needs_figure(found, error),
            sentences.of_needs(found, error),
        )

    def d_prime(self, hits: str, false_alarms: str, old: str | int, new: str | int) -> pd.DataFrame:
        """Work out d′ from columns of counts, and keep it as a score of the participants."""
        return keep_d_prime(self.study, hits, false_alarms, old, new)
