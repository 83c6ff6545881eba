"""Levels, factors and scores."""

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.corrections import record
from heatdash.corrections.methods import processing_methods
from heatdash.errors import HeatdashError
from tests.corrections.same import assert_same
from tests.plain_study import look, write_study

PEOPLE = ["s01_M1", "s02_F1", "s03_M2", "s04_F2"]
IMAGES = ["Array 1.png", "Array 2.png", "Social Array 1.png"]


def study_in(folder, **columns):
    looks = [look(who, what, 100, 100, samples=5) for who in PEOPLE for what in IMAGES]
    people = {
        "participant": PEOPLE,
        "smokes": ["daily", "Daily", "never", None],
        "age": [20, 30, 45, None],
        "recall": ["0,5", "about 0.75", "1", "0"],
    }
    design = {"stimulus": IMAGES, "size": ["small", "large", "medium"]}
    return hd.open_study(write_study(folder, pd.concat(looks), "samples", people | columns, design))


@pytest.fixture
def study(files):
    return study_in(files)


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


def test_merging_levels_is_as_if_they_had_been_spelled_alike(study, tmp_path):
    done = study.rename_levels("smokes", {"Daily": "daily"}, missing="unknown")
    right = ["daily", "daily", "never", "unknown"]
    assert_same(study, study_in(tmp_path / "right", smokes=right))
    assert "merged “daily”, “Daily” as “daily”" in done.summary
    assert "Of smokes, “daily” and “Daily” were merged as “daily”." in processing_methods(
        study.study
    )
    assert len(study.select(smokes="daily").selection) == 6


def test_levels_can_swap_be_emptied_and_be_put_in_order(study):
    study.rename_levels("size", {"small": "large", "large": "small"})
    study.order_levels("size", ["small", "medium"])
    study.rename_column("size", "area")
    assert cells(study.study.design["area"]) == ["large", "small", "medium"]
    assert study.selection.all_levels("area") == ["small", "medium", "large"]
    study.rename_levels("area", {"medium": None})
    assert cells(study.study.design["area"]) == ["large", "small", None]


def test_single_people_are_recoded(study):
    study.recode("smokes", {"s04_F2": "never", "s01_M1": None})
    study.recode("age", {"s04_F2": 52})
    assert cells(study.study.participants["smokes"]) == [None, "Daily", "never", "never"]
    assert study.study.participants["age"].tolist() == [20, 30, 45, 52]


def test_text_becomes_a_number_once_every_cell_is_one(study):
    with pytest.raises(HeatdashError, match=r"“about 0\.75” in “recall” is not a number"):
        study.treat_as("recall", "number")
    study.rename_levels("recall", {"about 0.75": "0.75"})
    study.treat_as("recall", "number")
    study.treat_as("age", "group")
    assert study.study.participants["recall"].tolist() == [0.5, 0.75, 1, 0]
    assert study.selection.scores == ["recall"]
    assert cells(study.study.participants["age"]) == ["20", "30", "45", None]


@pytest.mark.parametrize(
    ("names", "rule", "levels"),
    [
        ("participant", {"part": 2, "keep": "letters"}, ["M", "F", "M", "F"]),
        ("participant", {"part": -1, "keep": "digits"}, ["1", "1", "2", "2"]),
        ("image", {"contains": "social"}, ["no", "no", "yes"]),
        ("image", {"separator": " ", "part": -1}, ["1", "2", "1"]),
    ],
)
def test_a_factor_from_names(study, names, rule, levels):
    study.factor_from_name("made", names, **rule)
    table = study.study.design if names == "image" else study.study.participants
    assert table["made"].tolist() == levels
    assert "made" in study.selection.factors


def test_a_cut_puts_its_own_value_in_the_upper_level(study):
    study.cut_score("age", "half")
    study.cut_score("age", "band", [21, 45], ["young", "middle", "old"])
    people = study.study.participants
    assert cells(people["half"]) == ["under 30", "30 or more", "30 or more", None]
    assert cells(people["band"]) == ["young", "middle", "old", None]
    assert "young (under 21); middle (21 to under 45); old (45 or more)" in " ".join(
        processing_methods(study.study)
    )


