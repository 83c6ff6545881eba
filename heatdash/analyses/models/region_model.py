"""A mixed model of one measure of one region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.special import expit

from heatdash.analyses.analysis import analysis
from heatdash.analyses.design import comparable, conditions
from heatdash.analyses.effects import HIGH, LOW, PEOPLE, Effect, bracketed, effects_table
from heatdash.analyses.finding import Finding
from heatdash.analyses.models import figures
from heatdash.analyses.models.details import (
    TOPIC,
    ModelFinding,
    df_of,
    estimate_columns,
    estimate_formats,
    figure_of,
)
from heatdash.analyses.models.fitted import Fitted
from heatdash.analyses.models.rows import ModelRows, model_rows, r_vector
from heatdash.analyses.models.structure import Structure
from heatdash.analyses.regions.figures import amount, gap, number
from heatdash.analyses.selection import Selection
from heatdash.analyses.terms import FEWEST_PICTURES
from heatdash.analyses.wording import at_level, heading, joined, spoken
from heatdash.errors import HeatdashError, require_choice
from heatdash.figures.figure import Figure
from heatdash.figures.table import Table
from heatdash.inference.familywise import holm
from heatdash.inference.mixed.formula import Columns
from heatdash.inference.significance import ALPHA

MOST_FACTORS, MOST_LEVELS = 3, 24
_P = "p (Holm)"


@dataclass(frozen=True, eq=False)
class RegionModel(Fitted):
    """`factors` have marginal means. The interactions `left_out` could not be estimated."""

    factors: tuple[str, ...]
    left_out: tuple[Columns, ...]

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row a term: F, df, denominator_df and p_value."""
        terms = self.structure.asked
        index = pd.Index([":".join(term) for term in terms], name="term")
        return pd.DataFrame(map(self.test, terms), index, ["F", "df", "denominator_df", "p_value"])

    def marginal_means(self, factors: Sequence[str]) -> pd.DataFrame:
        """For each combination of their levels, on the measure's scale."""
        found = self.estimates({name: np.eye(len(self.levels(name))) for name in factors})
        values = found[["estimate", "low", "high"]]
        cells = [cell[::-1] for cell in product(*map(self.levels, factors[::-1]))]
        names = [self.rows.columns[name] for name in factors]
        return pd.DataFrame(cells, columns=names).join(
            expit(values) if self.is_logistic else values
        )

    def pairs(self, factor: str, within: str | None = None) -> pd.DataFrame:
        """Each level less each later one, at each level of `within`. Holm's p-values are for all
        of these."""
        levels, each = self.levels(factor), self.levels(within) if within else [""]
        first, second = np.triu_indices(len(levels), 1)
        weights = {factor: np.eye(len(levels))[first] - np.eye(len(levels))[second]}
        found = self.estimates(weights | ({within: np.eye(len(each))} if within else {}), (factor,))
        names = [
            (level, levels[a], levels[b])
            for level in each
            for a, b in zip(first, second, strict=True)
        ]
        found["p_value"] = holm(found["p_value"].to_numpy())
        return pd.DataFrame(names, columns=["within", "first", "second"]).join(found)

    @property
    def r_code(self) -> str:
        """R lines that refit it from the saved long table, with its tests, means and contrasts."""
        numbers = [name for name, one in self.model.coding.variables.items() if not one.levels]
        at = f", at = list({', '.join(f'{name} = c(-1, 1)' for name in numbers)})" * bool(numbers)
        lines = ["summary(m)", "library(emmeans)"]
        if self.is_logistic:
            dfs = r_vector({f"`{':'.join(term)}`": self.df(term) for term in self.structure.asked})
            lines += [
                f"tests <- data.frame(joint_tests(m{at}, nesting = NULL))",
                f"tests$df2 <- {dfs}[tests$model.term]",
                "tests$p.value <- pf(tests$F.ratio, tests$df1, tests$df2, lower.tail = FALSE)",
                "na.omit(tests)",
            ]
        elif self.model.formula.random:
            lines += ['emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)', "anova(m)"]
        else:
            lines.append(f"joint_tests(m{at}, nesting = NULL)")

        def means(factors: Sequence[str], term: Columns) -> str:
            odds = f', df = {self.df(term)}, type = "response"'.replace("inf", "Inf")
            return f"emmeans(m, ~ {' * '.join(factors)}, nesting = NULL{odds * self.is_logistic})"

        lines += [means(self.factors, ())] * bool(self.factors)
        lines += [f'pairs({means([one], (one,))}, adjust = "holm")' for one in self.factors]
        return self.r_script(*lines)


