"""Who did what."""

from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd
from dash import html

from heatdash.export.tables import to_csv
from heatdash.lab.log import entries
from heatdash.web import controls
from heatdash.web.actions import Download, action
from heatdash.web.lab.parts import signed_in
from heatdash.web.panels import Content, panel
from heatdash.web.view import View

_COLUMNS = ["When (UTC)", "Who", "What", "Study", "Detail"]
_MOST_SHOWN = 100


@action("lab.log", needs="account")
def save_log(view: View, values: dict[str, Any]) -> Download:
    frame = pd.DataFrame(_rows(view), columns=_COLUMNS)
    return Download("heatdash log.csv", to_csv(frame, replace(view.study, simulated=False)))


@panel(
    "lab.log",
    "Log",
    "Who signed in, and who imported, changed, exported, shared or deleted what. Administrators "
    "see all of it but the names and details of private studies. Others see what they did, and "
    "what was done to the studies that they own.",
)
def log(view: View) -> Content:
    signed_in(view)
    if not (rows := _rows(view, _MOST_SHOWN + 1)):
        return Content(lead="Nothing has happened to a study of yours yet.")
    head = html.Thead(html.Tr([html.Th(name, scope="col") for name in _COLUMNS]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows[:_MOST_SHOWN]])
    more = f"The latest {_MOST_SHOWN} entries. The file has all."
    return Content(
        controls=[controls.action_button("Save as CSV", save_log)],
        body=[html.Div(html.Table([head, body]), className="table", tabIndex=0)],
        notes=[more] if len(rows) > _MOST_SHOWN else [],
    )


def _rows(view: View, most: int | None = None) -> list[tuple[str, ...]]:
    return [
        (entry.when[:19].replace("T", " "), entry.who, entry.what, entry.study, entry.detail)
        for entry in islice(entries(view.access), most)
    ]
