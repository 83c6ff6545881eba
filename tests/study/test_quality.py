from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.analyses import left_out
from heatdash.analyses.selection import Selection
from heatdash.gaze.quality import real_rate
from heatdash.simulation import simulate_waterpipe
from heatdash.study import exclusions
from heatdash.study.model import Gaze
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


@pytest.mark.parametrize("rate_hz", [30, 60, 500])
def test_precision_of_white_noise_is_twice_its_deviation_despite_saccades(tmp_path, rate_hz):
    random, small = np.random.default_rng(0), small_study(tmp_path)
    # A saccade in every 200 ms, as in quick searching.
    path = np.repeat(random.uniform(0, 1000, (2, 400)), rate_hz // 5, axis=1)
    x, y = path + random.normal(0, 3, path.shape)
    time = np.tile(np.arange(len(x) // 4) * 1000 / rate_hz, 4)
    study = replace(small, samples=Gaze(np.arange(5) * len(x) // 4, x, y, time))
    assert trial_quality(study)["precision_px"].tolist() == pytest.approx([6] * 4, rel=0.1)


def test_precision_agrees_with_that_inside_a_coders_fixations(shared):
    study = hd.open_study(shared / "studies/lund").study
    samples = pd.read_csv(shared / "studies/lund/samples.csv")
    coded = pd.read_csv(shared / "reference/lund-events.csv.gz")["event"] == "fixation"
    squares = (samples[["x", "y"]].diff() ** 2).sum(axis=1, skipna=False)
    inside = coded & coded.shift(fill_value=False) & (samples["time_ms"].diff() > 0)
    theirs = squares[inside].groupby([samples["participant"], samples["stimulus"]]).mean() ** 0.5
    ours = trial_quality(study)["precision_px"]
    assert ours.median() == pytest.approx(theirs.median(), rel=0.1)


def test_quality_counts_the_trials_that_analyses_leave_out(tmp_path):
    study = small_study(tmp_path)
    exclusions.exclude(study, "Fell asleep", trials=[0])
    selection = Selection(study).with_settings(max_loss=0.4)
    why = left_out.reasons(selection)
    assert why.tolist() == ["excluded", "over 40% lost or off the image", "", ""]
    assert selection.trials_left_out == 2
    assert left_out.summary(why).startswith("2 of 4 trials left out of the analyses (excluded: 1;")


def test_dropped_samples_lower_the_rate():
    time = np.arange(1001) * 2.0
    assert real_rate(time) == 500
    assert real_rate(np.delete(time, range(100, 600))) == 250


def test_changing_the_table_does_not_change_the_next(empty_home):
    study = simulate_waterpipe(participants=1)
    table = trial_quality(study)
    table.loc[0, "loss"], table["mine"] = -1, 1
    assert "mine" not in trial_quality(study) and trial_quality(study).loc[0, "loss"] >= 0
