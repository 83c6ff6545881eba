"""Many titles of tiles are drawn as a trace (assets/js/lib/labels.js)."""

import pytest

from heatdash.catalog import DEFAULT


def test_each_name_in_a_large_gallery_stands_just_above_its_tile(dashboard):
    dashboard.open("strategies", {"study": DEFAULT, "f.stimulus": "brass-mouth-bowl"})
    gallery = dashboard.panel("strategies.gallery")
    tiles = gallery.locator(".tile")
    assert tiles.count() == 66
    for index in (0, 37, 65):
        name = gallery.locator(".textpoint text", has_text=f"P{index + 1:02}").bounding_box()
        tile = tiles.nth(index).bounding_box()
        assert name["x"] + name["width"] / 2 == pytest.approx(tile["x"] + tile["width"] / 2, abs=1)
        assert name["y"] + name["height"] == pytest.approx(tile["y"], abs=2)
