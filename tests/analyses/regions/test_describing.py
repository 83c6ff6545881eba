"""Table 1, the summary table, region against region, and the wide table."""

import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import heatdash as hd
from benchmarks import region_pairs
from heatdash.analyses.participants import usual_column
from heatdash.analyses.terms import TrialCodes
from heatdash.errors import HeatdashError
from heatdash.study import exclusions
from tests.alarm_limit import MOST_ALARMS, STUDIES
from tests.analyses.test_any_design import unsupported
from tests.random_studies import everyone_sees, random_study, study_of

SEEDS = range(6)


def with_brand(study):
    study.draw_region("brand", "rectangle", [(50, 50), (80, 100)])
    return study


@pytest.mark.parametrize("seed", SEEDS)
def test_the_summary_is_that_of_peoples_own_means_in_the_long_table(tmp_path, seed):
    study, by = with_brand(random_study(tmp_path, seed)), ["block", "smoker"]
    found, keys = study.region_summary(by), ["region", *by, "measure"]
    assert list(found.table) == [*keys, "people", "mean", "sd", "median"]
    measures = list(found.table["measure"].unique())
    long = (
        study.region_table().melt(["participant", *keys[:3]], measures, "measure").dropna(subset=by)
    )
    own = long.astype(dict.fromkeys(by, str)).groupby([*keys, "participant"])["value"].mean()
    expected = own.groupby(keys).agg(["count", "mean", "std", "median"])
    given = found.table.set_index(keys).sort_index()
    assert list(given.index) == list(expected.index)
    np.testing.assert_allclose(given, expected, atol=1e-5)
    dwell = found.table.query("measure == 'dwell_ms'")
    assert found.shown.frame["Dwell time (ms), SD"].equals(dwell["sd"].reset_index(drop=True))
    assert not unsupported(found)


def test_a_factor_may_share_a_name_with_a_column_of_the_summary(tmp_path):
    people = {"region": pd.Series(["north", "south"] * 2, [f"P{n}" for n in range(4)])}
    study = study_of(tmp_path, everyone_sees(4, 2), 0.5, np.random.default_rng(0), people=people)
    table = study.region_summary("region", "looked").table
    assert table.iloc[:, :2].to_numpy().tolist() == [["label", "north"], ["label", "south"]]
    with pytest.raises(HeatdashError, match="no factor “regoin”"):
        study.region_summary("regoin")


def test_table_one_follows_people_from_recorded_to_analysed(tmp_path):
    people = pd.DataFrame(
        {
            "arm": ["plain"] * 3 + ["graphic"] * 3,
            "age": [20, 30, 99, 40, np.nan, 50],
            "smokes": [0, 1, 1, 1, 1, 0],
        },
        [f"P{n}" for n in range(6)],
    )
    study = study_of(tmp_path, everyone_sees(6, 2), 0.5, np.random.default_rng(0), people=people)
    exclusions.exclude(study.study, "Dozed", participants=["P2"], trials=[11])
    assert usual_column(study.selection) == "arm"
    found = study.participant_summary("arm")
    table = found.table.set_index(["characteristic", "level", "condition"]).sort_index()
    counts = table["n"].unstack()[["plain", "graphic", "All"]]
    assert counts.loc["Participants"].T.to_dict("list") == {
        "Recorded": [3, 3, 6],
        "Excluded": [1, 0, 1],
        "Lost too much gaze": [0, 0, 0],
        "Analysed": [2, 3, 5],
    }
    assert counts.loc["Trials", "Analysed"].tolist() == [4, 5, 9]
    assert counts.loc["Age", "Not given"].tolist() == [0, 1, 1]
    assert table.loc[("Age", "M (SD)", "plain"), ["mean", "sd"]].tolist() == [25, np.sqrt(50)]
    assert table.loc[("Smokes", "1", "All"), "percent"] == 60
    assert "5 of the 6 people recorded (1 excluded)" in found.sentence
    assert not unsupported(found)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_regions_on_fixed_images_are_a_paired_t_test(tmp_path, seed):
    study = with_brand(random_study(tmp_path, seed))
    found = study.compare_regions("label", "brand", images="fixed")
    own = study.region_table().pivot_table("dwell_ms", "participant", "region")
    expected = stats.ttest_rel(own["label"], own["brand"])
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.d == pytest.approx(expected.statistic / np.sqrt(len(own)))
    assert not unsupported(found)
    assert "images='fixed'" in repr(found.call)


