from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import heatdash as hd
from heatdash.analyses.maps import means
from heatdash.analyses.maps.gallery import listing
from tests.shaped_studies import image_name

PICTURE = "gallery.picture"


def test_agreement_is_the_variance_of_each_images_maps(folders):
    study = hd.open_study(folders["upright"])
    found = study.gallery(order="varied")
    expected = {
        name: hd.karcher_mean(study.select(stimulus=name).maps)
        for name in map(image_name, range(12))
    }
    ranked = sorted(expected, key=lambda name: -expected[name].variance)
    assert found.table["stimulus"].tolist() == ranked
    assert found.table["karcher_variance"].tolist() == pytest.approx(
        [expected[name].variance for name in ranked], rel=1e-4
    )
    assert hd.distance(found.densities[0], expected[ranked[0]].density) < 1e-3


def test_one_image_is_all_that_is_worked_out(folders, monkeypatch):
    study, averaged, mean = hd.open_study(folders["wide"]), [], means.mean_of
    monkeypatch.setattr(means, "mean_of", lambda maps: averaged.append(len(maps)) or mean(maps))
    assert len(listing(study.selection)) == 134
    assert study.gallery(image_name(99)).title.endswith(image_name(99))
    assert averaged == [14]


def test_a_grid_of_very_many_means_comes_in_parts(folders, monkeypatch):
    monkeypatch.setattr(means, "MOST_TILES", 5)
    study = hd.open_study(folders["upright"])
    parts = [study.means("stimulus", part=part) for part in (1, 2, 3)]
    assert [level for part in parts for level in part.levels] == study.means("stimulus").levels
    assert parts[2].sample.maps == 2 * 14


def test_stepping_searching_sorting_and_saving(tab):
    card = tab.open("means", {"open": "upright", "means.tab": "gallery"}).panel("gallery.images")
    assert len(tab.page.evaluate("heatdash.view.all('f.stimulus')")) < 12
    expect(card.get_by_text("1 of 12")).to_be_visible()
    tab.page.get_by_role("button", name="Next").click(click_count=3)
    tab.page.keyboard.press("ArrowLeft")
    assert tab.lead(PICTURE) == image_name(2)

    tab.choose("Sort", "Most agreement")
    card.get_by_role("searchbox").fill("ADVERT 01")
    names = card.locator("li:visible b")
    assert set(names.all_inner_texts()) == set(map(image_name, [0, 9, 10, 11]))
    assert names.last.inner_text() == image_name(9)
    names.last.click()
    assert tab.lead(PICTURE) == image_name(9)

    with ZipFile(tab.download(card.get_by_role("button", name="Save these"))) as saved:
        assert saved.testzip() is None
        expected = [f"{at} {name[:-4]}.jpg" for at, name in enumerate(names.all_inner_texts(), 1)]
        assert saved.namelist() == expected
        first, last = (Image.open(BytesIO(saved.read(expected[at]))) for at in (0, -1))
    assert first.width > 1500
    assert np.mean(np.abs(np.subtract(first, last, dtype=int)).max(axis=-1) > 40) > 0.03