class RegionModelFinding(ModelFinding[RegionModel]):
    @analysis(TOPIC)
    def means(self, *factors: str) -> Finding[RegionModel]:
        """The marginal means for these factors' levels, by default those of all the model's."""
        fitted = self.value
        rows, variables = fitted.rows, self._factors(factors)
        found = fitted.marginal_means(variables)
        names = [heading(one) for one in found.columns[:-3]]
        found = found.sort_index(key=lambda _: _first_factor_slowest(fitted, variables))
        counts = rows.table.groupby(variables, observed=False)["participant"].agg(
            ["nunique", "size"]
        )
        frame = found.set_axis([*names, "Estimate", LOW, HIGH], axis="columns")
        frame[[PEOPLE, "Trials"]] = counts.to_numpy()
        formats = estimate_formats("Estimate", partial(number, rows.measure))
        formats["Estimate"] = partial(amount, rows.measure)
        table = effects_table(f"{self.heading}: marginal means", frame, formats)
        low, high = (
            Effect(table, int(at(table.frame["Estimate"]))) for at in (np.argmin, np.argmax)
        )

        def cell(effect: Effect) -> str:
            return f"{effect['Estimate']} ({' · '.join(effect[name] for name in names)})"

        typical = ", for a typical person and image" * fitted.is_logistic
        return self._more(
            table,
            f"The model’s estimates of {rows.looking} run from {cell(low)} to {cell(high)}.",
            frame=lambda: found.reset_index(drop=True),
            notes=[
                f"These are the model’s estimates{typical}, not plain means: other factors’ levels "
                "count alike, and covariates are at their means."
            ],
        )

    @analysis(TOPIC)
    def contrasts(
        self, factor: str | None = None, within: str | None = None
    ) -> Finding[RegionModel]:
        """Each two levels of a factor, or of each factor. `within` gives them at each level of
        another. A logistic model's are odds ratios."""
        fitted = self.value
        rows, odds = fitted.rows, fitted.is_logistic
        other = self._factors([within])[0] if within else None
        compared = [one for one in self._factors([factor] if factor else []) if one != other]
        if not compared:
            raise HeatdashError("Compare one factor within the levels of another.")
        found = pd.concat(
            [fitted.pairs(one, other).assign(factor=rows.columns[one]) for one in compared],
            ignore_index=True,
        )
        name = "Odds ratio" if odds else "Difference"
        frame = estimate_columns(found, name, odds=odds, p=_P)
        frame.insert(0, "Contrast", found["first"] + (" / " if odds else " − ") + found["second"])
        if within:
            frame.insert(0, f"At {spoken(within)}", found["within"])
        frame.insert(0, "Factor", found["factor"].map(heading))
        formats = estimate_formats(name, figure_of if odds else partial(number, rows.measure))
        formats |= {} if odds else {name: partial(gap, rows.measure)}
        clear = int((frame[_P] <= ALPHA).sum())
        table = effects_table(
            f"{self.heading}: contrasts",
            frame,
            formats,
            f"{clear} of {len(frame)} beyond chance",
        )
        size = found["estimate"].abs()
        row = int(size[frame[_P] <= ALPHA].idxmax() if clear else size.idxmax())
        widest, own = Effect(table, row), found.iloc[row]
        verdict = f"{clear} of {len(frame)} contrasts {'is' if clear == 1 else 'are'} clear"
        verdict = (
            f"{verdict if clear else 'No contrast is clear'}; the "
            f"largest{' of those' * (0 < clear < len(frame))} is"
        )
        if len(frame) == 1:
            verdict = f"The two levels {'clearly' if clear else 'do not clearly'} differ:"
        there = f" {at_level(within, own['within'])}" if within else ""
        sentence = (
            f"{verdict} {own['first']} against {own['second']}{there}{fitted.scope}, with "
            f"{'an odds ratio' if odds else 'a difference'} of {widest[name]}{widest.evidence}."
        )
        holms = (
            "The p-values of each factor’s contrasts were adjusted by the method of Holm (1979)."
        )
        return self._more(
            table,
            fitted.refusal(tuple(compared)) if frame[_P].isna().all() else sentence,
            frame=lambda: found,
            notes=[
                "The p-values allow for the number of each factor’s contrasts, and the intervals "
                "do not.",
                *(fitted.refusal((one,)) for one in compared),
            ],
            methods=[*self.methods, "Contrasts compared the model’s marginal means.", holms],
        )

    def _factors(self, columns: Sequence[str]) -> list[str]:
        own = {self.value.rows.columns[name]: name for name in self.value.factors}
        if not own:
            raise HeatdashError("The model has no factor, and so no means. Add one.")
        for column in columns:
            require_choice("factor of the model named", column, own)
        return [own[column] for column in columns or own]


