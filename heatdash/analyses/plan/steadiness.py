"""How does the mean map steady as people are added?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash import progress
from heatdash.analyses.estimation import estimate_maps
from heatdash.analyses.means import mean_map
from heatdash.analyses.references import reference
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.core.arrays import Floats
from heatdash.core.sphere import root_products
from heatdash.errors import HeatdashError
from heatdash.inference.grouping import combine, rows_of_each
from heatdash.inference.significance import UntestableError
from heatdash.inference.steadiness import STUDIES, steadiness
from heatdash.study.model import Stimulus
from heatdash.words import counted

SIZES = np.array([2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200])
TOLERANCE = 0.15  # radians
MOST_LEVELS = 8
EVERYONE = "All maps"
_PEOPLE_AT_A_TIME = 50


@dataclass(frozen=True, eq=False)
class MeanSteadiness:
    """`curves` has a row for each level and number of people, with the median distance and its
    range, in radians. `table` has the medians, a column a level."""

    factor: str | None
    tolerance: float
    sentence: str
    curves: pd.DataFrame
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


@dataclass(frozen=True, eq=False)
class GrowingMean:
    """The means of the first few people in a random order."""

    people: list[int]
    means: list[Floats]
    images: list[Stimulus]
    references: list[str]


def mean_steadiness(
    selection: Selection, by: str | None = None, *, tolerance: float = TOLERANCE, seed: int = 0
) -> MeanSteadiness:
    """`tolerance` is the distance from the population's mean that counts as steady."""
    if not 0 < tolerance < np.pi / 2:
        raise HeatdashError(f"The tolerance is a distance from 0 to 1.57, not {tolerance:g}.")
    table, pilots, notes = _errors(selection, by, seed)
    curves = {level: rows["Distance"].to_numpy() for level, rows in table.groupby("Level")}
    hardest = max(curves, key=lambda level: _people_for(curves[level], tolerance))
    needed = round(_people_for(curves[hardest], tolerance))
    which = "the mean map" if len(curves) == 1 else f"the least steady mean map, {hardest},"
    now = _distance_at(curves[hardest], pilots[hardest])
    sentence = (
        f"About {needed:,} people bring {which} within {tolerance:g} radians of the population’s; "
        f"with this pilot’s {pilots[hardest]} it is typically {now:.2f} away."
    )
    notes = [
        f"Lines are the median of {STUDIES} studies drawn from the pilot, and bands the middle "
        "80%. Two maps with nothing in common are 1.57 radians apart.",
        *notes,
    ]
    medians = table.pivot(index="People", columns="Level", values="Distance")[list(pilots)]
    wide = medians.rename_axis(columns=None).reset_index(allow_duplicates=True)
    done = (
        "The sampling error of the Karcher mean was estimated from "
        f"{STUDIES} resamples of participants at each sample size (seed {seed})."
    )
    return MeanSteadiness(by, tolerance, sentence, table, wide, notes, [done])


def _distance_at(curve: Floats, people: Floats | int) -> Floats:
    """Along the curve and beyond it, the distance falls about with the root of the people."""
    return np.interp(people, SIZES, curve * np.sqrt(SIZES)) / np.sqrt(people)


def _people_for(curve: Floats, tolerance: float) -> float:
    people = np.arange(SIZES[0], SIZES[-1])
    near_enough = people[_distance_at(curve, people) <= tolerance]
    return near_enough[0] if len(near_enough) else SIZES[-1] * (curve[-1] / tolerance) ** 2


def growing_mean(selection: Selection, seed: int = 0) -> GrowingMean:
    everyone = np.random.default_rng(seed).permutation(
        selection.table["participant"].unique().tolist()
    )
    people = np.unique(np.geomspace(1, len(everyone), 5).round().astype(int)).tolist()
    groups = [selection.where({"participant": everyone[:size]}) for size in people[:-1]] + [
        selection
    ]
    means = [mean_map(group).density for group in groups]
    titles = [f"Mean of {counted(size, 'person', 'people')}" for size in people]
    references = [reference("mean", *pair) for pair in zip(groups, titles, strict=True)]
    return GrowingMean(people, means, selection.images(), references)


@cached
def _errors(
    selection: Selection, by: str | None, seed: int
) -> tuple[pd.DataFrame, dict[str, int], list[str]]:
    levels = selection.levels(by) if by else pd.Categorical([EVERYONE] * len(selection))
    groups = pd.Series(levels).groupby(levels, observed=True).indices
    if len(groups) > MOST_LEVELS:
        raise HeatdashError(
            f"{by} has {len(groups)} levels, and {MOST_LEVELS} can be shown. Narrow the filter."
        )
    tables, pilots, refusals = [], {}, []
    for done, (level, rows) in enumerate(groups.items()):
        with progress.part(done / len(groups), (done + 0.5) / len(groups)):
            gram = root_products(_one_a_person(selection, rows))
        try:
            with progress.part((done + 0.5) / len(groups), (done + 1) / len(groups)):
                found = steadiness(gram, SIZES, seed=seed)
        except UntestableError as refusal:
            refusals.append(f"{level}: {refusal}")
            continue
        pilots[level] = len(gram)
        columns = {"People": SIZES, "Distance": found.median, "Low": found.low, "High": found.high}
        tables.append(pd.DataFrame({"Level": level, **columns}))
    if not tables:
        raise UntestableError(refusals[0])
    if sum(pilots.values()) < len(selection) and not refusals:
        refusals.append("A person’s several maps at a level are averaged first.")
    return pd.concat(tables, ignore_index=True), pilots, refusals


def _one_a_person(selection: Selection, rows: np.ndarray) -> Floats:
    """Made for a few people at a time, since all maps of a large study take gigabytes."""
    own = [rows[its] for its in rows_of_each(combine(selection.levels("participant").codes[rows]))]
    means = []
    for first in range(0, len(own), _PEOPLE_AT_A_TIME):
        batch = own[first : first + _PEOPLE_AT_A_TIME]
        with progress.listening(None):
            maps = estimate_maps(selection.sources.take(np.concatenate(batch)))
        parts = np.split(maps, np.cumsum(list(map(len, batch)))[:-1])
        means += [part.mean(axis=0, dtype=float) for part in parts]
        progress.report(len(means) / len(own), "Averaging each person’s maps")
    return np.array(means)
