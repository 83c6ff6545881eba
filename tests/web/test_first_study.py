"""A researcher's first study, by clicks alone: from a tracker's exports to slides."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from pptx import Presentation

from heatdash.simulation import simulate_with_truth
from heatdash.study.regions import regions_of
from tests.browser import serving
from tests.web import drawing

BAD = "P07"
SHOWN = "(brass|steel)-(mouth|text)"


@pytest.fixture(scope="module")
def simulated():
    return simulate_with_truth(participants=24)


def write_files(study, folder):
    """A BeGaze export a person, the images and a sheet. One person lost three samples in four."""
    gaze = study.gaze
    rows = study.trials.astype("str").iloc[np.repeat(study.trials.index, np.diff(gaze.offsets))]
    tracked = ~np.isnan(gaze.x) & ((rows["participant"] != BAD) | (gaze.time_ms % 1000 < 250))
    events = np.array(["-", "Fixation", "Saccade", "Blink"])[gaze.event]
    columns = {
        "RecordingTime [ms]": 10_000.0 * rows["trial"].astype(int) + gaze.time_ms,
        "Trial": "Trial" + rows["trial"].str.zfill(3),
        "Stimulus": rows["stimulus"] + ".webp",
        "Participant": rows["participant"],
        "Category Group": "Eye",
        "Category Right": np.where(tracked, events, "-"),
        "Point of Regard Right X [px]": np.where(tracked, gaze.x, 0),
        "Point of Regard Right Y [px]": np.where(tracked, gaze.y, 0),
    }
    export = pd.DataFrame(columns)[rows["stimulus"].str.match(SHOWN)].round(1)
    folder.mkdir()
    for person, own in export.groupby("Participant"):
        own.sort_values("RecordingTime [ms]").to_csv(
            folder / f"{person}.txt", sep="\t", index=False
        )
    for name in filter(re.compile(SHOWN).match, study.stimuli):
        shutil.copy(study.stimuli[name].path, folder)
    study.participants[["age", "recall"]].to_csv(folder / "people.csv", index_label="participant")
    return sorted(folder.iterdir())


def press(tab, name, role="button"):
    tab.page.get_by_role(role, name=name, exact=True).click()
    return tab.settle()


def pin(tab, panel):
    with tab.page.expect_response("**/action/report.pin"):
        tab.panel(panel).get_by_role("button", name="Pin to the report").click()


def column(result, place):
    found = result["table"]["columns"][place]
    return found["numbers"] or found["texts"]


def import_files(tab, files):
    with press(tab, "Data", "link").page.expect_file_chooser() as chooser:
        tab.page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(files)
    press(tab, "1280 × 1024")
    for place, name in enumerate(["pipe", "label", "placement"], 1):
        tab.page.get_by_label(f"Factor in part {place} of the name").fill(name)
    tab.page.get_by_role("button", name="Save and show heat maps").click()
    tab.page.locator('[data-panel="gallery.picture"] .tile').first.wait_for()


def exclude_the_worst(tab):
    press(tab, "Data", "link")
    press(tab, f"Exclude {BAD}")
    expect(reason := tab.page.get_by_label("Reason for excluding")).to_be_focused()
    reason.fill("The tracker kept losing the eyes")
    press(tab, f"Exclude {BAD}")
    expect(tab.page.get_by_role("button", name=f"Exclude {BAD}")).to_be_disabled()


def draw_the_warning(tab, study):
    for placement in ("bowl", "hose", "stem"):
        image = f"brass-mouth-{placement}"
        tab.choose("Image", f"{image}.webp")
        box = next(one.box for one in regions_of(study)[image] if one.name == "warning label")
        drawing.drag(tab, box[:2], box[2:])
        if placement == "bowl":  # on the later images, the name is offered
            drawing.name_it(tab, "warning")
        expect(tab.panel("regions.ranking")).to_contain_text("of the 12 selected images")
        assert list(drawing.stored(tab)) == ["warning"]
        drawing.press(tab, "Copy")
        with tab.page.expect_response("**/action/regions.copy"):
            drawing.press(tab, "Copy")
        tab.page.keyboard.press("Escape")
        assert drawing.stored(tab)
    expect(tab.panel("regions.ranking")).not_to_contain_text("of the 12 selected images")


def test_from_exports_to_slides(visit, simulated, tmp_path):
    study, truth = simulated
    with serving(tmp_path / "home") as address:
        tab = visit(address, width=1280, height=720).open()
        import_files(tab, write_files(study, tmp_path / "files"))
        exclude_the_worst(tab)

        press(tab, "Compare", "link").choose("Factor", "Placement")
        assert re.search(
            "depends on placement.*p < 0.001; 23 people", tab.result("compare.test")["lead"]
        )
        pin(tab, "compare.difference")

        draw_the_warning(press(tab, "Regions", "link"), study)
        assert column(tab.result("regions.ranking"), 1)[0] == "stem"
        assert column(tab.result("regions.first_look"), 1) == ["stem", "bowl", "hose"]
        for panel in ("regions.ranking", "regions.score"):
            pin(tab, panel)
        lead = tab.lead("regions.score")
        tab.panel("regions.score").get_by_role("button", name="Values").click()
        recall = tab.settle().result("regions.score")

        press(tab, "Report", "link")
        deck = Presentation(tab.download(tab.page.get_by_role("button", name="PowerPoint")))
        tab.page.close()

    people, shares, scores = (column(recall, place) for place in range(3))
    assert len(people) == 23 and BAD not in people
    assert scores == study.participants["recall"][people].tolist()
    planted = truth.trials["label_ms"][study.trials["stimulus"].astype("str").str.match(SHOWN)]
    planted = planted.groupby(study.trials["participant"].astype("str")).mean()[people]
    assert np.corrcoef(shares, planted)[0, 1] > 0.9
    assert lead.startswith("Recall rises")
    assert f"r = {np.corrcoef(shares, scores)[0, 1]:.2f}" in lead

    slides = [
        " ".join(shape.text for shape in slide.shapes if shape.has_text_frame)
        for slide in deck.slides
    ]
    assert any("seen most often where placement is stem" in slide for slide in slides)
    assert sum("Recall rises" in slide for slide in slides) == 2  # its figure and its table of r
    tables = [shape.table for slide in deck.slides for shape in slide.shapes if shape.has_table]
    assert tables and not {cell.text for one in tables for cell in one.iter_cells()} & set(people)
    assert any("The tracker kept losing the eyes" in slide for slide in slides)
