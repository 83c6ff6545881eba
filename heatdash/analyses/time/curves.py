"""Curves through the viewing time, and the periods in which two conditions differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heatdash import progress
from heatdash.analyses.conditions import Conditions, conditions_of
from heatdash.analyses.regions.trials import Target, region_trials, target_of
from heatdash.analyses.selection import Selection
from heatdash.analyses.time.windows import MOST_CONDITIONS, WindowMaps, moment_edges
from heatdash.cache import cached
from heatdash.core.arrays import Floats
from heatdash.errors import HeatdashError
from heatdash.gaze.regions.hits import Clock
from heatdash.inference.familywise import Familywise
from heatdash.inference.map_course import MapDistances, MapTest
from heatdash.inference.repeated import fit_conditions
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import ALPHA, UntestableError
from heatdash.inference.time_course import curve_test, mean_curve, runs_of

PERMUTATIONS = 1999
GRID = 32  # root maps of the usual kernel are smooth at this scale

Pair = tuple[int, int]
_PERIOD_COLUMNS = ["first", "second", "start", "end", "effect", "low", "high", "p_value"]


@dataclass(frozen=True, eq=False)
class TimeCurves:
    """Times are in milliseconds, or count fixations where the study has no times.

    Attributes
    ----------
    region
        Curves of the share of attention in this region, one a condition; or None for curves of
        the distance in radians, one a pair of conditions.
    curves
        A row for each curve and moment: curve (its name), start, end, value, and the pointwise
        95% band (low, high).
    periods
        Where two conditions differ after correction over all moments and pairs: first, second,
        start, end, the smallest p_value, and the effect with its 95% interval (low, high). The
        effect is how much higher the first's share is over the period, or the peak distance.
    refusals
        Why pairs were not tested.
    """

    clock: Clock
    factor: str | None
    region: str | None
    levels: tuple[str, ...]
    curves: pd.DataFrame
    periods: pd.DataFrame
    people: int
    tested_pairs: int
    design: str
    refusals: tuple[str, ...]


def pair_name(first: str, second: str) -> str:
    return f"{first} – {second}"


def share_over_time(
    selection: Selection,
    region: str | None = None,
    by: str | None = None,
    overlap: str = "every",
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> TimeCurves:
    return _share_curves(selection, target_of(selection, region, overlap), by, permutations, seed)


@cached
def _share_curves(
    selection: Selection, target: Target, by: str | None, permutations: int, seed: int
) -> TimeCurves:
    trials = region_trials(selection, target)
    timeline, conditions = trials.hits.timeline, conditions_of(selection, by).where(trials.drawn)
    require_few(conditions)
    edges = moment_edges(timeline)
    shares = trials.hits.shares(edges)[trials.drawn]
    curves = {}
    for code, level in enumerate(conditions.levels):
        rows = conditions.rows(code)
        mean, margin = mean_curve(shares[rows], conditions.people[rows])
        curves[level] = np.clip([mean, mean - margin, mean + margin], 0, 1)

    schemes, refusals = _schemes(conditions)
    periods = []
    for pair, scheme in schemes.items():
        test, direction = curve_test(shares, scheme, permutations=permutations, seed=seed)
        for run, p_value in surviving_runs(test, len(schemes), direction):
            effect = _difference(shares[:, run], conditions, pair)
            first, second = (conditions.levels[code] for code in pair)
            if effect[0] < 0:
                first, second, effect = second, first, -effect[[0, 2, 1]]
            periods.append((first, second, edges[run.start], edges[run.stop], *effect, p_value))
    return _result(
        timeline.clock, conditions, trials.name, edges, curves, periods, schemes, refusals
    )


@cached
def distance_over_time(
    selection: Selection, by: str, permutations: int = PERMUTATIONS, seed: int = 0
) -> TimeCurves:
    conditions, source = conditions_of(selection, by), WindowMaps.of(selection)
    require_few(conditions)
    if len(conditions.levels) < 2:
        raise HeatdashError(
            f"A distance needs two conditions, and {conditions.factor} has one level here. "
            "Widen the filter, or compare by another factor."
        )
    edges = moment_edges(source.timeline)
    schemes, refusals = _schemes(conditions)
    tests = {
        pair: MapTest(its, permutations=permutations, seed=seed) for pair, its in schemes.items()
    }
    distances = MapDistances(conditions.codes, conditions.people, seed)
    moments = []
    for roots in root_maps(source, edges):
        moments.append(distances.at(roots))
        for test in tests.values():
            test.add(roots)
    values = dict(zip(conditions.pairs, np.transpose(moments, (1, 2, 0)), strict=True))
    if np.isnan(moments).all():
        raise HeatdashError(
            "A distance between conditions needs at least three people in each. Widen the filter."
        )

    periods = []
    for pair, test in tests.items():
        for run, p_value in surviving_runs(test.result(), len(tests), np.isfinite(values[pair][0])):
            peak = values[pair][:, run.start + np.argmax(values[pair][0, run])]
            names = (conditions.levels[code] for code in pair)
            periods.append((*names, edges[run.start], edges[run.stop], *peak, p_value))
    levels = conditions.levels
    curves = {pair_name(levels[a], levels[b]): curve for (a, b), curve in values.items()}
    return _result(
        source.timeline.clock, conditions, None, edges, curves, periods, schemes, refusals
    )


def root_maps(source: WindowMaps, edges: Floats) -> Iterator[Floats]:
    """At each moment, every trial's root map, or NaN. It is zero where hardly anyone attends."""
    trials = np.arange(source.timeline.trial_count)
    for moment in range(len(edges) - 1):
        progress.report(moment / (len(edges) - 1), "Comparing moment by moment")
        with progress.listening(None):
            present, maps = source.between(edges[moment], edges[moment + 1], trials, GRID)
        maps = maps.reshape(len(maps), GRID**2)
        peaks = maps.max(axis=0, initial=0)
        maps *= np.where(peaks >= 1e-4 * peaks.max(), np.float32(GRID**-2), np.float32(0))
        roots = np.full((len(trials), GRID**2), np.nan, np.float32)
        roots[present] = np.sqrt(maps, out=maps)
        yield roots