def usual_factors(selection: Selection) -> list[str]:
    """The first two conditions; without any, the likeliest factor."""
    others = [name for name in comparable(selection, MOST_LEVELS) if name in selection.factors]
    few = [name for name in conditions(selection) if selection.level_count(name) < FEWEST_PICTURES]
    return few[:2] or [name for name in others if name not in selection.from_gaze][:1]


@analysis(TOPIC)
def region_model(
    selection: Selection,
    region: str | None = None,
    by: str | Sequence[str] | None = None,
    measure: str = "dwell_ms",
    *,
    interactions: bool | Sequence[Sequence[str]] = True,
    covariates: str | Sequence[str] = (),
    overlap: str = "every",
) -> RegionModelFinding:
    """A mixed model of a column of `region_table`: logistic for a yes or no, and else linear.

    `by` are up to three factors. `interactions` are all of theirs, none, or a list such as
    `[("label", "age")]`. See also `.means()`, `.contrasts()`, `.estimates()`, `.residuals()`,
    `.r_code` and `.model`.
    """
    by = usual_factors(selection) if by is None else [by] if isinstance(by, str) else list(by)
    covariates = [covariates] if isinstance(covariates, str) else list(covariates)
    fitted = fit_region(selection, region, by, measure, interactions, covariates, overlap)
    rows, table = fitted.rows, _table(fitted)
    unfitted = [
        f"The interaction {fitted.spoken(term)} is left out, because one of its combinations has "
        f"no trials{', or the same answer in all' * fitted.is_logistic}."
        for term in fitted.left_out
    ]
    centring = "Covariates were centred on their means." * bool(
        set(covariates) & set(selection.scores)
    )
    return RegionModelFinding(
        fitted,
        rows.sample,
        _sentence(fitted, table),
        partial(_figure, fitted, table.title),
        table,
        frame=lambda: fitted.tests,
        notes=[*unfitted, *fitted.notes],
        methods=[*fitted.methods(_subject(rows)), centring, *unfitted],
        design=next(iter(rows.designs.values())),
    )


def fit_region(
    selection: Selection,
    region: str | None,
    by: Sequence[str],
    measure: str,
    interactions: bool | Sequence[Sequence[str]] = False,
    covariates: Sequence[str] = (),
    overlap: str = "every",
    *,
    linear: bool = False,
) -> RegionModel:
    """`linear` keeps a yes or no on the scale of shares."""
    if not (by or covariates) or len(by) > MOST_FACTORS:
        raise HeatdashError(f"Choose up to {MOST_FACTORS} factors, or a covariate, for the model.")
    numbers = [name for name in covariates if name in selection.scores]
    factors = [*by, *(name for name in covariates if name not in numbers)]
    rows = model_rows(selection, region, measure, overlap, factors, numbers)
    rows = rows.centred(map(rows.variable, numbers))
    order = [*by, *covariates]
    crossings = _crossings(by, order, interactions)
    terms = [tuple(map(rows.variable, term)) for term in [*((one,) for one in order), *crossings]]
    family = "binomial" if rows.measure.kind == "yes or no" and not linear else "gaussian"
    structure = Structure(rows.table, measure, family, tuple(terms), rows.held, rows.units)
    for column in factors:
        _require_estimable(rows, structure, column)
    left_out = tuple(term for term in terms if term[1:] and structure.never_varies(term))
    structure = replace(structure, asked=tuple(term for term in terms if term not in left_out))
    return RegionModel(rows, structure, tuple(map(rows.variable, by)), left_out)


def _crossings(
    by: Sequence[str], order: Sequence[str], interactions: bool | Sequence[Sequence[str]]
) -> list[Columns]:
    """With the interactions that each contains, without which its test would mean something
    else."""
    wanted = [by] * interactions if isinstance(interactions, bool) else interactions
    for term in wanted:
        for name in [term] if isinstance(term, str) else term:
            require_choice("factor or covariate of the model named", name, order)
    every = (term for size in range(2, MOST_FACTORS + 2) for term in combinations(order, size))
    return [term for term in every if any(set(term) <= set(one) for one in wanted)]


