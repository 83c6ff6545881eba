from dataclasses import replace

import numpy as np
import pytest

from heatdash.analyses import lasso
from heatdash.analyses.compare import question
from heatdash.analyses.compare.question import pose, usual_hold
from heatdash.errors import HeatdashError
from heatdash.inference.significance import UntestableError
from heatdash.study.scores import save_scores


@pytest.mark.parametrize(
    ("column", "held", "kind"),
    [
        ("placement", ["pipe", "label"], "within"),
        ("stimulus", [], "within"),
        ("gender", ["stimulus"], "between"),
        ("age", ["stimulus"], "between"),
    ],
)
def test_the_design_decides_what_is_held_and_shuffled(waterpipe, column, held, kind):
    assert usual_hold(waterpipe, column) == held
    assert pose(waterpipe, column).scheme().kind == kind


def test_only_columns_that_vary_are_offered(brass_mouth):
    offered = question.testable_factors(brass_mouth)
    assert offered[0] == "placement"
    assert {"pipe", "label"}.isdisjoint(offered)


def test_a_trial_factor_is_tested_on_single_trials(faces):
    posed = pose(faces, "response")
    assert (len(faces), len(posed.selection)) == (64, 1267)
    assert "Each trial is its own map" in posed.notes()[0]


def test_two_names_for_one_factor_cannot_be_told_apart(brass_mouth, altered):
    design = brass_mouth.study.design
    twice = altered(brass_mouth, design=design.assign(height=design["placement"].map(str.lower)))
    with pytest.raises(UntestableError, match="cannot be told from that of height"):
        pose(twice, "placement").scheme()
    assert pose(twice, "placement", hold=[]).scheme().people == 66


def test_people_without_a_level_are_no_group(brass_mouth, altered):
    people = brass_mouth.study.participants
    unknown = altered(brass_mouth, participants=people.assign(gender=people["gender"].iloc[6:]))
    posed = pose(unknown, "gender")
    assert (posed.design.levels, posed.scheme().people) == (["Female", "Male"], 60)


def test_groups_from_the_gaze_get_no_test(brass_mouth, tmp_path):
    records = replace(brass_mouth.study.records, folder=tmp_path)
    study = replace(brass_mouth.study, records=records)
    save_scores(study, "strategies", study.participants[["gender"]].add_prefix("gaze_"))
    group = f"{lasso.stamp(study)}.{lasso.runs(np.arange(1000))}"
    selection = replace(brass_mouth, study=study, group=group)
    for column in ("gaze_gender", "lasso"):
        with pytest.raises(UntestableError, match="made from this same gaze"):
            pose(selection, column).scheme()
    with pytest.raises(UntestableError, match="lassoed for how they look"):
        pose(selection.where({"lasso": "lassoed"}), "placement").scheme()


def test_a_factor_cannot_be_held_against_itself(brass_mouth):
    with pytest.raises(HeatdashError, match="both tested and held"):
        pose(brass_mouth, "placement", hold=["placement"])
