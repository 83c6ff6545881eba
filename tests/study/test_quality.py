from dataclasses import replace

import numpy as np
import pytest

from heatdash.gaze.quality import precision, real_rate
from heatdash.simulation import simulate_waterpipe
from heatdash.study.quality import participant_quality, trial_quality
from tests.study.small_study import small_study


def test_planted_loss_and_misses_are_measured(tmp_path):
    study = small_study(tmp_path)
    trials, people = trial_quality(study), participant_quality(study)
    assert trials["loss"].tolist() == [0, 50, 0, 0]
    assert trials["off_image"].tolist() == [0, 0, 25, 0]
    assert trials["rate_hz"].tolist() == [100] * 4
    assert people[["loss", "off_image"]].to_dict("index") == {
        "007": {"loss": 25, "off_image": 0},
        "8": {"loss": 0, "off_image": 12.5},
    }


def test_a_fixation_table_tells_only_the_off_image_share(tmp_path):
    study = small_study(tmp_path)
    table = trial_quality(replace(study, samples=None, fixations=study.samples))
    assert table[["loss", "rate_hz", "precision_px"]].isna().all(axis=None)
    assert table["off_image"][2] == 25


def test_precision_of_white_noise_is_twice_its_deviation_despite_saccades():
    random = np.random.default_rng(0)
    path = np.repeat(random.uniform(0, 1000, (2, 40)), 330, axis=1)
    x, y = path + random.normal(0, 3, path.shape)
    assert precision(x, y, np.arange(len(x)) * 2.0) == pytest.approx(6, rel=0.05)


def test_dropped_samples_lower_the_rate():
    time = np.arange(1001) * 2.0
    assert real_rate(time) == 500
    assert real_rate(np.delete(time, range(100, 600))) == 250


def test_changing_the_table_does_not_change_the_next(empty_home):
    study = simulate_waterpipe(participants=1)
    table = trial_quality(study)
    table.loc[0, "loss"], table["mine"] = -1, 1
    assert "mine" not in trial_quality(study) and trial_quality(study).loc[0, "loss"] >= 0
