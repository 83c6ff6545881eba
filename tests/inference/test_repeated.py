import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.proportion import proportion_confint

from heatdash.inference.clustered import Estimates
from heatdash.inference.repeated import fit_conditions, proportion_interval, rank_ranges


def within(table):
    people, conditions = np.indices(table.shape).reshape(2, -1)
    return fit_conditions(table.ravel(), conditions, people)


def test_two_conditions_within_people_are_the_paired_t_test_on_their_means():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 9, 24)
    people, conditions = np.divmod(np.repeat(np.arange(24), counts), 2)
    values = rng.normal(size=len(people)) + 3 * rng.normal(size=12)[people] + conditions
    means = pd.Series(values).groupby([people, conditions]).mean().unstack()
    model, paired = fit_conditions(values, conditions, people), stats.ttest_rel(means[0], means[1])
    assert model.means.value == pytest.approx(means.mean())
    assert model.means.error == pytest.approx(means.sem(), rel=1e-5)
    assert model.differences.p_values() == pytest.approx([paired.pvalue], rel=1e-5)
    assert np.ravel(model.differences.interval()) == pytest.approx(paired.confidence_interval())
    assert model.overall.p_value == pytest.approx(paired.pvalue, rel=1e-5)


def test_between_people_the_error_is_welchs():
    rng = np.random.default_rng(1)
    table, groups = rng.normal(size=(20, 5)), np.repeat([0, 1], [6, 14])
    model = fit_conditions(table.ravel(), groups.repeat(5), np.arange(20).repeat(5))
    welch = stats.ttest_ind(table[:6].mean(1), table[6:].mean(1), equal_var=False)
    assert model.differences.value / model.differences.error == pytest.approx([welch.statistic])
    assert model.means.df == pytest.approx([5, 13])


def test_the_overall_test_is_repeated_measures_anova_with_huynh_and_feldts_correction():
    table = np.random.default_rng(2).normal(size=(15, 4)) * [1, 1, 2, 5] + [0, 1, 0, 2]
    long = pd.DataFrame(table).stack().rename_axis(["person", "level"]).reset_index(name="y")
    f = AnovaRM(long, "y", "person", ["level"]).fit().anova_table["F Value"].iloc[0]
    sizes = np.linalg.eigvalsh(np.cov((table - table.mean(1, keepdims=True)).T))
    greenhouse = sizes.sum() ** 2 / (3 * np.sum(sizes**2))
    epsilon = (15 * 3 * greenhouse - 2) / (3 * (14 - 3 * greenhouse))
    overall = within(table).overall
    assert overall.f == pytest.approx(f, rel=1e-5)
    assert overall.df == pytest.approx((3 * epsilon, 42 * epsilon), rel=1e-5)


def test_people_who_miss_a_condition_do_not_pass_for_an_effect():
    level = np.arange(12.0) * 100
    people = np.r_[np.arange(12), np.arange(6)]
    conditions = np.repeat([0, 1], [12, 6])
    model = fit_conditions(level[people] + 5 * conditions, conditions, people)
    assert model.differences.value == pytest.approx([-5], abs=1e-3)


def test_one_person_in_two_groups_does_not_decide_a_comparison_between_people():
    values = np.random.default_rng(5).normal(size=12)
    model = fit_conditions(values, np.repeat([0, 1], 6), np.r_[np.arange(11), 0])
    assert model.means.value == pytest.approx(values.reshape(2, 6).mean(axis=1))
    assert model.differences.df[0] > 7


def test_an_unbalanced_background_factor_is_adjusted_for_and_an_inseparable_one_is_named():
    rng = np.random.default_rng(3)
    people, conditions = np.arange(400) // 20, np.arange(400) % 2
    image = (rng.random(400) < 0.2 + 0.6 * conditions).astype(int)
    values = 10.0 * image + rng.normal(size=400)
    model = fit_conditions(values, conditions, people, {"image": image, "twin": conditions})
    assert (model.adjusted_for, model.confounded_with) == (("image",), ("twin",))
    assert abs(model.differences.value[0]) < 0.4
    assert abs(fit_conditions(values, conditions, people).differences.value[0]) > 5


def test_a_group_of_one_person_gets_no_interval_and_no_test():
    people = np.arange(6).repeat(4)
    model = fit_conditions(np.random.default_rng(4).normal(size=24), (people == 5) * 1, people)
    assert np.isfinite(model.means.error).tolist() == [True, False]
    assert model.overall is None
    assert np.isnan(model.differences.p_values()).all()


@pytest.mark.parametrize("value", [0.0, 1.0, 5000.0])
def test_values_that_never_vary_show_no_difference(value):
    model = within(np.full((8, 3), value))
    assert model.overall is None
    assert model.differences.p_values().tolist() == [1, 1, 1]


def test_a_difference_that_is_the_same_in_everyone_gets_the_sign_test():
    model = within(np.tile([0.0, 1.0], (8, 1)))
    assert model.differences.p_values() == pytest.approx([stats.binomtest(8, 8).pvalue])


def test_ranks_stay_open_until_a_test_settles_them():
    pairs = np.array([[0, 1], [0, 2], [1, 2]])
    best, worst = rank_ranges(pairs, np.array([0, -1, -1]), 3)
    assert (best.tolist(), worst.tolist()) == ([2, 2, 1], [3, 3, 1])


@pytest.mark.parametrize("looked", [0, 7, 20])
def test_with_a_trial_each_the_interval_of_a_proportion_is_wilsons(looked):
    values = np.arange(20) < looked
    means = Estimates(np.array([values.mean()]), np.array([stats.sem(values)]), np.array([1e9]))
    interval = proportion_interval(means, np.array([20]), np.array([20]))
    assert np.ravel(interval) == pytest.approx(proportion_confint(looked, 20, method="wilson"))
