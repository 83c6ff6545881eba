import numpy as np
import pytest
from scipy import stats

from benchmarks.population import crossed, draw_maps, pull, with_gaps
from heatdash.core.scaling import gower
from heatdash.core.sphere import distance_matrix
from heatdash.errors import HeatdashError
from heatdash.inference.permanova import compare, pairwise
from heatdash.inference.significance import UntestableError
from heatdash.inference.term import encode_term


def on_a_line(values):
    return np.abs(np.subtract.outer(values, values))


def test_agrees_with_scikit_bio_on_unequal_groups():
    from skbio.stats.distance import DistanceMatrix, permanova

    table = crossed(45)
    groups = np.repeat(list("abc"), [10, 20, 15])
    distances = distance_matrix(draw_maps(table, np.random.default_rng(0), pull(groups == "a")))
    theirs = permanova(DistanceMatrix(distances), groups, permutations=9999, seed=0)
    ours = compare(distances, groups)
    assert ours.pseudo_f == pytest.approx(theirs["test statistic"], rel=1e-9)
    assert ours.p_value == pytest.approx(theirs["p-value"], abs=0.02)
    assert ours.r_squared == pytest.approx(1 / (1 + 42 / 2 / theirs["test statistic"]))


def test_placement_matters_in_all_twelve_of_the_authors_matrices(authors_matrices):
    from skbio.stats.distance import DistanceMatrix, permanova

    for distances, rows in authors_matrices.values():
        result = compare(distances, rows.placement, participants=rows.participant, permutations=999)
        theirs = permanova(DistanceMatrix(distances), rows.placement.tolist(), permutations=0)
        assert (result.p_value, result.varies) == (0.001, "within")
        assert result.pseudo_f == pytest.approx(theirs["test statistic"], rel=1e-9)
        assert 0 < result.interval[0] < result.r_squared < result.interval[1]


def test_two_levels_within_people_give_the_paired_t_test():
    rng = np.random.default_rng(1)
    values = 5 * rng.normal(size=(30, 1)) + rng.normal(size=(30, 2)) + [0, 0.4]
    table = crossed(30, a=2)
    result = compare(on_a_line(values.ravel()), table.a, table.person)
    assert result.p_value == pytest.approx(stats.ttest_rel(*values.T).pvalue, abs=0.02)
    assert result.f == pytest.approx(stats.ttest_rel(*values.T).statistic ** 2, rel=1e-4)
    assert (result.df, result.error_df) == (1, 29)


def test_repeated_maps_of_a_person_are_no_extra_evidence():
    values = np.random.default_rng(2).normal(size=20) + np.repeat([0, 0.5], 10)
    people = np.repeat(np.arange(20), 6)
    once = compare(on_a_line(values), np.arange(20) < 10)
    assert compare(on_a_line(values[people]), people < 10, people).p_value == once.p_value


def test_a_held_factor_is_partialled_out_as_in_a_linear_model():
    import statsmodels.formula.api as formula
    from statsmodels.stats.anova import anova_lm

    rng = np.random.default_rng(3)
    table = crossed(60).assign(a=rng.integers(3, size=60), b=rng.integers(2, size=60))
    table["y"] = rng.normal(size=60) + 0.3 * table.a + table.b
    expected = anova_lm(formula.ols("y ~ C(b) + C(a)", table).fit()).loc["C(a)"]
    result = compare(on_a_line(table.y.to_numpy()), table.a, held=table[["b"]])
    assert result.pseudo_f == pytest.approx(expected["F"])
    assert result.p_value == pytest.approx(expected["PR(>F)"], abs=0.02)


def test_pairs_single_out_the_level_that_differs():
    rng = np.random.default_rng(4)
    table = with_gaps(crossed(24, a=3), rng)
    products = gower(distance_matrix(draw_maps(table, rng, pull(2.0 * (table.a == 2)))))
    pairs = pairwise(products, encode_term(table.a, table.person), permutations=999)
    assert [(pair.first, pair.second) for pair in pairs if pair.p_holm < 0.05] == [(0, 2), (1, 2)]
    assert pairs[1].p_holm == pytest.approx(3 * pairs[1].test.p_value)


def test_a_pair_that_cannot_be_tested_says_why():
    groups = [*"aaaaaabbbbbb", "c"]
    products = gower(on_a_line(np.arange(13.0)))
    first, second, _ = pairwise(products, encode_term(groups), permutations=999)
    assert first.p_holm == first.test.p_value
    assert second.test is None
    assert "at least two people" in second.refusal


def test_the_seed_fixes_the_result():
    distances = on_a_line(np.random.default_rng(5).normal(size=20))
    same, again, other = (compare(distances, np.arange(20) % 2, seed=seed) for seed in (1, 1, 2))
    assert same == again != other


@pytest.mark.parametrize(
    ("distances", "options", "error", "message"),
    [
        (np.zeros((10, 10)), {}, UntestableError, "all the same"),
        (np.zeros((4, 4)), {}, HeatdashError, "4 maps but 10 labels"),
        (np.full((10, 10), np.nan), {}, HeatdashError, "finite"),
        (1 - np.eye(10), {"permutations": 0}, HeatdashError, "1 to 1,000,000 permutations"),
    ],
)
def test_bad_input_is_refused(distances, options, error, message):
    with pytest.raises(error, match=message):
        compare(distances, np.arange(10) % 2, **options)
