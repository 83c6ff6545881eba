import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.decomposition import PCA

import heatdash as hd
from heatdash.core.mean import mean_weights
from heatdash.core.sphere import to_roots


def random_maps(seed, count):
    """Peaked maps with empty cells, like real ones."""
    maps = np.random.default_rng(seed).gamma(0.3, size=(count, 6, 8))
    maps[maps < 0.05] = 0
    return maps / maps.mean(axis=(1, 2), keepdims=True)


def samples(smallest, largest):
    return st.builds(random_maps, st.integers(0, 10_000), st.integers(smallest, largest))


DISJOINT = np.eye(4).reshape(4, 2, 2) * 4


@given(samples(3, 8))
def test_distances_form_a_metric_that_ignores_scale(maps):
    distances = hd.distance_matrix(maps)
    assert np.array_equal(distances, distances.T)
    assert np.all(np.diag(distances) == 0)
    assert np.all(distances[:, :, None] <= distances[:, None, :] + distances[None] + 1e-12)
    assert distances[0, 1] == pytest.approx(np.arccos(np.sqrt(maps[0] * maps[1]).mean()))
    assert hd.distance_matrix(maps * 7) == pytest.approx(distances)


def test_distance_between_normals_is_the_angle_of_their_bhattacharyya_coefficient():
    a, b = hd.heat_maps([[[0.45, 0.5]], [[0.55, 0.5]]], bandwidth=(0.05, 0.05))
    assert hd.distance(a, b) == pytest.approx(np.arccos(np.exp(-(0.1**2) / (8 * 0.05**2))), 1e-4)


@given(samples(2, 2), st.floats(0, 1))
def test_geodesics_have_constant_speed(maps, t):
    a, b = maps
    between = hd.geodesic(a, b, t)
    assert between.mean() == pytest.approx(1)
    assert hd.distance(a, between) == pytest.approx(t * hd.distance(a, b), abs=1e-9)
    assert hd.distance(between, b) == pytest.approx((1 - t) * hd.distance(a, b), abs=1e-9)


@given(samples(2, 2))
def test_log_is_a_tangent_that_exp_undoes(maps):
    a, b = maps
    tangent = hd.log_map(a, b)
    assert np.mean(tangent * np.sqrt(a)) == pytest.approx(0, abs=1e-12)
    assert np.sqrt(np.mean(tangent**2)) == pytest.approx(hd.distance(a, b))
    assert hd.exp_map(a, tangent) == pytest.approx(b, abs=1e-9)


def test_tiny_distances_are_accurate():
    a, b = random_maps(0, 2)
    near = hd.geodesic(a, b, 1e-9)
    assert hd.distance_matrix([a, near])[0, 1] == pytest.approx(1e-9 * hd.distance(a, b), rel=1e-4)


@given(samples(1, 12))
def test_tangents_cancel_at_the_mean(maps):
    mean = hd.karcher_mean(maps)
    assert np.abs(np.mean([hd.log_map(mean.density, one) for one in maps], axis=0)).max() < 1e-7
    squares = [hd.distance(mean.density, one) ** 2 for one in maps]
    assert mean.variance == pytest.approx(np.mean(squares), abs=1e-12)
    assert hd.karcher_variance(hd.distance_matrix(maps)) == pytest.approx(mean.variance, abs=1e-12)


def test_mean_is_what_a_general_optimiser_finds():
    maps = random_maps(3, 7)

    def variance(root):
        return np.mean([hd.distance(root.reshape(6, 8) ** 2, one) ** 2 for one in maps])

    assert hd.karcher_mean(maps).variance == pytest.approx(minimize(variance, np.ones(48)).fun)


@pytest.mark.parametrize(("count", "modes"), [(9, None), (400, 5)])
def test_pca_equals_scikit_learns_on_the_tangent_vectors(count, modes):
    maps = random_maps(5, count)
    ours = hd.tangent_pca(maps, modes=modes)
    tangents = np.array([hd.log_map(ours.mean.density, one).ravel() for one in maps]) / np.sqrt(48)
    peer = PCA(modes or count - 1, svd_solver="full").fit(tangents)
    assert ours.variances == pytest.approx(peer.explained_variance_)
    assert ours.explained == pytest.approx(peer.explained_variance_ratio_)
    assert ours.directions == pytest.approx(peer.components_, abs=1e-7)
    assert ours.scores == pytest.approx(peer.transform(tangents), abs=1e-7)


