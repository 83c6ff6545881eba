"""Studies on which a careless analysis says something false."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.analyses.references import frozen
from heatdash.analyses.selection import Selection
from heatdash.api.study import OpenStudy
from heatdash.export.standard import standard_report
from tests.random_studies import everyone_sees, study_of

LABEL = "warning label"


@pytest.fixture
def simulated(empty_home):
    return hd.open_study(grid=40)


@pytest.fixture
def opening(simulated):
    return simulated.select(pipe="Brass", label="Mouth")


def pictures(folder, count, effect=0.0, **design):
    """Each image has an appeal of its own, which happens to be higher on one side of a coin."""
    rng, trials = np.random.default_rng(0), everyone_sees(24, count)
    image = trials["stimulus"].factorize()[0]
    appeal = np.linspace(0.1, 0.6, count) + (0.08 + effect) * (np.arange(count) % 2)
    table = pd.DataFrame(
        {"coin": np.resize(["heads", "tails"], count), **design}, trials["stimulus"].unique()
    )
    return study_of(folder, trials, appeal[image], rng, table)


def p_values(study, factor, **options):
    return {
        "maps": study.compare(factor, **options).test.p_value,
        "regions": study.rank(by=factor, measure="share", **options).overall.p_value,
        "time": 0.05 if len(study.share_over_time(by=factor, **options).periods) else 1,
    }


def test_photographs_split_by_a_coin_rarely_differ(shared, empty_home):
    scenes, alarms = hd.open_study(shared / "studies/scenes", grid=32), []
    scenes.draw_region("centre", "rectangle", [(280, 210), (520, 390)])
    for seed in range(30):
        coin = np.random.default_rng(seed).choice(["heads", "tails"], 40)
        design = scenes.study.design.assign(coin=coin)
        study = replace(scenes.study, design=design, fingerprint=f"coin {seed}")
        split = OpenStudy(Selection(study, settings=scenes.selection.settings))
        maps = split.compare("coin", permutations=199)
        dwell = split.rank(by="coin", measure="dwell_ms")
        alarms.append([maps.test.p_value <= 0.05, dwell.overall.p_value <= 0.05])
    assert np.sum(alarms, axis=0).max() <= 4
    assert maps.sentence.endswith("15 people and 40 images).")


def test_an_effect_of_the_images_must_stand_out_from_their_differences(tmp_path):
    study = pictures(tmp_path, 16)
    assert min(p_values(study, "coin").values()) > 0.1
    fixed = p_values(study, "coin", images="fixed")
    assert max(fixed["maps"], fixed["regions"]) < 0.01
    assert "on these images" in study.compare("coin", images="fixed").sentence
    assert max(p_values(pictures(tmp_path, 16, effect=0.35), "coin").values()) <= 0.05


def test_too_few_images_differ_for_a_cause_that_cannot_be_told(tmp_path):
    study = pictures(tmp_path, 4)
    found = study.compare("coin")
    assert found.test is None
    assert found.sentence.startswith("These 4 images are viewed differently")
    assert "too few to tell whether coin matters" in found.sentence
    assert study.rank(by="coin").pairs["p_value"].isna().all()
    assert study.share_over_time(by="coin").tested_pairs == 0


@pytest.mark.parametrize(("adverts", "sampled"), [(5, False), (6, True)])
def test_a_factor_that_names_the_pictures_is_a_sample_for_regions(tmp_path, adverts, sampled):
    study = pictures(tmp_path, 2 * adverts, advert=[f"advert {n // 2}" for n in range(2 * adverts)])
    assert study.rank(by="coin").design.images_are_sampled == sampled
    assert not study.compare("coin", permutations=9).design.images_are_sampled
    assert study.rank(by="coin", images="sample").design.images_are_sampled


def test_a_trial_factor_that_only_goes_with_another_has_no_effect_on_any_page(tmp_path):
    rng, trials = np.random.default_rng(1), everyone_sees(24, 1, 24)
    task = rng.random(len(trials)) < 0.5
    block = task ^ (rng.random(len(trials)) < 0.25)
    study = study_of(tmp_path, trials.assign(task=task, block=block), 0.15 + 0.6 * task, rng)
    assert min(p_values(study, "block").values()) > 0.05
    assert max(p_values(study, "block", hold=[]).values()) <= 0.05
    assert "allowing for task" in study.rank(by="block", measure="share").sentence
    assert "hold=()" in repr(study.rank(by="block", hold=[]).call)


def test_five_people_who_differ_one_way_get_the_exact_p_value(opening):
    pair = opening.select(placement=["Stem", "Bowl"]).rank(LABEL, "placement").pairs.iloc[0]
    assert (pair["difference"], pair["p_value"]) == (pytest.approx(5 / 66), pytest.approx(0.0625))
    assert pair["low"] < 0
    assert "not clearly ahead of Bowl" in opening.rank(LABEL, "placement").sentence


def test_a_missing_value_is_no_level_and_a_pair_counts_its_own_people(tmp_path):
    rng, trials = np.random.default_rng(2), everyone_sees(32, 1, 4)
    people = pd.DataFrame(
        {"smoker": [None] * 5 + ["no", "yes", "once"] * 9}, trials["participant"].unique()
    )
    study = study_of(
        tmp_path, trials, np.where(trials.index < 20, 0.9, 0.2), rng, people=people.astype("str")
    )
    for found in (
        study.rank(by="smoker"),
        study.share_over_time(by="smoker"),
        study.playback("smoker"),
        study.means("smoker"),
    ):
        assert found.sample.people == 27
        assert "not given" not in f"{found.sentence} {found.table.to_csv()}"
        assert "with no value" in " ".join(found.notes)
    assert study.rank_pairs(by="smoker").table["people"].tolist() == [18] * 3


def test_a_number_under_a_regions_name_is_that_whole_regions(simulated):
    stem = simulated.select(placement="Stem")
    rows = stem.region_table().query("region == @LABEL")
    people = rows.groupby("participant", observed=True)[["recall", "share"]].mean()
    gain = 100 * np.polyfit(people["recall"], people["share"], 1)[0] * np.ptp(people["recall"])
    found = stem.trend("recall", permutations=499)
    assert found.table.set_index("Where")["Points"][LABEL] == pytest.approx(gain, abs=0.01)
    assert f"“{LABEL}” changes by +{gain:.1f} percentage points" in found.sentence

    means = 100 * rows.groupby("label", observed=True)["share"].mean()
    where = stem.difference("label", "Mouth", "Text", permutations=499).table
    assert where.set_index("Where")["Points"][LABEL] == pytest.approx(
        means["Mouth"] - means["Text"], abs=0.01
    )
    assert where["Where"][where["Area"] != "whole"].str.startswith("patch").all()


def test_a_mean_is_the_plain_mean_whoever_else_saw_another_image(tmp_path):
    rng, trials = np.random.default_rng(3), everyone_sees(20, 2)
    trials = trials[(trials.index % 2 == 0) | (trials.index < 24)]
    study = study_of(tmp_path, trials, np.where(trials.index < 24, 0.7, 0.1), rng)
    found, rows = study.rank(by="stimulus", measure="dwell_ms"), study.region_table()
    table = found.table.set_index("level")
    assert table["mean"].to_dict() == pytest.approx(
        rows.groupby("stimulus")["dwell_ms"].mean().to_dict()
    )
    assert abs(table["estimate"] - table["mean"]).max() > 50
    assert {"Mean", "Adjusted"} <= set(found.shown.frame)
    assert found.sentence.endswith("12 people).")


def test_a_wait_is_told_of_those_who_looked(opening):
    opening.draw_region("corner", "rectangle", [(0, 0), (4, 4)])
    for found in opening.first_look("corner"), opening.first_look("corner", "placement"):
        assert found.sentence == "Nobody looked at “corner” (66 people)."
        assert found.table["mean"].isna().all()
    found = opening.first_look("hose", "placement")
    looks = opening.region_table().query("region == 'hose' and looked == 1")
    top = found.table.iloc[0]
    took = looks["first_fixation_ms"][looks["placement"] == top["level"]]
    assert f"in {len(took) / 66:.0%} of trials, which took {took.mean():,.0f} ms" in found.sentence


def test_groups_of_people_are_planned_a_group_and_in_all(opening):
    for factor, groups in ("gender", 2), ("age", 3), ("placement", 1):
        found = opening.steadiness(factor)
        each = found.shown.frame["People needed"][: found.curves["Level"].nunique()].max()
        assert found.needed == groups * each
        assert (f"{each} people a group, {found.needed} in all" in found.sentence) == (groups > 1)


def test_a_pilot_that_misses_a_planted_effect_is_too_small_to_tell(opening):
    found = opening.power("recall")
    assert found.needed is None
    assert "too small to tell" in found.sentence


def test_r_squared_has_an_interval_above_zero_just_where_it_is_beyond_chance(opening):
    tables = [
        opening.compare(name, permutations=999).table[:1]
        for name in opening.selection.varying(
            [*opening.selection.factors, *opening.selection.scores]
        )
    ]
    rows = pd.concat(tables)
    assert 0 < (rows["p"] <= 0.05).sum() < len(rows)
    assert ((rows["95% from"] > 0) == (rows["p"] <= 0.05)).all()
    assert (rows["R²"].between(rows["95% from"], rows["95% to"])).all()


def test_a_level_is_called_most_alike_only_where_that_is_shown(opening):
    found = opening.spread("age_group")
    assert found.p_value > 0.05
    assert "most alike" not in found.sentence


def test_every_subtitle_and_file_says_the_sample(simulated):
    study = simulated.select(placement="Stem").with_settings(pool_images=True, window_ms=(0, 2000))
    assert (
        study.means().chart.subtitle
        == "Stem · 0 to 2 s · 66 maps of 66 people on 12 images, pooled"
    )
    simulated.draw_region(
        "logo", "rectangle", [(0, 0), (600, 600)], ["brass-text-stem", "steel-text-stem"]
    )
    assert simulated.rank("logo").shown.subtitle == "132 trials of 66 people on 2 of 36 images"
    rules = study.region_table("smallest")[["window_start_ms", "window_end_ms", "overlap"]]
    assert rules.drop_duplicates().to_numpy().tolist() == [[0, 2000, "smallest"]]


def test_pooled_maps_are_taken_apart_where_people_saw_different_images(tmp_path):
    rng, trials = np.random.default_rng(4), everyone_sees(24, 4)
    smoker = np.arange(24) % 2
    person, image = (trials[key].factorize()[0] for key in trials)
    seen = image != np.where(
        person < 18, 3 * smoker[person], 1
    )  # smokers mostly miss the appealing one
    people = pd.DataFrame({"smoker": smoker.astype(str)}, trials["participant"].unique())
    study = study_of(tmp_path, trials[seen], (0.05 + 0.3 * image)[seen], rng, people=people)
    found = study.with_settings(pool_images=True).compare("smoker")
    assert found.design.unpooled and found.test.p_value > 0.05


def test_the_standard_report_has_every_image(shared):
    scenes = hd.open_study(shared / "studies/scenes").selection
    assert {len(part.selection) for part in standard_report(scenes)} == {600}


def test_a_map_that_was_chosen_keeps_its_gaze(opening):
    early, late = (
        opening.with_settings(window_ms=window) for window in [(0, 2000), (3000, np.inf)]
    )
    a, b = (one.means() for one in (early, late))
    found = late.geodesic(a.references[0], b.references[0])
    assert found.table["distance"][0] == pytest.approx(hd.distance(a.densities[0], b.densities[0]))
    assert found.table["distance"][0] > 0.3

    bowl, hose = (
        opening.select(placement=at).with_settings(pool_images=True) for at in ("Bowl", "Hose")
    )
    found = hose.geodesic(frozen(bowl.selection, "P01"), "P01")
    assert found.table["distance"][0] == pytest.approx(
        hd.distance(bowl.maps[0], hose.maps[0]), abs=1e-5
    )


def test_a_rule_with_no_solution_is_named_and_a_pooled_map_lies_on_all_its_images(shared, opening):
    scenes = hd.open_study(shared / "studies/scenes", grid=32)
    tiles = scenes.bandwidths(scenes.means().references[0]).chart.layout["meta"]["tiles"]
    assert "no solution for 234 of 600 maps" in tiles[3]["label"]
    assert (
        "blend of its 3 images" in opening.with_settings(pool_images=True).map("P01").chart.subtitle
    )
