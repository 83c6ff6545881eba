import gc
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.analyses import estimation, lasso
from heatdash.analyses.estimation import bandwidths_of
from heatdash.analyses.selection import Selection
from heatdash.study import exclusions, scores
from heatdash.study.model import Event
from tests.plain_study import HEIGHT, WIDTH, look, two_sided, write_study
from tests.region_studies import IN, small_study

pytestmark = pytest.mark.usefixtures("empty_home")


def opened(folder, **settings):
    return hd.open_study(folder, **settings).selection


def unit(gaze):
    return gaze[["x", "y"]].to_numpy() / [WIDTH, HEIGHT]


def test_repeated_trials_pool_and_a_trial_factor_keeps_them_apart(tmp_path):
    trials = [
        look("P1", "a.png", 100 * trial, 100, seed=trial, trial=trial, answer=answer)
        for trial, answer in [(1, "yes"), (2, "no"), (3, "yes")]
    ]
    selection = opened(write_study(tmp_path / "study", pd.concat(trials)), bandwidth="silverman")
    assert selection.ids == ["P1/a.png/no", "P1/a.png/yes"]
    expected = hd.heat_maps([unit(trials[1]), unit(pd.concat(trials[::2]))])
    assert selection.maps == pytest.approx(expected, abs=1e-4)
    assert len(selection.with_settings(single_trials=True)) == 3


@pytest.mark.parametrize("rows", [1, 9000])
def test_maps_and_bandwidths_do_not_depend_on_the_batches(monkeypatch, rows):
    study = hd.open_study(pool_images=True, pool_within=("pipe", "label"))
    sources = study.select(participant=["P01", "P02"]).selection.sources
    whole = estimation.estimate_maps(sources), bandwidths_of.__wrapped__(sources)
    monkeypatch.setattr(estimation, "_ROWS_AT_A_TIME", rows)
    np.testing.assert_array_equal(estimation.estimate_maps(sources), whole[0])
    np.testing.assert_array_equal(bandwidths_of.__wrapped__(sources), whole[1])


def test_a_trial_goes_when_it_loses_over_four_fifths(tmp_path):
    trials = [look(person, "a.png", 200, 100, samples=100) for person in ("P1", "P2")]
    for gaze, lost in zip(trials, (80, 81), strict=True):
        gaze.loc[:39, ["x", "y"]] = np.nan
        gaze.loc[40 : lost - 1, "x"] = WIDTH + 50
    selection = opened(write_study(tmp_path / "study", pd.concat(trials)), bandwidth="silverman")
    assert (selection.ids, selection.trials_left_out) == (["P1/a.png"], 1)
    assert selection.maps == pytest.approx(hd.heat_maps([unit(trials[0][80:])]), abs=1e-4)
    assert len(selection.with_settings(max_loss=0.9)) == 2


def test_saccades_and_blinks_are_left_out_and_a_setting_keeps_saccades():
    selection = hd.open_study("waterpipe-simulated").select(participant="P01").selection
    study, sources = selection.study, selection.sources.take(np.array([0]))
    rows = study.samples.rows(sources.trials[0])
    points = np.column_stack([study.samples.x[rows] / 1280, study.samples.y[rows] / 1024])
    events = study.samples.event[rows]
    assert Event.SACCADE in events
    for keep, left_out in [(False, [Event.SACCADE, Event.BLINK]), (True, [Event.BLINK])]:
        (expected,) = hd.heat_maps([points[~np.isin(events, left_out)]])
        assert hd.distance(selection.with_settings(keep_saccades=keep).maps[0], expected) < 1e-5


def test_a_faster_tracker_does_not_get_a_narrower_kernel(tmp_path):
    slow = look("P1", "a.png", 200, 100, samples=200, rate=100)
    fast = slow.loc[slow.index.repeat(5)].assign(participant="P2", time_ms=np.arange(1000) * 2.0)
    selection = opened(write_study(tmp_path / "study", pd.concat([slow, fast])))
    assert selection.distances[0, 1] < 1e-5
    assert selection.where({"participant": "P2"}).maps[0] == pytest.approx(selection.maps[1])


def test_fixations_are_weighted_by_duration_under_a_round_kernel(tmp_path):
    gaze = pd.DataFrame({"participant": "P1", "stimulus": "a.png", "x": [100, 300], "y": 100})
    gaze = gaze.assign(time_ms=[0, 400], duration_ms=[300, 100])
    selection = opened(write_study(tmp_path / "study", gaze, "fixations"))
    assert selection.maps[0][:, :50].mean() / 2 == pytest.approx(0.75)
    pixels = bandwidths_of(selection.sources)[0] * [WIDTH, HEIGHT]
    assert pixels == pytest.approx([0.03 * WIDTH] * 2)
    clipped = selection.with_settings(window_ms=(200, 1000))
    assert clipped.maps[0][:, :50].mean() / 2 == pytest.approx(0.5)


