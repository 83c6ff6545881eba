import json

import pandas as pd
import pytest
from PIL import Image

import heatdash as hd
from heatdash.analyses.strategies import kept_groups
from heatdash.study import conflicts
from tests.strategy_study import write_study


@pytest.fixture
def saved(pooled, tmp_path):
    pooled.strategies(names=["Eyes", "Nose"]).save(tmp_path / "models.json")
    return tmp_path / "models.json"


@pytest.fixture
def second(tmp_path):
    """Everyone goes round one way, so the saved groups put them all together."""
    return hd.open_study(write_study(tmp_path / "second", planted=False, seed=3), pool_images=True)


def test_loaded_groups_are_shown_and_tested_as_loaded(saved, second):
    second.load_strategies(saved)
    found, stored = second.strategies(), hd.load_models(saved).groups["All images"]
    assert (found.names, sorted(found.sizes)) == (("Eyes", "Nose"), [0, 20])
    for hmm, name in zip(found.representatives["All images"], found.names, strict=True):
        assert (hmm.transitions == stored[name].transitions).all()
    assert list(found.table["strategy"]) == list(second.table["strategy"])
    assert "loaded from a file and not refitted" in " ".join(second.means("strategy").methods)
    assert "too few people" in found.held_out().summary
    assert second.strategies(2).names == ("A", "B")
    assert second.strategies("auto").names == ("Everyone",)


def test_loaded_groups_last_through_renaming_and_filters_until_others_are_kept(saved, own_copy):
    own_copy.load_strategies(saved)
    own_copy.strategies(names=["Up", "Down"]).keep()
    whole = own_copy.strategies()
    glance = own_copy.select(trial="0", stimulus="a.png").with_settings(window_ms=(0, 100))
    assert whole.is_loaded and whole.names == glance.strategies().names == ("Up", "Down")
    pd.testing.assert_series_equal(glance.strategies().labels, whole.labels)
    assert whole.held_out().agreement == 1
    assert not own_copy.select(stimulus="b.png").strategies().is_loaded  # it has another size
    own_copy.strategies(2).keep()
    assert not own_copy.strategies().is_loaded


def test_a_page_asks_before_it_loads_models_of_another_picture(saved, second, tmp_path):
    def load(study):
        with conflicts.coming_from(conflicts.Page(None, [])):
            return kept_groups.from_file(study.selection, hd.load_models(saved))

    assert load(second).is_loaded
    other = write_study(tmp_path / "other")
    Image.new("RGB", (340, 420), "red").save(other / "stimuli/a.png")
    with pytest.raises(conflicts.Question, match="were made on another picture"):
        load(hd.open_study(other, pool_images=True))

    released = json.loads(saved.read_text())
    del released["pictures"]
    saved.write_text(json.dumps(released))
    with pytest.raises(conflicts.Question, match="may have been made"):
        load(second)
    assert len(second.scores_under(saved)) == 20
