from dataclasses import replace

import numpy as np
import pytest

from heatdash.analyses import lasso
from heatdash.analyses.design import Design, comparable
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
    design = Design.for_maps(waterpipe, column)
    assert (list(design.held), design.kind, design.images_are_sampled) == (held, kind, False)


def test_only_columns_that_vary_are_offered(brass_mouth):
    offered = comparable(brass_mouth)
    assert offered[0] == "placement"
    assert {"pipe", "label"}.isdisjoint(offered)


def test_a_trial_factor_is_tested_on_single_trials(faces):
    design = Design.for_maps(faces, "response")
    assert (len(faces), len(design.selection)) == (64, 1267)
    assert "Each trial is its own map" in design.notes()[1]


def test_two_names_for_one_factor_cannot_be_told_apart(brass_mouth, altered):
    design = brass_mouth.study.design
    twice = altered(brass_mouth, design=design.assign(height=design["placement"].map(str.lower)))
    with pytest.raises(UntestableError, match="cannot be told from that of height"):
        Design.for_maps(twice, "placement").scheme()
    assert Design.for_maps(replace(twice, hold=()), "placement").scheme().people == 66


def test_people_without_a_level_are_no_group(brass_mouth, altered):
    people = brass_mouth.study.participants
    unknown = altered(brass_mouth, participants=people.assign(gender=people["gender"].iloc[6:]))
    design = Design.for_maps(unknown, "gender")
    assert (design.levels, design.scheme().people) == (["Female", "Male"], 60)


def test_groups_from_the_gaze_get_no_test(brass_mouth, tmp_path):
    records = replace(brass_mouth.study.records, folder=tmp_path)
    study = replace(brass_mouth.study, records=records)
    save_scores(study, "strategies", study.participants[["gender"]].add_prefix("gaze_"))
    group = f"{lasso.stamp(study)}.{lasso.runs(np.arange(1000))}"
    selection = replace(brass_mouth, study=study, group=group)
    for column in ("gaze_gender", "lasso"):
        with pytest.raises(UntestableError, match="made from this same gaze"):
            Design.for_maps(selection, column).scheme()
    with pytest.raises(UntestableError, match="lassoed for how they look"):
        Design.for_maps(selection.where({"lasso": "lassoed"}), "placement").scheme()


def test_a_factor_is_not_held_against_itself_and_an_unknown_one_is_refused(brass_mouth):
    assert Design.for_maps(
        replace(brass_mouth, hold=("placement", "gender")), "placement"
    ).held == ("gender",)
    with pytest.raises(HeatdashError, match="no factor to hold “sex”"):
        Design.for_maps(replace(brass_mouth, hold=("sex",)), "placement")
