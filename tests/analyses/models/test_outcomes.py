import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import heatdash as hd
from benchmarks.outcome_alarms import alarms
from benchmarks.outcome_studies import study_with_outcomes
from heatdash.simulation.planted import RECALL_CORRELATION
from tests.alarm_limit import MOST_ALARMS, STUDIES
from tests.random_studies import everyone_sees, study_of


def test_the_planted_tie_of_recall_to_attention_is_found_as_plain_regression_finds_it():
    study = hd.open_study("waterpipe-simulated")
    found = study.outcome_model("recall", measure="share", covariates=["age", "gender"])
    rows = study.region_table().query("region == 'warning label'")
    people = rows.groupby("participant").agg(
        {"share": "mean"} | dict.fromkeys(["age", "gender", "recall"], "first")
    )
    peer = ols("recall ~ I(10 * share) + age + gender", people).fit()
    assert found.table["Slope"][0] == pytest.approx(peer.params["I(10 * share)"])
    assert found.table["p"][1] == pytest.approx(peer.pvalues["age"])
    assert peer.rsquared**0.5 == pytest.approx(RECALL_CORRELATION, abs=0.07)
    assert "recall rises" in found.sentence and "per 10 points" in found.sentence


def test_the_slope_of_a_rating_is_that_within_people_and_images(tmp_path, shared):
    study = study_with_outcomes(tmp_path, np.random.default_rng(0), b=0.5, images=40)
    found = study.outcome_model("rating", measure="share")
    per_sd = study.region_table()["share"].std() / found.step
    low, high = per_sd * found.table.loc[0, ["95% from", "95% to"]]
    assert 0.25 < low < 0.5 < high < 0.75  # the slope over all trials is above 1


def test_the_paths_of_a_mediation_add_up(tmp_path, shared):
    study = study_with_outcomes(tmp_path, np.random.default_rng(1), "group", 2, images=40)
    paths = study.mediation("group", "recall", measure="share").paths
    assert paths["estimate"]["indirect"] + paths["estimate"]["direct"] == pytest.approx(
        paths["estimate"]["total"], rel=0.02
    )
    study = study_with_outcomes(tmp_path, np.random.default_rng(1), "shown", 1, images=40)
    found = study.mediation("shown", "rating", measure="share", levels=["without", "with"])
    indirect, direct, total = found.paths["estimate"][2:]
    assert indirect + direct == pytest.approx(total, rel=0.1)
    assert found.paths["low"]["indirect"] > 0 and found.paths["p_value"]["direct"] > 0.05
    assert found.sentence.startswith("There is an indirect effect of shown (with against without)")


def test_a_factor_that_everyone_saw_all_of_cannot_have_changed_their_one_score():
    study = hd.open_study("waterpipe-simulated")
    with pytest.raises(hd.HeatdashError, match="label cannot have changed it"):
        study.mediation("label", "recall")
    with pytest.raises(hd.HeatdashError, match="cannot be a covariate"):
        study.outcome_model("recall", covariates="label")


@pytest.mark.parametrize("test", ["A score of people", "A score of trials"])
def test_null_studies_rarely_raise_an_alarm(tmp_path, shared, test):
    assert alarms(tmp_path, test, STUDIES).sum() <= MOST_ALARMS


def test_people_who_saw_different_images_are_put_on_one_scale(tmp_path):
    """Each image is seen by three people, and recall is exactly ten times their own chance."""
    rng, own = np.random.default_rng(0), np.linspace(0.3, 0.7, 12)
    trials = everyone_sees(12, 120, 8)
    person, image = (trials[name].factorize()[0] for name in trials)
    seen = rng.permuted(np.tile(np.arange(12) < 3, (120, 1)), axis=1)[image, person]
    chances = own[person] + rng.uniform(-0.3, 0.3, 120)[image]
    people = pd.DataFrame({"recall": 10 * own}, trials["participant"].unique())
    study = study_of(tmp_path, trials[seen], chances[seen], rng, people=people)
    found = study.outcome_model("recall", measure="share")
    assert found.table["Slope"][0] / found.step == pytest.approx(10, rel=0.1)
