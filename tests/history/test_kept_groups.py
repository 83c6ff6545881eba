from urllib.parse import parse_qs

import pandas as pd
import pytest

from heatdash.study import conflicts, scores, store
from heatdash.study.conflicts import Page, Question
from heatdash.study.undoing import undo
from heatdash.web.report import pins
from tests.study.small_study import small_study


def keep(study, attribute, names, codes=(0, 1), accepted=()):
    columns = {f"likelihood_{name}": [0.5 + place, 2.0] for place, name in enumerate(names)}
    table = pd.DataFrame({attribute: pd.Categorical.from_codes(codes, names), **columns})
    with conflicts.coming_from(Page(accepted=accepted)):
        scores.save_scores(study, "strategies", table.set_axis(["007", "8"]))


def pinned(study):
    return {key: value for key, [value] in parse_qs(pins.pinned(study)[0].query).items()}


@pytest.fixture
def study(empty_home, tmp_path):
    made = store.load(store.save(small_study(tmp_path / "source")))
    keep(made, "strategy", ["Eyes", "Nose"])
    query = "by=strategy&compare.first=Nose&f.strategy=Eyes&score=likelihood_Eyes"
    pins.extend(made, [pins.Pin(panel="overlay", query=query)])
    return made


def test_other_groups_replace_the_kept_ones_only_after_a_question(study):
    with pytest.raises(Question, match="Replace what was kept before: “strategy”") as asked:
        keep(study, "strategy", ["Eyes", "Nose"], (1, 0))
    assert scores.participant_table(study)["strategy"].tolist() == ["Eyes", "Nose"]
    keep(study, "strategy", ["Eyes", "Nose"], (1, 0), [asked.value.token])
    assert scores.participant_table(study)["strategy"].tolist() == ["Nose", "Eyes"]
    undo(study.records, next(study.records.changes()).id)
    assert scores.participant_table(study)["strategy"].tolist() == ["Eyes", "Nose"]


@pytest.mark.parametrize("names", [["Analytic", "Holistic"], ["Nose", "Eyes"]])
def test_pins_follow_a_rename_and_its_undoing(study, names):
    before = pinned(study)
    keep(study, "style", names)
    assert pinned(study) == {
        "by": "style",
        "compare.first": names[1],
        "f.style": names[0],
        "score": f"likelihood_{names[0]}",
    }
    undo(study.records, next(study.records.changes()).id)
    assert pinned(study) == before
