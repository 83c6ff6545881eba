import numpy as np
import pytest

from heatdash.analyses.selection import Selection
from heatdash.analyses.time.curves import distance_over_time, share_over_time
from heatdash.errors import HeatdashError
from heatdash.simulation import planted, simulate_waterpipe
from tests.region_studies import IN, OUT, small_study


@pytest.fixture(scope="module")
def simulated():
    return Selection(simulate_waterpipe())


def assert_planted_period(periods):
    assert sorted(periods["first"]) == sorted(planted.GRAPHIC_LABELS)
    assert set(periods["second"]) == {"Text"}
    start, end = planted.HOLD_PERIOD_MS
    assert periods["start"].between(start - 200, start + 600).all()
    assert periods["end"].between(end - 600, end + 200).all()
    assert (periods["low"] > 0).all()


def test_the_share_curves_part_in_the_planted_period(simulated):
    assert_planted_period(share_over_time(simulated, "warning label", "label").periods)


def test_the_maps_part_in_the_planted_period_and_are_together_before_it(simulated):
    result = distance_over_time(simulated.where({"placement": "Stem"}), "label", permutations=499)
    assert_planted_period(result.periods)
    assert result.curves.query("end <= 1400")["low"].max() == 0


def test_curves_cover_the_time_window_only(simulated):
    curves = share_over_time(simulated.with_settings(window_ms=(1000, 2000))).curves
    assert (curves["start"].min(), curves["end"].max()) == (1000, 2000)


def test_a_difference_that_changes_sign_is_two_periods(tmp_path):
    early, late = [(IN, 0, 200), (OUT, 200, 300)], [(OUT, 0, 200), (IN, 200, 300)]
    trials = [(f"P{n}", *its) for n in range(12) for its in (("a.png", early), ("b.png", late))]
    periods = share_over_time(Selection(small_study(tmp_path, trials)), by="stimulus").periods
    assert periods[["first", "start", "end"]].values.tolist() == [
        ["a.png", 0, 200],
        ["b.png", 200, 500],
    ]
    assert periods["effect"].tolist() == pytest.approx([1, 1])


def test_too_few_people_get_curves_and_a_reason_but_no_test(tmp_path):
    trials = [(f"P{n}", image, [(IN, 0, 500)]) for n in range(3) for image in ("a.png", "b.png")]
    result = distance_over_time(Selection(small_study(tmp_path, trials)), "stimulus")
    assert np.allclose(result.curves["value"], 0, atol=1e-3)
    assert result.tested_pairs == 0
    assert "too few people" in result.refusals[0]


def test_too_many_conditions_are_refused(simulated):
    with pytest.raises(HeatdashError, match="up to 6 conditions"):
        share_over_time(simulated, by="stimulus")
