import pytest

from heatdash.simulation import simulate_with_truth


@pytest.fixture(scope="module")
def simulation():
    return simulate_with_truth()


@pytest.fixture(scope="module")
def study(simulation):
    return simulation[0]


@pytest.fixture(scope="module")
def truth(simulation):
    return simulation[1]
