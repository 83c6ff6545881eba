import numpy as np
import pandas as pd
import pytest


def assert_same(found, expected):
    """Two open studies hold the same gaze, images and tables."""
    found, expected = found.study, expected.study
    for table in ("trials", "design", "participants"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))
    for kind in ("samples", "fixations"):
        one, other = getattr(found, kind), getattr(expected, kind)
        assert (one is None) == (other is None)
        if one:
            np.testing.assert_array_equal(one.offsets, other.offsets)
            assert one.columns.keys() == other.columns.keys()
            for name, values in one.columns.items():
                np.testing.assert_allclose(values, other.columns[name], rtol=0, atol=1e-7)
    assert found.stimuli.keys() == expected.stimuli.keys()
    for name, one in found.stimuli.items():
        other = expected.stimuli[name]
        assert (one.width, one.height) == (other.width, other.height)
        assert one.pixels_per_degree == pytest.approx(other.pixels_per_degree)
        assert (one.path and one.path.read_bytes()) == (other.path and other.path.read_bytes())


def assert_differ(found, expected):
    with pytest.raises(AssertionError):
        assert_same(found, expected)
