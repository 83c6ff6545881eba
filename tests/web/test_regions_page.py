import json

import pandas as pd
import pyreadstat
import pytest
from playwright.sync_api import expect

from tests.browser import serving
from tests.web.drawing import EDITOR, drag, name_it, press, stored

TABLES = {"study": "waterpipe-simulated", "regions.tab": "tables"}


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("regions")) as served:
        yield served


@pytest.fixture
def editing(visit, own_server):
    """Each test draws on an image of its own."""

    def on(image):
        return visit(own_server).open(
            "regions", {"study": "waterpipe-simulated", "f.stimulus": image}
        )

    return on


def points(tab, name):
    return [value for point in stored(tab)[name]["points"] for value in point]


def test_the_page_opens_on_which_placement_gets_the_warning_seen(dashboard):
    dashboard.open("regions")
    assert "seen most often where placement is Stem" in dashboard.result("regions.ranking")["lead"]
    assert "seen soonest where placement is Stem" in dashboard.result("regions.first_look")["lead"]
    dashboard.choose("Of", "Dwell time").set({"from": 0, "to": 0.1})
    assert "Nobody looked" in dashboard.result("regions.ranking")["lead"]
    assert dashboard.problems() == []


def test_the_long_table_downloads_whole(dashboard):
    button = (
        dashboard.open("regions", TABLES)
        .panel("regions.columns")
        .get_by_label("Save the long table as CSV")
    )
    table = pd.read_csv(dashboard.download(button))
    assert table.groupby("region").size()["warning label"] == 2376
    assert table["simulated"].all()


def test_the_summary_table_and_the_wide_table_follow_the_chosen_factors(dashboard):
    dashboard.open("regions", TABLES)
    summary = dashboard.choose("and", "Gender").panel("regions.summary")
    expect(summary.get_by_role("columnheader", name="Gender")).to_be_visible()
    expect(summary.locator(".spanners th").nth(1)).to_have_text("Dwell time (ms)")
    assert summary.locator("tbody tr").count() == 6 * 3 * 2
    button = dashboard.panel("regions.columns").get_by_label("Save the wide table as SPSS")
    table, about = pyreadstat.read_sav(dashboard.download(button))
    assert len(table) == 66 and "dwell_ms_warning_label_stem" in table
    assert about.file_label.startswith("Simulated data")
    assert dashboard.problems() == []


def test_a_group_and_a_margin_are_set_in_the_editor(visit, tmp_path):
    with serving(tmp_path) as served:
        tab = visit(served).open("regions")
        editor = tab.panel(EDITOR)
        editor.get_by_role("button", name="More").click()
        editor.get_by_label("Degrees").fill("0,5")
        editor.get_by_role("button", name="Set", exact=True).click()
        expect(editor.locator("> .notes")).to_contain_text("margin of 0.5°")
        if not editor.get_by_label("Name of the group").is_visible():
            editor.get_by_role("button", name="More").click()
        for name in ("hose", "mouthpiece"):
            editor.get_by_role("checkbox", name=name).check()
        editor.get_by_label("Name of the group").fill("tube")
        editor.get_by_role("button", name="Group", exact=True).click()
        expect(tab.panel("regions.rival").locator(".lead")).to_contain_text("“tube”")
        assert "0.5° margin" in tab.result("regions.ranking")["figure"]["subtitle"]
        assert tab.problems() == []


def test_a_rectangle_is_drawn_named_moved_resized_deleted_and_brought_back(editing):
    tab = editing("steel-text-bowl")
    drag(tab, (900, 40), (1100, 200))
    name_it(tab, "<b>logo</b>")
    assert points(tab, "<b>logo</b>") == pytest.approx([900, 40, 1100, 200], abs=3)
    assert tab.result("regions.ranking")["lead"].startswith("Nobody looked at “<b>logo</b>”")

    drag(tab, (1000, 100), (1050, 130))
    assert points(tab, "<b>logo</b>") == pytest.approx([950, 70, 1150, 230], abs=5)
    drag(tab, (1150, 230), (1250, 260))
    assert (resized := points(tab, "<b>logo</b>")) == pytest.approx([950, 70, 1250, 260], abs=5)

    tab.page.keyboard.press("Delete")
    assert "<b>logo</b>" not in stored(tab)
    tab.page.keyboard.press("Control+z")
    stored(tab)
    tab.page.reload()
    assert points(tab.settle(), "<b>logo</b>") == resized


