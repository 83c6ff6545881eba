"""The results for a region, in a researcher's words."""

import numpy as np
import pandas as pd

from heatdash.analyses.evidence import p_text, spoken
from heatdash.analyses.regions.first_look import FirstLook
from heatdash.analyses.regions.ranking import Ranking
from heatdash.analyses.wording import numeral
from heatdash.gaze.regions.measure import Measure
from heatdash.inference.significance import ALPHA
from heatdash.words import counted

_AREAS_DIFFER_FROM = 1.25


def number(measure: Measure, value: float) -> str:
    """A value on the scale that it is shown on, without its unit."""
    digits = 1 if measure.in_percent else 0 if measure.unit == "ms" else 2
    return numeral(value * (100 if measure.in_percent else 1), f",.{digits}f")


def amount(measure: Measure, value: float) -> str:
    return number(measure, value) + ("%" if measure.in_percent else f" {measure.unit}")


def gap(measure: Measure, difference: float) -> str:
    return f"{number(measure, difference)} {'points' if measure.in_percent else measure.unit}"


def ranking_sentence(ranking: Ranking) -> str:
    measure, top = ranking.measure, ranking.conditions.iloc[0]
    people = counted(ranking.person_count, "person", "people")
    of_trials = " of trials" if measure.kind == "yes or no" else ""
    verb = "was seen in" if of_trials else f"had a mean {measure.label.lower()} of"
    if len(ranking.conditions) == 1:
        facts = filter(None, [_interval(measure, top["low"], top["high"]), people])
        value = amount(measure, top["mean"]) + of_trials
        return f"“{ranking.region}” {verb} {value} ({'; '.join(facts)})."

    if not ranking.pairs["difference"].any():
        value = amount(measure, top["mean"]) + of_trials
        return f"“{ranking.region}” {verb} {value} in every condition ({people})."
    # Set the leader against the best condition that it clearly beats, or else the runner-up.
    rivals = ranking.pairs[ranking.pairs["first"] == top["level"]]
    tied = rivals.loc[rivals["difference"] == 0, "second"].tolist()
    rivals = rivals[rivals["difference"] != 0]
    beaten = rivals[rivals["p_value"] <= ALPHA]
    pair = (beaten if len(beaten) else rivals).iloc[0]
    means = ranking.conditions.set_index("level")["mean"]
    level_with = rivals.loc[~(rivals["p_value"] <= ALPHA), "second"].tolist()

    verdict = f"“{ranking.region}” {measure.winner} with {_factor(ranking)}{top['level']}"
    if tied:
        verdict += f" and {_others(tied)}"
    if len(beaten) and level_with:
        verdict += f" (not clearly ahead of {_others(level_with)})"
    elif level_with and not ranking.refusal:
        among = "among several pairs " * bool(pair["low"] * pair["high"] > 0)
        verdict += f", but {among}the lead may be chance"
    return (
        f"{verdict}: {amount(measure, top['mean'])}{of_trials}"
        f"{' on average' * (measure.kind == 'wait')}, against "
        f"{amount(measure, means[pair['second']])} with {pair['second']} "
        f"({_lead(measure, pair)}; {people})."
    )


def pairs_sentence(ranking: Ranking) -> str:
    if ranking.refusal:
        return ranking.refusal
    clear, pairs = int((ranking.pairs["p_value"] <= ALPHA).sum()), len(ranking.pairs)
    verdict = f"{clear:,} of {pairs:,} pairs clearly differ{'s' * (clear == 1)}"
    verdict += "; the widest gap is"
    if pairs == 1:
        verdict = f"The two conditions {'clearly' if clear else 'do not clearly'} differ:"
    widest = ranking.pairs.loc[ranking.pairs["difference"].abs().idxmax()]
    return (
        f"{verdict} {widest['first']} over {widest['second']} "
        f"({_lead(ranking.measure, widest)}; {counted(ranking.person_count, 'person', 'people')})."
    )


def ranking_notes(ranking: Ranking) -> list[str]:
    notes = [ranking.refusal]
    if overall := ranking.overall:
        allowing = f", allowing for {' and '.join(map(spoken, ranking.adjusted_for))}" * bool(
            ranking.adjusted_for
        )
        notes.append(
            f"Compared {ranking.design} people{allowing}: F({overall.df[0]:.1f}, "
            f"{overall.df[1]:.1f}) = {overall.f:.2f}, {p_text(overall.p_value)}. "
            "This holds for the images shown, not for images in general."
        )
    elif not ranking.refusal and ranking.pairs["p_value"].isna().any():
        notes.append("A difference that rests on one person has no interval and no test.")
    if ranking.horizon is not None:
        notes.append(
            f"Means count the wait up to {amount(ranking.measure, ranking.horizon)}, "
            "so that trials without a look count too."
        )
    area = ranking.conditions["area"]
    if area.max() > _AREAS_DIFFER_FROM * area.min():
        notes.append(
            f"The region covers {area.min():.1%} to {area.max():.1%} of the image, by condition, "
            "and a larger one draws more looks by size alone."
        )
    return [note for note in notes if note]


def first_look_notes(result: FirstLook) -> list[str]:
    start = f"Time counts from {result.origin / 1000:g} s, where the window opens."
    return [*ranking_notes(result.ranking), *[start] * (result.origin > 0)]


def ranking_methods(ranking: Ranking, overlap: str) -> list[str]:
    measure = ranking.measure
    counted = (
        "every region that held it" if overlap == "every" else "the smallest shape that held it"
    )
    methods = [f"A fixation counted for {counted}."]
    if ranking.horizon is not None:
        methods.append(
            f"{measure.label} was censored at the end of trials without a look, shown by "
            "Kaplan–Meier curves (Kaplan and Meier, 1958), and compared as the restricted mean "
            f"up to {amount(measure, ranking.horizon)}, through pseudo-values."
        )
    allowing = "".join(f" and {name}" for name in ranking.adjusted_for)
    methods.append(
        f"{measure.label} for “{ranking.region}” was estimated by a linear model with terms for "
        f"{ranking.factor or 'the mean'} and participant{allowing}, in which each participant "
        "counted once in a condition, with errors clustered by participant (CR2, Satterthwaite "
        "degrees of freedom)." + " Pairwise p-values were Holm-adjusted." * bool(ranking.overall)
    )
    return methods


def _others(levels: list[str]) -> str:
    return levels[0] if len(levels) == 1 else f"{len(levels)} others"


def _factor(ranking: Ranking) -> str:
    return "" if ranking.factor in (None, "stimulus") else f"{ranking.factor} ".replace("_", " ")


def _lead(measure: Measure, pair: pd.Series) -> str:
    size, low, high = pair[["difference", "low", "high"]]
    if measure.kind == "wait":
        size, low, high = -size, -high, -low
    return ", ".join(
        filter(None, [f"a lead of {gap(measure, size)}", _interval(measure, low, high)])
    )


def _interval(measure: Measure, low: float, high: float) -> str:
    return (
        "" if np.isnan(low) else f"95% interval {number(measure, low)} to {number(measure, high)}"
    )
