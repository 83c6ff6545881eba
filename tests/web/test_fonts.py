"""Text takes the same room whatever fonts the machine has."""

from io import BytesIO

import fontpkg
import numpy as np
import pytest
from PIL import Image, ImageFont

from heatdash.catalog import DEFAULT

WORDS = "Where people look, by placement"


def test_a_plot_is_laid_out_only_once_its_font_has_come(dashboard):
    held = []
    dashboard.page.route("**/fonts/inter.ttf", lambda route: held.append(route))
    dashboard.page.goto(f"{dashboard.address}explore#study={DEFAULT}", wait_until="commit")
    dashboard.page.wait_for_selector(".graph", state="attached")
    assert dashboard.page.locator(".main-svg").count() == 0
    for route in held:
        route.continue_()
    dashboard.settle()
    assert dashboard.page.locator(".main-svg").count() > 0
    faces = "() => [...document.fonts].map((face) => [face.family, face.status])"
    assert dashboard.page.evaluate(faces) == [["Inter", "loaded"]]


def test_an_export_is_measured_and_drawn_in_the_font_that_comes_with_it(dashboard):
    dashboard.open("data", {"study": DEFAULT})
    measured, png = dashboard.page.evaluate(
        """async (words) => {
            const svg = await import("./assets/js/lib/export/svg.js");
            const style = await svg.loadFont();
            const line = svg.tag("text", {y: 45, "font-family": "Arimo", "font-size": 40}, words);
            const pen = new OffscreenCanvas(900, 60).getContext("2d");
            const whole = svg.svgDocument({width: 900, height: 60}, style, line);
            pen.drawImage(await svg.svgImage(whole), 0, 0);
            const bytes = await (await pen.canvas.convertToBlob()).arrayBuffer();
            return [svg.widthOf(words, 40), [...new Uint8Array(bytes)]];
        }""",
        WORDS,
    )
    expected = ImageFont.truetype(fontpkg.path("Arimo"), 40).getlength(WORDS)
    inked = np.flatnonzero(np.asarray(Image.open(BytesIO(bytes(png))))[..., 3].any(axis=0))
    assert measured == pytest.approx(expected, rel=0.01)
    assert inked.max() == pytest.approx(expected, rel=0.01)