def test_ellipses_and_polygons_are_drawn_over_other_regions(editing):
    tab = editing("steel-text-hose")
    left, top, right, bottom = points(tab, "warning label")
    press(tab, "Ellipse")
    drag(tab, ((left + right) / 2, (top + bottom) / 2), (1200, 1000))
    name_it(tab, "oval")
    assert stored(tab)["oval"]["shape"] == "ellipse"
    assert points(tab, "warning label") == [left, top, right, bottom]

    press(tab, "Polygon")
    for corner in [(40, 40), (240, 40), (140, 200), (40, 40)]:
        tab.page.mouse.click(*tab.position(EDITOR, *corner))
    name_it(tab, "peak")
    assert points(tab, "peak") == pytest.approx([40, 40, 240, 40, 140, 200], abs=3)
    drag(tab, (140, 40), (140, 10))
    assert points(tab, "peak")[:6] == pytest.approx([40, 40, 140, 10, 240, 40], abs=3)


def test_a_region_is_made_and_shaped_by_keyboard_alone(editing):
    tab = editing("steel-text-stem")
    tab.page.get_by_role("button", name="Rectangle", exact=True).focus()
    tab.page.keyboard.press("Enter")
    name_it(tab, "keys")
    left, top, right, bottom = points(tab, "keys")
    for key in ["Shift+ArrowRight", "ArrowDown", "Tab", "Shift+ArrowUp"]:
        tab.page.keyboard.press(key)
    assert points(tab, "keys") == [left + 10, top - 9, right + 10, bottom + 1]
    tab.page.get_by_label("Width", exact=True).fill("300")
    tab.page.keyboard.press("Enter")
    assert points(tab, "keys")[2] == left + 310


def test_a_region_is_copied_then_renamed_and_deleted_everywhere(editing):
    tab = editing("copper-text-bowl")
    drag(tab, (900, 40), (1100, 200))
    name_it(tab, "price")
    drawn = points(tab, "price")
    press(tab, "Copy")
    tab.page.locator("select[name=what]").select_option("price")
    tab.page.locator("select[name=to]").select_option("placement")
    press(tab, "Copy")
    expect(tab.page.locator(".toast")).to_have_text("Copied to 11 images.")
    assert "price" not in stored(tab.set({"f.stimulus": "walnut-lung-hose"}))
    assert points(tab.set({"f.stimulus": "walnut-lung-bowl"}), "price") == drawn

    press(tab, "More")
    tab.page.locator("select[name=region]").select_option("price")
    tab.page.get_by_label("New name").fill("cost")
    press(tab, "Rename")
    expect(tab.page.locator(".toast")).to_contain_text("Renamed")
    assert points(tab.set({"f.stimulus": "copper-text-bowl"}), "cost") == drawn
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.locator("select[name=region]").select_option("cost")
    press(tab, "Delete")
    expect(tab.page.locator(".toast")).to_contain_text("Deleted")
    assert "cost" not in tab.result(EDITOR)["data"]["names"]


def test_regions_are_imported_and_exported(editing, tmp_path):
    tab, table = editing("copper-text-hose"), tmp_path / "Meine Flächen.csv"
    table.write_text("Image;AOI;Left;Top;Width;Height\ncopper-text-hose.png;tag;10,5;20;30;40\n")
    press(tab, "More")
    with tab.page.expect_file_chooser() as chooser:
        press(tab, "Import…")
    chooser.value.set_files(table)
    expect(tab.page.locator(".toast")).to_have_text("Imported 1 shape on 1 image.")
    assert points(tab, "tag") == [10.5, 20, 40.5, 60]
    saved = tab.download(tab.page.locator("#menu-regions-more").get_by_text("Export"))
    exported = json.loads(saved.read_text())["images"]["copper-text-hose"]["regions"]
    assert exported == list(stored(tab).values())
