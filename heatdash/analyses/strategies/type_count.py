"""How many distinct strategies the trials show, if they can tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.strategies.scanpaths import Scanpaths
from heatdash.cache import cached
from heatdash.core.parallel import in_parallel
from heatdash.hmm.distinct_types import (
    CHANCE_FOR_MORE,
    CHANCE_FOR_TWO,
    LEAST_KAPPA,
    MOST_BETWEEN,
    SMALLEST_TYPE,
    Split,
    try_splits,
)
from heatdash.hmm.model import Integers
from heatdash.hmm.priors import Priors
from heatdash.hmm.profiles import REGIONS, Moves, Profiles

MOST_GROUPS = 6
IN_WORDS = dict(enumerate(["one", "two", "three", "four", "five", "six"], 1))
_FEWEST_PEOPLE = 12  # with fewer, even an empty gap between two groups could be chance
_FEWEST_FIXATIONS = 12  # with fewer, people clump by the few paths that there can be
_AMPLE = {"people": 30, "fixations": 100}


@dataclass(frozen=True, eq=False)
class TypeCount:
    """The `splits` that were tried, from two groups up. `obstacle` says why there are none.

    `fixations` are those of the median person.
    """

    people: tuple[str, ...]
    fixations: int
    splits: tuple[Split, ...] = ()
    obstacle: str = ""

    @property
    def types(self) -> Split | None:
        """The finest split whose groups are all distinct."""
        return next((split for split in self.splits[::-1] if split.is_distinct), None)

    @property
    def groups(self) -> int:
        return self.types.groups if self.types else 1

    @property
    def most_tried(self) -> int:
        return len(self.splits) + 1

    @property
    def verdict(self) -> str:
        if self.obstacle:
            return (
                "These data cannot tell whether there are distinct strategies: that takes "
                f"{self.obstacle}."
            )
        if self.types:
            return f"There are {IN_WORDS[self.groups]} distinct strategies."
        amounts = {"people": len(self.people), "fixations": self.fixations}
        scarce = " and ".join(name for name, ample in _AMPLE.items() if amounts[name] < ample)
        doubt = f", though with so few {scarce} only very distinct ones would show"
        return f"No distinct strategies were found{doubt * bool(scarce)}."

    @property
    def method(self) -> str:
        if self.obstacle:
            return f"Distinct types were not looked for, since that takes {self.obstacle}."
        return (
            "To count distinct types, each participant was described by the principal components "
            f"of their shares of starts and transitions among up to {REGIONS} states an image, "
            f"fitted to everyone. Gaussian mixtures of 2 to {self.most_tried} groups were fitted "
            f"to these. Groups counted as distinct if each had {SMALLEST_TYPE} or more members; if "
            f"midway between every two there were at most {MOST_BETWEEN:.0%} as many people as at "
            f"the sparser centre, with a binomial chance of at most {CHANCE_FOR_TWO} for two "
            f"groups or {CHANCE_FOR_MORE} for more; and if two "
            f"halves of each participant’s trials agreed on their group (κ ≥ {LEAST_KAPPA}). "
            + (f"The most that did was {self.groups}." if self.types else "No number did.")
        )

    def agreement_with(self, labels: pd.Series) -> float:
        """The share of people whom other groups put where the types do, however numbered."""
        from scipy.optimize import linear_sum_assignment

        assert self.types
        overlap = pd.crosstab(self.types.labels, labels[list(self.people)].to_numpy()).to_numpy()
        return float(overlap[linear_sum_assignment(overlap, maximize=True)].sum() / len(labels))


@cached
def count_types(scanpaths: Scanpaths, seed: int = 0) -> TypeCount:
    codes, names = scanpaths.table["participant"].factorize()
    people, fixations = tuple(names), int(np.median(np.bincount(codes, scanpaths.trials.lengths)))
    needs = {
        f"at least {_FEWEST_PEOPLE} people": len(people) >= _FEWEST_PEOPLE,
        "two or more trials a person": np.median(np.bincount(codes)) >= 2,
        f"at least {_FEWEST_FIXATIONS} fixations a person": fixations >= _FEWEST_FIXATIONS,
    }
    if lacking := [need for need, is_met in needs.items() if not is_met]:
        return TypeCount(people, fixations, obstacle=" and ".join(lacking[:2]))

    def moves_on(layout: tuple[tuple[str, ...], Integers]) -> Moves:
        (name,), places = layout
        image, trials = scanpaths.layouts[name][0], scanpaths.trials.take(places)
        priors = Priors.for_image(image.width, image.height, duration=trials.points.shape[1] > 2)
        return Moves.of(trials, codes[places], priors, seed)

    layouts = in_parallel(moves_on, scanpaths.by("layout"), "Looking for distinct types")
    splits = try_splits(Profiles(layouts, len(people)), MOST_GROUPS, seed)
    return TypeCount(people, fixations, tuple(splits))
