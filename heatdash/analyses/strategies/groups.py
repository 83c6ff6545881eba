"""Groups of people who view alike, on one layout or over many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
import pandas as pd

from heatdash import progress
from heatdash.analyses.strategies import scores
from heatdash.analyses.strategies.models import (
    ModelOptions,
    Models,
    fit_models,
    path_table,
    region_table,
)
from heatdash.analyses.strategies.scanpaths import Scanpaths
from heatdash.cache import cached
from heatdash.errors import HeatdashError
from heatdash.hmm.model import require_count

MOST_GROUPS = 6
_LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups run from the least spread-out gaze to the most.

    Attributes
    ----------
    labels
        Each person's group, from 0.
    representatives
        For each layout, a model of each group.
    unseen
        Each (layout, group) that no member saw. Its model describes everyone who did.
    likelihoods
        See `scores.likelihoods_under`.
    people
        Each person's likelihood under each group, by its number, then their entropies.
    separation
        See `scores.separation`.
    length
        Fixations in a typical trial.
    """

    models: Models
    names: tuple[str, ...]
    labels: pd.Series
    representatives: scores.Representatives
    unseen: tuple[tuple[str, int], ...]
    likelihoods: pd.DataFrame
    people: pd.DataFrame
    separation: pd.Series
    length: int

    def named(self, names: Sequence[str]) -> "Groups":
        tidy = tuple(" ".join(str(name).split()) for name in names)
        if (
            isinstance(names, str)
            or len(set(tidy)) != len(self.names)
            or len(tidy) != len(self.names)
        ):
            raise HeatdashError(f"Give each of the {len(self.names)} groups a name of its own.")
        if not all(0 < len(name) <= _LONGEST_NAME for name in tidy):
            raise HeatdashError(f"Give each group a name of 1 to {_LONGEST_NAME} characters.")
        return replace(self, names=tidy)

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.labels, minlength=len(self.names)).tolist()

    @property
    def table(self) -> pd.DataFrame:
        """A row a person: their group and their scores."""
        return scores.group_scores(self.people, self.labels, self.names)

    def summary_on(self, layout: str) -> pd.DataFrame:
        """A row a group: its size, and the likeliest way for its trials to begin."""
        paths = [path_table(hmm, self.length, 1) for hmm in self.representatives[layout]]
        sizes = pd.DataFrame({"group": self.names, "people": self.sizes})
        return sizes.join(pd.concat(paths, ignore_index=True))

    def regions_on(self, layout: str) -> pd.DataFrame:
        """The representative models in numbers: a row a group and region."""
        tables = dict(zip(self.names, map(region_table, self.representatives[layout]), strict=True))
        return pd.concat(tables, names=["group"]).reset_index("group").reset_index(drop=True)


@cached
def find_groups(scanpaths: Scanpaths, options: ModelOptions, groups: int = 2) -> Groups:
    from heatdash.hmm.clustering import co_cluster

    require_count("The number of groups", groups, 1, MOST_GROUPS)
    if len(scanpaths.people) < groups:
        raise HeatdashError(
            f"{groups} groups need at least {groups} people, and the selection has "
            f"{len(scanpaths.people)}. Widen the filter, or ask for fewer groups."
            + (" Only people with images in common can be grouped." if scanpaths.unlinked else "")
        )
    with progress.part(0, 0.55):
        models = fit_models(scanpaths, options)
    with progress.part(0.55, 0.9):
        found = co_cluster(list(models.hmms.values()), groups, options.seed)
    with progress.part(0.9, 1):
        entropies = scores.entropies_of(models)
    labels = pd.Series(found.labels, pd.Index(list(models.hmms), name="participant"))
    likelihoods = scores.likelihoods_under(scanpaths, found.representatives)
    return Groups(
        models=models,
        names=tuple(ascii_uppercase[:groups]),
        labels=labels,
        representatives=found.representatives,
        unseen=found.unseen,
        likelihoods=likelihoods,
        people=scores.by_person(likelihoods).loc[labels.index].join(entropies),
        separation=scores.separation(likelihoods, labels),
        length=found.length,
    )


@dataclass(frozen=True, eq=False)
class Suggestion:
    """VBHEM's number of `groups`, when each person counts as `sequences` virtual trials.

    `table` has a row for each number of sequences (a third, that and thrice that) and of groups:
    the best `score` over numbers of regions, and how far it is `behind` the best number of groups.
    Both are NaN where a group came out empty.
    """

    groups: int
    sequences: float
    sensitivity: Mapping[float, int]
    table: pd.DataFrame

    @property
    def by_groups(self) -> pd.DataFrame:
        """The scores, with a row a number of groups and a column a number of sequences."""
        wide = self.table.pivot(index="groups", columns="sequences", values="score")
        return wide.rename_axis(columns=None).reset_index()


@cached
def suggest_groups(scanpaths: Scanpaths, options: ModelOptions) -> Suggestion:
    from heatdash.hmm.group_count import count_groups

    with progress.part(0, 0.2):
        models = fit_models(scanpaths, options)
    with progress.part(0.2, 1):
        found = count_groups(list(models.hmms.values()), seed=options.seed)
    table = pd.DataFrame(map(vars, found.candidates))
    table["score"] = table["score"].where(table["filled"] == table["groups"])
    table = table.groupby(["sequences", "groups"], as_index=False)[["score"]].max()
    table["behind"] = table.groupby("sequences")["score"].transform("max") - table["score"]
    return Suggestion(found.groups, found.sequences, found.sensitivity, table)
