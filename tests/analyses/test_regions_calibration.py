import pytest

from benchmarks.regions_calibration import Pools, rejection_rates

POOLS = Pools(120)


@pytest.mark.parametrize("design", ["within-missing", "between-missing", "unequal-within"])
def test_null_studies_rarely_raise_an_alarm(design):
    rates = rejection_rates(POOLS, design, 60)
    assert rates.notna().all(), "a test was never made"
    assert rates.max() <= 9 / 60, "a test at 5% passes this 999 times in 1,000"
    assert 0.01 < rates.mean() < 0.1
