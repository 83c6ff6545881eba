"""Drift, and the choice of fixations."""

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.corrections.applying import applied
from heatdash.corrections.drift import AlignToCross
from heatdash.corrections.methods import processing_methods
from heatdash.errors import HeatdashError
from heatdash.simulation import simulate_with_truth
from heatdash.study import store
from tests.importing import exports
from tests.plain_study import write_study


def methods(study):
    return " ".join(processing_methods(study.study))


def test_a_shift_is_in_the_screens_pixels_keeps_the_raw_gaze_and_is_reported(imported, files):
    exports.begaze(files / "raw.txt", ["P1", "P2"])
    exports.write_images(files, (1280, 1024), ["Pipe1_lung.png"])
    exports.write_images(files, (640, 512), ["Pipe2_text.png"])
    study = imported(screen_px=(1280, 1024), placement="fit")
    raw = study.study.gaze
    whole = study.shift_gaze("P2", 30, -40)
    study.shift_gaze("P1", down=10, image="Pipe1_lung.png")
    np.testing.assert_allclose(study.study.gaze.x - raw.x, np.repeat([0, 0, 30, 15], 100))
    np.testing.assert_allclose(study.study.gaze.y - raw.y, np.repeat([10, 0, -40, -20], 100))
    np.testing.assert_array_equal(store.load(study.study.name).gaze.x, raw.x)
    assert whole.summary == "Shifted the gaze of P2 by 30 px right and 40 px up"
    assert "3 of 4 trials, of 2 participants, by a median of 50.0 px" in methods(study)
    assert "P2" not in methods(study)

    study.correct_screen(screen_width_cm=40, distance_cm=60)
    assert f"at most {np.degrees(np.arctan(50 * 40 / 1280 / 60)):.2f}°" in methods(study)
    study.undo_correction(whole.id)
    np.testing.assert_array_equal(study.study.gaze.x, raw.x)


def drifting(folder, drifts, cross_image=False):
    """Each trial rests on the cross, at the centre of 400 × 200, and then on (50, 50)."""
    rows = []
    for person, its in drifts.items():
        for trial, (right, down) in enumerate(its):
            for at in range(40):
                x, y = (200, 100) if at < 20 else (50, 50)
                image = "cross.png" if cross_image and at < 20 else "a.png"
                rows.append((person, image, f"{trial} {image}", 10 * at, x + right, y + down))
    columns = ["participant", "stimulus", "trial", "time_ms", "x", "y"]
    return hd.open_study(write_study(folder, pd.DataFrame(rows, columns=columns)))


def targets(study):
    gaze = study.study.gaze
    return np.c_[gaze.x[39::40], gaze.y[39::40]]


DRIFTS = {"P1": [(10, 5), (12, 5), (150, 5)], "P2": [(-8, 0), (-8, -3), (-8, -9)]}


@pytest.mark.parametrize("cross", [{}, {"image": "cross.png"}], ids=["at the start", "own image"])
def test_each_trial_is_aligned_to_its_cross_unless_the_eye_was_elsewhere(files, cross):
    study = drifting(files, DRIFTS, bool(cross))
    study.correct_drift(per="trial", **cross)
    np.testing.assert_allclose(targets(study), [(50, 50)] * 2 + [(200, 55)] + [(50, 50)] * 3)
    assert "where the offset was unknown or above 3°" in methods(study)


def test_a_persons_median_offset_is_not_misled_by_one_trial(files):
    study = drifting(files, DRIFTS)
    study.correct_drift()
    expected = np.add([*DRIFTS["P1"], *DRIFTS["P2"]], 50) - np.repeat([(12, 5), (-8, -3)], 3, 0)
    np.testing.assert_allclose(targets(study), expected)
    with pytest.raises(HeatdashError, match="No gaze rests within 3° of the cross"):
        study.correct_drift(cross_px=(0, 0))


def test_the_cross_finds_the_offsets_that_the_simulated_tracker_was_given():
    simulated, truth = simulate_with_truth(participants=12)
    corrected = applied(simulated, [AlignToCross()])
    degree = next(iter(simulated.stimuli.values())).pixels_per_degree
    person = np.repeat(simulated.trials["participant"].to_numpy(), np.diff(simulated.gaze.offsets))
    for axis in "xy":
        moved = pd.Series(getattr(corrected.gaze, axis) - getattr(simulated.gaze, axis)) / degree
        planted = truth.participants[f"offset_{axis}_degrees"]
        left = planted + moved.groupby(person).mean()
        assert planted.abs().mean() > 0.25 and left.abs().mean() < 0.1


def test_the_trackers_fixations_or_heatdashs_with_its_limits(imported, files):
    study = imported(exports.eyelink(files / "P1.asc"), start_message="showing *")
    trackers = study.fixations()
    assert trackers["x"].tolist() == [400, 800, 640, 900]
    study.use_fixations("heatdash")
    found = study.fixations()
    assert found["x"].round().tolist() == pytest.approx([400, 800, 640, 900], abs=1)
    assert not found.equals(trackers)
    study.use_fixations(shortest_ms=600)
    assert study.fixations().empty
    study.use_fixations(detector="dispersion", dispersion_deg=1.5, shortest_ms=200)
    assert study.fixations()["duration_ms"].tolist() == [500] * 4
    assert "I-DT, 1.5°, at least 200 ms" in methods(study)
    study.use_fixations(velocity_deg_s=500)
    assert len(study.fixations()) == 3  # the shorter saccade is now under the limit
    with pytest.raises(HeatdashError, match="no effect unless the detector is “dispersion”"):
        study.use_fixations(dispersion_deg=2)
    study.use_fixations("tracker")
    pd.testing.assert_frame_equal(study.fixations(), trackers)
