import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import logit, ols
from statsmodels.stats.anova import AnovaRM

import heatdash as hd
from benchmarks.mixed_designs import CELLS, CROSSED, SLOPES, all_models, gaps, lme4, trials
from heatdash.inference.mixed.formula import parse
from heatdash.inference.mixed.power import Variances

MODELS = all_models()


@pytest.fixture(scope="module")
def answers(r):
    return lme4(MODELS)


@pytest.mark.parametrize("place", range(len(MODELS)))
def test_it_agrees_with_lme4_and_lmertest(place, answers):
    model, answer = hd.mixed_model(*MODELS[place]), answers[place]
    assert model.coefficients.index.tolist() == answer["terms"]
    assert max(gaps(model, answer).values()) < 0.01, gaps(model, answer)
    assert model.deviance == pytest.approx(answer["deviance"], abs=1e-3)
    assert bool(model.singular) == answer["singular"]


def test_a_balanced_study_gives_the_analysis_of_variance_for_repeated_measures():
    table, rng = trials(20, 18), np.random.default_rng(0)
    for cells in ["b"], ["a", "b"]:  # so that no variance is zero
        codes = table.groupby(["participant", *cells]).ngroup()
        table["y"] += rng.normal(0, 400, codes.max() + 1)[codes]
    table["y"] += rng.normal(0, 2000, 20).repeat(18)
    peer = AnovaRM(table, "y", "participant", ["a", "b"], aggregate_func="mean").fit().anova_table
    found = hd.mixed_model(f"y ~ a * b + {CELLS}", table)
    assert not found.singular
    np.testing.assert_allclose(found.tests, peer, rtol=2e-3)


def test_without_random_terms_it_is_plain_regression():
    table = trials(missing=0.2, binary=True)
    for family, peer in ("gaussian", ols), ("binomial", logit):
        own = hd.mixed_model("y ~ dose * x", table, family).coefficients
        fit = peer("y ~ dose * x", table).fit(disp=0)
        expected = np.c_[fit.params, fit.bse, fit.pvalues]
        np.testing.assert_allclose(own[["estimate", "se", "p_value"]], expected, rtol=1e-4)


def test_units_origins_and_the_order_of_rows_change_no_test():
    table, formula = trials(missing=0.1), "y ~ a + x + (1 + x | participant) + (1 | stimulus)"
    other = table.assign(y=table.y * 1e-6 + 3, x=table.x * 1000 + 1e6).sample(
        frac=1, random_state=0
    )
    tests = [hd.mixed_model(formula, one).tests for one in (table, other)]
    np.testing.assert_allclose(*tests, rtol=2e-3)


def test_rows_with_a_missing_value_are_left_out_and_levels_keep_their_order():
    table = trials()
    holed = table.assign(a=table.a.where(table.index % 7 > 0), y=table.y.where(table.index % 5 > 0))
    found, expected = (hd.mixed_model(f"y ~ a + {SLOPES}", one) for one in (holed, holed.dropna()))
    pd.testing.assert_frame_equal(found.coefficients, expected.coefficients)
    ordered = table.assign(a=pd.Categorical(table.a, ["Text", "unused", "Lung", "Mouth"]))
    assert hd.mixed_model("y ~ a", ordered).coefficients.index[1:].tolist() == ["aLung", "aMouth"]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("y ~ b:a + a*b", "y ~ a + b + b:a"),
        ("y ~ (1|p) + a", "y ~ a + (1 | p)"),
        ("y~(a||p)", "y ~ 1 + (1 | p) + (0 + a | p)"),
        (
            "y ~ (a + b) * c - 1 + (0 + a | s/p)",
            "y ~ 0 + a + b + c + a:c + b:c + (0 + a | s) + (0 + a | s:p)",
        ),
    ],
)
def test_formulas_are_read_as_lme4_reads_them(text, written):
    assert str(parse(text)) == written


@pytest.mark.parametrize(
    ("formula", "family", "message"),
    [
        ("y + a", "gaussian", "one column"),
        ("y ~ a +* b", "gaussian", "no formula"),
        ("y ~ a + (1 | )", "gaussian", "no formula"),
        ("y ~ colour", "gaussian", "no column “colour”"),
        ("y ~ print(1)", "gaussian", "no column"),
        ("y ~ a", "poisson", "no family"),
        ("a ~ x", "gaussian", "needs numbers"),
        ("y ~ a", "binomial", "needs 0 and 1"),
        (f"y ~ a + dose + {CROSSED}", "gaussian", "“dose” cannot be told"),
        ("y ~ a + (1 | participant:stimulus)", "gaussian", "as many effects"),
        ("b ~ stimulus", "binomial", "odds ratios are infinite"),
        ("dose ~ a", "gaussian", "do not vary"),
        ("y ~ participant * stimulus", "gaussian", "complete rows"),
    ],
)
def test_a_mistake_is_named(formula, family, message):
    with pytest.raises(hd.HeatdashError, match=message):
        hd.mixed_model(formula, trials(), family)


def test_with_fixed_images_power_is_that_of_students_test():
    pilot = Variances(20, 0, by_people=2 / 20, by_images=0, by_trials=2 / 20, groups=(2, 1))
    assert pilot.people_needed(0.5, 0, 0.8, 0.05) == 128  # Cohen's 64 a group, for d = 0.5
    critical = stats.t.isf(0.025, 38)
    expected = stats.nct.sf(critical, 38, 0.5 * 10**0.5) + stats.nct.cdf(
        -critical, 38, 0.5 * 10**0.5
    )
    assert pilot.power(0.5, 40, 0, 0.05) == pytest.approx(expected)
    assert pilot.power(pilot.smallest_difference(0.9, 0.05), 20, 0, 0.05) == pytest.approx(0.9)


def test_too_few_images_set_a_limit_that_no_number_of_people_passes():
    pilot = Variances(20, 8, by_people=0.01, by_images=0.1, by_trials=0.01, groups=(1, 2))
    assert pilot.people_needed(0.5, 8, 0.8, 0.05) is None
    assert pilot.people_needed(0.5, 64, 0.8, 0.05) < 20
