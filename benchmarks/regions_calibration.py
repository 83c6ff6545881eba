"""How often the Regions and Time tests report an effect where there is none.

Each null study is drawn from 600 simulated people. The last design shuffles the responses of the
real faces study within each person, and needs ../shared.

    python -m benchmarks.regions_calibration [STUDIES_A_ROW] [DESIGN ...]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from benchmarks.timing import SHARED, empty_home
from heatdash.analyses.conditions import Conditions, conditions_of
from heatdash.analyses.regions.ranking import measured, restricted_waits
from heatdash.analyses.regions.trials import RegionTrials, region_trials, target_of
from heatdash.analyses.selection import Selection
from heatdash.analyses.time.curves import root_maps, surviving_runs
from heatdash.analyses.time.windows import WindowMaps, moment_edges
from heatdash.catalog import locate
from heatdash.core.arrays import gather
from heatdash.gaze.regions.hits import RegionHits
from heatdash.gaze.regions.measure import measures_for
from heatdash.gaze.regions.shapes import Region
from heatdash.inference.familywise import holm
from heatdash.inference.grouping import combine
from heatdash.inference.map_course import MapTest
from heatdash.inference.repeated import fit_conditions
from heatdash.inference.significance import ALPHA
from heatdash.inference.time_course import curve_test
from heatdash.simulation import simulate_waterpipe
from heatdash.study.regions import set_regions

POOL = 600
PERMUTATIONS = 299
COMPONENTS = 48


class Pool:
    """Trials to draw null studies from, with what can be worked out beforehand."""

    def __init__(self, selection: Selection, region: str) -> None:
        self.selection, self.region = (
            selection,
            region_trials(selection, target_of(selection, region)),
        )
        self.trials = selection.trials[
            ["participant", "stimulus", "trial", *selection.study.design]
        ]
        self.trials = self.trials.reset_index(drop=True)
        edges = moment_edges(self.region.hits.timeline)
        self.shares = self.region.hits.shares(edges)
        moments = root_maps(WindowMaps.of(selection), edges)
        self.roots = np.stack([leading_components(roots) for roots in moments], axis=1)

    def people(self, count: int, rng: np.random.Generator, **levels: list[str]) -> pd.DataFrame:
        """The trials at these levels of people drawn at random, who are numbered in `person`."""
        column = self.trials["participant"].array
        person = rng.permutation(len(column.categories))[column.codes]
        trials = self.trials[person < count].assign(person=person[person < count])
        for name, kept in levels.items():
            trials = trials[trials[name].isin(kept)]
        return trials

    def take(self, trials: np.ndarray) -> RegionTrials:
        whole = self.region.hits.timeline
        rows, offsets = gather(
            np.searchsorted(whole.trial, np.arange(whole.trial_count + 1)), trials
        )
        timeline = replace(
            whole,
            trial=np.repeat(np.arange(len(trials)), np.diff(offsets)),
            trial_end=whole.trial_end[trials],
            **{name: getattr(whole, name)[rows] for name in ("x", "y", "on_image", "start", "end")},
        )
        looks = RegionHits(timeline, self.region.hits.inside[rows])
        return RegionTrials(self.region.name, looks, self.region.area[trials])


def leading_components(roots: np.ndarray) -> np.ndarray:
    """Root maps in fewer numbers, with nearly the same inner products, for speed."""
    roots = roots.astype(np.float32)
    sample = np.nan_to_num(roots[:4000])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -COMPONENTS:]
    return np.pad(roots @ axes, [(0, 0), (0, COMPONENTS - axes.shape[1])])


@dataclass
class Pools:
    people: int

    @cached_property
    def plain(self) -> Pool:
        return Pool(self._simulated(effects=False), "warning label")

    @cached_property
    def planted(self) -> Pool:
        levels = {"placement": "Stem", "label": ["Mouth", "Text"]}
        return Pool(self._simulated(effects=True).where(levels), "warning label")

    @cached_property
    def faces(self) -> Pool:
        study = locate(SHARED / "studies" / "faces").open()
        set_regions(study, "face.png", [Region("mouth", "ellipse", ((110, 290), (210, 350)))])
        return Pool(Selection(study), "mouth")

    def _simulated(self, effects: bool) -> Selection:
        study = simulate_waterpipe(self.people, seed=1, rate_hz=50, effects=effects)
        return Selection(replace(study, samples=None, fingerprint=f"{study.fingerprint} fixations"))


Null = tuple[Pool, np.ndarray, Conditions]


def null(pool: Pool, trials: pd.DataFrame, labels: object, *held: str) -> Null:
    levels, codes = np.unique(np.asarray(labels).astype(str), return_inverse=True)
    others = {name: combine(trials[name].array.codes.astype(np.intp)) for name in held}
    people = trials["person"].to_numpy()
    return pool, trials.index.to_numpy(), Conditions("factor", tuple(levels), codes, people, others)


def within(pools: Pools, rng: np.random.Generator, missing: float = 0) -> Null:
    trials = pools.plain.people(24, rng, pipe=["Brass", "Steel"], placement=["Hose"])
    trials = trials[rng.random(len(trials)) >= missing]
    return null(pools.plain, trials, trials["label"], "pipe")


def between(pools: Pools, rng: np.random.Generator, missing: float = 0) -> Null:
    trials = pools.plain.people(32, rng, pipe=["Brass"], placement=["Bowl", "Hose"])
    trials = trials[rng.random(len(trials)) >= missing]
    return null(pools.plain, trials, trials["person"] < 12, "stimulus")


def latin_square(pools: Pools, rng: np.random.Generator) -> Null:
    trials = pools.plain.people(24, rng, placement=["Hose"], label=["Lung", "Text"])
    is_text = trials["label"] == "Text"
    trials = trials[(trials["person"] + trials["pipe"].array.codes + is_text) % 2 == 0]
    return null(pools.plain, trials, trials["label"], "pipe")


def unequal_within(pools: Pools, rng: np.random.Generator) -> Null:
    """Of each person's 36 trials, 3 to 19 are at one level."""
    trials = pools.plain.people(32, rng)
    few = 3 + rng.binomial(16, rng.beta(2, 3, 32))
    turn = trials["trial"].astype(int)
    return null(pools.plain, trials, turn <= few[trials["person"]])


