"""Keeping things the same in a test whose rows are people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.design import Design
from heatdash.analyses.sample import Sample
from heatdash.analyses.wording import joined, spoken
from heatdash.core.arrays import Floats
from heatdash.inference.grouping import Codes, combine

_LEAST_TIE = 0.25  # the share of a held column's variance that lies between people
_MOST_AXES = 0.2  # for each person, apart from those that divide people wholly


@dataclass(frozen=True, eq=False)
class Holding:
    """The people whom a design tests, and what they must be adjusted for.

    A person's scores sum up all their trials. So a held column matters as far as people differ in
    their mix of its levels: wholly if it is an attribute, and not at all if all saw every image.

    Attributes
    ----------
    covariates
        A row for each tested person, with no column where nothing needs adjusting.
    blocks
        People change places only within these.
    adjusted, alike
        The held columns behind the covariates, and those that need none.
    """

    design: Design
    covariates: pd.DataFrame
    blocks: pd.Series
    adjusted: tuple[str, ...]
    alike: tuple[str, ...]

    @classmethod
    def of(cls, sample: Sample, column: str, *entered: str) -> "Holding":
        """For a test of `column` on this sample. Those `entered` in it need no covariate.

        Raises `UntestableError` where the design allows no test.
        """
        selection = sample.selection
        kept, is_score = np.isin(selection.trials.index, sample.trials), column in selection.scores
        design = Design.for_trials(selection, column, kept, continuous=is_score)
        scheme, table = design.scheme(), selection.trial_table
        tested = design.term.people[scheme.unit_rows]
        rows = np.intersect1d(design.rows(), np.flatnonzero(np.isin(design.term.people, tested)))
        person, trials = combine(design.term.people[rows]), selection.trials.index[rows]
        mixes = {
            name: _mixes(person, combine(table.codes(name)[trials]))
            for name in design.held
            if name not in entered
        }
        names = pd.Index(np.array(table.level_names["participant"])[tested], name="participant")
        return cls(
            design,
            pd.DataFrame(np.hstack([np.empty((len(names), 0)), *mixes.values()]), names),
            pd.Series(scheme.blocks, names),
            tuple(name for name, its in mixes.items() if its.size),
            tuple(name for name, its in mixes.items() if not its.size),
        )

    @property
    def people(self) -> pd.Index:
        return self.covariates.index

    @property
    def allowing(self) -> str:
        """Such as ", allowing for gender"."""
        return f", allowing for {_spoken(self.adjusted)}" * bool(self.adjusted)

    @property
    def notes(self) -> list[str]:
        return [
            *self.design.notes(shuffled=False),
            f"People’s trials were much alike in {_spoken(self.alike)}, so their scores needed no "
            "adjusting for that." * bool(self.alike),
        ]


def _mixes(person: Codes, level: Codes) -> Floats:
    """People's places on the axes along which their mixes of the levels differ (a correspondence
    analysis). Trials that are missing by chance make weak axes, which would only use up people."""
    counts = np.zeros((person.max() + 1, level.max() + 1))
    np.add.at(counts, (person, level), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    axes, ties, _ = np.linalg.svd((counts - expected) / np.sqrt(expected * counts.sum()), False)
    strongest = np.arange(len(ties)) < _MOST_AXES * len(counts)
    kept = np.isclose(ties, 1) | (strongest & (ties**2 >= _LEAST_TIE))
    return axes[:, kept] / np.sqrt(counts.sum(axis=1) / counts.sum())[:, None]


def _spoken(columns: Sequence[str]) -> str:
    return joined([spoken(name) for name in columns])
