"""Stored studies of each format, from packages and from backups."""

from pathlib import Path
from zipfile import ZipFile

import pytest

import heatdash as hd
from heatdash.errors import HeatdashError
from heatdash.lab import backup
from heatdash.lab.restoring import restore
from heatdash.study import store


@pytest.fixture(params=["package", "backup"])
def opened(request, empty_home, tmp_path, monkeypatch):
    def open_format(version):
        packed = Path(__file__).parents[1] / f"study/version-{version}.heatdash"
        if request.param == "package":
            return hd.open_study(store.unpack(packed))
        ZipFile(packed).extractall(empty_home / "studies/old")
        backup.save(tmp_path / "backup.zip")
        monkeypatch.setenv("HEATDASH_HOME", str(tmp_path / "new home"))
        restore(tmp_path / "backup.zip")
        return hd.open_study("old")

    return open_format


def test_the_file_of_format_3_opens_with_a_correction_of_each_kind(opened):
    study = opened(3).study
    assert [one.problem for one in study.corrections] == [""] * 13
    # The left eye at 18 was at 36 on the screen. The cross adds 4 and the hand 10. The image
    # begins at 40, and its new copy is twice as large.
    assert study.gaze.x[0] == pytest.approx(20)
    assert study.participants["older"].tolist() == ["under 40", "40 or more"]
    assert (study.trial_scores, study.detection.shortest_ms) == (["fear"], 80)


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_study_says_what_it_lacks_and_takes_the_other_corrections(opened, version):
    study = opened(version)
    with pytest.raises(HeatdashError, match="without its screen"):
        study.correct_screen(screen_px=(800, 600))
    with pytest.raises(HeatdashError, match="gaze of one eye"):
        study.use_eye("left")
    study.correct_screen(rectangle=(10, 10, 40, 30))
    assert (study.study.gaze.x[0], study.study.stimuli["a.png"].pixels_per_degree) == (20, 20)
    study.correct_screen(image_width_cm=8, distance_cm=57.3)
    assert study.study.stimuli["b.png"].pixels_per_degree == pytest.approx(10, abs=0.01)
    study.rename_levels("size", {"small": "tiny"})
    assert study.study.opening_filter == {"size": ("tiny",)}
    assert study.quality().table["excluded"].tolist() == [False, True, True, True]
