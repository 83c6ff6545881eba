"""Conditions ranked by one measure of one region."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from heatdash.analyses.conditions import Conditions, conditions_of
from heatdash.analyses.regions.trials import RegionTrials, Target, region_trials, target_of
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.core.arrays import Floats
from heatdash.errors import HeatdashError, require_choice
from heatdash.gaze.regions.measure import Measure, all_measures, measures_for
from heatdash.inference.clustered import OverallTest
from heatdash.inference.familywise import holm
from heatdash.inference.grouping import distinct_per_group, group_means
from heatdash.inference.repeated import (
    ConditionModel,
    fit_conditions,
    proportion_interval,
    rank_ranges,
)
from heatdash.inference.significance import ALPHA, UntestableError
from heatdash.inference.survival import restricted_times
from heatdash.study.timeline import clock_note

MOST_CONDITIONS = 100


@dataclass(frozen=True, eq=False)
class Ranking:
    """Values are in the measure's own unit, and shares run from 0 to 1.

    Attributes
    ----------
    conditions
        The winner first: level, people, trials, area, mean with its 95% interval (low, high),
        rank, and the best_rank and worst_rank that the pairwise tests leave open.
    pairs
        first (the better ranked), second, difference with its 95% interval, and Holm's p_value.
    people
        Each person's own mean: person, level, value.
    refusal
        Why there are no p-values, where there are none.
    horizon
        For a wait, the time up to which it is counted.
    """

    region: str
    measure_name: str
    factor: str | None
    conditions: pd.DataFrame
    pairs: pd.DataFrame
    people: pd.DataFrame
    overall: OverallTest | None
    design: str
    refusal: str
    adjusted_for: tuple[str, ...]
    horizon: float | None

    @property
    def measure(self) -> Measure:
        return all_measures()[self.measure_name]

    @property
    def person_count(self) -> int:
        return self.people["person"].nunique()


def rank_conditions(
    selection: Selection,
    region: str | None = None,
    by: str | None = None,
    measure: str = "looked",
    overlap: str = "every",
) -> Ranking:
    return _ranking(selection, target_of(selection, region, overlap), by, measure)


@cached
def _ranking(selection: Selection, target: Target, by: str | None, measure: str) -> Ranking:
    trials = region_trials(selection, target)
    require_choice("measure", measure, all_measures())
    available = measures_for(trials.hits.timeline.clock)
    if measure not in available:
        raise HeatdashError(
            f"{all_measures()[measure].label} is not given for this study. "
            f"{clock_note(selection.study)} Choose from: {', '.join(available)}.".replace("  ", " ")
        )
    ranking = rank(trials, conditions_of(selection, by), available[measure])
    names = np.array(selection.all_levels("participant"))
    return replace(ranking, people=ranking.people.assign(person=names[ranking.people["person"]]))


def rank(trials: RegionTrials, conditions: Conditions, measure: Measure) -> Ranking:
    values, conditions, kept = measured(trials, conditions, measure)
    count = len(conditions.levels)
    if count > MOST_CONDITIONS:
        raise HeatdashError(
            f"{conditions.factor} has {count:,} levels here, and up to {MOST_CONDITIONS} can be "
            "ranked. Narrow the filter."
        )
    horizon = None
    if measure.kind == "wait":
        values, horizon = restricted_waits(values, trials, conditions, kept)
    model = fit_conditions(values, conditions.codes, conditions.people, conditions.held)
    design, refusal = _design_or_refusal(conditions, model)
    p_values = np.full(len(model.pairs), np.nan) if refusal else holm(model.differences.p_values())

    better = -1 if measure.kind == "wait" else 1
    table = _means(model, conditions, measure).assign(
        area=group_means(trials.area[kept], conditions.codes)
    )
    table["rank"] = (
        (better * table["mean"].round(6)).rank(method="min", ascending=False).astype(int)
    )
    ahead = better * np.sign(model.differences.value) * (p_values <= ALPHA)
    table["best_rank"], table["worst_rank"] = rank_ranges(model.pairs, ahead, count)
    table = table.sort_values("rank", kind="stable")

    levels = np.array(conditions.levels)[conditions.codes]
    own = pd.DataFrame({"person": conditions.people, "level": levels, "value": values})
    return Ranking(
        region=trials.name,
        measure_name=measure.name,
        factor=conditions.factor,
        conditions=table.reset_index(drop=True),
        pairs=_pairs(model, table, p_values),
        people=own.groupby(["person", "level"], as_index=False).mean(),
        overall=None if refusal else model.overall,
        design=design,
        refusal=refusal,
        adjusted_for=model.adjusted_for,
        horizon=horizon,
    )


def measured(
    trials: RegionTrials, conditions: Conditions, measure: Measure
) -> tuple[Floats, Conditions, np.ndarray]:
    """The values that are not missing, their conditions, and which trials they are."""
    values = trials.values(measure)
    kept = ~np.isnan(values)
    if not kept.any():
        raise HeatdashError(
            f"No selected trial on an image with “{trials.name}” has a value for "
            f"{measure.label.lower()}. Widen the filter or the time window."
        )
    return values[kept], conditions.where(kept), kept


def restricted_waits(
    times: Floats, trials: RegionTrials, conditions: Conditions, kept: np.ndarray
) -> tuple[Floats, float]:
    """Waits that can be averaged, up to a time that half of every condition's trials reach."""
    timeline = trials.hits.timeline
    seen, watched = trials.hits.looked[kept], timeline.trial_end[kept] - timeline.origin
    horizon = float(pd.Series(watched).groupby(conditions.codes).median().min())
    values = np.empty_like(times)
    for rows in map(conditions.rows, range(len(conditions.levels))):
        values[rows] = restricted_times(times[rows], seen[rows], conditions.people[rows], horizon)
    return values, horizon


def _design_or_refusal(conditions: Conditions, model: ConditionModel) -> tuple[str, str]:
    if len(conditions.levels) == 1:
        return "", ""
    try:
        kind = conditions.scheme().kind
    except UntestableError as refusal:
        return "", str(refusal)
    if model.confounded_with:
        return kind, (
            f"The effect of {conditions.factor} cannot be told from that of "
            f"{' and '.join(model.confounded_with)}, so no p-value is given. Narrow the filter to "
            "levels that were shown alike."
        )
    return kind, ""


def _means(model: ConditionModel, conditions: Conditions, measure: Measure) -> pd.DataFrame:
    people = distinct_per_group(conditions.people, conditions.codes)
    trials = np.bincount(conditions.codes)
    low, high = model.means.interval()
    if measure.kind == "yes or no":
        low, high = proportion_interval(model.means, people, trials)
    values = pd.DataFrame({"mean": model.means.value, "low": low, "high": high})
    counts = pd.DataFrame({"level": conditions.levels, "people": people, "trials": trials})
    return counts.join(values.clip(0, 1 if measure.in_percent else None))


def _pairs(model: ConditionModel, ranked: pd.DataFrame, p_values: Floats) -> pd.DataFrame:
    places = np.argsort(ranked.index)[model.pairs]
    turn = np.where(places[:, 0] < places[:, 1], 1, -1)
    first, second = np.sort(places, axis=1).T
    low, high = np.sort(turn * np.array(model.differences.interval()), axis=0)
    levels = ranked["level"].to_numpy()
    columns = {
        "first": levels[first],
        "second": levels[second],
        "difference": turn * model.differences.value + 0,
        "low": low,
        "high": high,
        "p_value": p_values,
    }
    return pd.DataFrame(columns).iloc[np.lexsort([second, first])].reset_index(drop=True)
