"""Naming the factors of an import, and choosing what else to keep."""

from typing import Any

import pandas as pd
from dash import html
from natsort import natsorted

from heatdash.importing import summary
from heatdash.importing.factors import split_names
from heatdash.importing.review import Review
from heatdash.web import controls
from heatdash.web.data import fields
from heatdash.web.data.answers import MOST_NAME_PARTS, SEPARATORS, key, level_key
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
_MOST_LEVELS = 8
_NO_PART = "(nothing)"


@panel(
    "data.factors",
    "Factors and attributes",
    "Factors describe the images or the trials, and attributes the people; every page filters and "
    "compares by them. They come from parts of names, from tables, or from the export’s columns.",
)
def factors(view: View) -> Content:
    review = session_of(view).review
    sections = {
        "From the images’ names": _from_names(review),
        "From the participants’ names": _from_people(review),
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
    rows = _parts(review, "name_factors", splits[settings.name_separator])
    others = controls.row(
        "Split at",
        *(
            fields.pressed(word, {key("name_separator"): mark}, mark == settings.name_separator)
            for mark, word in marks.items()
        ),
    )
    return [others if list(marks) != [settings.name_separator] else None, *rows]


def _from_people(review: Review) -> list[Any]:
    """A part that differs for nearly everyone is no group."""
    parts = split_names(review.people, None)
    groups = [
        place
        for place, part in parts.items()
        if part.nunique(dropna=False) <= len(parts) / 2
        and not (part.dropna().str.isdecimal().all() and part.nunique() > 4)
    ]
    return _parts(review, "participant_factors", parts[groups])


def _parts(review: Review, field: str, parts: pd.DataFrame) -> list[Any]:
    """A box for each part that varies and, once it is named, for each of its few levels."""
    named, rows = getattr(review.settings, field), list[Any]()
    whose = "the name" if field == "name_factors" else "the participant’s name"
    for place, part in parts.items():
        factor = named[place] if place < len(named) else ""
        levels = natsorted(part.fillna("").unique())
        if place >= MOST_NAME_PARTS or (len(levels) < 2 and not factor):
            continue
        label = f"Factor in part {place + 1} of {whose}"
        box = fields.text(key(field, place), label, factor, placeholder="Name this factor", w=140)
        words = listed((level or _NO_PART for level in levels), 6)
        rows.append(
            html.Label([box, html.Span(words)], className="field part", key=f"part {place}")
        )
        if (factor := factor.strip()) and len(levels) <= _MOST_LEVELS:
            renamed = review.settings.level_names.get(factor, {})
            boxes = [_level(factor, level, renamed.get(level, "")) for level in levels]
            rows.append(html.Div(boxes, className="levels", key=f"levels {place}"))
    return rows


def _level(factor: str, level: str, name: str) -> html.Label:
    label, usual = f"Name for {level or _NO_PART} in {factor}", level or "Not given"
    box = fields.text(level_key(factor, level), label, name, placeholder=usual, w=110)
    return controls.field(f"{level or _NO_PART} →", box)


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
    if not (chosen or review.history.spare_rows):
        return [fields.hint("Drop a table with a row for each image, or for each participant.")]
    keeps = review.settings.keep_spare_rows
    spare = controls.switch(key("keep_spare_rows"), "Keep rows without gaze, for later", keeps)
    has_spare = review.tables.spare_rows or not keeps
    return [*chosen, controls.row("Keep", *kept) if kept else None, spare if has_spare else None]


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
