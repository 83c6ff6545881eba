"""Where on the image do two levels differ?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from heatdash.analyses.compare import methods
from heatdash.analyses.compare.places import area_table, part_of_image, points, region_at
from heatdash.analyses.compare.question import PERMUTATIONS, Hold, pose
from heatdash.analyses.evidence import evidence, p_text
from heatdash.analyses.means import mean_map
from heatdash.analyses.references import NamedMap, reference
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.errors import HeatdashError
from heatdash.inference.difference import Difference, difference_map
from heatdash.inference.grouping import Codes
from heatdash.inference.significance import UntestableError
from heatdash.study.regions import Regions, regions_of
from heatdash.words import counted

AREA_NOTE = (
    "Outlined areas survive correction for all the places tested: the chance of any false outline "
    "is 5%. An area is picked for its large difference, so expect somewhat less in a new study."
)


@dataclass(frozen=True, eq=False)
class Contrast:
    """`difference` is the first level less the second. Without a test it has no areas."""

    factor: str
    levels: tuple[str, str]
    means: tuple[NamedMap, NamedMap]
    difference: Difference
    sentence: str
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


def contrast(
    selection: Selection,
    factor: str,
    first: str,
    second: str,
    hold: Hold = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> Contrast:
    if first == second:
        raise HeatdashError("Choose two different levels to compare.")
    regions = regions_of(selection.study)
    return _contrast(selection, factor, first, second, hold, regions, permutations, seed)


@cached
def _contrast(
    selection: Selection,
    factor: str,
    first: str,
    second: str,
    hold: Hold,
    regions: Regions,
    permutations: int,
    seed: int,
) -> Contrast:
    question = pose(selection, factor, hold)
    maps, codes = question.selection.maps, (question.code_of(first), question.code_of(second))
    ones, others = (question.rows(code) for code in codes)
    done: list[str] = []
    try:
        scheme = question.scheme(codes)
    except UntestableError as refusal:
        change = maps[ones].mean(axis=0) - maps[others].mean(axis=0)
        people = len(np.unique(question.design.people[np.r_[ones, others]]))
        untested = np.full(change.shape, np.nan)
        found = Difference(change, untested, np.zeros(change.shape, int), (), people)
        names: list[str] = []
        sentence, notes = f"{refusal} The map only describes.", question.notes()
    else:
        found = difference_map(maps, scheme, permutations=permutations, seed=seed)
        found = found if codes[0] > codes[1] else found.times(-1)
        names = _names(found, question.selection, {first: ones, second: others}, regions)
        sentence = _sentence(found, names, first, second)
        notes = [AREA_NOTE, *question.notes(scheme)]
        done = [
            methods.cells(permutations, seed),
            *methods.shuffling(question, scheme),
            methods.INTERVALS,
        ]
    means = _mean_at(selection, factor, first), _mean_at(selection, factor, second)
    table = area_table(found, names)
    return Contrast(factor, (first, second), means, found, sentence, table, notes, done)


def _mean_at(selection: Selection, factor: str, level: str) -> NamedMap:
    own = selection.where({factor: level})
    # Its sources hold the whole study, which must not go into the cache with the result.
    return replace(mean_map(own), sources=None, reference=reference("mean", own))


def _names(
    found: Difference, selection: Selection, maps_at: dict[str, Codes], regions: Regions
) -> list[str]:
    """A region may lie elsewhere at the other level, and then the name says whose it is."""
    names = []
    for number, area in enumerate(found.areas, start=1):
        more, less = list(maps_at)[:: 1 if area.change > 0 else -1]
        own, other = (
            region_at(found.labels == number, selection, maps_at[level], regions)
            for level in (more, less)
        )
        if own is None:
            names.append(part_of_image(area.peak))
        else:
            names.append(own if own == other else f"place of {more}’s {own}")
    return names


def _sentence(found: Difference, names: list[str], first: str, second: str) -> str:
    if not found.areas:
        least = p_text(np.fmin.reduce(found.p_values, axis=None, initial=1))
        return (
            f"No single place differs between {first} and {second} by more than chance allows "
            f"(at best {least}; {counted(found.people, 'person', 'people')})."
        )
    area = found.areas[0]
    more, less = (first, second) if area.change > 0 else (second, first)
    interval = sorted(np.sign(area.change) * end for end in area.interval)
    return (
        f"The largest difference is at the {names[0]}: that area gets {points(abs(area.change))} "
        f"percentage points more of the attention with {more} than with {less} "
        f"{evidence(interval, points, area.p_value, found.people)}."
    )
