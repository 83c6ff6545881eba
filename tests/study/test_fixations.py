from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from heatdash.errors import HeatdashError
from heatdash.gaze import fixations as detect
from heatdash.study.fixations import fixation_source, fixations_of
from heatdash.study.model import Gaze, Stimulus
from tests.study.small_study import small_study

PLACES = np.array([[100, 100], [700, 150], [400, 500], [900, 650], [150, 600]])


def one_trial(folder, rate, noise):
    """Five fixations of 500 ms, at 30 pixels a degree."""
    study = small_study(folder)
    path = np.repeat(PLACES, rate // 2, axis=0).T.copy()
    x, y = path + np.random.default_rng(0).normal(0, noise, path.shape)
    return replace(
        study,
        trials=study.trials[:1],
        stimuli={"a.png": Stimulus("a.png", 1000, 750)},
        samples=Gaze(np.array([0, len(x)]), x, y, np.floor(np.arange(len(x)) * 1000 / rate)),
    )


@pytest.mark.parametrize(
    ("rate", "noise", "method"),
    [
        (2000, 1, "I-VT"),
        (300, 2, "I-VT"),
        (120, 12, "I-VT"),
        (60, 3, "I-VT"),
        (30, 2, "I-DT"),
        (20, 25, "I-DT"),
    ],
)
def test_planted_fixations_are_found_at_any_rate_and_noise(tmp_path, rate, noise, method):
    study = one_trial(tmp_path, rate, noise)
    found = fixations_of(study)
    assert method in fixation_source(study)
    np.testing.assert_allclose(np.c_[found.x, found.y], PLACES, atol=noise)
    np.testing.assert_allclose(found.time_ms, np.arange(5) * 500, atol=20)
    np.testing.assert_allclose(found.duration_ms, 500, atol=40)


@pytest.mark.parametrize(("lost_ms", "count"), [(40, 5), (150, 6)])
def test_a_blink_ends_a_fixation_and_a_flicker_does_not(tmp_path, lost_ms, count):
    study = one_trial(tmp_path, 500, 1)
    x, y, lost = study.gaze.x.copy(), study.gaze.y.copy(), slice(80, 80 + lost_ms // 2)
    x[lost] = y[lost] = np.nan
    assert len(fixations_of(replace(study, samples=replace(study.gaze, x=x, y=y))).x) == count


def test_the_trackers_fixations_are_used_for_the_people_who_have_them(tmp_path):
    given = Gaze(np.array([0, 1, 1, 1, 1]), *np.array([[5.0], [6], [0], [300]]))
    found = fixations_of(replace(small_study(tmp_path), fixations=given))
    assert found.offsets.tolist() == [0, 1, 1, 4, 6]
    assert found.x.tolist() == [5, 20, 60, 95, 20, 60]


def test_the_trackers_labels_are_used_where_it_gives_no_table(tmp_path):
    study = small_study(tmp_path)
    event = np.tile(np.repeat(np.int8([1, 2]), [30, 70]), 4)
    found = fixations_of(replace(study, samples=replace(study.samples, event=event)))
    assert found.duration_ms.tolist() == [300] * 4


def test_samples_without_times_are_explained(tmp_path):
    study = small_study(tmp_path)
    with pytest.raises(HeatdashError, match="no times"):
        fixations_of(replace(study, samples=replace(study.samples, time_ms=None)))


def test_dispersion_agrees_with_pymovements(tmp_path):
    from pymovements.events import idt

    gaze = one_trial(tmp_path, 100, 1).gaze
    theirs = idt(np.c_[gaze.x, gaze.y], gaze.time_ms.astype(int), 100, 30).frame
    ours = detect.by_dispersion(gaze.x, gaze.y, gaze.time_ms, 30.0, 100.0)
    # pymovements counts the sample that breaks the limit as the fixation's last.
    np.testing.assert_allclose(gaze.time_ms[ours], theirs["onset", "offset"].to_numpy(), atol=10)


def test_agreement_with_the_lund_coder(shared, tmp_path):
    samples = pd.read_csv(shared / "studies/lund/samples.csv")
    coded = pd.read_csv(shared / "reference/lund-events.csv.gz")
    trials = samples[["participant", "stimulus"]].drop_duplicates()
    columns = (samples[name].to_numpy(copy=True) for name in ("x", "y", "time_ms"))
    study = replace(
        small_study(tmp_path),
        trials=trials.reset_index(drop=True).assign(trial="1"),
        stimuli={name: Stimulus(name, 1024, 768) for name in trials["stimulus"]},
        samples=Gaze(np.append(trials.index, len(samples)), *columns),
    )
    found, detected = fixations_of(study), []
    for trial in range(len(trials)):
        time = study.gaze.time_ms[study.gaze.rows(trial), None]
        start, duration = found.time_ms[found.rows(trial)], found.duration_ms[found.rows(trial)]
        detected.extend(((time >= start) & (time < start + duration - 1)).any(axis=1))
    assert cohen_kappa_score(detected, coded["event"] == "fixation") >= 0.7
