"""A kept view shows the same gaze after its names have changed."""

from urllib.parse import parse_qs, urlencode

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from heatdash.analyses.references import frozen, reference, resolve
from heatdash.web.following import followed, renamings
from tests.plain_study import look, write_study


@pytest.fixture
def study(files):
    looks = [
        look(who, "a.png", x, 100, seed=x, task=task, trial=task)
        for who in ("P1", "P2")
        for task, x in (("read it", 100), ("rate", 200), ("rest", 300))
    ]
    return hd.open_study(write_study(files, pd.concat(looks)), grid=32)


def follow(keys, before, study):
    return parse_qs(followed(urlencode(keys, doseq=True), before, renamings(study.study)))


def test_maps_and_choices_follow_a_swap_and_a_new_name(study):
    selection = study.selection
    maps = {
        "a": reference("mean", selection.where({"task": "rate"})),
        "b": frozen(selection, "P1/a.png/read it"),
        "map": "P2/a.png/rate",
    }
    densities = {key: resolve(selection, text).density for key, text in maps.items()}
    study.rename_levels("task", {"read it": "rate", "rate": "read it"})
    study.rename_column("task", "job")
    keys = follow(maps | {"by": "task", "compare.first": "rate", "regions.name": "task"}, [], study)
    for key, density in densities.items():
        np.testing.assert_array_equal(resolve(study.selection, keys.pop(key)[0]).density, density)
    assert keys == {"by": ["job"], "compare.first": ["read it"], "regions.name": ["task"]}


def test_a_filter_on_a_merged_level_keeps_its_trials_when_the_merge_is_undone(study):
    merge = study.rename_levels("task", {"rate": "rest"})
    when_pinned = renamings(study.study)
    study.undo_correction(merge.id)
    assert set(follow({"f.task": "rest"}, when_pinned, study)["f.task"]) == {"rate", "rest"}


def test_a_models_terms_and_levels_follow_too(study):
    study.rename_levels("task", {"rate": "judge"})
    study.rename_column("task", "job")
    keys = {"model.crossed": "age:task", "mediation.by": "task", "mediation.first": "rate"}
    assert follow(keys | {"by": "age", "plan.first": "rate"}, [], study) == {
        "model.crossed": ["age:job"],
        "mediation.by": ["job"],
        "mediation.first": ["judge"],
        "by": ["age"],
        "plan.first": ["rate"],
    }
