"""Each result in a plain sentence."""

import numpy as np
import pandas as pd

from heatdash.analyses.strategies import scores
from heatdash.analyses.strategies.groups import Groups, Suggestion
from heatdash.analyses.strategies.held_out import HeldOut
from heatdash.analyses.strategies.known_groups import KnownGroups
from heatdash.analyses.strategies.models import CLOSE_MARGIN, Models, Person
from heatdash.analyses.strategies.planning import DataNeeds
from heatdash.analyses.strategies.relations import Association, Correlation, Difference, Hierarchy
from heatdash.analyses.wording import heading, joined, numeral, p_text, people, percent, spoken
from heatdash.hmm.guidance import GUIDANCE, Sufficiency
from heatdash.hmm.model import FittedHMM
from heatdash.inference.significance import ALPHA
from heatdash.words import counted

_MEASURES = {scores.SCALE: "A–B scale", **{k: v.lower() for k, v in scores.ENTROPIES.items()}}


def measure(column: str) -> str:
    """A column's name inside a sentence."""
    if column.startswith(scores.LIKELIHOOD):
        return f"likelihood under {column.removeprefix(scores.LIKELIHOOD)}"
    return {"d_prime": "d′", **_MEASURES}.get(column) or spoken(column)


def measure_heading(column: str) -> str:
    return "d′" if column == "d_prime" else heading(measure(column))


def of_person(person: Person) -> str:
    hmm = person.hmm
    if hmm.states == 1:
        return f"{person.label}’s fixations form a single region."
    path, chance = person.paths.iloc[0]
    return (
        f"{person.label} looks at {hmm.states} regions, and most often begins {path} "
        f"({percent(chance)} of trials)."
    )


def sufficiency(hmm: FittedHMM) -> str:
    close, rough = (f"{most} fixations in {least} trials" for least, most in GUIDANCE.values())
    verdict = {
        Sufficiency.GENERAL: "can stand for the person’s general strategy",
        Sufficiency.ROUGH: "is a rough guide to the person’s general strategy. "
        f"A close one takes {close}",
        Sufficiency.THESE_IMAGES: "describes only these images. "
        f"A general strategy takes {close}, or for a rough one {rough}",
    }[Sufficiency.of(hmm.trials, hmm.fixations)]
    data = f"{counted(hmm.fixations, 'fixation')} in {counted(hmm.trials, 'trial')}"
    return f"With {data}, this model {verdict}."


def choice_of_regions(hmm: FittedHMM) -> str:
    ranked = sorted(hmm.scores, key=hmm.scores.__getitem__, reverse=True)
    if hmm.margin < CLOSE_MARGIN:
        return f"{counted(ranked[1], 'region')} would fit nearly as well."
    return "This is the most regions tried; Model options can allow more." if hmm.at_limit else ""


def of_models(models: Models) -> str:
    table = models.table
    regions = table["regions"].mode().iloc[0]
    general, rough, few = (int((table["describes"] == kind.value).sum()) for kind in Sufficiency)
    enough = (
        f"{_have(general)} enough data for a general strategy, {rough:,} for a rough one, and "
        f"{few:,} describe{'s' * (few == 1)} only these images"
    )
    if few == len(table):
        enough = "All rest on few fixations, and describe only these images"
    usual = f"{_have((table['regions'] == regions).sum())} {counted(int(regions), 'region')}"
    return f"Of {counted(len(table), 'model')}, {usual}. {enough}."


def _have(number: int) -> str:
    return counted(number, "has", "have")


def of_groups(groups: Groups) -> str:
    images, unlinked = len(groups.representatives), groups.models.scanpaths.unlinked
    sizes = [f"{name} ({n})" for name, n in zip(groups.names, groups.sizes, strict=True) if n]
    parts = [f"One model sums up all {people(len(groups.labels))}."]
    if len(sizes) > 1:
        opening = f"Over {images} images, the" if images > 1 else "The"
        parts = [
            f"{opening} {len(groups.labels)} people fall into {joined(sizes)}.",
            f"Gaze is least spread out in {groups.names[0]}.",
        ]
    if empty := len(groups.names) - len(sizes):
        parts.append(f"{counted(empty, 'more group')} came out empty; ask for fewer.")
    if unlinked:
        parts.append(f"Left out, as they saw only other images: {people(unlinked)}.")
    return " ".join(parts)


