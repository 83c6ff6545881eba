"""How does the map change with a score, and what does the map predict?"""

from dataclasses import replace
from math import floor, log10
from typing import Any

from heatdash.analyses.compare.regression import outcome_prediction, outcomes, score_trend
from heatdash.analyses.evidence import spoken
from heatdash.analyses.wording import heading
from heatdash.errors import HeatdashError
from heatdash.figures.compare import differences, predictions
from heatdash.web import controls
from heatdash.web.choices import labelled
from heatdash.web.compare.testing import reported, worked_out
from heatdash.web.linked import end_buttons
from heatdash.web.panels import Content, panel
from heatdash.web.view import FILTER, View

_ADD_ONE = "Add a table of participants on the Data page, or widen the filter."


def _scores(view: View) -> dict[str, str]:
    selection = view.selection
    scores = [name for name in selection.scores if name not in selection.from_gaze]
    if not (options := labelled(selection.varying(scores))):
        raise HeatdashError(f"No score, such as age, varies among these people. {_ADD_ONE}")
    return options


def _score(view: View) -> str:
    return view.choice("compare.score", _scores(view))


@panel(
    "compare.trend",
    "The map at each score",
    "A straight line is fitted through the maps, in the tangent space at their mean; the slider "
    "moves along it. Beside it is the change from the lowest score to the highest: red gains "
    "attention and blue loses it.",
    controls=lambda view: [controls.select("compare.score", "Score", _scores(view), _score(view))],
)
def trend(view: View) -> Content:
    found = worked_out(view, score_trend, _score(view))
    (low, high), key = found.span, differences.slider_key(found.score)
    decimals = min(max(1 - floor(log10(high - low)), 0) + (high - low < 30), 4)
    slider = controls.slider(
        key,
        heading(found.score),
        low,
        high,
        found.trend.centre,
        step=(high - low) / 200,
        shows=f"{{:.{decimals}}}",
        play_seconds=3,
    )
    at = view.unwatched.number(key, found.trend.centre, low, high)
    code = f"study.trend({found.score!r}, at={at!r})"
    shown = reported(view, found, differences.trend_figure, differences.trend_table, code)
    return replace(shown, body=[controls.row(slider, *end_buttons())])


def _outcomes(view: View) -> dict[str, str]:
    if not (options := labelled(outcomes(view.selection))):
        raise HeatdashError(
            f"There is no score, or attribute of two levels, to predict. {_ADD_ONE}"
        )
    return options


def _outcome(view: View) -> str:
    """By default the last score: outcomes tend to follow the demographics in a table."""
    options = _outcomes(view)
    scores = [name for name in options if name in view.selection.scores]
    return view.choice("compare.outcome", options, scores[-1] if scores else None)


def _outcome_controls(view: View) -> list[Any]:
    choice = controls.select("compare.outcome", "Outcome", _outcomes(view), _outcome(view), 150)
    on_images = [name for name in view.filters if name in (*view.study.design, "stimulus")]
    widen = controls.button(
        "Use every image",
        dict.fromkeys(FILTER + name for name in on_images),
        "quiet",
        title="More maps of each person predict better",
    )
    return [widen, choice] if on_images else [choice]


@panel(
    "compare.prediction",
    "What do the maps predict?",
    "A model of the outcome is fitted to the maps’ modes in nine tenths of the people, and tried "
    "on the other tenth, in turn. Each point is a prediction for someone whom the model never saw.",
    controls=_outcome_controls,
)
def prediction(view: View) -> Content:
    found = worked_out(view, outcome_prediction, _outcome(view))
    code = f"study.predict({found.outcome!r})"
    return reported(view, found, predictions.prediction_figure, predictions.prediction_table, code)


@panel(
    "compare.pattern",
    "Which looks predict it?",
    "How attention differs in maps whose prediction is one standard deviation higher. It shows "
    "what goes with the outcome, which need not be what causes it.",
)
def pattern(view: View) -> Content:
    found = worked_out(view, outcome_prediction, _outcome(view))
    name = spoken(found.outcome)
    towards = f"“{found.levels[1]}”" if found.levels else f"higher {name}"
    doubt = "" if found.works else " The prediction is no better than chance, so this may be noise."
    return Content(
        lead=f"More attention on red and less on blue goes with {towards}.{doubt}",
        figure=differences.pattern_figure(view.selection, found),
        code=f"study.predict({found.outcome!r}, pattern=True)",
        methods=found.methods,
    )
