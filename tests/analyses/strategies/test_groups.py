import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import heatdash as hd
from heatdash.analyses.strategies.held_out import divergence_tests, halves
from heatdash.analyses.strategies.scanpaths import scanpaths_of
from heatdash.simulation import simulate_with_truth
from tests.strategy_study import PEOPLE, write_study

PLANTED = np.arange(PEOPLE) % 2


@pytest.mark.parametrize("pool", [False, True])
def test_planted_groups_are_found_and_hold_on_other_trials(apart, pool):
    found = apart.with_settings(pool_images=pool).strategies()
    assert adjusted_rand_score(found.labels, PLANTED) == 1
    assert ((found.table["AB_scale"] > 0) == (found.table["strategy"] == "A")).all()
    assert found.suggested().groups == found.vbhem().groups == 2
    held = found.held_out()
    assert held.agreement == 1
    assert (held.table["p"] < 0.001).all()
    assert len(found.figure().data) > 10


def test_the_simulated_studys_styles_are_recovered_on_the_opening_view():
    study, truth = simulate_with_truth()
    found = hd.open_study().select(study.opening_filter).strategies()
    focused = truth.participants["style"][found.labels.index] == "Focused"
    assert (focused == (found.labels == 0)).mean() >= 0.9


def test_groups_forced_on_one_population_differ_only_on_the_trials_that_formed_them(tmp_path):
    circular, held = [], []
    for seed in range(6):
        folder = write_study(tmp_path / str(seed), planted=False, trials=2, seed=seed)
        found = hd.open_study(folder, pool_images=True).strategies(2, most=3)
        own = divergence_tests(found.likelihoods.droplevel("layout"), found.labels)
        circular.append(own.set_index("test")["p"]["between"])
        held.append(found.held_out().table.set_index("test")["p"]["between"])
    assert np.nanmax(circular) < 0.01
    assert np.nanmedian(held) > 0.2


def test_the_published_test_matches_the_toolbox_run(shared):
    runs = json.loads((shared / "reference/emhmm/reference.json").read_text())["runs"]
    stored = runs["face_demo_fixed"]["clusterings"][1]
    tests = divergence_tests(pd.DataFrame(stored["mean_loglik"]), pd.Series(stored["labels"]) - 1)
    expected = pd.DataFrame(stored["t_tests"])[["t", "df", "p"]]
    np.testing.assert_allclose(tests[["t", "df", "p"]].iloc[:2], expected, rtol=1e-9)


def test_halves_share_no_trial_and_split_every_layout_evenly(apart):
    paths = scanpaths_of(apart.selection)
    first, second = halves(paths, 0)
    assert sorted([*first, *second]) == list(range(len(paths.table)))
    assert set(paths.take(second).table.value_counts(["participant", "layout"])) == {3}
    with pytest.raises(hd.HeatdashError, match="two or more trials a person"):
        apart.select(trial="0", stimulus="a.png").strategies(2).held_out()


def test_people_with_no_image_in_common_are_not_grouped_together(tmp_path):
    path = write_study(tmp_path) / "fixations.csv"
    rows = pd.read_csv(path)
    early = rows["participant"].str[1:].astype(int) <= 12
    rows[early == (rows["stimulus"] == "a.png")].to_csv(path, index=False)
    found = hd.open_study(tmp_path).strategies(2, image="b.png")
    assert adjusted_rand_score(found.labels, PLANTED[12:]) == 1
    assert "only other images: 12 people" in " ".join(found.notes)


def test_an_image_on_which_everyone_looks_alike_ranks_last(tmp_path):
    differing, alike = (
        pd.read_csv(write_study(tmp_path / str(planted), planted=planted) / "fixations.csv")
        for planted in (True, False)
    )
    mixed = differing.where(differing["stimulus"] == "b.png", alike)
    mixed.to_csv(tmp_path / "True" / "fixations.csv", index=False)
    ranked = hd.open_study(tmp_path / "True").strategies().images().value
    assert list(ranked.index) == ["b.png", "a.png"]
    assert ranked["b.png"] > 0.8 > 0.2 > ranked["a.png"]


def test_kept_groups_stratify_the_means_keep_their_names_and_get_no_circular_test(own_copy):
    own_copy.strategies(names=["holistic", "analytic"]).keep()
    assert list(own_copy.means("strategy").table["strategy"]) == ["holistic", "analytic"]
    assert {"AB_scale", "likelihood_holistic", "entropy_overall"} <= set(own_copy.selection.scores)
    assert own_copy.strategies().names == ("holistic", "analytic")
    assert own_copy.select(hand="left").strategies(2).names == ("A", "B")
    assert own_copy.known_groups("strategy").table["p"].isna().all()
    with pytest.raises(hd.HeatdashError, match="by construction"):
        own_copy.strategies().difference("AB_scale")


def test_saved_groups_give_the_same_scores_and_sort_new_people(pooled, apart, tmp_path):
    found, path = pooled.strategies(names=["one way", "the other"]), tmp_path / "models.json"
    found.save(path)
    again = pooled.scores_under(path)
    pd.testing.assert_frame_equal(again, found.table[again.columns])
    assert len(hd.load_models(path).people["All images"]) == PEOPLE
    others = hd.open_study(write_study(tmp_path / "new", seed=5)).select(stimulus="a.png")
    assert list(others.scores_under(path)["strategy"]) == list(found.table["strategy"])
    with pytest.raises(hd.HeatdashError, match="must be the same size"):
        apart.select(stimulus="b.png").scores_under(path)
    with pytest.raises(hd.HeatdashError, match="describe other images"):
        apart.scores_under(path)