def of_beginnings(groups: Groups, layout: str) -> str:
    rows = groups.summary_on(layout).query("people > 0").itertuples()
    parts = [f"{row.path} in {row.group} ({percent(row.probability)})" for row in rows]
    return f"Trials most often begin {joined(parts)}."


def of_scale(groups: Groups) -> str:
    if len(groups.names) == 1:
        return "The A–B scale needs two groups. The table has each person’s other scores."
    values, (a, b) = groups.table[scores.SCALE], groups.names[:2]
    return (
        f"The gaze of {people(int((values > 0).sum()))} is more like {a}, and that of "
        f"{(values <= 0).sum()} more like {b}."
    )


def of_suggestion(found: Suggestion) -> str:
    answer = "one group, with no distinct types" if found.groups == 1 else f"{found.groups} groups"
    fewest, most = min(found.sensitivity.values()), max(found.sensitivity.values())
    if fewest == most:
        return f"The evidence favours {answer}, also if each person’s data counts for less or more."
    return (
        f"The evidence favours {answer}. The answer runs from {fewest} to {most} if each person’s "
        "data counts for less or more."
    )


def of_held_out(found: HeldOut, names: tuple[str, ...]) -> str:
    tests = found.tests
    between = tests[tests["test"] == "between"].dropna()
    same = f"Grouping on half of the trials agrees for {percent(found.agreement)} of people."
    if between.empty:
        return f"Too few people are in each group for a test. {same}"
    if len(names) == 2:
        row = between.iloc[0]
        verdict = "still differ" if row["p"] <= ALPHA else "do not clearly differ"
        numbers = f"t({row['df']:.1f}) = {numeral(row['t'], '.2f')}, {p_text(row['p'])}"
        return f"The groups {verdict} on trials that did not form them ({numbers}). {same}"
    return (
        f"On trials that did not form them, {(between['p'] <= ALPHA).sum()} of the "
        f"{counted(len(between), 'pair')} of groups still differ. {same}"
    )


def of_separation(separation: pd.Series) -> str:
    known = separation.dropna()
    if known.empty:
        return "No image was seen by two of the groups."
    if len(known) == 1:
        return f"On {known.index[0]}, the groups differ by {known.iloc[0]:.2f} nats a fixation."
    return f"The groups differ most on {known.index[0]}, and least on {known.index[-1]}."


def of_association(found: Association) -> str:
    attribute, total = measure(str(found.counts.index.name)), found.counts.to_numpy().sum()
    test = "exact test" if found.exact else f"χ²({found.df}) = {found.chi_squared:.2f}"
    numbers = f"({test}, {p_text(found.p)}, Cramér’s V = {found.cramers_v:.2f}; {people(total)})"
    if found.p > ALPHA:
        return f"Strategy does not clearly depend on {attribute} {numbers}."
    shares = found.counts.div(found.counts.sum(axis=1), axis=0)
    group = (shares.max() - shares.min()).round(9).idxmax()
    most, least = shares[group].idxmax(), shares[group].idxmin()
    return (
        f"Strategy depends on {attribute}: {group} is used by {percent(shares[group][most])} of "
        f"{most} and {percent(shares[group][least])} of {least} {numbers}."
    )


def of_difference(found: Difference) -> str:
    factor, score = map(str, found.values.columns)
    df = ", ".join(f"{each:.3g}" for each in found.df)
    letter, effect = ("t", "d") if len(found.df) == 1 else ("F", "η²")
    numbers = (
        f"({letter}({df}) = {numeral(found.statistic, '.2f')}, {p_text(found.p)}, "
        f"{effect} = {numeral(found.effect, '.2f')}; {people(len(found.values))})"
    )
    if found.p > ALPHA:
        return f"{measure_heading(score)} does not clearly differ by {measure(factor)} {numbers}."
    means = found.summary.query("people > 1")["mean"]
    most, least = means.idxmax(), means.idxmin()
    return f"{measure_heading(score)} is higher in {most} than in {least} {numbers}."


