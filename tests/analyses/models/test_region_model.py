from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heatdash as hd
from benchmarks.mixed_designs import trials as made_up
from heatdash.analyses.models.simplifying import simplified
from heatdash.analyses.models.structure import Structure
from tests.random_studies import everyone_sees, study_of


@pytest.fixture(scope="module")
def simulated():
    return hd.open_study("waterpipe-simulated")


def structure(table, asked, units=("participant", "stimulus"), held=(), family="gaussian"):
    coded = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    return Structure(coded, "y", family, tuple(asked), tuple(held), units)


def random_terms(*arguments, correlated=True, **options):
    return [
        str(one) for one in structure(*arguments, **options).formula(correlated=correlated).random
    ]


def test_the_planted_effects_of_label_and_placement_are_found_and_no_others(simulated):
    found = simulated.region_model(by=["label", "placement"], covariates=["gender", "age"])
    clear = found.table.index[found.table["p_value"] < 0.05].tolist()
    assert clear == ["label", "placement"]
    pairs = found.contrasts("label").table.set_index(["first", "second"])
    assert (pairs["p_value"] < 0.001).tolist() == [False, True, True]
    assert pairs["low"]["Lung", "Text"] > 0 < pairs["low"]["Mouth", "Text"]
    assert "on these images" in found.sentence and "Lung above Text" in found.sentence
    seen = simulated.region_model(by="placement", measure="looked")
    assert seen.means().table.sort_values("estimate")["placement"].tolist() == [
        "Hose",
        "Bowl",
        "Stem",
    ]
    assert "same answer where placement is Stem" in " ".join(seen.notes)
    assert seen.contrasts().shown.frame["Odds ratio"][0] > 1  # of Bowl against Hose


def test_in_a_balanced_study_the_marginal_means_are_the_plain_means(simulated):
    found = simulated.region_model(by=["label", "placement"], measure="share").means()
    rows = simulated.region_table().query("region == 'warning label'")
    plain = rows.groupby(["label", "placement"])["share"].mean()
    means = found.table.set_index(["label", "placement"])["estimate"]
    np.testing.assert_allclose(means[plain.index], plain, atol=1e-9)
    assert found.shown.frame["Trials"].eq(264).all()


def test_a_wait_is_modelled_among_the_trials_with_a_look(simulated):
    one = simulated.select(pipe="Brass")
    waits = [one.region_model(measure=name) for name in ("first_fixation_ms", "time_to_look_ms")]
    pd.testing.assert_frame_equal(waits[0].table, waits[1].table)
    assert "in trials with a look" in waits[0].sentence


def test_each_term_varies_among_the_units_that_it_varies_within():
    table = made_up(24, 12)
    assert random_terms(table, [("a",)]) == ["(1 + a | participant)", "(1 | stimulus)"]
    assert random_terms(table, [("group",)]) == ["(1 | participant)", "(1 + group | stimulus)"]
    assert random_terms(table, [("shown",), ("age",)]) == [
        "(1 + shown | participant)",
        "(1 + shown + age | stimulus)",
    ]
    crossed = [("a",), ("b",), ("a", "b")]
    assert random_terms(table, crossed, ("participant",)) == [
        "(1 + a + b | participant)",
        "(1 | participant:a:b)",
    ]
    assert random_terms(table, [("a",), ("x",)], ("participant",), ("b",), correlated=False) == [
        "(1 | participant)",
        "(1 | participant:a)",
        "(0 + x | participant)",
        "(1 | participant:b)",
    ]
    # With one trial in each of a person's cells, the residuals are the slopes.
    assert random_terms(made_up(24, 3), [("a",)], ("participant",)) == ["(1 | participant)"]
    assert random_terms(made_up(24, 1), [("group",)], ("participant",)) == []


def test_a_singular_fit_is_simplified_unless_that_fits_worse():
    flat = simplified(structure(made_up(20, 12, slopes=0, seed=3), [("a",)]))
    assert flat.uncorrelated and not flat.model.singular
    table = made_up(20, 12, slopes=0)
    taste = np.random.default_rng(0).normal(0, 800, 20).repeat(12)
    uneven = simplified(structure(table.assign(y=table.y + taste * (table.a == "Text")), [("a",)]))
    assert uneven.model.singular and not uneven.uncorrelated
    dfs = uneven.model.coefficients
    assert dfs["se"]["aText"] > 1.2 * dfs["se"]["aMouth"]


