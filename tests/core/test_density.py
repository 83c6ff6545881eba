import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import median_abs_deviation, norm

import heatdash as hd
from heatdash.core.bandwidth import improved_sheather_jones, silverman
from heatdash.core.density import attention_threshold, centres_of_attention


def equation_9(points, widths, grid, weights=None):
    """Every point's three kernels on each axis, at every cell, with nothing cut off."""
    centres = (np.arange(grid) + 0.5) / grid
    density = np.zeros((grid, grid))
    for point, weight in zip(
        points, np.ones(len(points)) if weights is None else weights, strict=True
    ):
        across, down = (
            norm.pdf(centres[:, None], [-at, at, 2 - at], width).sum(axis=1)
            for at, width in zip(point, widths, strict=True)
        )
        kernel = np.outer(down, across)
        density += weight * kernel / kernel.sum()
    return density / density.mean()


def gaze(seed, fixations=6, samples=20):
    random = np.random.default_rng(seed)
    centres = np.repeat(random.uniform(0, 1, (fixations, 2)), samples, axis=0)
    return np.clip(centres + random.normal(0, 0.01, centres.shape), 0, 1)


@given(
    seed=st.integers(0, 1000),
    widths=st.tuples(st.floats(0.002, 0.8), st.floats(0.002, 0.05)),
    grid=st.sampled_from([32, 100, 177]),
)
def test_maps_equal_a_direct_sum_of_equation_9(seed, widths, grid):
    points = gaze(seed, samples=5)
    (density,) = hd.heat_maps([points], grid, widths)
    assert density.mean() == pytest.approx(1, abs=1e-12)
    assert hd.distance(density, equation_9(points, widths, grid)) < 0.001


def test_silverman_maps_equal_a_direct_sum_in_every_batch():
    points = [gaze(seed, fixations=1 + seed % 5) for seed in range(120)]
    maps = hd.heat_maps(points)
    for index in (0, 47, 48, 119):
        rule = median_abs_deviation(points[index]) / 0.6745 * len(points[index]) ** (-1 / 6)
        direct = equation_9(points[index], np.maximum(rule, 0.0025), 100)
        assert hd.distance(maps[index], direct) < 0.001


def test_weights_scale_each_points_share():
    points, weights = gaze(1, samples=1), np.array([100, 250, 0, 80, 900, 40])
    (density,) = hd.heat_maps([points], bandwidth=(0.03, 0.04), weights=[weights])
    assert hd.distance(density, equation_9(points, (0.03, 0.04), 100, weights)) < 0.001


@pytest.mark.parametrize("bandwidth", ["silverman", "isj", (1e-9, 1e-9)])
@pytest.mark.parametrize("samples", [1, 600], ids=["one sample", "a stare"])
def test_gaze_without_spread_lands_on_its_cell(bandwidth, samples):
    (density,) = hd.heat_maps([np.tile([0.255, 0.805], (samples, 1))], bandwidth=bandwidth)
    assert density[80, 25] / density.sum() > 0.99


def test_lost_and_off_image_points_are_dropped_not_clamped():
    points = gaze(2)
    dirty = np.vstack([[np.nan, 0.5], points, [1.2, 0.5], [0.5, -0.01]])
    clean, cleaned = hd.heat_maps([points, dirty])
    assert np.array_equal(clean, cleaned)


@pytest.mark.parametrize("rule", [silverman, improved_sheather_jones])
def test_rules_find_the_optimal_bandwidth_of_a_normal(rule):
    spread, count = np.array([0.02, 0.06]), 20_000
    points = np.random.default_rng(0).normal(0.5, spread, (count, 2))
    assert rule(points.T, count) == pytest.approx(spread * count ** (-1 / 6), rel=0.08)


def test_sheather_jones_follows_the_modes_where_silverman_follows_the_spread():
    random = np.random.default_rng(0)
    points = random.choice([0.2, 0.8], (4000, 1)) + random.normal(0, 0.02, (4000, 2))
    optimum_for_each_mode = 0.02 * 2000 ** (-1 / 6)
    assert improved_sheather_jones(points.T, 4000) == pytest.approx(optimum_for_each_mode, rel=0.15)
    assert np.all(silverman(points.T, 4000) > 5 * optimum_for_each_mode)


def test_a_normals_densest_share_and_centre():
    (density,) = hd.heat_maps([[[0.4, 0.55]]], 256, (0.05, 0.08))
    # A bivariate normal holds the share s above (1 − s) times its peak.
    assert attention_threshold(density, 0.8) / density.max() == pytest.approx(0.2, abs=0.005)
    assert centres_of_attention(density[None])[0] == pytest.approx([0.4, 0.55], abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": []}, "list of arrays"),
        ({"points": np.zeros((5, 2))}, r"shape \(n, 2\)"),
        ({"points": [[[0.5, 0.5]], [[640, 512]]]}, r"points\[1\].*Divide pixels"),
        ({"grid": 1000}, "from 32 to 256, not 1000"),
        ({"bandwidth": "scott"}, "“scott”.*silverman, isj"),
        ({"bandwidth": (0, 0.1)}, "two positive numbers"),
        ({"weights": [[1, 2]]}, "one weight for each point"),
        ({"weights": [[-1]]}, "not negative"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(hd.HeatdashError, match=message):
        hd.heat_maps(**{"points": [[[0.5, 0.5]]], **arguments})


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16])
def test_the_centre_of_attention_does_not_depend_on_the_type_of_number(dtype):
    maps = np.tril(np.full((1, 64, 48), 200)).astype(dtype)
    expected = centres_of_attention(maps.astype(float))
    np.testing.assert_allclose(centres_of_attention(maps), expected, rtol=1e-6)
