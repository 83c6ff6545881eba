"""What is kept the same, in the tests whose rows are people."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import heatdash as hd
from benchmarks import held_people
from heatdash.analyses.sample import Sample
from heatdash.analyses.strategies.holding import Holding
from heatdash.errors import HeatdashError
from heatdash.export.code import script
from tests.alarm_limit import MOST_ALARMS, STUDIES
from tests.sequence_studies import lettered, trial
from tests.strategy_study import PEOPLE, write_study

QUICK = {"fewest": 3, "most": 3, "tuning": "fixed"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`turn` is the planted strategy, so it accounts for all that goes with that."""
    written = write_study(tmp_path_factory.mktemp("held"))
    people = pd.read_csv(written / "participants.csv")
    people["turn"] = np.where(np.arange(PEOPLE) % 2, "back", "forth")
    people["site"] = np.where(np.arange(PEOPLE) % 2 ^ (np.arange(PEOPLE) > 13), "north", "south")
    people.loc[5, "site"] = None
    people.to_csv(written / "participants.csv", index=False)
    return written


@pytest.fixture(scope="module")
def groups(folder):
    return hd.open_study(folder, pool_images=True).strategies(2, **QUICK)


def test_holding_the_cause_takes_the_relation_away(groups):
    for ask in (
        lambda **held: groups.difference("AB_scale", by="cohort", **held).p,
        lambda **held: groups.correlation("memory", **held).p,
        lambda **held: groups.regression("memory", ["AB_scale"], **held).table["p"].item(),
    ):
        assert ask() < 0.001
        assert ask(hold="turn") > 0.05
    assert groups.membership("cohort", hold="hand").p < 0.01
    with pytest.raises(HeatdashError, match="kept the same leaves too little"):
        groups.membership("cohort", hold="turn")


def test_adjusted_tests_agree_with_statsmodels(groups):
    people = groups.table.join(groups.study.participants).dropna(subset="site")
    robust = ols("AB_scale ~ cohort + site", people).fit(cov_type="HC3", use_t=True)
    found = groups.difference("AB_scale", by="cohort", hold="site")
    assert (abs(found.statistic), found.p) == pytest.approx(
        (abs(robust.tvalues.iloc[1]), robust.pvalues.iloc[1])
    )
    assert found.table["adjusted"].diff().iloc[1] == pytest.approx(robust.params.iloc[1])
    assert ", allowing for site: its adjusted mean is" in found.sentence
    assert "19 people" in found.sentence
    assert "Left out, with no value for site: 1 person." in found.notes

    fit = ols("memory ~ site + AB_scale", people).fit()
    t, p = fit.tvalues["AB_scale"], fit.pvalues["AB_scale"]
    partial = groups.correlation("memory", hold="site")
    assert (partial.r, partial.p) == pytest.approx((t / np.hypot(t, np.sqrt(fit.df_resid)), p))
    assert partial.table.set_index("score").loc["memory", "r"] == pytest.approx(partial.r)
    steps = groups.regression("memory", ["AB_scale"], hold="site")
    assert steps.table["p"].item() == pytest.approx(p)
    assert steps.coefficients["term"].tolist() == ["AB_scale"]


def test_the_snippet_keeps_what_was_held(folder):
    found = hd.open_study(folder, pool_images=True).strategies(2, hold="site", **QUICK)
    found = found.correlation("memory")
    names = {}
    exec(script(str(folder), found.call), names)
    assert "allowing for site" in found.sentence
    assert names["result"].sentence == found.sentence


def test_a_trial_factor_counts_as_far_as_people_differ_in_their_mix_of_it(tmp_path):
    def holding(searches):
        rows = [
            trial(f"P{person}", "AB", task=["free", "search"][turn < searches(person)])
            for person in range(12)
            for turn in range(10)
        ]
        hands = {f"P{person}": ["left", "right"][person % 2] for person in range(12)}
        selection = lettered(tmp_path, rows, people={"hand": hands}).selection
        return Holding.of(Sample.of_trials(selection), "hand")

    assert holding(lambda person: 4 + person % 3).covariates.empty
    (mix,) = holding(lambda person: [1, 5, 9][person % 3]).covariates.to_numpy().T
    assert abs(np.corrcoef(mix, np.arange(12) % 3)[0, 1]) == pytest.approx(1)


def test_null_studies_rarely_raise_an_alarm(monkeypatch):
    monkeypatch.setattr(held_people.tests, "_SHUFFLES", 199)
    found = held_people.outcomes(40, STUDIES)
    assert found.notna().all(axis=None)
    assert found.sum().max() <= MOST_ALARMS
