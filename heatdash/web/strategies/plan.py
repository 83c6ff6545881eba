"""How much data does a model of one person need? A panel of the Plan page."""

from typing import Any

from heatdash.analyses.strategies import methods, sentences
from heatdash.analyses.strategies.figures.planning import ERRORS, needs_figure, needs_table
from heatdash.analyses.strategies.planning import data_needs
from heatdash.web import controls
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
    found = view.in_background(data_needs, state.scanpaths(view), state.options(view), repeats)
    return Content(
        lead=sentences.of_needs(found, error),
        figure=needs_figure(found, error),
        table=needs_table(found),
        notes=[
            "Bands are two standard errors. Chan and Hsiao’s guidance for faces is 250 to 350 "
            "fixations in at least 25 trials; with less, a model describes only the images seen."
        ],
        code=state.code(view, "data_needed", repeats, error=error),
        methods=[methods.of_needs(found)],
    )
