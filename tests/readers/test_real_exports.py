"""Real exports against counts and means that were worked out independently."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from heatdash.errors import HeatdashError
from heatdash.readers.exports import read_file
from heatdash.readers.gather import gather
from heatdash.readers.summary import summarise
from tests.conftest import SHARED

_FILE = SHARED / "exports" / "truth.json"
TRUTH = json.loads(_FILE.read_bytes()) if _FILE.exists() else {}
TRUTH.pop("_about", None)
REASONS = {"eyelink_dataviewer": "CURRENT_FIX_Y", "pupil_core": "no rows", "gorilla": "Calibration"}
# The label by which the truth is grouped, where it is not the stimulus.
GROUPED_BY = {
    "recording block": "trial",
    "section id": "trial",
    "trial_index": "trial",
    "spreadsheet_row": "trial",
    "SubjectID": "participant",
    "Target": "Target",
}


@pytest.mark.parametrize("name", TRUTH)
def test_reads_to_the_truth(name, shared):
    truth, path = TRUTH[name], shared / "exports" / name
    if not truth["valid_rows"]:
        with pytest.raises(HeatdashError, match=REASONS[name.split("/")[0]]):
            read_file(path)
        return
    summary = summarise(read_file(path))
    for key in ("kind", "data_rows", "valid_rows"):
        assert summary[key] == truth[key]
    assert summary["mean_xy"] == pytest.approx(truth["mean_xy"], abs=1.1e-4)
    assert summary["screen_px"] == (truth["screen_px"] and tuple(truth["screen_px"]))
    assert (summary["unit"] == "normalised") == (truth["unit"] == "normalised")
    assert (summary["origin"] == "bottom-left") == truth["origin"].startswith("bottom")
    if "participant" in truth:
        assert summary["participants"] == [truth["participant"]]
    if "rate_hz" in truth:
        assert summary["rate_hz"] == truth["rate_hz"]


@pytest.mark.parametrize(
    "name", [n for n, t in TRUTH.items() if t["valid_rows"] and t["grouped_by"] != "eye"]
)
def test_rows_fall_in_the_right_groups(name, shared):
    truth = TRUTH[name]
    label = GROUPED_BY.get(truth["grouped_by"], "stimulus")
    rows = read_file(shared / "exports" / name, keep=["Target"] * (label == "Target")).rows
    frame = pd.DataFrame(rows.points._asdict()).assign(group=rows.labels.get(label, None))
    ours = frame.groupby("group", observed=True).agg(rows=("x", "size"), x=("x", "mean"))
    unlabelled = ("(none)", "No media", "Eyetracker Calibration")
    groups = {key: group for key, group in truth["groups"].items() if key not in unlabelled}
    if name.startswith("pupil_core"):  # the surface, which the file is named after, is the stimulus
        groups = {"Surface 1": truth["groups"]["(none)"]}
    assert len(frame) == sum(group["rows"] for group in truth["groups"].values())
    assert len(ours) == len(groups)
    for key, group in groups.items():
        key = key.split(":")[0] if name.endswith(".asc") else key
        if name.startswith("tobii_prolab"):  # the truth has the stimulus's label; we, its file
            key = next(file for file in ours.index if key.startswith(Path(file).stem))
        assert ours.loc[key, "rows"] == group["rows"]
        if group["valid"]:
            assert ours.loc[key, "x"] == pytest.approx(group["mean_xy"][0], abs=1e-4)


@pytest.mark.parametrize("name", [name for name in TRUTH if name.endswith(".asc")])
def test_eyelink_fixations_and_onsets(name, shared):
    truth, recording = TRUTH[name], read_file(shared / "exports" / name)
    for side, expected in truth["efix_by_eye"].items():
        x, y = recording.fixations.of_eye({"L": "left", "R": "right"}[side]).points
        assert len(x) == expected["valid"]
        assert [x.mean(), y.mean()] == pytest.approx(expected["mean_xy"], abs=1e-4)
    for key, expected in truth.get("samples_after_imgload", {}).items():
        shown = np.asarray(recording.samples.labels["stimulus"] == key.split(":")[1])
        # The last sample is at the moment of the message that takes the image away.
        assert expected["rows"] - shown.sum() in (0, 1)


def test_pro_lab_media_rectangles(shared):
    for name, truth in TRUTH.items():
        if name.startswith("tobii_prolab") and truth["media"]:
            recording = read_file(shared / "exports" / name)
            for medium, expected in truth["media"].items():
                places = recording.samples.rectangle[recording.samples.labels["stimulus"] == medium]
                assert {recording.rectangles[p] for p in places} == {tuple(expected["rect_xywh"])}
                fixations = recording.fixations.labels["stimulus"] == medium
                assert fixations.sum() == expected["distinct_fixations"]


def test_gazepoint_fixations_from_samples_equal_its_own_table(shared):
    folder = shared / "exports" / "gazepoint"
    ours = read_file(folder / "2022_P01_all_gaze.csv").fixations
    theirs = read_file(folder / "2022_P01_fixations.csv").fixations
    np.testing.assert_allclose(ours.points, theirs.points)
    np.testing.assert_allclose(ours.duration_ms, theirs.duration_ms)


def test_pairs_are_one_recording_and_sidecars_are_hidden(shared, tmp_path):
    folders = [shared / "exports" / name for name in ("gazepoint", "pupil_cloud", "bids")]
    found = gather(folders, tmp_path)
    assert [len(export.paths) for export in found.exports] == [2, 2, 2, 1, 1]
    assert not found.tables and not found.refused
    cloud = found.exports[2].read()
    assert (len(cloud.samples), len(cloud.fixations)) == (3917, 41)
    assert set(cloud.fixations.labels["participant"]) == {"P01"}
