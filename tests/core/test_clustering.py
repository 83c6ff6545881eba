import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, rand_score

import heatdash as hd
from heatdash.core.clustering import METHODS, agreement


@given(st.integers(0, 10_000), st.integers(2, 40))
def test_complete_linkage_equals_scipys_where_nothing_ties(seed, count):
    distances = pdist(np.random.default_rng(seed).random((count, 3)))
    tree = hd.cluster(squareform(distances), 1, method="complete").tree
    assert tree == pytest.approx(linkage(distances, "complete"))


@pytest.mark.parametrize("method", METHODS)
def test_planted_groups_are_found_largest_first(method):
    truth = np.repeat([1, 0, 2], [8, 12, 5])
    random = np.random.default_rng(0)
    points = [random.normal([0.3 + 0.2 * group, 0.5], 0.05, (60, 2)) for group in truth]
    found = hd.cluster(hd.distance_matrix(hd.heat_maps(points)), 3, method=method)
    assert found.labels.tolist() == truth.tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("apart", [0, np.pi / 2], ids=["equal maps", "disjoint maps"])
@pytest.mark.parametrize("clusters", [1, 3, 7])
def test_there_are_always_as_many_clusters_as_asked_for(method, apart, clusters):
    found = hd.cluster(apart * (1 - np.eye(7)), clusters, method=method)
    assert set(found.labels) == set(range(clusters))
    assert is_valid_linkage(found.tree)


def test_a_tie_goes_to_the_lower_mean_distance():
    # Three pairs, each two of which hold a pair of maps at 1.5. The last two are nearer on average.
    distances = np.kron([[0.1, 1.5, 1.5], [1.5, 0.2, 1.0], [1.5, 1.0, 0.3]], np.ones((2, 2)))
    distances[2, 4] = distances[4, 2] = 1.5
    np.fill_diagonal(distances, 0)
    found = hd.cluster(distances, 2, method="complete")
    assert found.labels.tolist() == [1, 1, 0, 0, 0, 0]
    assert found.tied


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abc")), min_size=1, max_size=30))
def test_rand_indices_equal_scikit_learns(pairs):
    labels, truth = zip(*pairs, strict=True)
    found = agreement(labels, truth)
    assert found.rand == pytest.approx(rand_score(truth, labels))
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(truth, labels))


def test_too_many_clusters():
    with pytest.raises(hd.HeatdashError, match="from 1 to 2 clusters, not 3"):
        hd.cluster(1 - np.eye(2), 3)


@pytest.mark.parametrize("count", [3, 30, 350, 1300])
def test_mds_recovers_points_of_the_plane_in_their_orientation(count):
    points = np.random.default_rng(0).random((count, 2))
    embedding = hd.mds(squareform(pdist(points)), align_to=points)
    assert embedding.stress < 1e-6
    assert embedding.coordinates == pytest.approx(points - points.mean(axis=0), abs=1e-6)


def test_mds_does_not_turn_with_the_order_of_the_rows():
    distances = squareform(pdist(np.random.default_rng(1).gamma(2, size=(40, 4))))
    reverse = hd.mds(distances[::-1, ::-1]).coordinates[::-1]
    assert reverse == pytest.approx(hd.mds(distances).coordinates, abs=1e-6)
