"""A short run of benchmarks/calibration.py."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.calibration import DESIGNS, INTERACTIONS, Null, false_alarms, rates
from benchmarks.population import crossed, draw_maps, pull
from tests.alarm_limit import MOST_ALARMS, STUDIES

TESTS = ["Overall", "Spread", "Any cell"]
LARGE = [name for name in DESIGNS | INTERACTIONS if "of 40 trials" in name]


@pytest.mark.parametrize("design", [name for name in DESIGNS | INTERACTIONS if name not in LARGE])
def test_false_alarms_are_rare(design):
    found = rates(design, STUDIES, TESTS)
    assert (found * STUDIES).round().max() <= MOST_ALARMS, found.to_dict()


@pytest.mark.parametrize("design", LARGE)
def test_large_studies_of_unequal_trials_show_no_gross_excess(design):
    assert (rates(design, 25, TESTS) * 25 <= binom.ppf(0.999, 25, 0.05)).all()


def test_the_same_tests_do_raise_an_alarm_where_there_is_an_effect():
    rng, table = np.random.default_rng(0), crossed(24, a=3)
    effect = Null(table, draw_maps(table, rng, pull(4.0 * (table.a == 1))), "a")
    assert false_alarms(effect, rng, TESTS) == dict.fromkeys(TESTS, True)
