import numpy as np
import pytest
import statsmodels.formula.api as formula
from statsmodels.stats.anova import AnovaRM, anova_lm

from benchmarks.population import crossed
from heatdash.core.scaling import gower
from heatdash.inference.interaction import interaction
from heatdash.inference.significance import UntestableError
from heatdash.inference.term import encode_term


def of(table):
    values = table.y.to_numpy()
    designs = (encode_term(table[name], table.person, name=name) for name in "ab")
    return interaction(gower(np.abs(np.subtract.outer(values, values))), *designs)


def with_outcome(table, together):
    rng = np.random.default_rng(0)
    habits = rng.normal(size=table.person.max() + 1)[table.person]
    main = 3 * table.a + 2 * table.b
    return table.assign(
        y=habits + main + together * table.a * table.b + rng.normal(size=len(table))
    )


def test_two_factors_within_people_agree_with_repeated_measures_anova():
    table = with_outcome(crossed(40, a=2, b=3), 0.25)
    expected = AnovaRM(table, "y", "person", ["a", "b"]).fit().anova_table.loc["a:b"]
    result = of(table)
    assert (result.varies, result.df) == ("within", 2)
    assert result.p_value == pytest.approx(expected["Pr > F"], abs=0.04)


def test_two_factors_between_people_agree_with_anova():
    table = crossed(120)
    table = with_outcome(table.assign(a=table.person % 2, b=table.person % 3), 0.5)
    expected = anova_lm(formula.ols("y ~ C(a) * C(b)", table).fit())
    result = of(table)
    assert result.r_squared == pytest.approx(expected.sum_sq.iloc[2] / expected.sum_sq.sum())
    assert result.p_value == pytest.approx(expected["PR(>F)"].iloc[2], abs=0.04)


def test_a_mixed_interaction_is_found_and_main_effects_alone_are_not():
    table = crossed(30, b=3).eval("a = person % 2")
    found = of(with_outcome(table, 1.5))
    assert (found.varies, found.p_value < 0.01) == ("mixed", True)
    assert of(with_outcome(table, 0)).p_value > 0.05


def test_factors_that_are_not_crossed_are_refused():
    table = with_outcome(crossed(20, a=2, b=2).query("a == 0 or b == 0"), 0)
    with pytest.raises(UntestableError, match="not crossed"):
        of(table)