@pytest.mark.parametrize(
    ("correct", "message"),
    [
        (lambda s: s.rename_levels("smokes", {"often": "daily"}), "no level “often”"),
        (lambda s: s.rename_levels("age", {"20": "young"}), "is a number"),
        (lambda s: s.rename_column("age", "size"), "already has a column"),
        (lambda s: s.cut_score("smokes", "x"), "is a group"),
        (lambda s: s.cut_score("age", "x", [30], ["one"]), "Give 2 different names"),
        (lambda s: s.factor_from_name("x", "participant", part=7), "has such a part"),
        (lambda s: s.factor_from_name(" ", "participant"), "The name cannot be"),
        (lambda s: s.recode("age", {"s01_M1": "old"}), "not a number"),
        (lambda s: s.recode("age", {"nobody": 3}), "no participant “nobody”"),
    ],
)
def test_a_refusal_changes_nothing(study, correct, message):
    with pytest.raises(HeatdashError, match=message):
        correct(study)
    assert study.corrections().empty


def test_undoing_gives_the_study_back_and_respects_what_builds_on_it(study):
    before = study.study.fingerprint
    first, second = study.cut_score("age", "half"), study.rename_column("half", "older")
    assert study.study.fingerprint != before
    with pytest.raises(HeatdashError, match="builds on this one"):
        study.undo_correction(first.id)
    study.undo_correction(second.id)
    study.undo_correction(first.id)
    assert study.study.fingerprint == before and "half" not in study.study.participants


def test_a_correction_that_no_longer_fits_says_so_and_the_rest_hold(study, files):
    study.cut_score("age", "half")
    study.rename_column("size", "area")
    (files / "participants.csv").unlink()
    study = hd.open_study(files)
    assert "area" in study.study.design
    [lapsed, _] = study.study.corrections
    assert "cutting “age”" in lapsed.summary and "no factor or score “age”" in lapsed.problem
    assert "cutting" not in " ".join(processing_methods(study.study))


def ratings(path, separator=","):
    rows = [["Subject", "Image", "fear", "recalled", "years", "phone", "comment"]]
    for row, who in enumerate([*PEOPLE[:3], "s99"]):
        for place, what in enumerate(IMAGES):
            fear = f"{row}.{place}".replace(".", "," if separator == ";" else ".")
            recalled = "Yes" if place else "no"
            rows.append([who.upper(), what[:-4], fear, recalled, 20 + row, 555 + place, "hm"])
    path.write_text("\n".join(separator.join(map(str, row)) for row in rows) + "\n")
    return path


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_table_of_people_and_images_gives_scores_of_trials(study, tmp_path, separator):
    done = study.add_trial_scores(ratings(tmp_path / "ratings.csv", separator))
    assert (study.study.trial_scores, study.study.trial_factors) == (["fear", "recalled"], [])
    fear = [row + place / 10 for row in range(3) for place in range(3)] + [np.nan] * 3
    np.testing.assert_allclose(study.study.trials["fear"], fear)
    assert study.study.trials["recalled"][:3].tolist() == [0, 1, 1]
    assert "9 of 12 trials. 3 rows matched no trial" in done.summary
    assert done.summary.endswith("years, phone, comment")
    kept = (study.study.records.folder / "corrections.json").read_text()
    assert "S99" not in kept and "555" not in kept and '"hm"' not in kept
    study.cut_score("fear", "afraid", [1])
    assert study.study.trial_factors == ["afraid"]


def test_rows_that_differ_need_their_trial(files, tmp_path):
    twice = pd.concat(look("P1", "a.png", 9, 9, trial=trial) for trial in (1, 2))
    study, table = hd.open_study(write_study(files, twice)), tmp_path / "table.csv"
    table.write_text("participant,image,fear\nP1,a.png,3\nP1,a.png,5\n")
    with pytest.raises(HeatdashError, match="two rows that differ for P1 on a"):
        study.add_trial_scores(table)
    table.write_text("participant,image,trial,fear\nP1,a.png,2,3\nP1,a.png,1,5\n")
    study.add_trial_scores(table)
    assert study.study.trials["fear"].tolist() == [5, 3]


def test_a_participant_can_be_taken_out_of_every_correction(study, tmp_path):
    study.add_trial_scores(ratings(tmp_path / "ratings.csv"))
    study.recode("age", {"s01_M1": 21, "s02_F1": 31})
    study.shift_gaze("s01_M1", 5)
    study.correct_screen(flip_x=True, participants=["s01_M1", "s03_M2"])
    stored = study.study.records.read(record.RECORD)
    left = record.without_participant(stored, "s01_M1")
    assert "s01_M1" in str(stored) and "s01_M1" not in str(left)
    assert [one["kind"] for one in left] == ["trials", "recode", "screen"]
    assert left[0]["scores"]["fear"] == [1.0, 1.1, 1.2, 2.0, 2.1, 2.2]
