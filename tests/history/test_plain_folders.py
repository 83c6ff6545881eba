"""A plain folder's records follow its data, or say that they no longer fit."""

import json
import shutil

import pandas as pd
import pytest
import xxhash
from PIL import Image

import heatdash as hd
from heatdash import catalog
from heatdash.lab import backup
from heatdash.lab.restoring import restore
from heatdash.study import exclusions, regions
from heatdash.web.app import create_app
from tests.plain_study import HEIGHT, WIDTH, look, write_study


def gaze(seed=0):
    """Each person sees a.png twice, and no column says which trial a row is in."""
    shown = [("a.png", 100), ("b.png", 300), ("a.png", 200), ("c.png", 150)]
    return pd.concat(
        look(person, image, x + 40 * seed, 100, seed=seed + x + number)
        for number, person in enumerate(["P1", "P2", "P3"])
        for image, x in shown
    ).drop(columns="time_ms")


@pytest.fixture
def folder(empty_home, tmp_path):
    path = write_study(tmp_path / "study", gaze(), "fixations")
    study = hd.open_study(path)
    study.draw_region("box", "rectangle", [(50, 50), (150, 150)], on="a.png")
    study.exclude("blinked", trials=[6])
    return path


def excluded(path):
    """Who, on what, and roughly where they looked."""
    study = hd.open_study(path).study
    return [
        (
            *study.trials.loc[row, ["participant", "stimulus"]],
            study.gaze.x[study.gaze.rows(row)].mean().round(-2),
        )
        for row in study.trials.index[exclusions.excluded_trials(study)]
    ]


def said(path):
    return hd.open_study(path).history()["what"].iloc[-1]


def box(path):
    return regions.regions_of(hd.open_study(path).study)["a.png"][0].box


def test_an_exclusion_follows_its_trial_when_the_rows_are_sorted_otherwise(folder):
    assert excluded(folder) == [("P2", "a.png", 200)]
    gaze().iloc[::-1].to_csv(folder / "fixations.csv", index=False)
    assert excluded(folder) == [("P2", "a.png", 200)]
    hd.open_study(folder).undo(2)
    assert excluded(folder) == []


def test_a_trial_that_is_no_longer_found_is_named_and_known_again(folder, caplog):
    gaze().sort_values(["participant", "stimulus"]).to_csv(folder / "fixations.csv", index=False)
    assert excluded(folder) == []
    assert "exclusion does not apply: P2 on a.png" in said(folder)
    assert "exclusion does not apply" in caplog.text
    gaze().to_csv(folder / "fixations.csv", index=False)
    assert excluded(folder) == [("P2", "a.png", 200)]


def test_regions_and_their_history_grow_with_the_images(folder):
    study = hd.open_study(folder)
    share = study.region_table()["share"].tolist()
    study.draw_region("box", "rectangle", [(0, 0), (10, 10)], on="a.png")
    for image in (folder / "stimuli").iterdir():
        Image.new("RGB", (2 * WIDTH, 2 * HEIGHT)).save(image)
    larger = gaze().assign(x=lambda rows: 2 * rows["x"], y=lambda rows: 2 * rows["y"])
    larger.to_csv(folder / "fixations.csv", index=False)
    assert box(folder) == (0, 0, 20, 20) and "scaled" in said(folder)
    hd.open_study(folder).undo()
    assert box(folder) == (100, 100, 300, 300)
    assert hd.open_study(folder).region_table()["share"].tolist() == pytest.approx(share)


def enlarge(folder, images):
    rows = gaze()
    for image in images:
        Image.new("RGB", (2 * WIDTH, 3 * HEIGHT)).save(folder / "stimuli" / image)
    rows.loc[rows["stimulus"].isin(images), ["x", "y"]] *= [2, 3]
    rows.to_csv(folder / "fixations.csv", index=False)
    return hd.open_study(folder).study


