"""How much data does a model of one person need? A panel of the Plan page."""

from typing import Any

from heatdash.analyses.strategies import planning
from heatdash.analyses.strategies.planning import ERRORS
from heatdash.web import controls
from heatdash.web.cards import with_tables
from heatdash.web.panels import Content, panel
from heatdash.web.strategies import state
from heatdash.web.view import View

_ERROR, _REPEATS = "strategies.error", "strategies.repeats"
_REPEAT_CHOICES = ("20", "100", "500")


def _controls(view: View) -> list[Any]:
    return [
        controls.select(_ERROR, "Error in", ERRORS, view.choice(_ERROR, ERRORS), 180),
        controls.select(
            _REPEATS, "Repeats", _REPEAT_CHOICES, view.choice(_REPEATS, _REPEAT_CHOICES), 68
        ),
    ]


@panel(
    "strategies.data_needed",
    "How many trials does a person’s strategy need?",
    "The models on the Strategies page serve as the truth: trials are drawn from them, fitted "
    "afresh, and compared. L1 is the share of probability that the fit misplaces, and the KLD rate "
    "is the information that it loses on each fixation.",
    controls=_controls,
)
def data_needed(view: View) -> Content:
    repeats, error = int(view.choice(_REPEATS, _REPEAT_CHOICES)), view.choice(_ERROR, ERRORS)
    options = state.options(view).changed
    found = planning.data_needed(view.selection, repeats, error=error, **options)
    return with_tables(view, "strategies.needs", found)
