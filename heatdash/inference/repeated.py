"""Means of conditions from repeated measures, with people as the unit of evidence.

A linear model of the trials has a term for each condition, person and background factor. It is
weighted so that a person counts once in a condition, however many trials they gave. Errors are
clustered by person (the CR2 sandwich with Satterthwaite degrees of freedom), so nothing is assumed
of how one person's trials go together. On complete data this is the paired t test within people,
has Welch's standard error between them, and is overall the Huynh–Feldt repeated-measures F test.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.inference.clustered import (
    ClusteredFit,
    Estimates,
    OverallTest,
)
from heatdash.inference.grouping import Codes, centre, combine, distinct_per_group, group_means

MAX_BACKGROUND_TERMS = 60
_COUNT_TOLERANCE = 1.5
# The larger of two fair errors is too large on average, so the floor is set a little lower.
_FLOOR = 0.85


@dataclass(frozen=True)
class ConditionModel:
    """`differences[k]` is the mean of condition `pairs[k, 0]` less that of `pairs[k, 1]`."""

    means: Estimates
    pairs: Codes
    differences: Estimates
    overall: OverallTest | None
    adjusted_for: tuple[str, ...]
    confounded_with: tuple[str, ...]


def fit_conditions(
    values: Floats, conditions: Codes, people: Codes, background: Mapping[str, Codes] | None = None
) -> ConditionModel:
    """Fit the model to one value a trial. Conditions are numbered from 0, and each has a trial.

    `background` holds other factors of the trials, such as the image, to adjust for.
    """
    people = np.unique(people, return_inverse=True)[1]
    count = int(conditions.max()) + 1
    weights = once_per_person(conditions, people)
    design, adjusted_for, confounded_with = _design(conditions, weights, background or {})
    # Where most people saw one condition, the few who saw more must not decide the differences.
    is_within = 2 * np.count_nonzero(distinct_per_group(conditions, people) > 1) >= people.max() + 1
    blocks = people if is_within else combine(people, conditions)
    fit = ClusteredFit(design, values, weights, people, blocks)

    unit = np.eye(count, design.shape[1])
    pairs = np.transpose(np.triu_indices(count, 1))
    differences = fit.estimate(unit[pairs[:, 0]] - unit[pairs[:, 1]])
    testable = count > 1 and np.isfinite(differences.error).all() and differences.error.any()
    overall = None
    if testable:
        least = _least_errors(values - design @ fit.coefficients, conditions, people, pairs)
        differences, overall = _no_surer_than(least, differences, fit.test_equal(count))
    return ConditionModel(
        fit.estimate(unit), pairs, differences, overall, adjusted_for, confounded_with
    )


def once_per_person(conditions: Codes, people: Codes) -> Floats:
    """Weights of trials that add up to one for each person in each condition."""
    cells = people * (conditions.max() + 1) + conditions
    return 1 / np.bincount(cells)[cells]


def rank_ranges(pairs: Codes, ahead: Floats, count: int) -> tuple[Codes, Codes]:
    """Each condition's best and worst rank that the pairwise tests leave open.

    `ahead` is 1 where a pair's first condition is shown to be ahead, -1 its second, else 0.
    """
    winners = np.where(ahead > 0, pairs[:, 0], pairs[:, 1])[ahead != 0]
    losers = np.where(ahead > 0, pairs[:, 1], pairs[:, 0])[ahead != 0]
    return 1 + np.bincount(losers, minlength=count), count - np.bincount(winners, minlength=count)


def proportion_interval(means: Estimates, people: Codes, trials: Codes) -> tuple[Floats, Floats]:
    """Wilson's interval at the effective sample size, which keeps its width at 0% and 100%."""
    from scipy.special import stdtrit

    share = means.value.clip(0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = np.where(means.error > 0, share * (1 - share) / means.error**2, people)
    squared = stdtrit(means.df, 0.975) ** 2 / np.clip(size, people, trials)
    margin = np.sqrt(squared * share * (1 - share) + squared**2 / 4)
    low, high = (share + squared / 2 + sign * margin for sign in (-1, 1))
    return low / (1 + squared), high / (1 + squared)


def _design(
    conditions: Codes, weights: Floats, background: Mapping[str, Codes]
) -> tuple[Floats, tuple[str, ...], tuple[str, ...]]:
    """A column for each condition, then centred ones for factors that can be told from them."""
    design = indicators = np.eye(conditions.max() + 1)[conditions]
    adjusted_for, confounded_with = [], []
    for name, codes in background.items():
        levels, codes = np.unique(codes, return_inverse=True)
        terms = design.shape[1] - indicators.shape[1] + len(levels) - 1
        if len(levels) == 1 or terms > MAX_BACKGROUND_TERMS:
            continue
        columns = np.eye(len(levels))[codes, 1:]
        columns -= np.average(columns, axis=0, weights=weights)
        if not _independent(indicators, columns):
            confounded_with.append(name)
        elif _independent(design, columns):
            design = np.hstack([design, columns])
            adjusted_for.append(name)
    return design, tuple(adjusted_for), tuple(confounded_with)


def _least_errors(residuals: Floats, conditions: Codes, people: Codes, pairs: Codes) -> Floats:
    """A floor on each error, from trial-to-trial noise, where trial counts are unlike.

    A condition with few trials may show no look at a rarely seen region. Its people then agree
    perfectly, which the clustered error takes for precision.
    """
    cells = combine(people, conditions)
    trials = np.bincount(cells)
    condition_of_cell = np.empty_like(trials)
    condition_of_cell[cells] = conditions
    noise = np.sum(centre(residuals, cells) ** 2) / max(len(cells) - len(trials), 1)
    unsteadiness = group_means(1 / trials, condition_of_cell)
    unlike = unsteadiness[pairs].max(axis=1) > _COUNT_TOLERANCE * unsteadiness[pairs].min(axis=1)
    variances = noise * unsteadiness / np.bincount(condition_of_cell)
    return unlike * _FLOOR * np.sqrt(variances[pairs].sum(axis=1))


def _no_surer_than(
    least: Floats, differences: Estimates, overall: OverallTest
) -> tuple[Estimates, OverallTest]:
    """Widen each interval to at least the normal one with the least error, and the test alike."""
    from scipy.special import ndtri, stdtrit

    error = np.maximum(differences.error, least * ndtri(0.975) / stdtrit(differences.df, 0.975))
    f = overall.f * np.sum(differences.error**2) / np.sum(error**2)
    return replace(differences, error=error), replace(overall, f=float(f))


def _independent(*columns: Floats) -> bool:
    joined = np.hstack(columns)
    return np.linalg.matrix_rank(joined.T @ joined, tol=1e-6, hermitian=True) == joined.shape[1]