def of_correlation(found: Correlation) -> str:
    x, y = map(str, found.values.columns)
    r, low, high = (numeral(value, ".2f") for value in (found.r, found.low, found.high))
    numbers = (
        f"(r = {r}, 95% interval {low} to {high}, {p_text(found.p)}; {people(len(found.values))})"
    )
    verb = "does not clearly change" if found.p > ALPHA else "rises" if found.r > 0 else "falls"
    return f"{measure_heading(y)} {verb} with the {measure(x)} {numbers}."


def of_hierarchy(found: Hierarchy) -> str:
    last = found.steps.iloc[-1]
    added = joined([measure(name) for name in found.blocks[-1]])
    before = [measure(name) for block in found.blocks[:-1] for name in block]
    opening = f"Beyond {joined(before)}, {added}" if before else heading(added)
    verb = "explain" if len(found.blocks[-1]) > 1 else "explains"
    return (
        f"{opening} {verb} {percent(last['change'])} of the variance in {measure(found.outcome)}, "
        f"which is {'' if last['p'] <= ALPHA else 'no '}more than chance would "
        f"(F({last['df1']}, {last['df2']}) = {last['f']:.2f}, {p_text(last['p'])}; "
        f"{people(found.people)})."
    )


def of_known_groups(found: KnownGroups, rows: slice) -> str:
    """The clearest difference among some rows of `found.chances`."""
    chances, p_values, factor = found.chances[:, rows], found.p_values[rows], spoken(found.factor)
    gaps = np.nan_to_num(np.fmax.reduce(chances) - np.fmin.reduce(chances))
    if len(found.regions) == 1 or not gaps.any():
        return f"The levels of {factor} use the regions in the same way."
    tested = not np.isnan(p_values).all()
    order = np.lexsort([-gaps.ravel(), np.nan_to_num(p_values, nan=2).ravel()])
    row, region = divmod(int(order[0]), gaps.shape[1])
    row_number, values, p = row + rows.start, chances[:, row, region], p_values[row, region]
    if tested and p > ALPHA:
        what = "region’s share of the fixations" if row_number == 0 else "start or move"
        return f"No {what} clearly differs by {factor} (the least {p_text(p)}, corrected)."
    target = found.regions[region]
    event = ["A fixation is on", "A trial starts on"][row_number] if row_number < 2 else ""
    if not event:
        source = found.regions[row_number - 2]
        event = "Gaze stays on" if source == target else f"Gaze moves from {source} to"
    most, least = np.nanargmax(values), np.nanargmin(values)
    return (
        f"{event} {target} {percent(values[most])} of the time where {factor} is "
        f"{found.levels[most]}, and "
        f"{percent(values[least])} where it is {found.levels[least]}"
        f"{f' ({p_text(p)}, corrected)' if tested else ''}."
    )


def of_needs(found: DataNeeds, error: str = "l1_regions") -> str:
    rows = found.table[found.table["length"] == found.length]
    if rows.empty:
        return ""
    needed = found.trials_needed(error)
    amount = f"about {needed}" if needed else f"more than {rows['trials'].max()}"
    if needed == rows["trials"].min():
        amount = f"at most {needed}"
    aim = {
        "l1_regions": "their regions to overlap the true ones by 90%",
        "l1_transitions": "their transitions to overlap the true ones by 90%",
        "l1_prior": "their start probabilities to overlap the true ones by 90%",
        "kld_rate": "their model to lose under 0.05 nats a fixation",
    }[error]
    return (
        f"At {found.length} fixations a trial, a person needs {amount} trials of one layout for "
        f"{aim}. Your models rest on {counted(found.trials, 'trial')} each."
    )
