import shutil
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.errors import HeatdashError
from heatdash.importing import complete, uploads
from heatdash.importing.folder import read_folder
from heatdash.study import store
from tests.command_line import run
from tests.importing import exports
from tests.importing.steps import drop, imported

pytestmark = pytest.mark.usefixtures("empty_home")


def plain(folder, people=("007", "7")):
    """With all that only a plain folder has: a trial factor, a geometry, and gaze at 0, 0."""
    rows = [f"{who},a.png,find,{t},200,{t / 10},0" for who in people for t in (0, 250, 500)]
    header = "participant,stimulus,task,time_ms,duration_ms,x,y"
    exports.write(folder / "fixations.csv", [header, *rows])
    geometry = ["screen_width_px,screen_width_mm,distance_mm", "1024,380,670"]
    exports.write(folder / "geometry.csv", geometry)
    exports.write_images(folder / "stimuli", (80, 60), ["a.png"])
    return folder


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.trials, expected.trials)
    for name, column in vars(expected.gaze).items():
        np.testing.assert_array_equal(getattr(found.gaze, name), column)
    assert found.stimuli["a.png"].pixels_per_degree == pytest.approx(31.5, abs=0.05)
    assert found.stimuli["a.png"].path.read_bytes() == expected.stimuli["a.png"].path.read_bytes()


@pytest.mark.parametrize("packed", ["the folder", "its files"])
def test_a_zipped_plain_folder_is_the_same_study_imported_or_uploaded(tmp_path, packed):
    folder = plain(tmp_path / "pipes")
    inside = (tmp_path, "pipes") if packed == "the folder" else (folder,)
    shutil.make_archive(tmp_path / "pipes", "zip", *inside)
    with ZipFile(file := tmp_path / "pipes.zip", "a") as archive:
        archive.writestr("__MACOSX/pipes/._fixations.csv", "")
    assert run("import", file) == 0
    assert_same(store.load("pipes"), read_folder(folder))
    drop(upload := uploads.Upload.begin(), file.name, file.read_bytes())
    assert_same(store.load(uploads.save_complete(upload, "dropped")), read_folder(folder))


def test_an_export_named_fixations_beside_stimuli_is_not_a_plain_folder(tmp_path):
    header = "RECORDING_SESSION_LABEL,CURRENT_FIX_X,CURRENT_FIX_Y,picture"
    exports.write(plain(tmp_path / "lab") / "fixations.csv", [header, "1,30,40,a.png"])
    assert not complete.is_complete_study(tmp_path / "lab")
    assert run("import", tmp_path / "lab", "--name", "lab", "--screen", "80x60") == 0
    assert store.load("lab").gaze.y.tolist() == [40]


def test_a_saved_study_dropped_with_another_file_is_the_study(tmp_path):
    store.pack(
        complete.store_complete(plain(tmp_path / "pipes"))[0], file := tmp_path / "a.heatdash"
    )
    drop(upload := uploads.Upload.begin(), file.name, file.read_bytes())
    drop(upload, "notes.csv", b"a,b\n1,2\n")
    assert uploads.notes_on_complete(upload, upload.version)[0].endswith("notes.csv")
    assert_same(store.load(uploads.save_complete(upload, "dropped")), store.load("pipes"))


def test_a_further_table_of_a_plain_folder_is_listed_and_can_be_added(tmp_path):
    folder = plain(tmp_path / "pipes")
    shutil.copy(plain(tmp_path / "more", ["8"]) / "fixations.csv", folder / "fixations_wave2.csv")
    assert hd.import_study(folder, "pipes").notices[0].endswith("Not used: fixations_wave2.csv")
    grown = imported(folder / "fixations_wave2.csv", into="pipes")
    assert_same(grown, read_folder(plain(tmp_path / "all", ["007", "7", "8"])))


def test_options_are_not_dropped_silently(tmp_path):
    assert "takes no option" in run("import", plain(tmp_path / "pipes"), "--flip-y")
    assert run("import", tmp_path / "pipes", "--dry-run") == 0
    assert store.names() == []


def test_a_plain_folder_added_to_one_gives_the_same_study_and_no_trial_twice(tmp_path):
    complete.store_complete(plain(tmp_path / "pipes"))
    everyone = plain(tmp_path / "all", ["007", "7", "8"])
    assert_same(imported(everyone, into="pipes"), read_folder(everyone))


def test_a_study_without_signatures_refuses_trials_that_it_may_have(tmp_path):
    store.save(read_folder(plain(tmp_path / "pipes")))
    everyone = plain(tmp_path / "all", ["007", "7", "8"])
    with pytest.raises(HeatdashError, match=r"may be the same ones.*: 007, 7$"):
        imported(everyone, into="pipes")
    assert_same(imported(plain(tmp_path / "more", ["8"]), into="pipes"), read_folder(everyone))


def test_python_takes_a_plain_folder_whole_too(tmp_path):
    folder = plain(tmp_path / "pipes")
    assert_same(store.load(hd.import_study(folder, "pipes").name), read_folder(folder))
