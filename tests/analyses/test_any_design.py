"""On random, untidy designs the pages agree, and sentences say only what their tables hold."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from heatdash.analyses.compare.factor import JointTest
from heatdash.analyses.design import comparable
from heatdash.errors import HeatdashError
from tests.random_studies import random_study

FEW = {"permutations": 199}
QUICK = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
SEEDS = st.integers(0, 10**6)
_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?")


def comparisons(study, factor, **options):
    """By page: every analysis that sets the factor's levels against each other."""
    levels = study.rank(by=factor).design.levels
    calls = {
        "compare": lambda: study.compare(factor, **FEW, **options),
        "spread": lambda: study.spread(factor, **FEW, **options),
        "difference": lambda: study.difference(factor, levels[0], levels[-1], **FEW, **options),
        "looked": lambda: study.rank(by=factor, **options),
        "dwell": lambda: study.rank(by=factor, measure="dwell_ms", **options),
        "pairs": lambda: study.rank_pairs(by=factor, measure="share", **options),
        "first look": lambda: study.first_look(by=factor, **options),
        "share": lambda: study.share_over_time(by=factor, **FEW, **options),
        "distance": lambda: study.distance_over_time(factor, **FEW, **options),
        "transitions": lambda: study.transitions(factor, **FEW, **options),
        "model": lambda: study.region_model(by=factor, **options),
        "logistic": lambda: study.region_model(by=factor, measure="looked", **options),
        "known groups": lambda: study.known_groups(factor, "drawn", **FEW, **options),
        "power": lambda: study.power(factor, **options),
    }
    return given_by(calls)


def given_by(calls):
    found = {}
    for name, call in calls.items():
        with suppress(HeatdashError):
            found[name] = call()
    return found


def a_factor(study, seed):
    factors = comparable(study.selection, most_levels=6)
    return factors[seed % len(factors)]


def numbers_in(*texts):
    return {number.rstrip(",") for text in texts for number in _NUMBER.findall(str(text))}


def is_refusal(found):
    of_terms = found.refusals.values() if isinstance(found.value, JointTest) else ()
    return found.sentence in (found.design and found.design.refusal, *of_terms)


def unsupported(found):
    """The numbers of a sentence that are neither in its table nor in that table's subtitle."""
    table = found.shown
    cells = [text for name in table.frame for text in [name, *table.texts(name)]]
    return numbers_in(found.sentence) - numbers_in("95", table.title, table.subtitle, *cells)


@QUICK
@given(seed=SEEDS, hold=st.sampled_from([None, None, (), ("smoker",), ("task",)]))
def test_all_pages_agree_on_the_people_what_is_held_and_the_kind_of_comparison(
    tmp_path, seed, hold
):
    study = random_study(tmp_path, seed)
    found = comparisons(study, a_factor(study, seed), hold=hold)
    designs = {
        name: (one.design.people, one.design.held, one.design.kind) for name, one in found.items()
    }
    assert len(found) >= 7
    assert len(set(designs.values())) == 1, designs
    people, _, kind = designs["looked"]
    if kind:  # and what they say is what they did
        assert (found["compare"].test.people, found["compare"].test.varies) == (people, kind)
        for name, one in found.items():
            untested = name == "difference" or (name == "spread" and one.p_value is None)
            assert untested or f"varies {kind} people" in " ".join(one.methods), name
    assert len({one.sample.people for name, one in found.items() if name != "difference"}) == 1


@settings(QUICK, max_examples=8)
@given(seed=SEEDS, hold=st.sampled_from([None, (), ("smoker",), ("recall", "block")]))
def test_strategies_agree_with_the_other_pages_on_who_uses_which(tmp_path, seed, hold):
    study = random_study(tmp_path, seed)
    groups = study.with_settings(pool_images=True).strategies(2, most=2, tuning="fixed", hold=hold)
    by_attribute = study.rank(by="smoker", hold=hold).design
    by_score = study.against_score("recall", hold=hold).design
    calls = {
        "membership": (by_attribute, lambda: groups.membership("smoker")),
        "difference": (by_attribute, lambda: groups.difference("AB_scale", "smoker")),
        "by strategy": (by_score, lambda: groups.difference("recall")),
        "correlation": (by_score, lambda: groups.correlation("recall")),
        "regression": (by_score, lambda: groups.regression("recall", ["AB_scale"])),
    }
    found = given_by({name: call for name, (_, call) in calls.items()})
    assert len(found) >= 2
    for name, one in found.items():
        theirs, own = calls[name][0], one.design
        assert (own.people, own.held, own.kind) == (theirs.people, theirs.held, theirs.kind), name
        assert one.sample.people == theirs.people, name
        assert "varies between people" in " ".join(one.methods), name
        assert not unsupported(one), (name, one.sentence)


