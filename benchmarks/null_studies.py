"""Studies in which the factor "a" has no effect, drawn from real and simulated trials.

Each is a table of trials. Its index is the row in the pool, and `moved` marks the trials that have
the planted effect for another reason.
"""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import trial_pools
from benchmarks.trial_pools import Pool

PEOPLE = 400
CENTRE, MOUTH = (0.35, 0.35, 0.65, 0.65), (0.34, 0.62, 0.66, 0.83)
SPECK = 0.42, 0.7, 0.58, 0.76


@dataclass
class Null:
    """`only` names the pages whose null hypothesis holds, if not all."""

    pool: Pool
    trials: pd.DataFrame
    image_factors: list = field(default_factory=list)
    trial_factors: list = field(default_factory=list)
    only: tuple = ()
    continuous: bool = False


def drawn(pool, rng, people=None, images=None, **levels):
    """The trials at these levels of people and images drawn at random, who are numbered afresh."""
    trials = pool.trials
    for name, kept in levels.items():
        trials = trials[trials[name].isin(kept)]
    codes = {name: pd.factorize(column, sort=True)[0] for name, column in trials.items()}
    table = pd.DataFrame(codes, trials.index).assign(moved=False)
    for name, count in ("participant", people), ("stimulus", images):
        table[name] = rng.permutation(table[name].max() + 1)[table[name]]
        table = table[table[name] < (count or np.inf)]
    return table


def thinned(trials, rng, missing):
    return trials[rng.random(len(trials)) >= missing]


def dealt(trials, rng):
    """Labels dealt afresh. The pool's own differ by chance, and every study would share that."""
    label = trials.groupby(["participant", "pipe"]).label.transform(rng.permutation)
    return trials.assign(a=label, stimulus=3 * trials["pipe"] + label)


def within(rng, missing=0):
    pool = trial_pools.simulated(PEOPLE)
    trials = dealt(drawn(pool, rng, 24, pipe=["Brass", "Steel"], placement=["Hose"]), rng)
    return Null(pool, thinned(trials, rng, missing), ["a", "pipe"])


def between(rng, missing=0):
    pool = trial_pools.simulated(PEOPLE)
    trials = thinned(drawn(pool, rng, 32, pipe=["Brass"], placement=["Bowl", "Hose"]), rng, missing)
    return Null(pool, trials.assign(a=trials.participant < 12))


def latin_square(rng):
    pool = trial_pools.simulated(PEOPLE)
    trials = dealt(drawn(pool, rng, 24, placement=["Hose"], label=["Lung", "Text"]), rng)
    return Null(
        pool, trials[(trials.participant + trials["pipe"] + trials.a) % 2 == 0], ["a", "pipe"]
    )


def opposite_effects(rng):
    """The planted effect of the label, turned round in a random half of the people."""
    pool = trial_pools.simulated(PEOPLE, effects=True)
    trials = drawn(pool, rng, 24, placement=["Stem"], label=["Mouth", "Text"])
    turned = (rng.random(24) < 0.5)[trials.participant]
    trials = trials.assign(a=trials.label ^ turned, stimulus=trials["pipe"])
    return Null(pool, trials, trial_factors=["a"], only=("Regions", "Time"))


def one_level_apart(rng):
    """Of three levels, one draws some people and the other two draw the rest, so that the levels'
    differences vary unequally."""
    pool = trial_pools.simulated(PEOPLE, effects=True)
    trials = drawn(pool, rng, 24, label=["Mouth", "Text"], pipe=["Brass", "Steel", "Copper"])
    a = trials.groupby(["participant", "label", "placement"])["pipe"].transform(rng.permutation)
    drawn_to_first = (rng.random(24) < 0.5)[trials.participant]
    trials = trials.assign(a=a, stimulus=trials.placement)
    return Null(
        pool,
        trials[trials.label == ((a == 0) != drawn_to_first)],
        trial_factors=["a"],
        only=("Regions",),
    )


def unequal_within(rng):
    """Of each person's 18 trials, 2 to 10 are at one level."""
    pool = trial_pools.simulated(PEOPLE)
    trials = drawn(pool, rng, 24, pipe=["Brass", "Steel"])
    few = 2 + rng.binomial(8, rng.beta(2, 3, 24))
    turn = trials.groupby("participant").trial.rank()
    return Null(pool, trials.assign(a=turn <= few[trials.participant]), trial_factors=["a"])


def unequal_between(rng):
    """Twelve people give 4 trials each, and twenty give 15."""
    pool = trial_pools.simulated(PEOPLE)
    trials = drawn(pool, rng, 32, pipe=["Brass", "Steel"])
    trials = trials.assign(a=trials.participant < 12)
    turn = trials.groupby("participant").trial.rank()
    return Null(pool, trials[turn <= np.where(trials.a, 4, 15)])


