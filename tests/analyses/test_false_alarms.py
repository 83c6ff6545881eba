"""A short run of benchmarks/false_alarms.py."""

import pytest

from benchmarks import large_false_alarms, null_studies
from benchmarks.false_alarms import outcomes
from heatdash.analyses import terms
from tests.alarm_limit import MOST_ALARMS, STUDIES

PAGES = ["Overall", "Share", "Share curve", "Moves"]
REGIONS = ["Looked", "Dwell", "Share", "Fixations", "Visits", "First look"]
RUNS = {
    "The same, 25% of trials missing": [*REGIONS, "Share, any pair", "Linear", "Any contrast"],
    "The same, 25% missing": [*REGIONS, "Share curve", "Distance curve", "Moves"],
    "2 to 10 of 18 trials at one level": ["Looked", "First look", "Share curve", "Distance curve"],
    "`faces`, unbalanced trial factor": [*PAGES, "Distance curve", "Plan", "Transitions"],
    "`faces`, attribute missing in 6 of 32": [*PAGES, "Prediction", "Transitions"],
    "`faces`, rare looks, within": ["Looked", "Share", "First look"],
    "`scenes`, 12 by a coin, 20% missing": [
        *PAGES,
        "Spread",
        "Any cell",
        "Interaction",
        "Transitions",
    ],
    "`scenes`, counterbalanced images": [*PAGES, "Transitions"],
    "`scenes`, 12 adverts in two versions": ["Dwell", "Linear", "Logistic"],
}


@pytest.fixture(autouse=True)
def _smaller_pool(monkeypatch):
    monkeypatch.setattr(null_studies, "PEOPLE", 120)


@pytest.mark.parametrize("design", RUNS)
def test_null_studies_rarely_raise_an_alarm(design, request):
    if design in null_studies.REAL:
        request.getfixturevalue("shared")
    found = outcomes(design, STUDIES, RUNS[design])
    assert sorted(found) == sorted(RUNS[design])
    assert found.notna().mean().min() > 0.95, "a test was seldom made"
    assert found.sum().max() <= MOST_ALARMS, found.sum().to_dict()


def test_the_same_tests_find_a_planted_effect(shared):
    assert outcomes("`scenes`, counterbalanced images", 10, PAGES, planted=True).mean().min() >= 0.7


def test_taking_sampled_images_for_fixed_ones_would_be_noticed(shared, monkeypatch):
    monkeypatch.setattr(terms, "_sampled", lambda *_: ())
    assert outcomes("`scenes`, 12 by a coin, 20% missing", 40, PAGES).sum().min() > 10


@pytest.mark.parametrize("design", [*large_false_alarms.OF_CONDITIONS, *large_false_alarms.OF_MAPS])
def test_what_a_large_study_uses_rarely_raises_an_alarm(design, shared):
    assert large_false_alarms.alarms(design, STUDIES).max() <= MOST_ALARMS
