import pytest

from heatdash.analyses.evidence import percent


@pytest.mark.parametrize(
    ("share", "text"), [(0.256, "26%"), (-0.042, "−4.2%"), (-0.0001, "0.0%"), (-0.0, "0%")]
)
def test_a_share_has_a_true_minus_sign_and_a_zero_has_none(share, text):
    assert percent(share) == text