@QUICK
@given(seed=SEEDS)
def test_each_number_of_a_sentence_is_in_its_table(tmp_path, seed):
    study = random_study(tmp_path, seed)
    factor = a_factor(study, seed)
    found = comparisons(study, factor) | given_by(
        {
            "together": lambda: study.compare([factor, "smoker"], **FEW),
            "trend": lambda: study.trend("recall", **FEW),
            "predict": lambda: study.predict(["recall", "task"][seed % 2], **FEW),
            "score": lambda: study.against_score("recall"),
            "crossed": lambda: study.region_model(by=[factor, "smoker"], covariates="recall"),
            "contrasts": lambda: study.region_model(by=factor).contrasts(),
            "marginal means": lambda: study.region_model(by=factor).means(),
            "residuals": lambda: study.region_model(by=factor).residuals(),
            "outcome": lambda: study.outcome_model(["recall", "task"][seed % 2]),
            "mediation": lambda: study.mediation("smoker", "recall"),
            "region power": lambda: study.region_power(factor, difference=[None, 50][seed % 2]),
            "steadiness": lambda: study.steadiness(factor),
            "alone": lambda: study.rank(measure="first_fixation_ms"),
            "scarf": lambda: study.scarf(factor),
            "arrows": lambda: study.transition_arrows(factor),
            "scanpath": lambda: study.scanpath(),
            "columns": lambda: study.region_columns(),
        }
    )
    checked = {name: one for name, one in found.items() if one.shown and not is_refusal(one)}
    assert len(checked) >= 6
    for name, one in checked.items():
        assert not unsupported(one), (name, one.sentence)
        assert not re.search(r"\bnan\b|not given|–(?!\w)", one.sentence), one.sentence
        assert one.shown.subtitle.startswith(one.sample.text)


def test_a_number_that_the_table_lacks_would_be_noticed(tmp_path):
    found = random_study(tmp_path, 0).rank(by="task")
    assert unsupported(type(found)(**vars(found) | {"sentence": "It is 12.345 ms."})) == {"12.345"}


@QUICK
@given(seed=SEEDS, window=st.sampled_from([None, (200, 700)]))
def test_each_descriptive_number_can_be_recomputed_from_the_long_table(tmp_path, seed, window):
    study = random_study(tmp_path, seed).with_settings(window_ms=window)
    factor = ["task", "block", "smoker"][seed % 3]
    every = study.region_table()
    for measure in ("looked", "dwell_ms", "share", "fixations", "visits", "first_fixation_ms"):
        found = study.rank(by=factor, measure=measure)
        rows = every.dropna(subset=[factor, measure, *found.design.held])
        table = found.table.set_index("level").sort_index()
        groups = rows.groupby(rows[factor].astype(str))
        counted = (
            rows[measure].where(rows["looked"] == 1)
            if measure == "first_fixation_ms"
            else rows[measure]
        )
        means = counted.groupby(rows[factor].astype(str)).mean()
        np.testing.assert_allclose(table["mean"], means, atol=1e-5)
        np.testing.assert_allclose(table["looked"], groups["looked"].mean())
        assert table["trials"].tolist() == groups.size().tolist()
        assert table["people"].tolist() == groups["participant"].nunique().tolist()
        assert found.sample.people == rows["participant"].nunique()
    with suppress(HeatdashError):
        dots = study.against_score("recall", measure="first_fixation_ms").table.iloc[:, 0]
        means = every.groupby(every["participant"].astype(str))["first_fixation_ms"].mean()
        assert dots.to_numpy() == pytest.approx(means[dots.index].to_numpy(), abs=1e-5)