def test_a_look_at_two_regions_in_a_trial_each_is_mcnemars_test(tmp_path):
    study = with_brand(study_of(tmp_path, everyone_sees(20, 1), 0.2, np.random.default_rng(3)))
    own = study.region_table().pivot_table("looked", "participant", "region")
    changes = (own["label"] - own["brand"]).value_counts()
    expected = stats.binomtest(changes[1], changes[1] + changes[-1]).pvalue
    assert study.compare_regions(measure="looked").p_value == pytest.approx(expected)


def test_regions_that_cannot_be_set_against_each_other_say_why(tmp_path):
    study = study_of(tmp_path, everyone_sees(4, 2), 0.5, np.random.default_rng(0))
    with pytest.raises(HeatdashError, match="Draw a second"):
        study.compare_regions()
    found = with_brand(study).compare_regions()
    assert np.isnan(found.p_value) and "at least 6 people" in found.notes[0]
    study.group_regions("both", ["label", "brand"])
    with pytest.raises(HeatdashError, match="no region to set against"):
        study.compare_regions("label", "both")


@pytest.mark.parametrize("design", ["`faces`, a trial each", "`scenes`, 8 images, 20% missing"])
def test_two_like_regions_rarely_raise_an_alarm(design, shared):
    assert region_pairs.outcomes(design, STUDIES).sum().max() <= MOST_ALARMS


def test_taking_the_scenes_for_fixed_would_be_noticed(shared, monkeypatch):
    monkeypatch.setattr(TrialCodes, "pictures", lambda *_: None)
    assert region_pairs.outcomes("`scenes`, 8 images, 20% missing", 20)["share"].sum() > 5


@pytest.mark.parametrize("seed", SEEDS)
def test_the_wide_table_has_each_persons_means(tmp_path, seed):
    study = with_brand(random_study(tmp_path, seed))
    wide, long = study.wide_table(["block", "smoker"]), study.region_table()
    assert wide["participant"].tolist() == sorted(
        long["participant"].unique(), key=lambda p: int(p[1:])
    )
    wide = wide.set_index("participant")
    assert wide["smoker"].equals(long.groupby("participant")["smoker"].first())
    own = long.groupby(["region", "block", "participant"])
    for measure in ("dwell_ms", "time_to_look_ms"):
        expected = own[measure].mean()["brand", "late"].reindex(wide.index)
        np.testing.assert_allclose(wide[f"{measure}_brand_late"], expected, atol=1e-5)
    assert wide["trials_late"].sum() == own.size()["brand", "late"].sum()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R reads the files back")
def test_r_reads_the_spss_files_with_their_labels(tmp_path):
    names = [f"P{n}" for n in range(4)]
    people = {"Âge group": pd.Series(["jeune", None, "âgé " * 40, "jeune"], names, "str")}
    study = study_of(tmp_path, everyone_sees(4, 2), 0.3, np.random.default_rng(0), people=people)
    study.save_region_table(tmp_path / "long.sav")
    study.save_wide_table(tmp_path / "wide.sav", "stimulus")
    script = """for (name in c("long", "wide")) {
        read <- haven::read_sav(paste0(name, ".sav"))
        write.csv(haven::as_factor(read), paste0(name, ".csv"), row.names = FALSE)
        writeLines(sapply(read, attr, "label"), paste0(name, ".txt"))
    }"""
    utf8 = os.environ | {"LC_ALL": "C.UTF-8"}
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True, env=utf8)
    for name, table in {"long": study.region_table(), "wide": study.wide_table("stimulus")}.items():
        read = pd.read_csv(tmp_path / f"{name}.csv")
        assert list(read) == list(table)
        numbers = list(read.select_dtypes("number"))
        assert len(numbers) > 10
        np.testing.assert_allclose(read[numbers], table[numbers].astype(float))
        assert read["age_group"].isna().equals(table["age_group"].isna())
        assert set(read["age_group"].dropna().str[:5]) == {"jeune", "âgé â"}
    assert set(pd.read_csv(tmp_path / "long.csv")["seen_first"]) <= {"no", "yes"}
    labels = (tmp_path / "wide.txt").read_text("utf-8").splitlines()
    assert {"Âge group", "Dwell time (ms), label, the image i1.png"} <= set(labels)


def test_a_file_of_another_kind_is_refused(tmp_path):
    with pytest.raises(HeatdashError, match="csv, xlsx, sav"):
        hd.open_study().select(pipe="Brass").save_region_table(tmp_path / "long.dta")
