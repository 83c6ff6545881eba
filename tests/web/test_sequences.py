from io import BytesIO

import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageSequence

import heatdash as hd
from tests.browser import serving
from tests.plain_study import two_sided
from tests.web.export.test_dialog import Dialog, pixels

STUDY = "waterpipe-simulated"
TRIAL = {"time.tab": "scanpaths", "scanpath.who": "P07", "scanpath.image": "brass-mouth-stem"}
PAINTED = """(points) => {
    const canvas = document.querySelector('[data-panel="time.replay"] .tile canvas');
    const [pen, { width, height }] = [canvas.getContext("2d"), canvas];
    return points.map(([x, y]) => pen.getImageData(x * width, y * height, 1, 1).data[3] > 200);
}"""


def test_a_replay_shows_who_is_fixating_where_and_plays_with_no_request(dashboard):
    page = dashboard.open("time", {"study": STUDY, **TRIAL, "replay.at": 1}).page
    fixations = hd.open_study(STUDY).replay("brass-mouth-stem").table
    now = fixations.query("start < 999 and end > 1001 and 0 < x < 1280 and 0 < y < 1024")
    places = (now[["x", "y"]] / [1280, 1024]).to_numpy().tolist()
    assert len(places) > 40
    assert all(page.evaluate(PAINTED, places))
    dashboard.set({"replay.at": 0.1})
    assert np.mean(page.evaluate(PAINTED, places)) < 0.5
    requests = len(dashboard.requests)
    page.get_by_role("button", name="Play: Time").click()
    page.wait_for_function("() => heatdash.view.number('replay.at', 0) > 0.8")
    page.get_by_role("button", name="Pause: Time").click()
    assert [url for url in dashboard.requests[requests:] if "/icons/" not in url] == []


def test_one_trial_saves_as_a_growing_scanpath_at_its_own_speed(dashboard):
    view = TRIAL | {"replay.show": "one", "to": 0.93}
    dialog = Dialog(dashboard, "time.replay", view, "time")
    gif = Image.open(BytesIO(dialog.save("GIF")))
    frames = [(one.info["duration"], pixels(one)) for one in ImageSequence.Iterator(gif)]
    with_pauses = 1.96
    assert sum(duration for duration, _ in frames) / 1000 == pytest.approx(with_pauses, abs=0.02)
    assert np.mean(np.abs(frames[0][1] - frames[-1][1]).max(axis=-1) > 60) > 0.001
    with av.open(BytesIO(dialog.save("MP4"))) as movie:
        assert movie.duration / 1e6 == pytest.approx(with_pauses, abs=0.02)


def test_a_band_of_the_scarf_opens_its_scanpath(dashboard):
    view = {"study": STUDY, "regions.tab": "order", "f.stimulus": "brass-mouth-stem", "by": "~none"}
    dashboard.open("regions", view | {"sequence.order": "person"})
    assert "moves out of" in dashboard.lead("sequence.transitions")
    dashboard.click_at("sequence.scarf", 2, 6)
    assert dashboard.lead("time.scanpath").startswith("P07 made")
    dashboard.page.get_by_role("button", name="The next person").click()
    assert dashboard.settle().lead("time.scanpath").startswith("P08 made")


def test_people_are_linked_points_whose_clusters_can_be_kept(visit, tmp_path):
    with serving(tmp_path / "home", two_sided(tmp_path / "sides")) as address:
        tab = visit(address).open("explore")
        tab.page.get_by_role("button", name="People", exact=True).click()
        tab.settle().choose("Alike in", "Order on a grid")
        assert tab.result("explore.matrix")["figure"]["title"].endswith("every two people")
        tab.set({"explore.measure": None})
        trace = tab.result("explore.mds")["figure"]["data"][0]
        tab.click_at("explore.mds", trace["x"][0], trace["y"][0])
        assert tab.lead("overlay").endswith(trace["hovertext"][0])
        assert tab.panel("explore.tree").locator(".mark-map").count() == 1
        tab.panel("explore.matrix").get_by_role("button", name="Export").click()
        saved = tab.download(tab.page.get_by_role("button", name="Distances as CSV"))
        assert pd.read_csv(saved, index_col="participant").shape == (9, 9)
        tab.page.keyboard.press("Escape")
        tab.page.get_by_role("button", name="Use on every page").click()
        tab.page.get_by_role("button", name="Remove", exact=True).wait_for()
        tab.set({"page": "compare", "by": "gaze cluster"})
        assert "made from this same gaze" in tab.page.locator(".page").inner_text()
        tab.page.goto("about:blank")
