"""Who uses which strategy? Groups and their scores, set against what else is known of people."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from heatdash.analyses import correlation as pearson
from heatdash.analyses.analysis import analysis
from heatdash.analyses.effects import HIGH, LOW, PEOPLE, Effect, bracketed, effects_table
from heatdash.analyses.finding import Finding
from heatdash.analyses.selection import Selection
from heatdash.analyses.strategies import between_people as tests
from heatdash.analyses.strategies import scores
from heatdash.analyses.strategies.figures import relations as figures
from heatdash.analyses.strategies.groups import Groups
from heatdash.analyses.strategies.scores import GROUP, SCALE, measure_heading
from heatdash.analyses.wording import at_level, heading, joined, p_text, people
from heatdash.errors import HeatdashError, require_choice
from heatdash.figures.figure import Figure
from heatdash.figures.table import Table
from heatdash.inference.significance import ALPHA
from heatdash.study.scores import participant_table

_MOST_LEVELS = 30
_ALL = "All"
_HEADINGS = {"people": PEOPLE, "mean": "Mean", "sd": "SD", "low": LOW, "high": HIGH}


def known_about_people(selection: Selection) -> pd.DataFrame:
    """The attributes and scores that vary among the selected people, and are not made of gaze."""
    columns = [
        name for name in participant_table(selection.study) if name not in selection.from_gaze
    ]
    table = selection.trials.drop_duplicates("participant").set_index("participant")[columns]
    table.index = table.index.astype(str)
    most = {name: np.inf if name in selection.scores else _MOST_LEVELS for name in table}
    return table[[name for name in table if 1 < table[name].nunique() <= most[name]]]


def people_table(found: Finding[Groups]) -> pd.DataFrame:
    """What the groups say of each person, then what else is known. A name in both gains a mark."""
    own = found.value.table
    marked = {name: f"{name}_(given)" for name in own}
    return own.join(known_about_people(found.sample.selection).rename(columns=marked))


def _columns(found: Finding[Groups], *names: str, kind: str = "column") -> pd.DataFrame:
    table, groups = people_table(found), found.value
    if len(groups.names) == 1 and {GROUP, SCALE} & set(names):
        raise HeatdashError(
            f"{groups.count.verdict} With everyone in one group there is nothing to compare; ask "
            "for two groups to split them."
        )
    numbers = table.select_dtypes("number").columns
    offered = {"score": numbers, "attribute": table.columns.difference(numbers, sort=False)}
    for name in names:
        require_choice(kind, name, offered.get(kind, table.columns))
    return table[list(names)]


def _finding(
    found: Finding[Groups],
    value: Any,
    used: pd.DataFrame,
    method: str,
    sentence: str,
    figure: Figure,
    table: Table,
    frame: pd.DataFrame,
) -> Finding[Any]:
    """`used` has the people and the columns behind it."""
    groups, paths = found.value, found.value.models.scanpaths
    everyone = people_table(found)[used.columns]
    lacking = [scores.measure(name) for name in everyone if everyone[name].hasnans]
    left_out = len(everyone) - len(used)
    note = f"Left out, with no value for {' or '.join(lacking)}: {people(left_out)}."
    note *= left_out > 0
    return Finding(
        value,
        paths.where(paths.table["participant"].isin(used.index)).sample(found.sample.selection),
        sentence,
        lambda: replace(figure, subtitle=f"{groups.text} · {figure.subtitle}"),
        replace(table, subtitle=groups.text),
        notes=[groups.caveat, note],
        methods=[*groups.methods, scores.METHOD, method, note],
        frame=frame.copy,
    )


def _noun(column: str, groups: Groups) -> str:
    """Groups are called strategies only where they are distinct."""
    return "group" if column == GROUP and not groups.are_distinct else scores.measure(column)


def _with_test(levels: pd.DataFrame, column: str, test: dict[str, Any]) -> pd.DataFrame:
    """A row a level, then one for them all that holds the test."""
    rows = levels.rename(columns=_HEADINGS).reset_index(drop=True)
    whole = pd.DataFrame([{PEOPLE: rows[PEOPLE].sum(), **test}])
    table = pd.concat([rows, whole], ignore_index=True)
    label = column if column not in table else f"{column} "
    table.insert(0, label, [*map(str, levels.index), _ALL])
    return table


@analysis("Strategies")
def membership(found: Finding[Groups], attribute: str) -> Finding[tests.Association]:
    """Does the choice of strategy depend on an attribute?"""
    used = _columns(found, GROUP, attribute, kind="attribute").dropna()
    result = tests.association(used.iloc[:, 0], used.iloc[:, 1])
    totals = result.counts.sum(axis=1)
    shares = result.counts.div(totals, axis=0).rename(columns="In {}".format)
    test = {} if result.exact else {"χ²": result.chi_squared, "df": result.df}
    test |= {"Cramér’s V": result.cramers_v, "p": result.p}
    subject, other = _noun(GROUP, found.value), scores.measure(attribute)
    title = f"{heading(subject)} by {other}"
    table = effects_table(
        title,
        _with_test(totals.to_frame("people").join(shares), measure_heading(attribute), test),
        dict.fromkeys(shares, "{:.0%}") | {"χ²": "{:.2f}", "df": "{:.0f}", "Cramér’s V": "{:.2f}"},
    )
    whole = Effect(table, len(shares))
    statistic = "exact test" if result.exact else f"χ²({whole['df']}) = {whole['χ²']}"
    facts = bracketed(f"{statistic}, {whole.test}, Cramér’s V = {whole['Cramér’s V']}", whole.size)
    said = f"{heading(subject)} does not clearly depend on {other}{facts}."
    if whole.is_clear:
        column = (shares.max() - shares.min()).round(9).idxmax()
        most, least = shares[column].argmax(), shares[column].argmin()
        said = (
            f"{heading(subject)} depends on {other}: {Effect(table, most)[column]} of people are "
            f"in {column.removeprefix('In ')} {at_level(attribute, shares.index[most])}, and "
            f"{Effect(table, least)[column]} {at_level(attribute, shares.index[least], again=True)}"
            f"{facts}."
        )
    return _finding(
        found,
        result,
        used,
        f"Group membership was related to {other} by "
        + ("Fisher’s exact test." if result.exact else "Pearson’s χ² test."),
        said,
        figures.association_figure(title, result, found.value.names),
        table,
        result.counts,
    )


@analysis("Strategies")
def difference(found: Finding[Groups], score: str, by: str = GROUP) -> Finding[tests.Difference]:
    """Does a score differ between the strategies, or between the levels of an attribute?"""
    if by == GROUP and score in found.value.table:
        raise HeatdashError(
            "The groups were made from the same gaze as this score, so they differ in it by "
            "construction. Compare it between the levels of an attribute."
        )
    levels, values = _columns(found, by, kind="attribute"), _columns(found, score, kind="score")
    result = tests.difference(levels[by], values[score])
    tested, factor = result.summary.query("people > 1"), _noun(by, found.value)
    letter, size, degrees = ("t", "d", ["df"]) if len(tested) == 2 else ("F", "η²", ["df1", "df2"])
    test = {letter: result.statistic, **dict(zip(degrees, result.df, strict=True))}
    test |= {size: result.effect, "p": result.p, PEOPLE: tested["people"].sum()}
    formats = dict.fromkeys(["Mean", "SD", LOW, HIGH], "{:#.3g}") | dict.fromkeys(degrees, "{:.3g}")
    if result.summary["mean"].abs().max() >= 100:
        formats |= dict.fromkeys(["Mean", "SD", LOW, HIGH], "{:,.0f}")
    title = f"{measure_heading(score)} by {factor}"
    table = effects_table(
        title,
        _with_test(result.summary, heading(factor), test),
        formats | dict.fromkeys([letter, size], "{:.2f}"),
    )
    whole = Effect(table, len(result.summary))
    statistic = f"{letter}({', '.join(whole[name] for name in degrees)}) = {whole[letter]}"
    facts = bracketed(f"{statistic}, {p_text(result.p)}, {size} = {whole[size]}", whole.size)
    said = f"{measure_heading(score)} does not clearly differ by {factor}{facts}."
    if whole.is_clear:
        high, low = (
            f"{Effect(table, result.summary.index.get_loc(level))['Mean']} "
            + (f"in {level}" if by == GROUP else at_level(by, level, again=again))
            for level, again in [(tested["mean"].idxmax(), False), (tested["mean"].idxmin(), True)]
        )
        means = f"its mean is {high} and {low}" if letter == "t" else f"from {high} to {low}"
        said = f"{measure_heading(score)} differs by {factor}: {means}{facts}."
    lone = " A level of one person was left out of the test." * (len(tested) < len(result.summary))
    return _finding(
        found,
        result,
        result.values,
        f"{measure_heading(score)} was compared by {factor} with Welch’s {letter} test.{lone}",
        said + lone,
        figures.difference_figure(title, result, heading(factor)),
        table,
        result.summary,
    )


@analysis("Strategies")
def correlation(
    found: Finding[Groups], score: str, measure: str = SCALE
) -> Finding[pearson.Correlation]:
    """A gaze `measure` against a score. The table has its correlation with every score."""
    gaze, chosen = (column for _, column in _columns(found, measure, score, kind="score").items())
    result, groups = pearson.correlation(gaze, chosen), found.value
    others = [name for name in people_table(found) if name == score or name not in groups.table]
    every = tests.correlations(gaze, people_table(found)[others])
    names = _HEADINGS | {"score": "Score", "spearman": "Spearman", "p_holm": "p (Holm)"}
    table = effects_table(
        f"Correlations with the {scores.measure(measure)}",
        every.assign(score=every["score"].map(measure_heading)).rename(columns=names),
        dict.fromkeys(["r", LOW, HIGH, "Spearman"], "{:.2f}"),
    )
    row = every["score"].tolist().index(score)
    said = pearson.goes_with(measure_heading(score), f"the {scores.measure(measure)}", table, row)
    if result.p <= ALPHA < (adjusted := every["p_holm"][row]):
        said += f" Allowing for all the scores tried, that could be chance ({p_text(adjusted)})."
    title = f"{measure_heading(score)} against the {scores.measure(measure)}"
    axes, colours = (measure_heading(measure), measure_heading(score)), groups.table[GROUP]
    figure = pearson.correlation_figure(title, result, *axes, colours if groups.names[1:] else None)
    return _finding(
        found,
        result,
        result.values,
        f"The {scores.measure(measure)} was related to participants’ scores by Pearson "
        "correlation, with Holm’s adjustment over the scores (Holm, 1979).",
        said,
        figure,
        replace(table, current=[row]),
        every,
    )


@analysis("Strategies")
def regression(
    found: Finding[Groups], outcome: str, *blocks: Sequence[str]
) -> Finding[tests.Hierarchy]:
    """Blocks enter in turn, as in `regression("recall", ["age", "gender"], ["AB_scale"])`."""
    entered = [name for block in blocks for name in ([block] if isinstance(block, str) else block)]
    own = found.value.table
    if outcome in own and any(name in own for name in entered):
        raise HeatdashError(
            "The outcome and a predictor were made from the same gaze, so they go together by "
            "construction. Choose predictors that are known of the people."
        )
    columns = _columns(found, *dict.fromkeys([outcome, *entered]))
    result = tests.hierarchical_regression(columns, outcome, blocks)
    steps = [[_noun(name, found.value) for name in block] for block in result.blocks]
    frame = result.steps.assign(added=[heading(", ".join(step)) for step in steps])
    frame = frame.rename(columns={"added": "Added", "r_squared": "R²", "change": "Gain", "f": "F"})
    table = effects_table(
        f"Hierarchical regression of {scores.measure(outcome)}",
        frame.assign(**{PEOPLE: result.people}),
        {"R²": "{:.1%}", "Gain": "{:.1%}", "F": "{:.2f}"},
    )
    last, before = Effect(table, len(steps) - 1), [name for step in steps[:-1] for name in step]
    opening = heading(f"Beyond {joined(before)}, " * bool(before) + joined(steps[-1]))
    statistic = f"F({last['df1']}, {last['df2']}) = {last['F']}, {p_text(last.p_value)}"
    return _finding(
        found,
        result,
        columns.dropna(),
        f"Predictors of {scores.measure(outcome)} were entered in blocks into a least-squares "
        f"regression ({'; then '.join(map(joined, steps))}), and each block was tested by the F "
        "test of the change in R².",
        f"{opening} explain{'s' * (len(steps[-1]) == 1)} {last['Gain']} of the variance in "
        f"{scores.measure(outcome)}, which is {'' if last.is_clear else 'not clearly '}more than "
        f"chance would{bracketed(statistic, last.size)}.",
        figures.hierarchy_figure(result),
        table,
        result.steps,
    )
