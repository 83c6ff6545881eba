import numpy as np
import pytest

from benchmarks.resemblance import describe_real, describe_simulated
from heatdash.simulation import simulate_waterpipe

PERCENTILES = (10, 25, 50, 75, 90)


@pytest.fixture(scope="module")
def built_in(study):
    return describe_simulated(study)


@pytest.fixture(scope="module", params=["the built-in study", "eight other seeds together"])
def simulated(request, built_in):
    """A single other seed may miss these limits: its 66 people are a sample too."""
    if request.param == "the built-in study":
        return built_in
    each = [describe_simulated(simulate_waterpipe(seed=seed)) for seed in range(101, 109)]
    return {measure: np.concatenate([one[measure] for one in each]) for measure in built_in}


@pytest.fixture(scope="module")
def real(shared):
    return describe_real()


def test_karcher_variances_lie_within_those_of_table_3(built_in):
    variances = built_in["Karcher variance"]
    assert len(variances) == 36
    assert 0.606 <= variances.min() < variances.max() <= 0.925


@pytest.mark.parametrize("measure", ["bandwidth in x", "bandwidth in y"])
def test_bandwidths_are_like_the_real_ones(simulated, real, measure):
    ours, theirs = (np.percentile(each[measure], PERCENTILES) for each in (simulated, real))
    np.testing.assert_allclose(ours, theirs, rtol=0.35)


@pytest.mark.parametrize("measure", ["distance, same placement", "distance, other placement"])
def test_distances_are_like_the_real_ones(simulated, real, measure):
    ours, theirs = (np.percentile(each[measure], PERCENTILES) for each in (simulated, real))
    np.testing.assert_allclose(ours, theirs, atol=0.08)


@pytest.mark.parametrize(
    "measure", ["Karcher variance", "R² of placement", "adjusted Rand of k-means"]
)
def test_spread_and_separation_are_like_the_real_ones(simulated, real, measure):
    assert simulated[measure].mean() == pytest.approx(real[measure].mean(), rel=0.1)
