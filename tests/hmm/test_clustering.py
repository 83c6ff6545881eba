import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from heatdash.errors import HeatdashError
from heatdash.hmm.clustering import cluster_hmms, co_cluster
from heatdash.hmm.divergence import matched_l1
from heatdash.hmm.fitting import fit_hmm
from heatdash.hmm.group_count import count_groups
from heatdash.hmm.likelihood import log_likelihoods
from heatdash.hmm.members import Bayes, Members
from heatdash.hmm.model import HMM
from heatdash.hmm.priors import Priors
from heatdash.hmm.statistics import split

TURNS = np.repeat([1, -1, 0], [7, 6, 5])
ROUND = HMM([1], [[1]], [[160, 200]], [[[3000, 200], [200, 4000]]])


@pytest.fixture(scope="module")
def turners(model):
    """Three groups with the same regions, which differ only in their transitions."""
    return [fit_hmm(model(turn).sample(20, 8, seed)) for seed, turn in enumerate(TURNS)]


@pytest.fixture(scope="module")
def scenes(model):
    """Two groups that go round each layout in opposite ways. A quarter of the trials is missing."""
    random = np.random.default_rng(0)
    layouts = {f"scene {n}": model().means * 2 + random.normal(0, 50, (3, 2)) for n in range(8)}
    truth, priors = np.arange(14) % 2, Priors.for_image(800, 600)
    return truth, [
        {
            name: fit_hmm(model(2 * group - 1, places).sample(1, 16, random), priors=priors)
            for name, places in layouts.items()
            if random.random() > 0.25
        }
        for group in truth
    ]


def test_groups_that_differ_only_in_transitions_are_recovered(model, turners):
    found = cluster_hmms(turners, 3)
    assert adjusted_rand_score(found.labels, TURNS) == 1
    assert found.length == 8
    for turn in 1, -1, 0:
        group = found.labels[turn == TURNS][0]
        errors = matched_l1(model(turn), found.representatives[group])
        assert max(errors.regions, errors.transitions) < 0.1
        assert found.weights[group] == pytest.approx(np.mean(turn == TURNS))


def test_groups_that_differ_in_place_are_recovered_narrowest_first(model):
    wide, narrow = model(), model(places=model().means / 2 + 80)
    truth = np.arange(12) % 2
    fits = [fit_hmm([narrow, wide][group].sample(15, 6, seed)) for seed, group in enumerate(truth)]
    assert list(cluster_hmms(fits).labels) == list(truth)


def test_vbhem_finds_how_many_groups_were_planted(model, turners):
    found = count_groups(turners)
    assert (found.groups, found.best().states, found.sequences) == (3, 3, 20)
    assert adjusted_rand_score(found.best().labels, TURNS) == 1
    assert count_groups([fit_hmm(model().sample(20, 8, seed)) for seed in range(12)]).groups == 1


def test_co_clustering_recovers_groups_over_layouts_with_missing_trials(scenes):
    truth, people = scenes
    found = co_cluster(people)
    assert adjusted_rand_score(found.labels, truth) == 1
    assert len(found.representatives) == 8
    assert found.unseen == ()


def test_an_image_that_one_group_never_saw_is_flagged_and_still_has_models(scenes):
    truth, people = scenes
    fewer = [
        {name: hmm for name, hmm in person.items() if group or name != "scene 0"}
        for group, person in zip(truth, people, strict=True)
    ]
    found = co_cluster(fewer)
    assert found.unseen == (("scene 0", found.labels[0]),)
    assert all(hmm.checked() for hmm in found.representatives["scene 0"])


def test_co_clustering_copies_of_one_image_is_vhem(turners):
    plain = cluster_hmms(turners, 3)
    for images in "a", "abc":
        found = co_cluster([dict.fromkeys(images, hmm) for hmm in turners], 3)
        assert found.objective == pytest.approx(plain.objective, abs=1e-3)
        np.testing.assert_allclose(found.memberships, plain.memberships, atol=1e-6)


@pytest.mark.parametrize("bayesian", [False, True])
def test_the_objective_never_falls(scenes, bayesian):
    members = Members(scenes[1])
    priors = dict.fromkeys(members.images, Priors.for_image(800, 600))
    random = np.random.default_rng(0)
    solutions = members.blank(9, 2)
    drawn = random.integers(len(members.models), size=solutions.statistics.shape[:-1])
    solutions.statistics[..., :6] = members.moments[drawn, 0]
    objectives = []
    for _ in range(40):
        outcome = members.improve(
            solutions, iterations=1, ridge=False, bayes=Bayes(8, priors) if bayesian else None
        )
        solutions = outcome.solutions
        objectives.append(outcome.objectives)
    assert np.diff(objectives, axis=0).min() > -1e-7
    assert (objectives[-1] > objectives[0] + 1).all()


def test_the_statistics_of_a_pair_add_up(model):
    members = Members([{"": model()}], length=7)
    outcome = members.evaluate({"": [model(-1, spread=40)]}, np.ones(1))
    matrices, first, moves = split(outcome.solutions.statistics[0, 0, 0] / members.weights()[0], 2)
    assert (first.sum(), moves.sum(), matrices[:, 0, 0].sum()) == pytest.approx((1, 6, 7))


def expected_log_likelihood(hmm, under, length):
    """A lower bound on the mean log-likelihood, `under` one model, of trials from another."""
    members = Members([{"": hmm}], under.states, length)
    return float(members.evaluate({"": [under]}, np.ones(1)).likelihoods[0, 0])


def test_the_expected_log_likelihood_is_a_bound_and_exact_for_one_region(model):
    trials = model().sample(20_000, 5)
    for other in model(-1, spread=60), model(0), ROUND:
        sampled = log_likelihoods(other, trials)
        error = 4 * sampled.std() / np.sqrt(len(sampled))
        bound = expected_log_likelihood(model(), other, 5)
        assert sampled.mean() - (error if other is ROUND else 1) < bound < sampled.mean() + error


def test_relabelling_regions_changes_no_bound(model):
    one, other = model(), model(-1, spread=40)
    relabelled = expected_log_likelihood(one.reordered([2, 0, 1]), other.reordered([1, 0, 2]), 6)
    assert relabelled == pytest.approx(expected_log_likelihood(one, other, 6), abs=1e-9)


def test_identical_people_and_spare_regions_give_sound_models():
    found = cluster_hmms([ROUND] * 4, 3, states=3)
    assert np.isfinite(found.memberships).all()
    assert set(found.labels) == {0}
    assert all(hmm.checked().states == 3 for hmm in found.representatives)


@pytest.mark.parametrize(
    ("hmms", "words"),
    [
        ([], "at least one model"),
        ([ROUND], "2 groups need at least 2 people"),
        ([ROUND, [[1, 2]]], "takes models"),
        ([ROUND, HMM([1], [[1]], [[1, 2, 3]], [np.eye(3)])], "include duration"),
    ],
)
def test_mistakes_are_named(hmms, words):
    with pytest.raises(HeatdashError, match=words):
        cluster_hmms(hmms)
