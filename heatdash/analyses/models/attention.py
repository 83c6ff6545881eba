"""A model of an outcome, with attention as its predictor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.design import comparable, conditions
from heatdash.analyses.models.fitted import Fitted
from heatdash.analyses.models.rows import ModelRows, model_rows
from heatdash.analyses.models.structure import Structure
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading, joined, spoken
from heatdash.errors import HeatdashError, require_choice
from heatdash.inference.grouping import centre, combine, constant_within, group_means

# No column of the long table has a point inside its name.
ATTENTION, OF_PERSON, OF_IMAGE = "attention.own", "attention.person", "attention.image"
_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class OutcomeModel(Fitted):
    """A slope is for one `step` of the measure. An outcome of people has a row a person, made from
    `trials`."""

    trials: ModelRows
    step: float
    of_people: bool

    @property
    def is_yes_or_no(self) -> bool:
        """Whether attention is: a person's mean of it is a share."""
        return bool(self.rows.measure.event) and not self.of_people

    @property
    def predictor(self) -> str:
        rows = self.rows
        whether = f"whether “{rows.region}” {rows.measure.event}"
        return whether if self.is_yes_or_no else f"the {rows.looking}"

    @property
    def per_step(self) -> str:
        measure, size = self.rows.measure, self.step * 100**self.rows.measure.in_percent
        unit = "points" if measure.in_percent else measure.unit
        unit = unit.removesuffix("s") if size == 1 and unit != "ms" else unit
        return "for yes against no" if self.is_yes_or_no else f"per {size:,g} {unit}"

    @property
    def outcome(self) -> str:
        """Inside a sentence."""
        variable = self.structure.response
        name = self.spoken((variable,))
        if not self.is_logistic:
            return name
        return f"the odds that {name} is {self.rows.table[variable].cat.categories[1]}"

    def spoken(self, term: tuple[str, ...]) -> str:
        names = {ATTENTION: "attention", OF_PERSON: "the person’s mean attention"}
        names[OF_IMAGE] = "the image’s mean attention"
        return " × ".join(names.get(name) or Fitted.spoken(self, (name,)) for name in term)

    def refusal(self, term: tuple[str, ...]) -> str:
        """A covariate is allowed for, whatever its own test on another page."""
        return self.rows.selection.why_circular(self.rows.columns[self.structure.response])

    @property
    def description(self) -> list[str]:
        """For a methods section."""
        rows, shown = self.rows, _shown(self.trials)
        others = [
            self.spoken(term)
            for term in self.structure.fixed
            if term and term[0] not in rows.columns
        ]
        how = (
            f"Attention was each participant’s mean {rows.looking}"
            + f", allowing for {joined([self.spoken((one,)) for one in shown])}" * bool(shown)
            if self.of_people
            else f"Attention was {self.predictor} in the trial, less the participant’s mean of that"
        )
        return [*self.methods(heading(self.spoken((self.structure.response,))), others), f"{how}."]

    @property
    def r_code(self) -> str:
        """R lines that refit it from the saved long table."""
        lines = ["summary(m)"]
        if self.is_logistic and self.structure.units:
            z, df = f'coef(summary(m))["{ATTENTION}", "z value"]', self.df((ATTENTION,))
            lines.append(f"2 * pt(-abs({z}), {df})  # with the design's degrees of freedom")
        return self.r_script(*lines)


def outcomes(selection: Selection) -> list[str]:
    """The scores and the two-level factors of people or trials. The likeliest is first."""
    study, images = selection.study, selection.trial_table.codes("stimulus")
    in_use = selection.trials.index.to_numpy()

    def is_answer(name: str) -> bool:
        codes = selection.trial_table.codes(name)[in_use]
        two = name in selection.scores or selection.level_count(name) == 2
        return two and not constant_within(codes, combine(images[in_use]))

    apart = {*study.design, *selection.from_gaze, "stimulus"}
    names = [name for name in comparable(selection) if name not in apart and is_answer(name)]
    # Outcomes tend to follow demographics in a table.
    scores = [name for name in names if name in selection.scores]
    return [*scores[::-1], *(name for name in names if name not in scores)]


def of_people(selection: Selection, column: str) -> bool:
    values = selection.trials[[column, "participant"]].dropna()
    return bool(values.groupby("participant")[column].nunique().max() == 1)