def test_the_designs_degrees_of_freedom_are_those_of_the_scarcer_sample():
    found = structure(made_up(24, 12), [("a",), ("group",), ("shown",)])
    assert [found.design_df((name,)) for name in ("a", "group", "shown")] == [9, 9, 9]
    of_people = replace(found, units=("participant",))
    assert [of_people.design_df((name,)) for name in ("a", "group", "shown")] == [44, 22, 22]


def coin_study(folder, images, chances=None):
    trials, rng = everyone_sees(16, images), np.random.default_rng(0)
    design = pd.DataFrame({"side": np.resize(["left", "right"], images)}, trials.stimulus.unique())
    chances = np.tile(rng.uniform(0.1, 0.9, images) if chances is None else chances, 16)
    return study_of(folder, trials, chances, rng, design)


def test_images_are_a_sample_or_fixed_as_on_the_other_pages(tmp_path):
    study = coin_study(tmp_path, 12)
    sampled, fixed = study.region_model(by="side"), study.region_model(by="side", images="fixed")
    assert "(1 | stimulus)" in sampled.formula and sampled.table["denominator_df"]["side"] < 12
    assert "stimulus" not in fixed.formula and "not for images in general" in " ".join(fixed.notes)
    few = coin_study(tmp_path, 4)
    found = few.region_model(by="side")
    assert found.sentence == few.rank(by="side").design.refusal != ""
    for one in found, found.contrasts(), found.estimates():
        assert (
            one.shown.frame.filter(regex="^p")
            .iloc[-1 if one is found else 1 % len(one.shown.frame)]
            .isna()
            .all()
        )


def test_a_level_that_everyone_looked_at_has_no_odds_ratio(tmp_path):
    study = coin_study(tmp_path, 12, np.resize([1, 0.1], 12))
    with pytest.raises(hd.HeatdashError, match="is seen in every trial where side is left"):
        study.region_model(by="side", measure="looked")


def test_an_interaction_with_an_empty_cell_is_left_out_and_said_to_be(simulated):
    images = [
        name
        for name in simulated.selection.all_levels("stimulus")
        if name.startswith("brass") and name != "brass-text-hose"
    ]
    found = simulated.select(stimulus=images).region_model(by=["label", "placement"])
    assert found.table.index.tolist() == ["label", "placement"]
    assert "label × placement is left out" in " ".join(found.notes)


def test_interactions_can_be_picked_and_bring_their_parts(simulated):
    one = simulated.select(pipe="Brass")
    asked = {"by": ["label", "placement"], "covariates": ["age"]}
    assert one.region_model(**asked, interactions=False).table.index.tolist() == [
        "label",
        "placement",
        "age",
    ]
    picked = one.region_model(**asked, interactions=[("age", "label")])
    assert picked.table.index[3:].tolist() == ["label:age"]
    with pytest.raises(hd.HeatdashError, match="no factor or covariate of the model named “race”"):
        one.region_model(**asked, interactions=[("race", "label")])


def test_residuals_say_when_they_are_skewed(simulated):
    one = simulated.select(pipe="Brass")
    assert "fairly symmetric" in one.region_model().residuals().sentence
    assert "are skewed" in one.region_model(measure="time_to_look_ms").residuals().sentence


def test_rare_misses_give_no_absurd_odds_ratio():
    """With one miss in twenty, Laplace's approximation can favour variances without bound."""
    rng = np.random.default_rng(29)
    seen, level = rng.random(432) < 0.95, np.where(rng.random(432) < 0.3, "b", "a")
    own = structure(made_up(24, 18).assign(y=1 * seen, a=level), [("a",)], family="binomial")
    fullest = hd.mixed_model(own.formula(), own.table, "binomial")
    assert fullest.runaway and fullest.beta[1] > 10
    found = simplified(own)
    assert abs(found.model.beta[1]) < 2 and not found.settled
