"""From one drawn logo to maps that are aligned on it."""

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import heatdash as hd
from benchmarks.finding_regions import logo
from tests.browser import serving
from tests.plain_study import HEIGHT, WIDTH, look, write_study

PLACES = {"a.png": (20, 20, 120), "b.png": (250, 90, 90), "c.png": (90, 60, 180), "d.png": None}


def test_find_confirm_align_and_undo(visit, tmp_path, empty_home):
    middles = dict.fromkeys(PLACES, (80, 60)) | {"b.png": (295, 120)}
    gaze = pd.concat(
        look(f"P{n}", one, *at, seed=n) for n in range(3) for one, at in middles.items()
    )
    folder = write_study(tmp_path / "packs", gaze)
    for image, (left, top, width) in list(PLACES.items())[:3]:
        picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
        picture.paste(sheet := logo("lettered").resize((width, width * 2 // 3)), (left, top), sheet)
        picture.save(folder / "stimuli" / image)
    study = hd.open_study(folder)
    study.draw_region("logo", "rectangle", [(20, 20), (140, 100)], on="a.png")

    with serving(empty_home, folder) as address:
        page = (dashboard := visit(address).open("regions", {"study": "packs"})).page
        page.get_by_role("button", name="Find", exact=True).click()
        page.locator(".sheet").get_by_role("button", name="logo").click()
        page.get_by_role("button", name="Leave out c.png").click()
        assert dashboard.lead("regions.found").startswith("Found on 2 of 3 images")
        assert len(study.regions) == 1
        page.get_by_role("button", name="Add the ticked ones").click()
        expect(page.locator(".toast")).to_have_text("Added to 1 image.")
        stored = study.regions.set_index("stimulus")["points"]
        assert list(stored.index) == ["a.png", "b.png"]
        assert np.allclose(stored["b.png"], [(250, 90), (340, 150)], atol=2)

        dashboard.set({"page": "means", "align": "logo", "align.crop": 1})
        assert "2 images (c.png, d.png)" in " ".join(dashboard.result("means.grid")["notes"])
        pictures = dashboard.panel("means.grid").locator("img")
        assert pictures.evaluate_all("(all) => all.map((one) => one.naturalWidth)") == [170, 170]

        dashboard.set({"page": "regions", "regions.image": "d.png"})
        assert dashboard.result("regions.editor")["data"]["size"] == [WIDTH, HEIGHT]
        dashboard.panel("regions.editor").get_by_role("button", name="Undo").click()
        expect(page.locator(".toast")).to_contain_text("Undid")
        assert len(study.regions) == 1
        page.context.close()
