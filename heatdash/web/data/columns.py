"""Saying which column holds what, with the table's first rows in sight."""

from typing import Any

from dash import html

from heatdash.importing.columns import ColumnChoice
from heatdash.importing.review import Review
from heatdash.readers.recording import MILLISECONDS
from heatdash.web import controls
from heatdash.web.data.answers import key
from heatdash.web.data.fields import Fields, choose, hint, text
from heatdash.web.markup import attributes

_ROWS, _MOST_COLUMNS, _MOST_VALUES, _WIDTH = 5, 120, 30, 140
_ROLES = {
    "x": "Gaze x",
    "y": "Gaze y",
    "participant": "Participant",
    "stimulus": "Image",
    "trial": "Trial",
    "time": "Time",
    "duration": "Duration",
    "message": "Messages",
    "row_type": "Type of row",
    "valid": "Validity",
}
_VALUES = {"row_type": ("gaze_type", "Gaze rows say"), "valid": ("valid_value", "Valid rows say")}
_MEANINGS = {
    "kind": ("Each row is", {"samples": "A sample", "fixations": "A fixation"}),
    "time_unit": ("Time in", {unit: unit.replace("us", "µs") for unit in MILLISECONDS}),
    "unit": ("Gaze in", {"px": "Pixels", "normalised": "Fractions, 0 to 1"}),
    "frame": ("Relative to", {"screen": "The screen", "image": "The image"}),
    "origin": (
        "From the",
        {"top-left": "Top left", "bottom-left": "Bottom left", "centre": "Centre, y up"},
    ),
}


def column_controls(review: Review, typed: Fields) -> list[Any]:
    if not (table := review.inputs.columns):
        return []
    mapping, columns = table.mapping, {name: name for name in table.examples}

    def field(role: str, label: str, options: dict[str, str], none: str = "") -> html.Label:
        chosen = choose(key("mapping", role), label, options, getattr(mapping, role), none, _WIDTH)
        return _marked(chosen, role in table.guessed)

    own = "The format’s own" if table.has_format else "None"
    fields = [
        field(role, label, columns, {"x": "", "y": "", "message": own}.get(role, "None"))
        for role, label in _ROLES.items()
        if role not in _VALUES
    ]
    fields += [field(role, label, options) for role, (label, options) in _MEANINGS.items()]
    code = "" if mapping.lost is None else f"{mapping.lost:.10g}"
    code = typed.typed.get(key("mapping", "lost"), [code])[0]
    lost = text(key("mapping", "lost"), "Code for lost gaze", code, placeholder="No code", w=_WIDTH)
    fields.append(_marked(controls.field("Lost gaze is", lost), "lost" in table.guessed))
    for role in sorted(_VALUES, key=lambda role: not getattr(mapping, role)):
        fields.append(field(role, _ROLES[role], columns, own))
        if column := getattr(mapping, role):
            values = list(dict.fromkeys(filter(None, table.examples[column])))[:_MOST_VALUES]
            usual = "1, true or valid" if role == "valid" else ""
            fields.append(field(*_VALUES[role], {value: value for value in values}, usual))
    switches = controls.row(
        controls.switch(
            key("mapping", "header"), "The first row names the columns", mapping.header
        ),
        controls.switch(key("mapping", "zero_is_lost"), "0, 0 is lost gaze", mapping.zero_is_lost),
    )
    return [
        hint(f"The first rows of {table.name}. Choices hold for every table like it."),
        _first_rows(table),
        switches,
        html.Div(fields, className="pairs"),
    ]


def _marked(field: html.Label, is_guess: bool) -> html.Label:
    if is_guess:
        field.children.insert(1, html.I("guess", className="guess"))
    return field


def _first_rows(table: ColumnChoice) -> html.Div:
    roles = {getattr(table.mapping, role): label for role, label in reversed(_ROLES.items())}
    names = list(table.examples)[:_MOST_COLUMNS]
    head = [html.Th([html.Small(roles.get(name, "")), name], scope="col") for name in names]
    rows = zip(*(table.examples[name][:_ROWS] for name in names), strict=True)
    body = [html.Tr([html.Td(cell[:40]) for cell in row]) for row in rows]
    return html.Div(
        html.Table([html.Thead(html.Tr(head)), html.Tbody(body)]),
        className="first-rows",
        tabIndex=0,
        role="region",
        **attributes(aria_label="The table’s first rows"),
    )
