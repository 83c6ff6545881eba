"""How good the data are, and what is left out."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import html
from natsort import natsorted
from pydantic import ValidationError

from heatdash.errors import HeatdashError
from heatdash.export.tables import to_csv
from heatdash.figures import quality as figures
from heatdash.figures.table import Table
from heatdash.study import exclusions
from heatdash.study.exclusions import Rule
from heatdash.study.model import Study
from heatdash.study.quality import MEASURES, participant_quality, trial_quality
from heatdash.web import controls
from heatdash.web.actions import Download, Outcome, action
from heatdash.web.data import fields
from heatdash.web.panels import Content, panel
from heatdash.web.view import View
from heatdash.words import counted

_LEVELS = {"trial": "Trials", "participant": "Participants"}
_PRECISION = (
    "Precision was the root mean square distance between successive samples, as the median over "
    "windows of 200 ms."
)
_METHODS = {
    "loss": "Data loss was the share of a trial’s samples with no gaze, blinks included.",
    "off_image": "Off-image gaze was the share of tracked gaze that fell outside the image.",
    "rate_hz": "The sampling rate was measured from the samples’ own times, gaps included.",
    "precision_deg": _PRECISION,
    "precision_px": _PRECISION,
}


def _measures(study: Study) -> dict[str, str]:
    """Precision is in degrees where the study knows them."""
    known = exclusions.measures_of(study) or ["off_image"]
    if "precision_deg" in known and "precision_px" in known:
        known.remove("precision_px")
    return {name: MEASURES[name].label for name in known}


def _methods(study: Study) -> list[str]:
    return [_METHODS[name] for name in _measures(study)]


def _measure(view: View) -> str:
    return view.choice("data.quality", _measures(view.study))


def _rule(view: View) -> Rule | None:
    """The rule that is being tried."""
    limit, level = view.number("data.limit", -1), view.choice("data.level", _LEVELS)
    rule = {"measure": _measure(view), "limit": limit, "level": level}
    return Rule.model_validate(rule) if limit >= 0 else None


def _chosen_trial(view: View) -> int:
    """The row of the chosen trial: by default the worst of the chosen person, or of all."""
    study, measure = view.study, _measure(view)
    if 0 <= (row := view.integer("data.row", -1, -1, len(study.trials))) < len(study.trials):
        return row
    badness = trial_quality(study)[measure] * (1 if MEASURES[measure].higher_is_worse else -1)
    theirs = study.trials["participant"] == view.text("data.person")
    return int((badness[theirs] if theirs.any() else badness).fillna(-np.inf).idxmax())


@panel(
    "data.quality",
    "Quality of every trial",
    "Loss is the share of samples with no gaze, blinks included; off the image is the share of the "
    "rest that missed it. Precision is the RMS distance between successive samples, as the median "
    "over 200 ms windows.",
)
def overview(view: View) -> Content:
    study, measure, rule = view.study, _measure(view), _rule(view)
    table, excluded = trial_quality(study), exclusions.excluded_trials(study)
    about, values = MEASURES[measure], table[measure].dropna()
    lead = "No gaze was tracked in any trial."
    if len(values):
        worst = values.max() if about.higher_is_worse else values.min()
        lead = (
            f"{about.label}: {about.write(values.median())} in the median trial, and "
            f"{about.write(worst)} in the worst. "
            f"{excluded.sum():,} of {counted(len(table), 'trial')} excluded."
        )
    return Content(
        controls=[
            controls.row(
                *(
                    fields.pressed(
                        label, {"data.quality": name, "data.limit": None}, name == measure
                    )
                    for name, label in _measures(study).items()
                )
            )
        ],
        lead=lead,
        figure=figures.by_participant(
            table, measure, excluded, _chosen_trial(view), rule.limit if rule else None
        ),
        code=f"study.quality({measure!r})",
        methods=[_METHODS[measure]],
        notes=[
            "Besides the exclusions, analyses leave out a trial with over "
            f"{view.settings.max_loss:.0%} of its gaze lost or off the image (see Settings)."
        ],
    )


@panel(
    "data.exclusions",
    "Exclusions",
    "An exclusion holds in every analysis until it is undone, and stays in this log even then. A "
    "rule also holds for participants who are added later.",
)
def excluding(view: View) -> Content:
    study, rule, about = view.study, _rule(view), MEASURES[_measure(view)]
    effect = "Type a limit to see what it would exclude."
    if rule:
        covered = exclusions.Exclusion(rule=rule).covers(study)
        people = study.trials["participant"][covered].nunique()
        effect = f"That is {counted(covered.sum(), 'trial')} of {counted(people, 'participant')}."
    side = "above" if about.higher_is_worse else "below"
    limit = rule.limit if rule else None
    form = [
        controls.row(
            controls.segmented(
                "data.level", "What to exclude", _LEVELS, view.choice("data.level", _LEVELS)
            ),
            controls.number(
                "data.limit",
                f"{about.label.lower()} {side}",
                limit,
                min=0,
                hideControls=True,
                width=56,
            ),
            about.unit,
        ),
        controls.row(
            html.Span(effect, className="spacer", role="status"),
            controls.action_button(
                "Exclude by this rule",
                exclude_by_rule,
                {"rule": rule and rule.model_dump()},
                "primary",
                disabled=not rule,
            ),
        ),
    ]
    entries = [_log_entry(view, entry) for entry in reversed(exclusions.log(study))]
    log = (
        html.Ul(entries, className="log") if entries else fields.hint("Nothing has been excluded.")
    )
    return Content(
        controls=[controls.action_button("Save the log", save_log, look="quiet")]
        if entries
        else [],
        body=[html.Div(form, className="question") if view.may("edit") else None, log],
    )


def _log_entry(view: View, entry: exclusions.Exclusion) -> html.Li:
    details = [
        entry.reason,
        counted(entry.covers(view.study).sum(), "trial"),
        f"{entry.made:%Y-%m-%d}",
    ]
    words = html.Div([html.B(str(entry)), fields.hint(" · ".join(filter(None, details)))])
    if entry.undone:
        return html.Li([words, html.Span(f"Undone {entry.undone:%Y-%m-%d}")], className="undone")
    if not view.may("edit"):
        return html.Li(words)
    label = {"aria-label": f"Undo: {entry}"}
    return html.Li([words, controls.action_button("Undo", undo, {"id": entry.id}, **label)])


@panel(
    "data.quality.people",
    "By participant",
    "Shares are pooled over a person’s trials. Rate and precision are the median of their trials.",
)
def by_participant(view: View) -> Content:
    study = view.study
    table = participant_quality(study)
    table = table.loc[natsorted(table.index)]
    names = study.trials["participant"].astype("str")
    excluded = pd.Series(exclusions.excluded_trials(study)).groupby(names).sum()[table.index]
    frame = pd.DataFrame({"Participant": table.index}, table.index)
    frame = frame.join(_measured(study, table))
    frame["Excluded"] = [
        f"{count} of {total}" if count else ""
        for count, total in zip(excluded, table["trials"], strict=True)
    ]
    current = table.index.get_loc(names[_chosen_trial(view)])
    clicks = [{"data.person": name, "data.row": None} for name in table.index]
    return Content(
        table=_table("Quality by participant", frame, clicks, current),
        code="study.participant_quality()",
        methods=_methods(study),
    )


@panel("data.quality.trials", "Their trials")
def by_trial(view: View) -> Content:
    study, chosen = view.study, _chosen_trial(view)
    table = trial_quality(study)
    person = table["participant"][chosen]
    table = table[table["participant"] == person]
    frame = pd.DataFrame({"Trial": table["trial"], "Image": table["stimulus"]}).join(
        _measured(study, table)
    )
    frame["Excluded"] = np.where(exclusions.excluded_trials(study)[table.index], "yes", "")
    clicks = [{"data.row": int(row), "data.person": None} for row in table.index]
    shown = _table(f"Quality of the trials of {person}", frame, clicks, table.index.get_loc(chosen))
    return Content(
        lead=f"Participant {person}",
        table=shown,
        code=f"study.quality(participant={person!r})",
        methods=_methods(study),
    )


def _measured(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({MEASURES[name].heading: table[name] for name in _measures(study)})


def _table(title: str, frame: pd.DataFrame, clicks: list[Any], current: int) -> Table:
    formats = {about.heading: f"{{:.{about.decimals}f}}" for about in MEASURES.values()}
    return Table(
        title, frame.reset_index(drop=True), formats=formats, on_click=clicks, current=[current]
    )


@panel("data.quality.trial", "This trial")
def one_trial(view: View) -> Content:
    study, row = view.study, _chosen_trial(view)
    person, stimulus = (str(study.trials[key][row]) for key in ("participant", "stimulus"))
    reason = dmc.TextInput(
        name="reason",
        placeholder="Reason for excluding",
        size="xs",
        className="spacer",
        **{"aria-label": "Reason for excluding"},
    )
    form = controls.form(
        reason,
        controls.action_button("Exclude participant", exclude, {"participant": person}),
        controls.action_button("Exclude trial", exclude, {"trial": row}),
    )
    return Content(
        lead=f"{person} on {stimulus}",
        figure=figures.trial_gaze(study, row),
        body=[form] if view.may("edit") else [],
        code=f"study.trial_gaze({row})",
    )


@action("data.exclude", needs="edit", logged="changed exclusions")
def exclude(view: View, values: dict[str, Any]) -> Outcome:
    entry = exclusions.exclude(
        view.study,
        str(values.get("reason", "")),
        participants=[str(values["participant"])] if "participant" in values else [],
        trials=[row] if isinstance(row := values.get("trial"), int) else [],
    )
    return Outcome(f"Excluded {entry}.")


@action("data.exclude-by-rule", needs="edit", logged="changed exclusions")
def exclude_by_rule(view: View, values: dict[str, Any]) -> Outcome:
    try:
        rule = Rule.model_validate(values.get("rule"))
    except ValidationError:
        raise HeatdashError("Give the rule a limit.") from None
    exclusions.exclude_by_rule(view.study, rule)
    return Outcome(f"{rule} are excluded.", {"data.limit": None})


@action("data.undo", needs="edit", logged="changed exclusions")
def undo(view: View, values: dict[str, Any]) -> Outcome:
    exclusions.undo(view.study, str(values.get("id")))
    return Outcome("Undone.")


@action("data.log", needs="view")
def save_log(view: View, values: dict[str, Any]) -> Download:
    study = view.study
    return Download(f"{study.name} exclusions.csv", to_csv(exclusions.log_table(study), study))
