import numpy as np
import pandas as pd
import pytest

from heatdash.simulation import simulate_waterpipe
from heatdash.study.model import Event


def test_trials_are_five_seconds_at_120_hz(study):
    assert set(np.diff(study.samples.offsets)) == {600}
    np.testing.assert_allclose(study.samples.time_ms[study.samples.rows(7)], np.arange(600) / 0.12)


def test_gaze_is_lost_unequally_but_no_trial_is_unusable(study):
    samples = study.samples
    lost = np.isnan(samples.x)
    np.testing.assert_array_equal(lost, np.isnan(samples.y))
    assert set(samples.event[lost]) == {Event.BLINK, Event.UNKNOWN}
    loss = lost.reshape(66, 36, 600).mean(axis=2)
    assert loss.max() < 0.8
    assert loss.mean(axis=1).min() < 0.01
    assert loss.mean(axis=1).max() > 0.15
    assert 0.001 < np.mean(samples.y > 1024) < 0.02


def test_the_fixation_table_sums_up_the_fixation_samples(study):
    for trial in range(0, 2376, 97):
        rows, listed = study.samples.rows(trial), study.fixations.rows(trial)
        samples = pd.DataFrame(
            {name: getattr(study.samples, name)[rows] for name in ("x", "y", "time_ms", "event")}
        )
        run = samples["event"].diff().ne(0).cumsum()
        runs = samples[samples["event"] == Event.FIXATION].groupby(run)
        np.testing.assert_allclose(study.fixations.x[listed], runs["x"].mean())
        np.testing.assert_allclose(study.fixations.y[listed], runs["y"].mean())
        np.testing.assert_allclose(study.fixations.time_ms[listed], runs["time_ms"].first())
        np.testing.assert_allclose(study.fixations.duration_ms[listed], runs.size() / 0.12)
    assert 200 < np.median(study.fixations.duration_ms) < 300


def test_saccades_follow_the_main_sequence():
    samples = simulate_waterpipe(3, rate_hz=1000).samples
    before, last = (
        np.flatnonzero(np.diff(samples.event == Event.SACCADE, append=0)).reshape(-1, 2).T
    )
    before, last = before[:-1], last[:-1]
    whole = (samples.event[before] == Event.FIXATION) & (samples.event[last + 1] == Event.FIXATION)
    whole &= samples.time_ms[last + 1] > 0
    before, after = before[whole], last[whole] + 1
    degrees = np.hypot(*(axis[after] - axis[before] for axis in (samples.x, samples.y))) / 42
    slope, intercept = np.polyfit(degrees, after - before - 1, 1)
    assert slope == pytest.approx(2.2, abs=0.1)
    assert intercept == pytest.approx(21, abs=1)


def test_each_persons_offset_shows_at_the_start_of_their_trials(study, truth):
    start = np.nanmedian(study.samples.y.reshape(66, 36, 600)[:, :, 0], axis=1)
    error = (start - 512) / 42 - truth.participants["offset_y_degrees"]
    assert error.std() < 0.1
    assert truth.participants["offset_y_degrees"].std() > 0.3
