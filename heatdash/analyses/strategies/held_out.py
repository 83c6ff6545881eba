"""Do the groups hold on trials that played no part in forming them?"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from heatdash import progress
from heatdash.analyses.analysis import analysis, long_work
from heatdash.analyses.effects import PEOPLE, Effect, effects_table
from heatdash.analyses.finding import Finding
from heatdash.analyses.strategies import scores
from heatdash.analyses.strategies.figures.groups import held_out_figure
from heatdash.analyses.strategies.groups import Groups
from heatdash.analyses.strategies.models import ModelOptions, fit_models
from heatdash.analyses.strategies.scanpaths import Scanpaths
from heatdash.analyses.wording import NATS, joined, p_text, percent
from heatdash.errors import HeatdashError
from heatdash.hmm.model import Integers
from heatdash.inference.familywise import holm

_CLAIMS = {
    "a": "{a} fits {a} better than {b}",
    "b": "{b} fits {b} better than {a}",
    "both": "{a} and {b} pooled",
    "between": "{a} and {b} lean differently",
}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """People were grouped afresh on half of their trials, and scored on the other half.

    Attributes
    ----------
    labels
        Each person's group from the first half, numbered as the groups from all trials are.
    likelihoods
        A row a person and a column a group: mean log-likelihood of the second half.
    agreement
        The share of people who are in the same group as from all trials.
    """

    labels: pd.Series
    likelihoods: pd.DataFrame
    agreement: float

    @property
    def tests(self) -> pd.DataFrame:
        return divergence_tests(self.likelihoods, self.labels)


def divergence_tests(likelihoods: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """One-sided t-tests of each pair of groups `a` and `b`, on log-likelihood under a less under b.

    `test` is "a" or "b" (that group's members fit their own model better), "both" (the two pooled)
    or "between" (Welch: a's members lean more to a than b's do). Only the last is safe from one
    model being the better for everyone. `gain` is in nats a fixation. Holm's method adjusts each
    kind of test over the pairs.
    """
    from scipy import stats

    rows = []
    for a, b in combinations(likelihoods.columns, 2):
        lean = likelihoods[a] - likelihoods[b]
        of_a, of_b = (lean[labels[lean.index] == group].to_numpy() for group in (a, b))
        for test, gains in ("a", of_a), ("b", -of_b), ("both", np.r_[of_a, -of_b]):
            row = {"a": a, "b": b, "test": test, "people": len(gains)}
            if len(gains) > 1 and np.ptp(gains):
                found = stats.ttest_1samp(gains, 0, alternative="greater")
                row |= _reported(found, gains.mean(), gains.std(ddof=1))
            rows.append(row)
        row = {"a": a, "b": b, "test": "between", "people": len(of_a) + len(of_b)}
        if min(len(of_a), len(of_b)) > 1 and np.ptp(of_a) and np.ptp(of_b):
            found = stats.ttest_ind(of_a, of_b, equal_var=False, alternative="greater")
            spread = np.r_[of_a - of_a.mean(), of_b - of_b.mean()].std(ddof=2)
            row |= _reported(found, of_a.mean() - of_b.mean(), spread)
        rows.append(row)
    table = pd.DataFrame(rows, columns=["a", "b", "test", "people", "gain", "d", "t", "df", "p"])
    return table.assign(p=table["p"].astype(float).groupby(table["test"]).transform(holm))


def _reported(found: Any, gain: float, spread: float) -> dict[str, float]:
    return {
        "gain": gain,
        "d": gain / spread,
        "t": found.statistic,
        "df": found.df,
        "p": found.pvalue,
    }


def halves(scanpaths: Scanpaths, seed: int) -> tuple[Integers, Integers]:
    """Split each person's trials at random, and as evenly as can be on each layout."""
    random = np.random.default_rng(seed)
    layouts = pd.factorize(scanpaths.table["layout"])[0]
    kept, held = [], []
    for _, places in scanpaths.by("participant"):
        shuffled = random.permutation(places)
        turn = random.permutation(len(scanpaths.layouts))[layouts[shuffled]]
        dealt = shuffled[np.argsort(turn, kind="stable")]
        kept.append(dealt[::2])
        held.append(dealt[1::2])
    return np.sort(np.concatenate(kept)), np.sort(np.concatenate(held))


@long_work()
def check_groups(
    scanpaths: Scanpaths,
    options: ModelOptions,
    whole: pd.Series,
    groups: int = 2,
    given: scores.Representatives | None = None,
) -> HeldOut:
    """`whole` has the groups from all trials. `given` models are not refitted."""
    from scipy.optimize import linear_sum_assignment

    from heatdash.hmm.clustering import co_cluster

    first, second = (scanpaths.take(half) for half in halves(scanpaths, options.seed))
    if first.linked_to().unlinked or not set(first.layouts) & set(second.layouts):
        raise HeatdashError(
            "No trials can be held out: that needs two or more trials a person on one layout, or "
            "three or more images each. Widen the filter, or pool images that share a layout."
        )
    if given:
        labels = scores.by_person(scores.likelihoods_under(first, given)).idxmax(axis=1)
    else:
        with progress.part(0, 0.6):
            models = fit_models(first, options)
        with progress.part(0.6, 1):
            found = co_cluster(list(models.hmms.values()), groups, options.seed)
        overlap = np.zeros((groups, groups))
        np.add.at(overlap, (found.labels, whole[list(models.hmms)]), 1)
        numbers = linear_sum_assignment(overlap, maximize=True)[1]
        labels = pd.Series(numbers[found.labels], list(models.hmms))
        given = {
            layout: [hmms[old] for old in numbers.argsort()]
            for layout, hmms in found.representatives.items()
        }
    means = scores.by_person(scores.likelihoods_under(second, given))
    return HeldOut(labels[means.index], means, float((labels == whole[labels.index]).mean()))


@analysis("Strategies")
def held_out(found: Finding[Groups]) -> Finding[HeldOut]:
    """Whether groups formed on half of the trials differ on the other half."""
    groups = found.value
    names, paths = groups.names, groups.models.scanpaths
    if len(names) < 2:
        raise HeatdashError("One group has nothing to differ from. Ask for two or more.")
    given = groups.representatives if groups.is_loaded else None
    held = check_groups(paths, groups.models.options, groups.labels, len(names), given)
    tests = held.tests.assign(**{end: np.array(names)[held.tests[end]] for end in "ab"})
    claims = [_CLAIMS[row.test].format(a=row.a, b=row.b) for row in tests.itertuples()]
    frame = tests.drop(columns=["a", "b"]).assign(test=claims)
    frame = frame.rename(columns={"test": "Test", "people": PEOPLE, "gain": "Gain (nats)"})
    formats = {"d": "{:.2f}", "t": "{:.2f}", "df": "{:.3g}"}
    table = effects_table("Tests on held-out trials", frame, formats, groups.text)
    pairs = {
        f"{row.a} and {row.b}": Effect(table, row.Index)
        for row in tests.query("test == 'between'").dropna().itertuples()
    }
    sorted_by = (
        "participants were sorted by the loaded models"
        if given
        else "models were fitted and clustered afresh"
    )
    return Finding(
        held,
        paths.where(paths.table["participant"].isin(held.labels.index)).sample(
            found.sample.selection
        ),
        _verdict(pairs, groups),
        lambda: held_out_figure(held.likelihoods, held.labels, groups),
        table,
        frame=tests.copy,
        notes=[
            f"Half of the trials put {percent(held.agreement)} of people in the same group as all "
            "do. Tests are one-sided; “lean differently” is not swayed by a model that fits "
            "everyone better.",
            NATS,
            "Each kind of p is adjusted over the pairs by Holm’s method." * (len(names) > 2),
        ],
        methods=[
            *groups.methods,
            f"To test the groups on independent data, {sorted_by} on a random half of each "
            "participant’s trials. On the other half, the difference in log-likelihood between two "
            "groups’ models was compared between their members by a one-sided Welch t-test"
            f"{', adjusted over the pairs (Holm, 1979)' * (len(names) > 2)}.",
        ],
    )


def _verdict(pairs: dict[str, Effect], groups: Groups) -> str:
    if not pairs:
        return "On half of the trials, too few people are in each group for a test."
    said = [
        f"{pair} {'still' if row.is_clear else 'do not clearly'} differ "
        f"(t({row['df']}) = {row['t']}, {p_text(row.p_value)})"
        for pair, row in pairs.items()
    ]
    if len(said) > 3:
        unclear = [pair for pair, row in pairs.items() if not row.is_clear]
        said = [f"these do not clearly differ: {'; '.join(unclear)}"] if unclear else []
    stable = any(row.is_clear for row in pairs.values()) and not groups.are_distinct
    return (
        f"On trials that did not form the groups, {joined(said) or 'every pair tested differs'}."
        + " That shows stable differences between people, not distinct types." * stable
    )