def unequal_between(pools: Pools, rng: np.random.Generator) -> Null:
    """Twelve people give 8 trials each, and twenty give 30."""
    trials = pools.plain.people(32, rng)
    trials = trials[trials["trial"].astype(int) <= np.where(trials["person"] < 12, 8, 30)]
    return null(pools.plain, trials, trials["person"] < 12, "stimulus")


def opposite_effects(pools: Pools, rng: np.random.Generator) -> Null:
    """The planted effect of the label, turned round in a random half of the people."""
    pool = pools.planted
    trials = pool.people(24, rng)
    turned = (rng.random(24) < 0.5)[trials["person"]]
    return null(pool, trials, (trials["label"] == "Text") ^ turned, "pipe")


def shuffled_faces(pools: Pools, rng: np.random.Generator) -> Null:
    real = conditions_of(pools.faces.selection, "response")
    codes = pd.Series(real.codes).groupby(real.people).transform(rng.permutation).to_numpy()
    return pools.faces, np.arange(len(codes)), replace(real, codes=codes)


DESIGNS: dict[str, Callable[[Pools, np.random.Generator], Null]] = {
    "within": within,
    "within-missing": partial(within, missing=0.25),
    "between": between,
    "between-missing": partial(between, missing=0.25),
    "latin-square": latin_square,
    "opposite-effects": opposite_effects,
    "unequal-within": unequal_within,
    "unequal-between": unequal_between,
    "faces": shuffled_faces,
}


def false_alarms(pools: Pools, design: str, seed: int) -> dict[str, float]:
    """Which tests reject in one null study. One that was not made is NaN, and counts in no rate."""
    rng = np.random.default_rng([seed, *design.encode()])
    pool, trials, conditions = DESIGNS[design](pools, rng)
    region, alarms = pool.take(trials), {}
    for name, measure in measures_for(region.hits.timeline.clock).items():
        values, its, kept = measured(region, conditions, measure)
        if measure.kind == "wait":
            values, _ = restricted_waits(values, region, its, kept)
        model = fit_conditions(values, its.codes, its.people, its.held)
        alarms[name] = float(model.overall.p_value <= ALPHA) if model.overall else np.nan
        if name == "share":
            alarms["any pair"] = (holm(model.differences.p_values()) <= ALPHA).any()

    shares, roots = pool.shares[trials], pool.roots[trials]
    alarms["share curve"] = alarms["distance curve"] = False
    for scheme in map(conditions.scheme, conditions.pairs):
        of_shares, _ = curve_test(shares, scheme, permutations=PERMUTATIONS, seed=rng)
        of_maps = MapTest(scheme, permutations=PERMUTATIONS, seed=rng)
        for moment in roots.swapaxes(0, 1):
            of_maps.add(moment)
        for name, test in (("share curve", of_shares), ("distance curve", of_maps.result())):
            alarms[name] |= bool(surviving_runs(test, len(conditions.pairs)))
    return alarms


def rejection_rates(pools: Pools, design: str, studies: int) -> pd.Series:
    return pd.DataFrame(false_alarms(pools, design, seed) for seed in range(studies)).mean()


def main(studies: str = "1000", *designs: str) -> None:
    with empty_home():
        pools = Pools(POOL)
        for design in designs or DESIGNS:
            if design == "faces" and not SHARED.is_dir():
                print("faces: skipped, since ../shared is absent")
                continue
            rates = rejection_rates(pools, design, int(studies))
            shown = ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items())
            print(f"{design} ({studies} studies): {shown}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
