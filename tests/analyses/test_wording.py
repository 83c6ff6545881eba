import pytest

from heatdash.analyses.wording import percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.256, "26%"), (-0.042, "−4.2%"), (0.0042, "0.42%"), (-0.00001, "0.00%"), (-0.0, "0%")],
)
def test_a_share_has_a_true_minus_sign_and_a_zero_has_none(share, text):
    assert percent(share) == text