def test_a_fixed_width_in_degrees_needs_the_geometry(tmp_path):
    known = hd.open_study(width=2, width_unit="deg").select(participant="P01").selection
    image = known.images()[0]
    bandwidths = bandwidths_of(known.sources)
    assert bandwidths[0, 0] * image.width == pytest.approx(2 * image.pixels_per_degree)
    with pytest.raises(hd.HeatdashError, match="width in pixels"):
        opened(two_sided(tmp_path / "study"), width=2, width_unit="deg").maps  # noqa: B018


def test_the_time_window_keeps_only_its_samples(tmp_path):
    gaze = look("P1", "a.png", 200, 100)
    selection = opened(
        write_study(tmp_path / "study", gaze), window_ms=(100, 300), bandwidth="silverman"
    )
    assert selection.maps == pytest.approx(hd.heat_maps([unit(gaze[10:30])]), abs=1e-4)
    with pytest.raises(hd.HeatdashError, match="within the time window"):
        len(selection.with_settings(window_ms=(5000, 6000)))


def test_pooled_images_make_one_map_a_person(tmp_path):
    selection = opened(two_sided(tmp_path / "study"), pool_images=True)
    assert len(selection) == 9
    assert "side" not in selection.factors
    assert selection.maps[0][:, :50].mean() / 2 == pytest.approx(0.5, abs=0.01)
    assert len(selection.with_settings(pool_within=("side",))) == 18


def test_scores_come_in_thirds_and_a_missing_level_is_named(tmp_path):
    selection = opened(two_sided(tmp_path / "study", people=12))
    assert selection.all_levels("age") == ["21 to 24", "25 to 28", "29 to 32"]
    assert selection.all_levels("hand") == ["right", "not given"]
    assert selection.all_levels("participant")[8:10] == ["P9", "P10"]
    assert selection.where({"hand": "not given"}).table["participant"].tolist() == ["P1", "P1"]


def test_exclusions_and_saved_scores_reach_an_open_study(tmp_path):
    study = hd.open_study(two_sided(tmp_path / "study"))
    assert study.means().table["maps"].item() == 18
    exclusions.exclude(study.study, "slept", participants=["P2"])
    scores.save_scores(study.study, "test", pd.DataFrame({"style": {"P1": "A", "P3": "B"}}))
    assert study.means("style").table["maps"].tolist() == [2, 2], "those without are no stratum"
    assert study.selection.from_gaze == {"style"}
    with pytest.raises(hd.HeatdashError, match="already has a column named “age”"):
        scores.save_scores(study.study, "test", pd.DataFrame({"age": {"P1": 1.0}}))


def test_a_lasso_is_a_factor_and_knows_its_study(tmp_path):
    selection = opened(two_sided(tmp_path / "study"))
    group = f"{lasso.stamp(selection.study)}.{lasso.runs(np.array([0, 1, 2, 5]))}"
    lassoed = replace(selection, group=group).where({"lasso": "lassoed"})
    assert lassoed.ids == ["P1/a.png", "P1/b.png", "P2/a.png", "P3/b.png"]
    grown = opened(two_sided(tmp_path / "grown", people=10)).study
    assert Selection(grown, lassoed.filters, group=group).ids == lassoed.ids
    other = opened(two_sided(tmp_path / "other", people=5)).study
    with pytest.raises(hd.HeatdashError, match="had other trials"):
        len(Selection(other, group=group))


def test_an_edited_folder_is_read_again(tmp_path):
    folder = write_study(tmp_path / "study", look("P1", "a.png", 100, 100))
    before = opened(folder).maps[0]
    look("P1", "a.png", 300, 100).to_csv(folder / "samples.csv", index=False)
    assert hd.distance(before, opened(folder).maps[0]) > 1.5


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"colour": "red"}, "no factor “colour”"),
        ({"side": "up"}, "no side “up”. Choose from: left, right"),
        ({"side": "left", "stimulus": "b.png"}, "Remove a filter"),
    ],
)
def test_a_wrong_filter_is_explained(tmp_path, filters, message):
    with pytest.raises(hd.HeatdashError, match=message):
        len(opened(two_sided(tmp_path / "study")).where(filters))


def test_a_study_that_was_analysed_and_closed_leaves_memory(tmp_path):
    study = small_study(tmp_path, [("P1", "a.png", [(IN, 0, 123)])])
    assert len(Selection(study, group=f"{lasso.stamp(study)}.0")) == 1
    watched = weakref.ref(study)
    del study
    gc.collect()
    assert watched() is None


def test_settings_may_be_written_as_lists_and_single_names():
    study = hd.open_study(grid=32.0, window_ms=[0, 1000], pool_images=True, pool_within="pipe")
    usual = hd.open_study(grid=32, window_ms=(0, 1000), pool_images=True, pool_within=("pipe",))
    assert np.array_equal(*(each.select(participant="P01").maps for each in (study, usual)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"bandwith": "isj"}, "no setting “bandwith”.*bandwidth"), ({"window_ms": 500}, "an end")],
)
def test_a_mistaken_setting_is_named(settings, message):
    with pytest.raises(hd.HeatdashError, match=message):
        hd.open_study(**settings)
