import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import norm

import heatdash as hd
from tests.plain_study import look, write_study

TALL, WIDE = (1280, 12_000), (12_000, 800)


def page_study(folder, sizes, people=6):
    """Fixations close enough together for the maps to overlap, near an edge and far from one."""
    rng, rows = np.random.default_rng(0), []
    for name, size in sizes.items():
        for person in range(people):
            places = rng.choice([0.003, 0.52], (8, 1)) * size + rng.uniform(0, 150, (8, 2))
            rows += [(f"P{person}", name, *place) for place in places]
    gaze = pd.DataFrame(rows, columns=["participant", "stimulus", "x", "y"])
    write_study(folder, gaze, "fixations")
    for name, size in sizes.items():
        Image.new("L", size, 230).save(folder / "stimuli" / name)
    return gaze


def direct_root(points, size, width):
    """Equation 9 on cells of 4 px."""

    def along(axis):
        cells, own = np.arange(2, size[axis], 4)[:, None], points[:, axis]
        return sum(norm.pdf(cells, at, width) for at in (own, -own, 2 * size[axis] - own))

    density = along(1) @ along(0).T
    return np.sqrt(density / density.sum()).ravel()


@pytest.mark.parametrize("size", [TALL, WIDE])
@pytest.mark.parametrize("width", [15, 38.4, None])
def test_distances_on_a_long_image_are_those_of_a_direct_sum(tmp_path, size, width):
    gaze = page_study(tmp_path, {"page.png": size})
    study = hd.open_study(tmp_path).with_settings(width=width)
    used = study.map(study.table.index[0]).bandwidth[0] * size[0]
    assert used == pytest.approx(width) if width else used < 60
    roots = np.array(
        [
            direct_root(own[["x", "y"]].to_numpy(), size, used)
            for _, own in gaze.groupby("participant")
        ]
    )
    expected = np.arccos(np.minimum(roots @ roots.T, 1))
    np.testing.assert_allclose(study.distances, expected, atol=0.005)


def test_images_of_different_shapes_share_a_grid_under_any_filter(tmp_path):
    page_study(tmp_path, {"tall.png": TALL, "photo.png": (800, 600)})
    study = hd.open_study(tmp_path).with_settings(bandwidth="fixed")
    assert study.select(stimulus="photo.png").maps.shape == (6, 313, 100)
    a, b = "P0/tall.png", "P1/photo.png"
    halfway = study.select(stimulus="photo.png").geodesic(a, b)
    assert halfway.table["distance"][0] == pytest.approx(study.distances.loc[a, b], abs=1e-6)
    assert study.modes().mode(0, 1).shape == halfway.value.shape == (313, 100)


def test_an_ordinary_image_keeps_the_grid_that_was_asked_for(tmp_path):
    page_study(tmp_path, {"photo.png": (1920, 1080)})
    study = hd.open_study(tmp_path).with_settings(bandwidth="fixed")
    assert study.maps.shape[1:] == (100, 100)
    assert study.with_settings(grid=32).maps.shape[1:] == (32, 32)


def test_one_slow_recording_changes_nobody_elses_map(tmp_path):
    def maps(folder, odd_rate):
        rates = [odd_rate, *np.linspace(24, 31, 29)]
        looks = [
            look(f"P{n:02}", "a.png", 200, 100, rate=rate, seed=n) for n, rate in enumerate(rates)
        ]
        study = hd.open_study(write_study(folder, pd.concat(looks)))
        return study.with_settings(bandwidth="silverman").maps[1:]

    np.testing.assert_array_equal(maps(tmp_path / "odd", 4.8), maps(tmp_path / "usual", 30))
