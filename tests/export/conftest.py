import pytest

from heatdash.simulation import simulate_waterpipe


@pytest.fixture
def study(empty_home):
    return simulate_waterpipe(participants=6)
