"""Scarves, arrows, scanpaths and replays show what the trials hold."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import heatdash as hd
from heatdash.analyses.sequences import places, scarf_figure
from heatdash.errors import HeatdashError
from heatdash.figures.theme import PALETTE
from tests.sequence_studies import lettered, trial

ROWS = [
    trial("P1", "AAB-", task="free"),
    trial("P2", "CBA", task="free"),
    trial("P10", "B!AC", task="search"),
]


def band(found, name):
    """The letters of a named row of the scarf plot, read from its picture at each fixation."""
    picture, axis = found.chart.data[0], found.chart.layout["yaxis"]
    pixels = np.array(
        Image.open(BytesIO(b64decode(picture["source"].split(",")[1]))).convert("RGBA")
    )
    row = round((axis["tickvals"][axis["ticktext"].index(name)] - picture["y0"]) / picture["dy"])
    letters = {
        bytes.fromhex(colour[1:]): letter for colour, letter in zip(PALETTE, "ABC", strict=False)
    }
    times = [0.1, 0.35, 0.6, 0.85] if found.study.fixations.time_ms is not None else [1, 2, 3, 4]
    cells = pixels[row, [round((time - picture["x0"]) / picture["dx"]) for time in times]]
    return "".join(letters.get(bytes(cell[:3]), "-") if cell[3] else " " for cell in cells)


@pytest.mark.parametrize("timed", [True, False])
def test_a_scarf_has_each_trials_regions_at_their_times(tmp_path, timed):
    found = lettered(tmp_path, ROWS, timed=timed).scarf("task")
    assert [band(found, name) for name in ("P1", "P2", "P10")] == ["AAB-", "CBA ", "B-AC"]
    assert ("no times" in " ".join(found.notes)) != timed
    first = found.table.query("participant == 'P1'")
    assert first["region"].tolist() == ["A", "B", "Elsewhere"]
    assert first["end"].tolist() == ([450, 700, 950] if timed else [2, 3, 4])


def test_scarves_sort_and_their_table_counts_visits_and_openings(tmp_path):
    study = lettered(tmp_path, [*ROWS, trial("P11", "C-BAB", task="free")])
    for options, expected in [
        ({}, ["P1", "P2", "P10", "P11"]),
        ({"order": "look", "region": "B"}, ["P10", "P2", "P1", "P11"]),
        ({"order": "sequence"}, ["P1", "P10", "P2", "P11"]),
    ]:
        assert study.scarf(**options).chart.layout["yaxis"]["ticktext"] == expected
    assert study.scarf().sentence == (
        "On average a trial has 3.0 visits to regions (4 trials of 4 people). Passing over gaze "
        "elsewhere, the commonest opening is C → B → A, in 50% of trials."
    )


def test_too_many_trials_or_regions_are_thinned_and_that_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr(scarf_figure, "MOST_ROWS", 2)
    monkeypatch.setattr(places, "MOST_REGIONS", 2)
    found = lettered(tmp_path, ROWS).scarf()
    assert len(found.chart.layout["yaxis"]["ticktext"]) == 2
    assert found.regions == ("A", "B", "Elsewhere")
    assert "1 other counted as elsewhere" in " ".join(found.methods)


def test_an_arrow_runs_from_its_source_to_its_target_and_is_wider_for_more_moves(tmp_path):
    figure = lettered(tmp_path, [trial("P1", "AB-AB-AC")]).transition_arrows().chart
    arrows = {one["hovertext"]: one for one in figure.data if "hovertext" in one}
    often, once = arrows["A → B: 2.00 a trial"], arrows["A → C: 1.00 a trial"]
    assert often["line"]["width"] == 2 * once["line"]["width"]
    assert often["x"][0] < 30 and often["x"][-1] > 70 and once["y"][0] < 30 < 70 < once["y"][-1]


def test_a_scanpath_numbers_fixations_and_keeps_their_numbers_in_a_window(tmp_path):
    study = lettered(tmp_path, ROWS)
    found = study.scanpath("P10")
    assert found.table["Where"].tolist() == ["B", "Off the image", "A", "C"]
    circles = found.chart.data[-1]
    assert (circles["text"], circles["x"]) == (list("1234"), [90, 100, 10, 10])
    late = study.with_settings(window_ms=(650, 2000)).scanpath("P10")
    assert late.table[["Fixation", "Duration (ms)"]].to_numpy().tolist() == [[3, 50], [4, 200]]
    small, large = late.chart.data[-1]["marker"]["size"]
    assert large / small == pytest.approx(2, rel=0.01)
    with pytest.raises(HeatdashError, match="no fixation within the time window"):
        study.with_settings(window_ms=(750, 2000)).scanpath("P2")
    with pytest.raises(HeatdashError, match="P3"):
        study.scanpath("P3")


def test_levels_replay_side_by_side_on_images_that_are_otherwise_alike():
    found = hd.open_study("waterpipe-simulated").replay("steel-text-stem", "label")
    assert found.images == ("steel-lung-stem", "steel-mouth-stem", "steel-text-stem")
    assert found.sample.people == 66
    assert set(found.table["stimulus"]) == set(found.images)


@pytest.mark.parametrize("name", ["faces", "scenes", "lund"])
def test_real_studies_need_no_regions_for_a_scanpath_or_a_replay(shared, name):
    study = hd.open_study(shared / "studies" / name)
    path, played = study.scanpath(), study.replay()
    assert path.figure() and played.figure()
    assert ("fixation by fixation" in played.sentence) == (name == "faces")
    assert (
        played.sample.people == study.select(stimulus=played.images[0]).table.participant.nunique()
    )
