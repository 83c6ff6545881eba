import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from tests.random_studies import everyone_sees, study_of


def adverts(folder, seed, people, images, lift=0.12):
    """Half of the images draw more gaze, and people and images differ."""
    rng, trials = np.random.default_rng(seed), everyone_sees(people, images)
    side = np.arange(images) % 2
    chances = 0.45 + rng.normal(0, 0.08, (people, 1)) + rng.normal(0, 0.08, images)
    chances += (lift + rng.normal(0, 0.1, (people, 1))) * (side - 0.5)
    design = pd.DataFrame({"side": np.where(side, "right", "left")}, trials.stimulus.unique())
    return study_of(folder, trials, chances.clip(0, 1).ravel(), rng, design)


def test_the_power_that_a_pilot_promises_is_that_of_new_studies(tmp_path):
    plan = adverts(tmp_path, 0, 120, 120).region_power("side", measure="share", difference=0.12)
    found = [
        adverts(tmp_path, seed, 16, 16)
        .region_model(by="side", measure="share")
        .table["p_value"]
        .item()
        < 0.05
        for seed in range(1, 101)
    ]
    assert 0.35 < np.mean(found) < 0.7
    assert plan.power(16, 16) == pytest.approx(np.mean(found), abs=0.1)


def test_the_people_needed_are_the_fewest_that_reach_the_power(tmp_path):
    found = adverts(tmp_path, 0, 20, 24).region_power("side", measure="share", difference=0.13)
    assert found.power(found.needed - 1) < 0.8 <= found.power(found.needed)
    assert found.table["Images"].tolist() == [12, 24, 48, 96]
    assert found.sentence.startswith(f"{found.needed} people, with 24 images, give 80% power")


def test_a_pilot_that_shows_nothing_is_not_planned_on():
    study = hd.open_study("waterpipe-simulated")
    assert "cannot tell whether Female and Male differ" in study.region_power("gender").sentence
    seen = study.region_power("label", levels=["Text", "Lung"])
    assert 0.9 * seen.observed < seen.difference < seen.observed
    with pytest.raises(hd.HeatdashError, match="other than zero"):
        study.region_power("label", difference=0)