def require_few(conditions: Conditions) -> None:
    if len(conditions.levels) > MOST_CONDITIONS:
        raise HeatdashError(
            f"Curves compare up to {MOST_CONDITIONS} conditions, and {conditions.factor} has "
            f"{len(conditions.levels):,} here. Choose some of them in the filter."
        )


def _schemes(conditions: Conditions) -> tuple[dict[Pair, Scheme], dict[Pair, str]]:
    schemes, refusals = {}, {}
    for pair in conditions.pairs:
        try:
            schemes[pair] = conditions.scheme(pair)
        except UntestableError as refusal:
            refusals[pair] = str(refusal)
    return schemes, refusals


def surviving_runs(
    test: Familywise, pairs: int, direction: ArrayLike = 1
) -> list[tuple[slice, float]]:
    """Runs of moments that survive Bonferroni's correction over the pairs as well.

    A run ends where `direction` changes.
    """
    p_values = test.p_values * pairs
    return [
        (run, p_values[run].min()) for run in runs_of(np.where(p_values <= ALPHA, direction, 0))
    ]


def _difference(shares: Floats, conditions: Conditions, pair: Pair) -> Floats:
    """The first condition's mean share less the second's, and its interval."""
    values = pd.DataFrame(shares).mean(axis="columns").to_numpy()
    kept = np.isin(conditions.codes, pair) & ~np.isnan(values)
    both = conditions.where(kept)
    difference = fit_conditions(values[kept], both.codes, both.people, both.held).differences
    return np.ravel([difference.value, *difference.interval()]).clip(-1, 1)


def _result(
    clock: Clock,
    conditions: Conditions,
    region: str | None,
    edges: Floats,
    curves: Mapping[str, Floats],
    periods: list[tuple],
    schemes: Mapping[Pair, Scheme],
    refusals: Mapping[Pair, str],
) -> TimeCurves:
    times = {"start": edges[:-1], "end": edges[1:]}
    parts = [
        pd.DataFrame({"curve": name, **times, "value": value, "low": low, "high": high})
        for name, (value, low, high) in curves.items()
    ]
    levels = conditions.levels
    reasons = [
        f"{levels[a]} and {levels[b]} were not tested. {reason}" if schemes else reason
        for (a, b), reason in refusals.items()
    ]
    return TimeCurves(
        clock=clock,
        factor=conditions.factor,
        region=region,
        levels=levels,
        curves=pd.concat(parts, ignore_index=True),
        periods=pd.DataFrame(periods, columns=_PERIOD_COLUMNS),
        people=conditions.person_count,
        tested_pairs=len(schemes),
        design=next((scheme.description for scheme in schemes.values()), ""),
        refusals=tuple(dict.fromkeys(reasons)),
    )
