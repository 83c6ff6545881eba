import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from heatdash.analyses.strategies import between_people as relations
from heatdash.analyses.strategies.d_prime import d_prime
from heatdash.errors import HeatdashError


def from_counts(counts):
    rows, columns = np.indices(np.shape(counts)).reshape(2, -1).repeat(np.ravel(counts), axis=1)
    return pd.Series(columns, name="strategy"), pd.Series(rows, name="level")


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(40, 3)), columns=["age", "gaze", "score"])
    table["score"] += table["age"] + 0.6 * table["gaze"]
    table.loc[3, "gaze"] = np.nan
    return table.assign(site=pd.Categorical(np.resize(["x", "y", "z"], 40), ["w", "x", "y", "z"]))


def test_large_counts_get_chi_squared():
    found = relations.association(*from_counts([[20, 10], [10, 20]]))
    assert (found.exact, found.df) == (False, 1)
    assert (found.chi_squared, found.cramers_v) == pytest.approx((60 / 9, 1 / 3))
    assert found.p == pytest.approx(0.00982, abs=1e-5)


def test_small_counts_get_an_exact_test():
    tea = relations.association(*from_counts([[3, 1], [1, 3]]))
    assert tea.exact and tea.p == pytest.approx(34 / 70)
    # Of the 90 ways to deal three pairs to three groups of two, 6 keep every pair together.
    assert relations.association(*from_counts(2 * np.eye(3, dtype=int))).p == pytest.approx(
        6 / 90, abs=0.003
    )


def test_two_levels_get_welchs_t_and_cohens_d():
    """Means 2 and 6 and variances 1 and 10 give a squared standard error of 1/3 + 2."""
    levels = pd.Series(list("aaabbbbb"), name="level")
    found = relations.difference(levels, pd.Series([1, 2, 3, 2, 4, 6, 8, 10], name="score"))
    df = (7 / 3) ** 2 / ((1 / 3) ** 2 / 2 + 2**2 / 4)
    expected = -4 / np.sqrt(7 / 3), df, -4 / np.sqrt(7)
    assert (found.statistic, found.df[0], found.effect) == pytest.approx(expected)
    assert found.p == pytest.approx(2 * stats.t.cdf(expected[0], df))


def test_three_levels_get_an_f_test(people):
    table = people.assign(score=people["score"] + 2 * (people["site"] == "z"))
    found = relations.difference(table["site"], table["score"])
    assert found.df[0] == 2 and found.p < 0.01
    assert found.effect == pytest.approx(
        ols("score ~ site", table.astype({"site": str})).fit().rsquared
    )


def test_the_line_and_its_band_agree_with_statsmodels(people):
    found, fit = (
        relations.correlation(people["gaze"], people["score"]),
        ols("score ~ gaze", people).fit(),
    )
    assert (len(found.values), found.r**2, found.p) == pytest.approx(
        (39, fit.rsquared, fit.f_pvalue)
    )
    band = fit.get_prediction(found.line.rename(columns={"x": "gaze"})).conf_int()
    np.testing.assert_allclose(found.line[["low", "high"]], band)


def test_hierarchical_regression_agrees_with_nested_models(people):
    found = relations.hierarchical_regression(people, "score", [["age", "site"], ["gaze"]])
    complete = people.dropna().astype({"site": str})
    fits = [ols(f"score ~ age + site{more}", complete).fit() for more in ("", " + gaze")]
    last, peer = found.steps.iloc[1], anova_lm(*fits).iloc[1]
    assert (last["f"], last["p"], last["df2"]) == pytest.approx((peer["F"], peer["Pr(>F)"], 34))
    assert last["change"] == pytest.approx(fits[1].rsquared - fits[0].rsquared)
    assert found.coefficients.set_index("term")["b"]["gaze"] == pytest.approx(
        fits[1].params["gaze"]
    )
    with pytest.raises(HeatdashError, match="repeat each other"):
        relations.hierarchical_regression(
            people.assign(twice=2 * people["age"]), "score", [["age"], ["twice"]]
        )


def test_d_prime_is_the_difference_of_z_scores_and_stays_finite():
    counts = pd.DataFrame({"hits": [16, 20, np.nan], "alarms": [4, 0, 1], "new": [20, 10, 20]})
    found = d_prime(counts, "hits", "alarms", 20, "new")["d_prime"]
    np.testing.assert_allclose(found, [1.6832, stats.norm.ppf(0.975) + 1.6449, np.nan], atol=1e-4)
    with pytest.raises(HeatdashError, match="20 in “hits”, out of 18"):
        d_prime(counts, "hits", "alarms", 18, 20)


def test_planted_relations_are_found_through_the_interface(own_copy):
    own_copy.d_prime("hits", "false_alarms", 20, 20)
    found = own_copy.strategies()
    assert found.membership("cohort").p < 0.001 and found.membership("hand").p == 1
    assert re.search(
        r"90% of people are in . where cohort is \w+, and 10% where it is \w+ \(χ²\(1\) = 12.80",
        found.membership("cohort").summary,
    )
    assert found.difference("memory").p < 0.001 and found.difference("d_prime").p < 0.01
    assert found.difference("AB_scale", by="cohort").p < 0.001
    assert abs(found.correlation("memory").r) > 0.7
    assert found.regression("memory", ["hand"], ["AB_scale"]).table["p"].iloc[1] < 0.001