def test_corrections_in_pixels_grow_with_the_images(folder):
    study = hd.open_study(folder)
    study.shift_gaze("P1", right=12, down=-8)
    study.correct_screen(images="b.png", rectangle=(10, 20, 300, 200))
    before = study.study.gaze
    after = enlarge(folder, ["a.png", "b.png", "c.png"]).gaze
    assert after.x == pytest.approx(2 * before.x) and after.y == pytest.approx(3 * before.y)


def test_a_correction_of_images_that_grew_unlike_is_named(folder):
    study = hd.open_study(folder)
    study.shift_gaze("P1", right=12)
    study.shift_gaze("P2", right=5, image="b.png")
    enlarge(folder, ["b.png"])
    assert "make them again" in said(folder) and "P1" in said(folder) and "P2" not in said(folder)


def test_a_backup_of_the_records_is_brought_to_the_folder_as_it_is_now(folder, tmp_path):
    backup.save(tmp_path / "backup.zip")
    Image.new("RGB", (2 * WIDTH, 2 * HEIGHT)).save(folder / "stimuli/a.png")
    hd.open_study(folder).delete_region("box")
    restore(tmp_path / "backup.zip")
    assert box(folder) == (100, 100, 300, 300)


def test_a_page_that_shows_the_earlier_order_excludes_no_other_trial(folder):
    browser = create_app(catalog.locate(folder)).server.test_client()
    values = {"reason": "blinked", "trial": 0, "shown": ["P1", "a.png", "1"]}

    def send():
        form = {"view": "study=study", "values": json.dumps(values)}
        return browser.post("/action/data.exclude", data=form, headers={"X-Heatdash": "1"}).json

    assert send()["changed"]
    gaze().iloc[::-1].to_csv(folder / "fixations.csv", index=False)
    assert "trials have just changed" in send()["problem"]


def test_another_study_at_the_path_inherits_no_exclusion(folder):
    gaze(seed=1).to_csv(folder / "fixations.csv", index=False)
    assert excluded(folder) == [] and "other gaze than before" in said(folder)
    assert box(folder) == (50, 50, 150, 150), "the image is the same file"
    gaze().to_csv(folder / "fixations.csv", index=False)
    assert excluded(folder) == [("P2", "a.png", 200)]


def test_a_moved_folder_keeps_its_records_and_a_copy_starts_afresh(folder, tmp_path):
    assert excluded(shutil.copytree(folder, tmp_path / "copy")) == []
    moved = folder.rename(tmp_path / "moved")
    write_study(folder, gaze(seed=1), "fixations")
    assert box(moved) == (50, 50, 150, 150) and excluded(moved) == [("P2", "a.png", 200)]
    assert excluded(folder) == []


def test_the_records_of_the_first_release_are_found_and_follow_from_then_on(empty_home, tmp_path):
    path = write_study(tmp_path / "old", gaze(), "fixations")
    place = empty_home / "records" / f"old-{xxhash.xxh3_64_hexdigest(bytes(path))}"
    place.mkdir(parents=True)
    shape = {"name": "box", "shape": "rectangle", "points": [[1, 2], [3, 4]]}
    (place / "regions.json").write_text(json.dumps({"format": 1, "content": {"a.png": [shape]}}))
    assert box(path) == (1, 2, 3, 4) == box(path.rename(tmp_path / "new"))


def test_a_real_study_keeps_its_exclusion_through_sorting(shared, empty_home, tmp_path):
    path = shutil.copytree(shared / "studies/scenes", tmp_path / "scenes")
    rows = pd.read_csv(path / "fixations.csv", dtype=str).drop(columns="trial", errors="ignore")
    rows.to_csv(path / "fixations.csv", index=False)
    hd.open_study(path).exclude("blinked", trials=[47])
    before = excluded(path)
    rows.sort_values("stimulus", ascending=False, kind="stable").to_csv(
        path / "fixations.csv", index=False
    )
    assert excluded(path) == before != []
