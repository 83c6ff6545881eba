"""The Data page's corrections, in a browser."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import heatdash as hd
from heatdash.study import store
from heatdash.web.report import pins
from tests.browser import serving
from tests.corrections.same import assert_same
from tests.importing import exports

LUNG, TEXT = exports.PLACES
PEOPLE = ("s1_M1", "s2_F1", "s3_M2")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("correcting")
    with serving(home) as address:
        yield address, home


@pytest.fixture
def imported(served, monkeypatch, tmp_path):
    monkeypatch.setenv("HEATDASH_HOME", str(served[1]))
    for person in PEOPLE:
        exports.smi_samples(tmp_path / f"files/{person}.txt", person)
    exports.write_images(tmp_path / "files", (800, 600))

    def open_import(**answers):
        answers = {"placement": "fit", "name_factors": ("", "label")} | answers
        name = hd.import_study(tmp_path / "files", store.free_name("pipes"), **answers).name
        return hd.open_study(name)

    return open_import


@pytest.fixture
def correct(served, visit):
    def open_tab(study, part, **view):
        keys = {"study": study.study.name, "data.tab": "correct", "data.part": part}
        return visit(served[0], height=1100).open("data", keys | view)

    return open_tab


def press(tab, name):
    tab.page.get_by_role("button", name=name, exact=True).click()
    return tab.settle()


def save(tab, button="Save the correction"):
    with tab.page.expect_response("**/action/correct.*") as answer:
        tab.page.get_by_role("button", name=button, exact=True).click()
    assert answer.value.ok, answer.value.text()
    return tab.settle()


def drag(tab, right, down):
    """From the middle of the preview. Returns how many of the screen's pixels one of its has."""
    box = tab.page.locator(".preview canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x + right, y + down, steps=3)
    tab.page.mouse.up()
    tab.settle()
    return 1 / (0.92 * min(box["width"] / 1280, box["height"] / 1024))


def test_a_wrong_placement_and_eye_are_previewed_corrected_and_undone(imported, correct):
    study = imported()
    tab = correct(study, "screen")
    press(tab, "Actual size, centred")
    press(tab, "Left")
    assert tab.result("correct.screen-preview")["data"]["place"] == [240, 212, 800, 600]
    assert study.corrections().empty
    tab.page.get_by_label("Screen width").fill("40")
    expect(tab.page.locator(".state")).to_have_text("Give the viewing distance too.")
    tab.page.get_by_label("Distance").fill("60")
    save(tab)
    corrected = hd.open_study(study.study.name).study
    expect(tab.page.locator(".state")).to_have_text("There is nothing to save.")
    assert len(corrected.corrections) == 2

    tab.page.locator(".notice-bar").get_by_role("button", name="Undo").click(timeout=10_000)
    expect(tab.panel("correct.made")).to_contain_text("Nothing has been corrected.")
    assert_same(study, imported())
    right = imported(placement="actual", eye="left", screen_width_cm=40, distance_cm=60)
    assert_same(SimpleNamespace(study=corrected), right)


def test_the_image_and_the_gaze_can_be_dragged(imported, correct):
    study = imported()
    tab = correct(study, "screen")
    scale = drag(tab, 30, 0)
    save(tab)
    left = round(30 * scale)
    assert_same(study, imported(placement="rectangle", rectangle=(left, 32, 1280, 960)))

    study = imported(placement="actual")
    raw, tab = study.study.gaze, correct(study, "drift", **{"data.person": PEOPLE[1]})
    drag(tab, 20, -10)
    drag(tab, 20, 0)
    save(tab)
    moved = np.c_[study.study.gaze.x - raw.x, study.study.gaze.y - raw.y]
    expected = np.repeat([(0, 0), (40 * scale, -10 * scale), (0, 0)], 200, axis=0)
    np.testing.assert_allclose(moved, expected, atol=1.01)
    save(tab, f"Undo: {study.corrections()['summary'][0]}")
    assert study.corrections().empty


def test_the_filter_and_a_pin_follow_new_names_and_their_undoing(imported, correct):
    study = imported()
    tab = correct(study, "columns", **{"f.label": "lung"})
    tab.page.evaluate("heatdash.call('report.pin', {panel: 'means.grid'})")
    tab.page.get_by_label("New name of lung").fill("Lungs")
    tab.page.get_by_label("New name", exact=True).fill("warning")
    press(tab, "Move text up")
    assert tab.lead("correct.columns-preview") == "2 levels: text (1), Lungs (1)."
    save(tab)
    assert (tab.view("f.label"), tab.view("f.warning")) == (None, "Lungs")
    assert study.selection.all_levels("warning") == ["text", "Lungs"]
    tab.page.evaluate("heatdash.call('report.pin', {panel: 'means.grid'})")

    for filtered in ("f.warning=Lungs", "f.label=lung"):
        assert all(filtered in pin.query for pin in pins.pinned(study.study))
        assert tab.open("report", {"study": study.study.name}).problems() == []
        if len(study.corrections()):
            study.undo_correction(study.corrections()["id"][0])


def test_factors_from_names_a_table_and_a_cut(imported, correct, tmp_path):
    study = imported()
    tab = correct(study, "columns", **{"data.tool": "name"})
    tab.choose("Take", "Part 2").choose("Keep", "Its letters")
    tab.page.get_by_label("Name of the factor").fill("sex")
    save(tab)
    assert study.study.participants["sex"].tolist() == ["M", "F", "M"]

    rows = [f"{who},{what},{len(what) + n}" for n, who in enumerate(PEOPLE) for what in ("x", LUNG)]
    table = exports.write(
        tmp_path / "ratings.csv", ["participant,image,fear", *rows, f"s1_M1,{TEXT},1"]
    )
    press(tab, "Table of trials").page.get_by_label("Table of trials").set_input_files(table)
    save(tab, "Add the table")
    assert tab.result("correct.columns-preview")["table"]["rows"] == 6
    press(tab, "Cut a score").page.get_by_label("Where to cut").fill("14,5")
    save(tab)
    assert study.study.trials["fear group"].value_counts().to_dict() == {
        "under 14.5": 2,
        "14.5 or more": 2,
    }


def test_what_was_typed_and_at_once_cleared_does_not_come_back(imported, correct):
    tab = correct(imported(), "columns", **{"data.tool": "name"})
    field = tab.page.get_by_label("Name of the factor")
    field.fill("sex")
    key = field.evaluate(
        "one => (one.blur(), heatdash.view.set({ [one.dataset.typed]: null }), one.dataset.typed)"
    )
    tab.page.wait_for_timeout(1000)  # longer than a field waits to report
    assert tab.page.evaluate("key => heatdash.view.get(key)", key) is None


def test_an_image_and_a_recording_are_replaced(imported, correct, tmp_path):
    expected, files = imported(), tmp_path / "files"
    right = [(files / name).rename(tmp_path / name) for name in (LUNG, "s1_M1.txt")]
    exports.write_images(files, (500, 500), [LUNG])
    exports.write(files / "s1_M1.txt", right[1].read_text().splitlines()[:80])
    study = imported(confirmed=["short"])
    tab = correct(study, "files").choose("Placed", "Scaled to fit the screen")
    tab.page.get_by_label("New image").set_input_files(right[0])
    save(tab, "Replace the image")
    tab.page.get_by_label("New export").set_input_files(right[1])
    save(tab, "Replace the recording")
    assert_same(study, expected)


def test_the_detectors_limits_are_previewed_and_the_fixations_saved(imported, correct):
    study = imported()
    tab = correct(study, "fixations")
    press(tab, "Dispersion").page.get_by_label("For at least").fill("600")
    expect(tab.panel("correct.fixations-preview")).to_contain_text(
        "0 fixations. As saved, it has 2"
    )
    tab.page.get_by_label("For at least").fill("200")
    save(tab)
    saved = pd.read_csv(tab.download(tab.page.get_by_role("button", name="Save the fixations")))
    assert saved["duration_ms"].tolist() == [500] * 12
    np.testing.assert_allclose(saved["x"], study.fixations()["x"])


def test_a_study_of_an_old_format_says_what_it_lacks(imported, correct):
    packed = Path(__file__).parents[1] / "study/version-2.heatdash"
    form = correct(hd.open_study(store.unpack(packed)), "screen").panel("correct.screen")
    expect(form).to_contain_text("without its screen")
    expect(form).to_contain_text("gaze of one eye")