def _require_estimable(rows: ModelRows, structure: Structure, column: str) -> None:
    variable = rows.variable(column)
    shares = rows.table[structure.response].groupby(rows.table[variable]).mean()
    if len(shares) > MOST_LEVELS:
        raise HeatdashError(
            f"{heading(spoken(column))} has {len(shares):,} levels here, and a model’s factor can "
            f"have {MOST_LEVELS}. Narrow the filter, or use the ranking."
        )
    if structure.never_varies((variable,)):
        level = (shares - 0.5).abs().idxmax()
        raise HeatdashError(
            f"“{rows.region}” {rows.measure.event} in {'every' if shares[level] else 'no'} trial "
            f"{at_level(column, level)}, so an odds ratio would be infinite. The ranking has an "
            "exact test for this."
        )


def _first_factor_slowest(fitted: RegionModel, factors: Sequence[str]) -> np.ndarray:
    sizes = [len(fitted.levels(name)) for name in factors]
    return np.arange(np.prod(sizes)).reshape(sizes).ravel(order="F")


def _subject(rows: ModelRows) -> str:
    event = rows.measure.event
    return (
        f"Whether “{rows.region}” {event}" if event else rows.looking[0].upper() + rows.looking[1:]
    )


def _direction(fitted: RegionModel, variable: str) -> str:
    if not fitted.levels(variable):
        return "rises" if fitted.slope(variable)["estimate"] > 0 else "falls"
    means = fitted.marginal_means([variable]).sort_values("estimate").iloc[:, 0]
    return f"{means.iloc[-1]} above {means.iloc[0]}"


def _table(fitted: RegionModel) -> Table:
    tests, terms, rows = fitted.tests, fitted.structure.asked, fitted.rows
    dfs = [
        f"{df}, {df_of(rest)}"
        for df, rest in zip(tests["df"], tests["denominator_df"], strict=True)
    ]
    frame = pd.DataFrame(
        {
            "Term": [heading(fitted.spoken(term)) for term in terms],
            "F": tests["F"].to_numpy(),
            "df": pd.Series(dfs).where(tests["F"].notna().to_numpy()),
            "p": tests["p_value"].to_numpy(),
            "Direction": [
                _direction(fitted, *term) if len(term) == 1 and p <= ALPHA else None
                for term, p in zip(terms, tests["p_value"], strict=True)
            ],
        }
    )
    frame = frame if frame["Direction"].notna().any() else frame.drop(columns="Direction")
    title = f"Model of {rows.measure.label.lower()}, “{rows.region}”"
    return effects_table(title, frame, {"F": "{:.2f}"})


def _sentence(fitted: RegionModel, table: Table) -> str:
    effects = {term: Effect(table, row) for row, term in enumerate(fitted.structure.asked)}
    tested = {term: one for term, one in effects.items() if one.test}
    if not tested:
        return fitted.refusal(fitted.structure.asked[0])

    def listed(clear: bool) -> list[str]:
        return [
            fitted.spoken(term) + bracketed(one["Direction"] if clear else "", one.test)
            for term, one in tested.items()
            if len(term) == 1 and one.is_clear == clear
        ]

    clear, unclear, subject = listed(True), listed(False), _subject(fitted.rows)
    said = [f"{subject} depends on {joined(clear)}{fitted.scope}."] * bool(clear)
    if unclear:
        either = " or ".join(filter(None, [", ".join(unclear[:-1]), unclear[-1]]))
        said.append(f"{'It' if clear else subject} does not clearly depend on {either}.")
    for term, one in tested.items():
        if term[1:]:
            first, *rest = (fitted.spoken((name,)) for name in term)
            what = (
                f"The interaction of {first} and {rest.pop(0)}"
                if rest[1:]
                else f"The effect of {first}"
            )
            verb = "differs" if one.is_clear else "does not clearly differ"
            said.append(f"{what} {verb} by {joined(rest)} ({one.test}).")
    return " ".join(said)


def _figure(fitted: RegionModel, title: str) -> Figure | None:
    if not fitted.factors:
        return None
    rows, factors = fitted.rows, sorted(fitted.factors, key=lambda name: -len(fitted.levels(name)))
    axis = figures.measure_axis(rows.measure, rows.measure.label)
    columns = [rows.columns[name] for name in factors]
    return figures.interaction_plot(
        title, rows.selection, columns, fitted.marginal_means(factors), axis
    )
