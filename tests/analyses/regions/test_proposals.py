"""A label or a logo is found where it was put, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import heatdash as hd
from benchmarks.finding_regions import box_region, logo, overlap, pasted
from heatdash import catalog
from heatdash.errors import HeatdashError
from heatdash.gaze.regions.matching import Example, find
from heatdash.gaze.regions.shapes import Region
from heatdash.simulation.design import load_design
from tests.plain_study import look, write_study

DESIGN = load_design()
BOXES = dict(zip(DESIGN.factors.index, DESIGN.label_boxes(), strict=True))
DRAWN = ["brass-text-stem", "brass-mouth-stem", "brass-lung-stem"]


def pixels_of(path):
    return np.array(Image.open(path).convert("RGB"))


@pytest.fixture(scope="module")
def photographs(shared):
    paths = sorted((shared / "studies/scenes/stimuli").iterdir())
    return [Image.open(path).convert("RGB") for path in paths]


def test_one_example_of_each_label_finds_it_on_every_simulated_image(empty_home):
    study = hd.open_study(catalog.DEFAULT)
    for image in DRAWN:
        study.draw_region("label", "rectangle", BOXES[image].reshape(2, 2), on=image)
    found = study.find_region("label")
    assert sorted(found["stimulus"]) == sorted(set(BOXES) - set(DRAWN))
    for row in found.to_dict("records"):
        assert overlap(Region.from_record(row), box_region(BOXES[row["stimulus"]])) > 0.85
    study.add_regions(found)
    assert (study.regions["name"] == "label").sum() == 36
    study.undo()
    assert (study.regions["name"] == "label").sum() == 3


def test_no_label_is_proposed_on_a_photograph(photographs):
    examples = [Example(pixels_of(DESIGN.image_path(one)), box_region(BOXES[one])) for one in DRAWN]
    assert [one for photograph in photographs for one in find(examples, np.array(photograph))] == []


def test_the_same_pipe_without_its_label_gets_none_however_wide_the_margin():
    labelled, bare = (pixels_of(DESIGN.image_path(f"brass-text-{at}")) for at in ("stem", "bowl"))
    region = box_region(BOXES["brass-text-stem"], 0.4)
    for match in find([Example(labelled, region)], bare):
        assert overlap(match.region, box_region(BOXES["brass-text-bowl"], 0.4)) > 0.8


@pytest.mark.parametrize("kind", ["lettered", "plain"])
def test_a_logo_is_found_at_other_sizes_after_compression(photographs, kind):
    random = np.random.default_rng(1)
    pixels, box = pasted(photographs[30], logo(kind), 120, random, 90)
    example = Example(pixels, box_region(box, 0.1))
    for photograph, width in zip(photographs[31:], [50, 85, 170, 260], strict=False):
        pixels, box = pasted(photograph, logo(kind), width, random, 40)
        [match] = find([example], pixels)
        assert overlap(match.region, box_region(box, 0.1)) > 0.8
        assert find([example], np.array(photograph)) == []


def test_each_copy_is_found_and_a_turned_one_is_a_polygon():
    sheet, picture = logo("lettered").resize((180, 120)), Image.new("RGB", (700, 400), "grey")
    picture.paste(sheet, (40, 40), sheet)
    example = Example(np.array(picture), box_region((40, 40, 220, 160)))
    turned = sheet.rotate(30, Image.BICUBIC, expand=True)
    picture.paste(turned, (400, 150), turned)
    shapes = {one.region.shape: one.region.box for one in find([example], np.array(picture))}
    assert shapes["rectangle"] == pytest.approx((40, 40, 220, 160), abs=1)
    assert shapes["polygon"] == pytest.approx((400, 150, *np.add((400, 150), turned.size)), abs=3)


def test_a_region_that_shows_nothing_is_refused(tmp_path, empty_home):
    gaze = pd.concat(look("P1", image, 99, 99) for image in ("a.png", "b.png"))
    study = hd.open_study(write_study(tmp_path / "blank", gaze))
    for side, message in [(90, "too little detail"), (12, "too small")]:
        study.draw_region("logo", "rectangle", [(0, 0), (side, side)], on="a.png")
        with pytest.raises(HeatdashError, match=message):
            study.find_region("logo")
