"""The simulator's effects are found where it put them, and none where it put none."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from heatdash.analyses import lasso
from heatdash.analyses.compare.contrast import difference
from heatdash.analyses.compare.factor import compare
from heatdash.analyses.compare.prediction import outcomes, predict
from heatdash.analyses.compare.spread import spread
from heatdash.analyses.compare.trend import trend
from heatdash.core.mean import karcher_mean
from heatdash.core.sphere import distance
from heatdash.simulation import planted, simulate_waterpipe
from heatdash.study.regions import regions_of


def region_holds_peak(selection, name, change):
    image = selection.images()[0]
    row, column = np.unravel_index(change.argmax(), change.shape)
    x, y = (np.array([[column], [row]]) + 0.5) / len(change) * [[image.width], [image.height]]
    shapes = regions_of(selection.study)[image.name]
    return any(shape.contains(x, y)[0] for shape in shapes if shape.name == name)


def test_placement_matters_and_the_sentence_has_effect_interval_and_people(brass_mouth):
    found = compare(brass_mouth, "placement")
    assert found.table["p"].max() < 0.001
    assert found.sentence.startswith("Where people look depends on placement")
    assert f"{found.test.corrected_r_squared:.0%} of the variation" in found.sentence
    assert found.sentence.endswith(", p < 0.001; 66 people).")
    means = [karcher_mean(brass_mouth.where({"placement": at}).maps) for at in ("Bowl", "Hose")]
    assert found.table["Distance"][1] == pytest.approx(
        distance(means[0].density, means[1].density), abs=1e-4
    )


def test_graphic_labels_differ_from_text_and_not_from_each_other(waterpipe):
    found = compare(waterpipe.where({"placement": "Stem"}), "label", permutations=999)
    p = found.table.set_index("Comparison")["p"]
    assert max(p["Lung vs Text"], p["Mouth vs Text"]) < 0.01
    assert p["Lung vs Mouth"] > 0.05


def test_a_graphic_label_gains_on_the_label_and_only_in_its_period(waterpipe):
    stem = waterpipe.where({"pipe": "Brass", "placement": "Stem"})
    start, _ = planted.HOLD_PERIOD_MS
    during = difference(
        stem.with_settings(window_ms=planted.HOLD_PERIOD_MS), "label", "Mouth", "Text"
    )
    assert during.table["Where"][0] == "warning label"
    assert during.table["95% from"][0] > 0
    assert region_holds_peak(stem, "warning label", during.difference.change)
    before = difference(stem.with_settings(window_ms=(0, start)), "label", "Mouth", "Text")
    assert before.table.empty
    assert before.sentence.startswith("No single place differs")


def test_swapping_the_levels_turns_the_map_over(brass_mouth):
    one = difference(brass_mouth, "placement", "Bowl", "Hose")
    other = difference(brass_mouth, "placement", "Hose", "Bowl")
    assert np.allclose(one.difference.change, -other.difference.change)
    assert one.table["Points"].to_numpy() == pytest.approx(-other.table["Points"].to_numpy())
    assert one.table["Where"][0] == "patch at Bowl’s “warning label”"


def test_the_label_interacts_with_its_placement_and_not_with_gender(waterpipe):
    brass = waterpipe.where({"pipe": "Brass"})
    found = compare(brass, ("label", "placement", "gender"), permutations=999)
    table = found.table.set_index("Effect")
    assert table["Varies"].tolist() == ["within", "within", "between", "within", "mixed", "mixed"]
    assert table["p"]["Label × Placement"] < 0.01
    assert table["p"]["Label × Gender"] > 0.05


def test_age_draws_attention_to_its_part_of_the_pipe(brass_mouth):
    found = trend(brass_mouth, "age")
    young, old = map(found.trend.at, found.span)
    assert found.test.p_value < 0.01
    assert found.table["Where"][0] == planted.AGE_PART
    assert region_holds_peak(brass_mouth, planted.AGE_PART, old - young)


def test_recall_is_predicted_by_looking_at_the_label(waterpipe):
    brass = waterpipe.where({"pipe": "Brass", "placement": "Bowl"})
    found = predict(brass, "recall")
    assert found.prediction.p_value < 0.05
    assert region_holds_peak(brass, "warning label", found.pattern)
    assert outcomes(brass)[:2] == ["age", "recall"]


def test_a_study_without_effects_shows_none(waterpipe):
    plain = replace(waterpipe, study=simulate_waterpipe(effects=False)).where({"pipe": "Brass"})
    assert compare(plain, "label", permutations=999).test.p_value > 0.05
    assert trend(plain, "age", permutations=999).test.p_value > 0.05
    assert "not" in predict(plain, "recall").sentence.split(":")[0]


def test_a_lassoed_group_is_described_with_no_p_value(brass_mouth):
    selection = replace(brass_mouth, group=f"{lasso.stamp(brass_mouth.study)}.0-999")
    found, alike = compare(selection, "lasso"), spread(selection, "lasso")
    where = difference(selection, "lasso", *lasso.LEVELS)
    assert found.test is None
    assert list(found.table) == ["Comparison", "Distance"]
    assert alike.p_value is None
    assert np.isnan(where.difference.p_values).all()
    for result in (found, alike, where):
        assert "p =" not in result.sentence
        assert "p <" not in result.sentence


def test_a_cached_difference_holds_no_copy_of_the_study(brass_mouth):
    found = difference(brass_mouth, "placement", "Bowl", "Hose", permutations=99)
    assert len(pickle.dumps(found.value)) < brass_mouth.study.gaze.x.nbytes / 10
