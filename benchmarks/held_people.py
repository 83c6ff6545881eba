"""False alarms of the tests of "Who uses which?" when an attribute is kept the same.

    python -m benchmarks.held_people [STUDIES]

In each null study a site drives the attribute, the strategy and both scores, which are otherwise
unrelated. The smaller level of the attribute has twice the spread.
"""

import sys
from contextlib import suppress

import numpy as np
import pandas as pd

from heatdash.analyses.correlation import correlation
from heatdash.analyses.strategies import between_people as tests
from heatdash.errors import HeatdashError
from heatdash.inference.significance import ALPHA


def alarms(people, seed, held=True):
    rng = np.random.default_rng([people, seed])
    site = pd.Series(rng.integers(3, size=people))
    attribute, strategy = ((rng.random(people) < 0.1 + 0.25 * site).rename(name) for name in "ab")
    gaze = (site + rng.normal(size=people) * (1 + attribute)).rename("gaze")
    score = (site + rng.normal(size=people)).rename("score")
    sites = pd.get_dummies(site * held, dtype=float)
    table = pd.concat([gaze, score], axis=1)
    calls = {
        "Membership": lambda: tests.adjusted_association(strategy, attribute, sites, site * held).p,
        "Difference": lambda: tests.adjusted_difference(attribute, gaze, sites).p,
        "Correlation": lambda: correlation(gaze, score, sites).p,
        "Regression": lambda: tests.hierarchical_regression(
            table, "score", [["gaze"]], sites
        ).steps.p[0],
    }
    found = dict.fromkeys(calls, np.nan)
    for name, call in calls.items():
        with suppress(HeatdashError):
            found[name] = float(call() <= ALPHA)
    return found


def outcomes(people, studies, held=True):
    return pd.DataFrame(alarms(people, seed, held) for seed in range(studies))


def main(studies="1000"):
    for people, held in (20, True), (60, True), (60, False):
        rates = (100 * outcomes(people, int(studies), held).mean()).round(1).to_dict()
        print(f"{people} people, site {'held' if held else 'ignored'}:", rates, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
