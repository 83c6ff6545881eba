"""One pattern of gaze on faces that are moved, scaled and turned by known amounts."""

import cmath
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from scipy.optimize import least_squares

import heatdash as hd
from heatdash import catalog
from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.errors import HeatdashError
from heatdash.export.code import script
from heatdash.figures.stimuli import image_file
from heatdash.study.aligned import stimulus_at
from heatdash.web.jobs.call import Call, run_packed
from tests.plain_study import write_study

PARTS = {"left eye": 150 + 130j, "right eye": 250 + 130j, "mouth": 200 + 240j}
NOSE = 200 + 185j
# The factor and the shift that take the first face to each, and the image's size.
FACES = {
    "a.png": (1, 0, (400, 400)),
    "b.png": (0.5, 210 + 40j, (500, 300)),
    "c.png": (1.5 * cmath.exp(0.3j), 120 - 60j, (800, 700)),
    "none.png": (1, 0, (400, 400)),
}
CORNER = 5 + 290j  # of b.png: on that image, and far outside the first face's frame


@pytest.fixture
def folder(tmp_path, empty_home):
    random, rows = np.random.default_rng(0), []
    for person in range(8):
        places = np.tile(list(PARTS.values()), 4) + random.normal(0, 7, (12, 2)) @ [1, 1j]
        for image, (factor, shift, _) in FACES.items():
            # Last, a fixation that misses c.png but would land in the frame, or one that leaves it.
            at = np.append(factor * places + shift, {"b.png": CORNER}.get(image, 300 - 3j))
            times = {"time_ms": 300 * np.arange(13), "duration_ms": 250}
            keys = {"participant": f"P{person}", "stimulus": image}
            rows.append(pd.DataFrame(keys | times | {"x": at.real, "y": at.imag}))
    folder = write_study(tmp_path / "faces", pd.concat(rows), "fixations")
    for image, (factor, shift, size) in FACES.items():
        picture, nose = Image.new("RGB", size, "white"), factor * NOSE + shift
        ImageDraw.Draw(picture).circle((nose.real, nose.imag), 10 * abs(factor), "red")
        picture.save(folder / "stimuli" / image)
    study = hd.open_study(folder)
    for image, (factor, shift, _) in list(FACES.items())[:3]:
        for name, place in PARTS.items():
            ends = factor * place + shift + abs(factor) * np.array([-25 - 25j, 25 + 25j])
            study.draw_region(name, "ellipse", np.c_[ends.real, ends.imag], on=image)
    return folder


def test_a_persons_maps_of_different_faces_become_the_same(folder):
    study = hd.open_study(folder).select(participant="P1")
    assert study.distances.iloc[0, 1:3].min() > 0.5
    aligned = study.with_settings(align_on=list(PARTS))
    assert aligned.table["stimulus"].tolist() == ["a.png", "b.png", "c.png"]
    assert aligned.distances.to_numpy().max() < 1e-3


def test_one_region_gives_place_and_size(folder):
    study = hd.open_study(folder, align_on="mouth", align_to="b.png")
    move = study.selection.study.moves["a.png"]
    assert (move.factor, move.shift) == pytest.approx(FACES["b.png"][:2])
    assert study.select(participant="P1").distances.iloc[0, 1] < 0.3  # b.png has its corner too
    assert study.selection.study.moves["c.png"].factor == pytest.approx(1 / 3)


def test_the_fit_is_least_squares(folder):
    study = hd.open_study(folder, align_on=list(PARTS))
    study.draw_region("mouth", "rectangle", [(300, 170), (340, 190)], on="b.png")
    own = np.array([*(0.5 * PARTS[eye] + 210 + 40j for eye in list(PARTS)[:2]), 320 + 180j])

    def misses(numbers):
        miss = complex(*numbers[:2]) * own + complex(*numbers[2:]) - list(PARTS.values())
        return np.r_[miss.real, miss.imag]

    best = least_squares(misses, [1, 0, 0, 0]).x
    move = study.selection.study.moves["b.png"]
    assert (move.factor, move.shift) == pytest.approx((complex(*best[:2]), complex(*best[2:])))


