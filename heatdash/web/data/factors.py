"""Naming the factors of an import, and choosing what else to keep."""

from typing import Any

from dash import html
from natsort import natsorted

from heatdash.importing import summary
from heatdash.importing.factors import split_names
from heatdash.importing.review import Review
from heatdash.web import controls
from heatdash.web.data import fields
from heatdash.web.data.answers import MOST_NAME_PARTS, SEPARATORS, key
from heatdash.web.data.session import session_of
from heatdash.web.panels import Content, panel
from heatdash.web.view import View
from heatdash.words import listed

_ROLES = {
    "design": "A row for each image",
    "participants": "A row for each participant",
    "gaze": "Gaze",
    "unused": "Do not use",
}
_MOST_SWITCHES = 200


@panel(
    "data.factors",
    "Factors and attributes",
    "Factors describe the images or the trials, and attributes the people; every page filters and "
    "compares by them. They come from parts of the images’ names, tables, or the export’s columns.",
)
def factors(view: View) -> Content:
    review = session_of(view).review
    sections = {
        "From the images’ names": _from_names(review),
        "From tables": _from_tables(review),
        "From other columns of the export": _from_columns(review),
    }
    return Content(
        body=[
            html.Div([html.H3(title), *children], className="question", id=f"factors-{place}")
            for place, (title, children) in enumerate(sections.items())
            if children
        ]
    )


def _from_names(review: Review) -> list[Any]:
    settings, stimuli = review.settings, list(review.stimuli)
    splits = {mark: split_names(stimuli, mark) for mark in {*SEPARATORS, settings.name_separator}}
    marks = {mark: word for mark, word in SEPARATORS.items() if splits[mark].shape[1] > 1}
    if len(stimuli) < 2 or not marks:
        return []
    rows = [
        html.Label(
            [
                fields.text(
                    key("name_factors", place),
                    f"Factor in part {place + 1} of the name",
                    settings.name_factors[place] if place < len(settings.name_factors) else "",
                    placeholder="Name this factor",
                    w=140,
                ),
                html.Span(listed(natsorted(levels.dropna().unique()), 6)),
            ],
            className="field part",
        )
        for place, levels in splits[settings.name_separator].iloc[:, :MOST_NAME_PARTS].items()
    ]
    others = controls.row(
        "Split at",
        *(
            fields.pressed(word, {key("name_separator"): mark}, mark == settings.name_separator)
            for mark, word in marks.items()
        ),
    )
    return [others if list(marks) != [settings.name_separator] else None, *rows]


def _from_tables(review: Review) -> list[Any]:
    roles, attributes = review.tables.roles, review.tables.attributes
    chosen = [
        fields.choose(key("tables", name), name, _ROLES, role, width=200)
        for name, role in list(roles.items())[:_MOST_SWITCHES]
        if role != "gaze" or list(roles.values()).count("gaze") <= 3
    ]
    kept = [
        controls.switch(key("attributes", name), name, is_kept)
        for name, is_kept in list(attributes.items())[:_MOST_SWITCHES]
    ]
    if not chosen:
        return [fields.hint("Drop a table with a row for each image, or for each participant.")]
    return [*chosen, controls.row("Keep", *kept) if kept else None]


def _from_columns(review: Review) -> list[Any]:
    if not (columns := list(summary.columns(review))):
        return []
    chosen = review.settings.trial_factors
    return [
        controls.multi_select(key("trial_factors"), "Keep", columns, chosen, "None", 300),
        fields.hint(
            "Each gives a trial its first value. Columns that are not kept are not stored."
        ),
    ]
