"""Every finding of the page says its sample and options, and quotes only its own table."""

import re

import pandas as pd
import pytest

import heatdash as hd
from tests.strategy_study import write_study

NUMBER = re.compile(r"(?<![\w.])−?\d+(?:,\d{3})*(?:\.\d+)?%?")
CALLS = {
    "hmms": lambda study, _: study.hmms(most=3),
    "hmm": lambda study, _: study.hmm("P2", most=3),
    "paths": lambda study, _: study.hmm("P2", most=3).likeliest_paths(),
    "shares": lambda study, _: study.known_groups("cohort", most=3, permutations=199),
    "moves": lambda study, _: study.known_groups("cohort", most=3, moves=True, permutations=199),
    "needs": lambda study, _: study.data_needed(2, [(4, 6), (40, 6)], most=3),
    "groups": lambda _, found: found,
    **{
        name: lambda _, found, name=name: getattr(found, name)()
        for name in ("suggested", "vbhem", "held_out", "scale", "regions", "images")
    },
    "membership": lambda _, found: found.membership("cohort"),
    "difference": lambda _, found: found.difference("memory"),
    "by attribute": lambda _, found: found.difference("AB_scale", by="cohort"),
    "correlation": lambda _, found: found.correlation("memory"),
    "regression": lambda _, found: found.regression("memory", ["hand"], ["AB_scale"]),
}


@pytest.mark.parametrize("name", CALLS)
def test_subtitles_and_numbers(pooled, name):
    study = pooled.select(trial=["0", "1", "2", "3"]).with_settings(window_ms=(0, 1500))
    found = CALLS[name](study, study.strategies(most=3))
    for shown in filter(None, [found.chart, found.shown]):
        assert "0 to 1.5 s" in shown.subtitle and "pooled" in shown.subtitle
        assert "1 to 3 states" in shown.subtitle
    table = found.shown
    cells = " ".join([*table.frame, *(text for one in table.frame for text in table.texts(one))])
    assert set(NUMBER.findall(found.sentence)) <= set(NUMBER.findall(cells)), found.sentence
    assert found.methods


def test_people_without_a_value_are_left_out_and_counted(tmp_path):
    path = write_study(tmp_path) / "participants.csv"
    people = pd.read_csv(path)
    people.loc[:2, ["cohort", "memory"]] = None
    people.to_csv(path, index=False)
    groups = hd.open_study(tmp_path, pool_images=True).strategies()
    for found in groups.membership("cohort"), groups.correlation("memory"):
        assert found.sample.people == 17 and "17 people" in found.sentence
        assert sum(note.endswith(": 3 people.") for note in found.notes) == 1


def test_kept_groups_tell_other_pages_how_they_were_made(own_copy):
    own_copy.with_settings(window_ms=(0, 1500)).strategies(most=3).keep()
    methods = " ".join(own_copy.means("strategy").methods)
    assert all(words in methods for words in ["0 to 1.5 s", "1 to 3 states", "into 2 groups"])