def test_pictures_and_regions_move_with_the_gaze(folder):
    study = hd.open_study(folder, align_on=list(PARTS), align_crop=True, pool_images=True)
    corner = 125 - 40 + (105 - 40) * 1j  # the regions' box is 160 high
    [tile] = study.means().chart.layout["meta"]["tiles"]
    assert len(tile["images"]) == 3
    for address in tile["images"]:
        picture = Image.open(BytesIO(image_file(stimulus_at(study.study, address))[0]))
        y, x = np.nonzero(np.asarray(picture)[..., 1] < 100)
        assert picture.size == (230, 240)
        assert complex(x.mean() + 0.5, y.mean() + 0.5) == pytest.approx(NOSE - corner, abs=1.5)
    for damaged in ("gone.png", "a.png|", "a.png|[9999,9999,1,0,0,0]", "a.png|[9,9,0,0,0,0]"):
        with pytest.raises(HeatdashError, match="no such image"):
            stimulus_at(study.study, damaged)
    for points in study.regions.query("name == 'mouth'")["points"]:
        assert np.mean(points, axis=0) @ [1, 1j] == pytest.approx(PARTS["mouth"] - corner)


def test_a_finding_says_what_was_done_and_what_it_cost(folder):
    found = hd.open_study(folder, align_on=list(PARTS)).means()
    assert found.chart.subtitle.startswith("Aligned on left eye, right eye and mouth · 24 maps")
    for text in (" ".join(found.notes), " ".join(found.methods)):
        assert "8 fixations (2.7%) fell outside" in text and "1 image (none.png)" in text
    assert "scaled by 0.67 to 2.00, turned by at most 17.2°" in " ".join(found.methods)
    names = {}
    exec(script(str(folder), found.call), names)
    assert names["result"].sample.text == found.sample.text


def test_measures_of_regions_quality_and_exclusions_are_as_before(folder):
    study = hd.open_study(folder).select(stimulus=["a.png", "b.png", "c.png"])
    aligned = study.with_settings(align_on="mouth", align_crop=True, max_loss=0.2)
    pd.testing.assert_frame_equal(aligned.region_table(), study.region_table())
    assert aligned.quality().table["off_image"].equals(study.quality().table["off_image"])
    assert len(aligned.table) == 24


def test_models_are_pooled_over_the_faces(folder):
    study = hd.open_study(folder, align_on=list(PARTS), pool_images=True)
    means = study.hmm("P1").hmm.means @ [1, 1j]
    gaps = abs(means[:, None] - list(PARTS.values()))
    assert gaps.min(axis=0).max() < 10 and gaps.min(axis=1).max() < 25  # the regions' radius


def test_a_job_gets_the_same_alignment_or_none_at_all(folder):
    source = catalog.locate(folder)
    selection = Selection(source.open(), settings=Settings(align_on=("mouth",)))
    packed = Call(getattr, (selection, "fingerprint"), source=source).pack()
    assert len(packed) < 2000 and run_packed(packed) == selection.fingerprint
    hd.open_study(folder).draw_region("mouth", "rectangle", [(0, 0), (9, 9)], on="b.png")
    with pytest.raises(HeatdashError, match="changed while this was waiting"):
        run_packed(packed)


def test_what_cannot_be_aligned_is_refused(folder):
    study = hd.open_study(folder)
    study.draw_region("lips", "rectangle", [(180, 230), (220, 250)], on="a.png")
    for settings, message in [
        ({"align_on": "chin"}, "chin"),
        ({"align_on": "mouth", "align_to": "none.png"}, "none.png"),
        ({"align_on": ["mouth", "lips"]}, "nearly the same centre"),
    ]:
        with pytest.raises(HeatdashError, match=message):
            study.with_settings(**settings)
    with pytest.raises(HeatdashError, match="None of the selected images has the regions"):
        study.select(stimulus="none.png").with_settings(align_on="mouth").means()


def test_fixations_are_found_in_samples_before_they_are_scaled(shared, empty_home):
    study = hd.open_study(shared / "studies/lund")
    for step, image in enumerate(study.study.stimuli):
        side = 100 + 90 * step
        study.draw_region("middle", "rectangle", [(300, 200), (300 + side, 200 + side)], on=image)
    aligned = study.with_settings(align_on="middle", align_crop=True)
    pd.testing.assert_frame_equal(aligned.region_table(), study.region_table())
