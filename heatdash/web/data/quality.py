"""How good the data are."""

from typing import Any

import pandas as pd
from natsort import natsorted

from heatdash.analyses import left_out
from heatdash.figures import quality as figures
from heatdash.figures.table import Table
from heatdash.study.model import Study
from heatdash.study.quality import MEASURES, participant_quality, trial_quality
from heatdash.web import controls
from heatdash.web.data import fields
from heatdash.web.data.inspecting import (
    chosen_measure,
    chosen_trial,
    measures_of,
    tried_rule,
)
from heatdash.web.panels import Content, panel
from heatdash.web.view import View

_PRECISION = "Precision was the root mean square distance between successive samples in fixations."
_METHODS = {
    "loss": "Data loss was the share of a trial’s samples with no gaze, blinks included.",
    "off_image": "Off-image gaze was the share of tracked gaze that fell outside the image.",
    "rate_hz": "The sampling rate was measured from the samples’ own times, gaps included.",
    "precision_deg": _PRECISION,
    "precision_px": _PRECISION,
}


def _methods(study: Study) -> list[str]:
    return [_METHODS[name] for name in measures_of(study)]


@panel(
    "data.quality",
    "Quality of every trial",
    "Loss is the share of samples with no gaze, blinks included; off the image is the share of the "
    "rest that missed it. Precision is the RMS distance between successive samples inside "
    "fixations.",
)
def overview(view: View) -> Content:
    study, measure, rule = view.study, chosen_measure(view), tried_rule(view)
    table, why = trial_quality(study), left_out.reasons(view.selection)
    about, values = MEASURES[measure], table[measure].dropna()
    lead = "No gaze was tracked in any trial."
    if len(values):
        worst = values.max() if about.higher_is_worse else values.min()
        lead = (
            f"{about.label}: {about.write(values.median())} in the median trial, and "
            f"{about.write(worst)} in the worst. {left_out.summary(why)}"
        )
    return Content(
        controls=[
            controls.row(
                *(
                    fields.pressed(
                        label, {"data.quality": name, "data.limit": None}, name == measure
                    )
                    for name, label in measures_of(study).items()
                )
            )
        ],
        lead=lead,
        figure=figures.by_participant(
            table, measure, (why != "").to_numpy(), chosen_trial(view), rule.limit if rule else None
        ),
        code=f"study.quality({measure!r})",
        methods=[_METHODS[measure]],
        notes=[
            "Besides the exclusions, analyses leave out a trial with over "
            f"{view.settings.max_loss:.0%} of its gaze lost or off the image (see Settings)."
        ],
    )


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
    unused = (left_out.reasons(view.selection) != "").groupby(names).sum()[table.index]
    frame = pd.DataFrame({"Participant": table.index}, table.index)
    frame = frame.join(_measured(study, table))
    frame["Left out"] = [
        f"{count} of {total}" if count else ""
        for count, total in zip(unused, table["trials"], strict=True)
    ]
    current = table.index.get_loc(names[chosen_trial(view)])
    clicks = [{"data.person": name, "data.row": None} for name in table.index]
    return Content(
        table=_table("Quality by participant", frame, clicks, current),
        code="study.participant_quality()",
        methods=_methods(study),
    )


@panel("data.quality.trials", "Their trials")
def by_trial(view: View) -> Content:
    study, chosen = view.study, chosen_trial(view)
    table = trial_quality(study)
    person = table["participant"][chosen]
    table = table[table["participant"] == person]
    frame = pd.DataFrame({"Trial": table["trial"], "Image": table["stimulus"]}).join(
        _measured(study, table)
    )
    frame["Left out"] = left_out.reasons(view.selection)[table.index]
    clicks = [{"data.row": int(row), "data.person": None} for row in table.index]
    shown = _table(f"Quality of the trials of {person}", frame, clicks, table.index.get_loc(chosen))
    return Content(
        lead=f"Participant {person}",
        table=shown,
        code=f"study.quality(participant={person!r})",
        methods=_methods(study),
    )


def _measured(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({MEASURES[name].heading: table[name] for name in measures_of(study)})


def _table(title: str, frame: pd.DataFrame, clicks: list[Any], current: int) -> Table:
    formats = {about.heading: f"{{:.{about.decimals}f}}" for about in MEASURES.values()}
    return Table(
        title, frame.reset_index(drop=True), formats=formats, on_click=clicks, current=[current]
    )


@panel("data.quality.trial", "This trial")
def one_trial(view: View) -> Content:
    study, row = view.study, chosen_trial(view)
    person, stimulus = (str(study.trials[key][row]) for key in ("participant", "stimulus"))
    return Content(
        lead=f"{person} on {stimulus}",
        figure=figures.trial_gaze(study, row),
        code=f"study.trial_gaze({row})",
    )