@given(samples(3, 8))
def test_scores_lead_back_to_their_map(maps):
    pca = hd.tangent_pca(maps)
    assert pca.combine(pca.scores[0] / np.sqrt(pca.variances)) == pytest.approx(maps[0], abs=1e-6)


def test_a_negative_root_is_cut_not_squared():
    pca = hd.tangent_pca(DISJOINT[:2])
    beyond_the_end = np.sqrt(pca.variances[0]) - np.pi / 4
    assert sorted(pca.mode(0, 1).ravel()) == pytest.approx([0, 0, 0, 4])
    assert pca.share_cut([1]) == pytest.approx(np.sin(beyond_the_end) ** 2)


@pytest.mark.parametrize("count", [1, 5], ids=["a stratum of one", "equal maps"])
def test_maps_that_do_not_vary(count):
    maps = np.repeat(random_maps(6, 1), count, axis=0)
    distances = hd.distance_matrix(maps)
    assert not distances.any()
    assert hd.karcher_mean(maps).variance == hd.karcher_variance(distances) == 0
    assert hd.karcher_mean(maps).density == pytest.approx(maps[0])
    assert hd.geodesic(maps[0], maps[-1], 0.3) == pytest.approx(maps[0])
    assert not hd.log_map(maps[0], maps[-1]).any()
    assert not hd.mds(distances).coordinates.any()
    assert hd.tangent_pca(maps).scores.shape == (count, 0)
    with pytest.raises(hd.HeatdashError, match="no mode “0”"):
        hd.tangent_pca(maps).mode(0, 1)


@given(st.integers(0, 10_000), st.sampled_from([1, 30, 300]))
def test_the_mean_settles_where_few_maps_overlap(seed, power):
    random = np.random.default_rng(seed)
    kinds = random.random((random.integers(2, 30), 6, 6)) ** power
    maps = np.repeat(kinds, random.geometric(0.2, len(kinds)), axis=0)
    mean = hd.karcher_mean(maps)
    assert np.abs(np.mean([hd.log_map(mean.density, one) for one in maps], axis=0)).max() < 1e-8
    assert hd.karcher_variance(hd.distance_matrix(maps)) == pytest.approx(mean.variance)


def test_disjoint_maps():
    assert hd.distance_matrix(DISJOINT) == pytest.approx(np.pi / 2 * (1 - np.eye(4)))
    assert hd.geodesic(*DISJOINT[:2], 0.5).ravel() == pytest.approx([2, 2, 0, 0])
    mean = hd.karcher_mean(DISJOINT)
    assert mean.density == pytest.approx(np.ones((2, 2)))
    assert mean.variance == pytest.approx((np.pi / 3) ** 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hd.distance_matrix(np.ones((4, 4))), r"shape \(maps, y, x\)"),
        (lambda: hd.distance(np.ones((4, 4)), np.ones((5, 5))), "differ in size"),
        (lambda: hd.karcher_mean(np.zeros((2, 4, 4))), "not all zero"),
        (lambda: hd.karcher_mean(np.full((2, 4, 4), np.nan)), "finite"),
        (lambda: hd.geodesic(*DISJOINT[:2], 1.5), "cannot be 1.5"),
        (lambda: hd.karcher_variance([[0, 1], [0.5, 0]]), "symmetric"),
        (lambda: hd.mds(np.ones((2, 3))), "square"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(hd.HeatdashError, match=message):
        call()


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_the_mean_of_many_maps_is_the_one_that_their_distances_give(precision):
    maps = (np.random.default_rng(0).random((1300, 64, 64)) ** 8).astype(precision)
    roots = to_roots(maps)
    weights, distances = mean_weights(roots @ roots.T)
    mean = hd.karcher_mean(maps)
    assert mean.distances == pytest.approx(distances, abs=1e-8)
    assert mean.density.ravel() == pytest.approx((64 * weights @ roots) ** 2, rel=1e-7)
