"""A short run of benchmarks/calibration.py."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.calibration import DESIGNS, INTERACTIONS, Null, false_alarms, rates
from benchmarks.population import crossed, draw_maps, pull

TESTS = ["Overall", "Spread", "Any cell"]


@pytest.mark.parametrize("design", DESIGNS | INTERACTIONS)
def test_false_alarms_are_rare(design):
    simulations = 25 if "of 40 trials" in design else 80
    found = rates(design, simulations, TESTS)
    assert (found * simulations <= binom.ppf(0.999, simulations, 0.05)).all(), found.to_dict()


def test_the_same_tests_do_raise_an_alarm_where_there_is_an_effect():
    rng, table = np.random.default_rng(0), crossed(24, a=3)
    effect = Null(table, draw_maps(table, rng, pull(4.0 * (table.a == 1))), "a")
    assert false_alarms(effect, rng, TESTS) == dict.fromkeys(TESTS, True)
