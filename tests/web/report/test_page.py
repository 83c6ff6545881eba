import pytest
from docx import Document
from pptx import Presentation

from heatdash import catalog
from heatdash.web.report import pins
from tests.browser import serving

VIEW = {"study": catalog.DEFAULT, "f.pipe": "Steel", "f.label": "Text"}
CAPTION = "<b>Bold</b> & =SUM(A1)"


@pytest.fixture(scope="module")
def own_address(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("pins")) as served:
        yield served


def drawn(dashboard, count):
    page = dashboard.page
    page.wait_for_function(f"() => document.querySelectorAll('.pins canvas').length === {count}")
    return page.locator(".pins li")


def test_pin_reorder_caption_save_and_reopen(visit, own_address):
    dashboard = visit(own_address).open("explore", VIEW | {"t": 0.25, "grid": 48})
    page = dashboard.page
    for panel, said in [
        ("explore.geodesic", "view 1"),
        ("explore.geodesic", "already"),
        ("explore.agreement", "view 2"),
        ("explore.mds", "view 3"),
    ]:
        dashboard.panel(panel).get_by_role("button", name="Pin to the report").click()
        page.locator(".toast", has_text=said).wait_for()

    rows = drawn(dashboard.open("report", {"study": catalog.DEFAULT}), 3)
    rows.nth(2).get_by_role("button", name="Remove").click()
    drawn(dashboard, 2).nth(1).get_by_role("button", name="Move up").click()
    rows.nth(1).get_by_label("Title").fill("My geodesic")
    rows.nth(1).get_by_label("Caption").fill(CAPTION)
    deck = Presentation(dashboard.download(page.get_by_role("button", name="PowerPoint")))
    _, table, figure, *rest = deck.slides
    assert figure.shapes.title.text == "My geodesic" and rest[0].shapes.title.text == "Methods"
    assert CAPTION in [shape.text for shape in figure.shapes if shape.has_text_frame]
    [picture] = [shape for shape in figure.shapes if hasattr(shape, "image")]
    assert picture.width.inches > 9 and picture.image.size[0] / picture.width.inches >= 200
    assert [len(shape.table.rows) for shape in table.shapes if shape.has_table] == [13]

    page.get_by_label("Head restraint").fill("Chin rest")
    page.keyboard.press("Tab")
    page.locator(".prose", has_text="Head restraint: Chin rest.").wait_for()
    methods = page.locator(".prose").inner_text()
    assert "48 × 48" in methods and "2,376 maps" in methods  # the agreement covers every stratum

    rows = drawn(dashboard.open("report", {"study": catalog.DEFAULT}), 2)
    assert rows.nth(1).get_by_label("Caption").input_value() == CAPTION
    html = dashboard.download(page.get_by_role("button", name="Web page")).read_text()
    paper = Document(dashboard.download(page.get_by_role("button", name="Word")))
    assert (len(paper.inline_shapes), len(paper.tables[0].rows)) == (1, 13)
    rows.nth(1).get_by_role("button", name="Open in Explore").click()
    dashboard.settle()
    assert [dashboard.view(key) for key in ("page", "t", "f.pipe")] == ["explore", "0.25", "Steel"]

    page.goto("about:blank")
    page.set_content(html)
    assert page.locator(".caption").inner_text() == CAPTION
    assert (
        page.locator("img").evaluate("(image) => image.decode().then(() => image.naturalWidth)")
        > 1500
    )
    assert "Chin rest." in page.locator("table").last.inner_text()


def test_a_pin_of_a_panel_that_is_gone_says_so_beside_the_others(visit, empty_home):
    kept = [pins.Pin(panel=name, query="f.participant=P01") for name in ("gone", "overlay")]
    pins.extend(catalog.Source(catalog.DEFAULT).open(), kept)
    with serving(empty_home) as address:
        rows = drawn(visit(address).open("report", {"study": catalog.DEFAULT}), 1)
        assert "no such panel" in rows.first.inner_text()


def test_a_view_whose_job_was_cancelled_and_run_again_is_in_the_deck(visit, empty_home):
    kept = [pins.Pin(panel="overlay", query="f.participant=P01")]
    pins.extend(catalog.Source(catalog.DEFAULT).open(), kept)
    cancelled = {"result": {"status": {"state": "cancelled", "message": ""}, "job": "one"}}
    with serving(empty_home) as address:
        page = (dashboard := visit(address)).page
        page.route("**/panel/overlay", lambda route: route.fulfill(json=cancelled), times=1)
        dashboard.open("report", {"study": catalog.DEFAULT})
        page.locator(".pins li", has_text="Cancelled").wait_for()
        deck = Presentation(dashboard.download(page.get_by_role("button", name="PowerPoint")))
        assert any(hasattr(shape, "image") for shape in deck.slides[1].shapes)
        drawn(dashboard, 1)
