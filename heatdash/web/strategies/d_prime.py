"""Working out d′ from counts of hits and false alarms."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from heatdash.analyses.strategies.d_prime import D_PRIME, keep_d_prime
from heatdash.analyses.wording import people
from heatdash.errors import HeatdashError
from heatdash.web import controls
from heatdash.web.actions import Outcome, action
from heatdash.web.panels import Content, panel
from heatdash.web.strategies import state
from heatdash.web.view import View


@action("strategies.d_prime", needs="edit")
def add_d_prime(view: View, values: dict[str, Any]) -> Outcome:
    hits, false_alarms, old, new = (
        str(values.get(name, "")).strip() for name in ("hits", "false_alarms", "old", "new")
    )
    if not hits or not false_alarms:
        raise HeatdashError("Choose the columns that count hits and false alarms.")
    if not old or not new:
        raise HeatdashError("Give the number of trials with old items, and with new ones.")
    totals = (
        int(total) if total.isdecimal() and len(total) < 10 else total for total in (old, new)
    )
    table = keep_d_prime(view.study, hits, false_alarms, *totals)
    message = f"d′ is now a score of {people(int(table[D_PRIME].count()))}."
    return Outcome(message, dict.fromkeys([state.SCORE, state.WITH, state.OUTCOME], D_PRIME))


def count_columns(view: View) -> list[str]:
    numbers = view.study.participants.select_dtypes("number")
    return [str(name) for name, column in numbers.items() if (column.dropna() % 1 == 0).all()]


@panel(
    "strategies.d_prime",
    "Add d′ as a score",
    "d′ = z(hit rate) − z(false-alarm rate) measures how well a person tells old items from new. "
    "A count of none or of all is moved in by half a trial, so that d′ stays finite.",
)
def d_prime(view: View) -> Content:
    columns = count_columns(view)

    def counted(name: str, label: str, total: str) -> list[html.Label]:
        likely = next((each for each in columns if name[:3] in each.lower()), None)
        out_of = dmc.Autocomplete(
            name=total, data=columns, placeholder="Number or column", w=140, size="xs"
        )
        choice = dmc.Select(
            name=name, data=columns, value=likely, placeholder="Column", w=140, size="xs"
        )
        return [
            controls.field(label, choice),
            controls.field(f"{total.capitalize()} items", out_of),
        ]

    fields = counted("hits", "Hits", "old") + counted("false_alarms", "False alarms", "new")
    lead = "For a recognition task: work out d′ from each person’s counts."
    return Content(
        lead=lead, body=[controls.form(*fields, controls.action_button("Add d′", add_d_prime))]
    )
