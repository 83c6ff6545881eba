"""The page, its exports and Python's figure paint a map alike, in every look."""

from base64 import b64decode
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import heatdash as hd
from heatdash.errors import HeatdashError
from heatdash.figures.looks import LOOKS

PANEL = "gallery.picture"
VIEW = {"study": "upright", "means.tab": "gallery", "gallery.image": "advert_005.png"}
PAINTINGS = [
    {"look": "plasma"},
    {"look": "classic", "grey": 1, "share": 0.95},
    {"look": "contours", "grey": 0},
    {"look": "reveal", "opacity": 0.6},
]
_PLOTLY = """async ({ data, layout }, [width, height]) => {
    const bare = { margin: { l: 0, r: 0, t: 0, b: 0 }, title: {}, annotations: [] };
    const drawn = { data: data.filter(({ meta }) => !meta?.scale), layout: { ...layout, ...bare } };
    return Plotly.toImage(drawn, { width, height });
}"""
_EXPORT = """async (name) => {
    const { Picture, queryOf } = await import("./assets/js/lib/picture.js");
    const { PRESETS } = await import("./assets/js/lib/export/presets.js");
    const { result, plot: { node } } = heatdash.panels.get(name);
    const asOnPage = { pixels: node.clientWidth, height: node.clientHeight, padding: 0 };
    const preset = { ...PRESETS.slide, ...asOnPage };
    const picture = await Picture.of(result, queryOf(name), { preset });
    const svg = new DOMParser().parseFromString(await picture.toSvg(), "image/svg+xml");
    const box = svg.querySelector("use").getAttribute("transform").match(/-?[0-9][0-9.e-]*/g);
    return [(await picture.toCanvas([picture.width, picture.height])).toDataURL(), box.map(Number)];
}"""


def decoded(address):
    return Image.open(BytesIO(b64decode(address.split(",")[1])))


def coarse(image):
    """Smoothed, since each puts the tile on its own fraction of a pixel."""
    small = image.convert("RGB").resize((60, 90), Image.Resampling.BILINEAR)
    return np.array(small, float)[1:-1, 1:-1]


def apart(a, b):
    """In levels of 255, in the hundredth of the image where they differ most."""
    return np.quantile(np.abs(a - b).max(axis=-1), 0.99)


def test_the_page_the_export_and_python_paint_alike(tab, folders):
    assert [painting["look"] for painting in PAINTINGS] == list(LOOKS)
    found = hd.open_study(folders["upright"]).gallery(VIEW["gallery.image"])
    tile = tab.open("means", VIEW).panel(PANEL).locator(".tile")
    pages = []
    for painting in PAINTINGS:
        tab.set(dict.fromkeys(["grey", "share", "opacity"]) | painting)
        page = Image.open(BytesIO(tile.screenshot()))
        python = tab.page.evaluate(
            f"([text, size]) => ({_PLOTLY})(JSON.parse(text), size)",
            [found.figure(**painting).to_json(), page.size],
        )
        address, (x, y, width, height) = tab.page.evaluate(_EXPORT, PANEL)
        pages.append(coarse(page))
        assert apart(pages[-1], coarse(decoded(python))) < 20, painting
        exported = decoded(address).crop((x, y, x + width, y + height))
        assert apart(pages[-1], coarse(exported)) < 20, painting
    assert min(apart(*pair) for pair in combinations(pages, 2)) > 60


def test_one_choice_holds_on_other_pages_in_the_python_and_for_older_pins(tab):
    tab.open("means", VIEW).panel(PANEL).get_by_role("button", name="Pin to the report").click()
    tab.page.get_by_title("Look", exact=True).click()
    tab.page.get_by_role("button", name="Reveal").click()
    tab.page.keyboard.press("Escape")
    tab.settle().panel(PANEL).get_by_role("button", name="Export").click()
    tab.page.get_by_text("figure = result.figure(look='reveal')").wait_for()
    tab.page.keyboard.press("Escape")
    tab.page.get_by_role("link", name="Report").click()
    thumbnail = Image.open(BytesIO(tab.page.locator(".pins canvas").first.screenshot()))
    assert np.mean(np.array(thumbnail.convert("RGB")).max(axis=-1) < 60) > 0.15
    drawn = tab.page.locator(".pins canvas").first.element_handle()
    tab.set({"grey": 1}).page.wait_for_function("(canvas) => !canvas.isConnected", arg=drawn)
    tab.page.get_by_role("button", name="Open in Means").click()
    assert "Clear where 80%" in tab.settle().panel(PANEL).inner_text()


@pytest.mark.parametrize("painting", [{"look": "rainbow"}, {"grey": 2}, {"share": 0}])
def test_a_look_that_does_not_exist_is_refused(folders, painting):
    with pytest.raises(HeatdashError):
        hd.open_study(folders["tall"]).means().figure(**painting)