def fit_outcome(
    selection: Selection,
    outcome: str,
    region: str | None,
    measure: str | None,
    covariates: Sequence[str],
    overlap: str,
    condition: str = "",
    levels: Sequence[str] = (),
) -> OutcomeModel:
    """A `condition`, at these `levels`, is a term, and attention keeps what that does to it."""
    require_choice("outcome", outcome, outcomes(selection))
    is_personal = of_people(selection, outcome)
    asked = [*[condition] * bool(condition), *covariates]
    if is_personal:
        if varying := [name for name in covariates if not of_people(selection, name)]:
            raise HeatdashError(
                f"Each person has one value of {spoken(outcome)}, so {spoken(varying[0])}, which "
                "changes from trial to trial, cannot be a covariate."
            )
        # What was assigned to whole people may move both their attention and the outcome.
        apart = {outcome, *asked}
        asked += [
            name
            for name in conditions(selection)
            if name not in apart and of_people(selection, name)
        ]
    values = selection.trials[outcome].dropna()
    is_binary = outcome not in selection.scores or bool(values.isin((0, 1)).all())
    numbers = [name for name in asked if name in selection.scores and name != condition]
    factors = [name for name in asked if name not in numbers]
    (factors if is_binary else numbers).append(outcome)
    rows = model_rows(selection, region, measure, overlap, factors, numbers, levels)

    trials = rows = rows.centred(rows.variable(name) for name in numbers if name != outcome)
    keep = [rows.variable(condition)] if condition else []
    step, measure = _step(rows, is_personal), rows.measure.name
    rows = rows.with_column(ATTENTION, rows.table[measure] / step, f"d${measure} / {step:g}")
    rows = _of_each_person(rows) if is_personal else _of_each_trial(rows, keep)
    derived = [name for name in (ATTENTION, OF_PERSON, OF_IMAGE) if name in rows.table]
    derived = [name for name in derived if np.ptp(rows.table[name]) > 1e-9]
    if ATTENTION not in derived:
        raise HeatdashError(f"The {rows.looking} does not vary, so it predicts nothing.")
    chosen = [rows.variable(name) for name in asked if name in (condition, *covariates)]
    rows = rows.centred(derived)
    held = [rows.variable(name) for name in asked if name not in (condition, *covariates)]
    held += [] if is_personal else [*rows.held, *[OF_IMAGE] * (OF_IMAGE in derived)]
    terms = [(name,) for name in [*derived, *chosen] if name != OF_IMAGE]
    family = "binomial" if is_binary else "gaussian"
    structure = Structure(
        rows.table, rows.variable(outcome), family, tuple(terms), tuple(held), rows.units
    )
    return OutcomeModel(rows, structure, trials, step, is_personal)


def _step(rows: ModelRows, is_personal: bool) -> float:
    """A round amount of the measure, about as large as it varies by."""
    name = rows.measure.name
    values = rows.means(name, "participant")[0] if is_personal else rows.table[name]
    if rows.measure.kind == "yes or no" and not is_personal:
        return 1
    return float(10.0 ** np.floor(np.log10(2 * values.std()))) if values.std() > 1e-9 else 1


def _shown(rows: ModelRows) -> list[str]:
    return [*rows.held, *rows.units[1:]]


def _of_each_person(rows: ModelRows) -> ModelRows:
    """People who saw other images, or did other tasks, would differ for that reason alone. What
    those add is estimated within people, by turns, and taken out."""
    if shown := _shown(rows):
        values = rows.table[ATTENTION].to_numpy()
        person, *others = (rows.table[one].cat.codes.to_numpy() for one in ["participant", *shown])
        for codes in others * _ROUNDS:
            values = values - group_means(centre(values, person), codes)[codes]
        in_r = (
            f"Reduce(function(x, shown) x - ave(x - ave(x, d$participant), shown),\n"
            f"  rep(list({', '.join(f'd${one}' for one in shown)}), {_ROUNDS}), d${ATTENTION})"
        )
        rows = rows.with_column(ATTENTION, pd.Series(values), in_r)
    return rows.with_column(ATTENTION, *rows.means(ATTENTION, "participant")).one_a_person()


def _of_each_trial(rows: ModelRows, keep: Sequence[str]) -> ModelRows:
    """The means of people and of images are terms of their own, so that the slope is that within
    both: a picture that draws the eye may be liked for other reasons."""

    def with_means(rows: ModelRows, name: str, unit: str) -> ModelRows:
        rows = rows.with_column(name, *rows.means(ATTENTION, unit))
        kept, in_r = rows.means(name, *keep)
        return rows.with_column(name, rows.table[name] - kept, f"d${name} - {in_r}")

    rows = with_means(rows, OF_PERSON, "participant")
    own = rows.table[ATTENTION] - rows.table[OF_PERSON]
    rows = rows.with_column(ATTENTION, own, f"d${ATTENTION} - d${OF_PERSON}")
    return with_means(rows, OF_IMAGE, "stimulus") if "stimulus" in rows.units else rows