def faces(rng, people, trials_each, box=MOUTH):
    pool = trial_pools.real("faces", box)
    trials = drawn(pool, rng, people).sample(frac=1, random_state=rng)
    return pool, trials.groupby("participant").head(trials_each)


def shuffled_responses(rng):
    pool, trials = faces(rng, 20, 20)
    a = trials.groupby("participant").response.transform(rng.permutation)
    return Null(pool, trials.assign(a=a), trial_factors=["a"])


def unbalanced(rng):
    """Gaze depends on the task alone, which goes with the tested factor three times in four."""
    pool, trials = faces(rng, 20, 16)
    task = rng.random(len(trials)) < 0.5
    trials = trials.assign(task=task, moved=task, a=task ^ (rng.random(len(trials)) < 0.25))
    return Null(pool, trials, trial_factors=["task", "a"])


def missing_attribute(rng, continuous=False):
    """A fifth of the people have no value, and they do look differently."""
    pool, trials = faces(rng, 32, 6)
    values = rng.permutation(32) if continuous else rng.permutation(32) % 2
    a = np.where(np.arange(32) < 6, -1, values)[trials.participant]
    return Null(pool, trials.assign(a=a, moved=a < 0), continuous=continuous)


def rare_looks(rng, is_within):
    """A speck of the face, which one trial in fifteen reaches."""
    pool, trials = faces(rng, 32, 2 if is_within else 3, SPECK)
    if is_within:
        return Null(
            pool, trials.assign(a=trials.groupby("participant").cumcount()), trial_factors=["a"]
        )
    return Null(pool, trials.assign(a=trials.participant < 10))


def scenes(rng, images):
    pool = trial_pools.real("scenes", CENTRE)
    return pool, drawn(pool, rng, images=images)


def coin(rng, images, missing=0):
    pool, trials = scenes(rng, images)
    return Null(pool, thinned(trials.assign(a=trials.stimulus % 2), rng, missing), ["a"])


def coin_between(rng):
    """Each half of the people sees one half of the images."""
    pool, trials = scenes(rng, 24)
    trials = trials[trials.stimulus % 2 == trials.participant % 2]
    return Null(pool, trials.assign(a=trials.stimulus % 2), ["a"])


def coin_with_tastes(rng):
    """Each person is drawn to the region on one side of the coin, and which side is chance."""
    pool, trials = scenes(rng, 16)
    a = trials.stimulus % 2
    return Null(
        pool, trials.assign(a=a, moved=a == rng.integers(2, size=15)[trials.participant]), ["a"]
    )


def counterbalanced(rng):
    """Each image is seen under one level by half of the people, and under the other by the rest."""
    pool, trials = scenes(rng, 16)
    return Null(
        pool, trials.assign(a=(trials.stimulus + trials.participant) % 2), trial_factors=["a"]
    )


def versions(rng):
    """Twelve adverts in two versions, which are different photographs. Each person sees one."""
    pool, trials = scenes(rng, 24)
    trials = trials.assign(advert=trials.stimulus // 2, a=trials.stimulus % 2)
    trials = trials[(trials.advert + trials.participant) % 2 == trials.a]
    return Null(pool, trials, ["advert", "a"], only=("Regions",))


SIMULATED = {
    "Within, 24 people, 3 levels": within,
    "The same, 25% of trials missing": partial(within, missing=0.25),
    "Between, 12 and 20 people": between,
    "The same, 25% missing": partial(between, missing=0.25),
    "Latin square": latin_square,
    "Affected in opposite ways": opposite_effects,
    "The same, at one level of three": one_level_apart,
    "2 to 10 of 18 trials at one level": unequal_within,
    "12 people of 4 trials, 20 of 15": unequal_between,
}
REAL = {
    "`faces`, responses shuffled": shuffled_responses,
    "`faces`, unbalanced trial factor": unbalanced,
    "`faces`, attribute missing in 6 of 32": missing_attribute,
    "`faces`, score missing in 6 of 32": partial(missing_attribute, continuous=True),
    "`faces`, rare looks, within": partial(rare_looks, is_within=True),
    "`faces`, rare looks, between": partial(rare_looks, is_within=False),
    "`scenes`, 40 images split by a coin": partial(coin, images=40),
    "`scenes`, 12 by a coin, 20% missing": partial(coin, images=12, missing=0.2),
    "`scenes`, coin, between people": coin_between,
    "`scenes`, coin, people differ in effect": coin_with_tastes,
    "`scenes`, counterbalanced images": counterbalanced,
    "`scenes`, 12 adverts in two versions": versions,
}
DESIGNS = SIMULATED | REAL
