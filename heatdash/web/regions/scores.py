"""Does looking at a region go with a score, such as recall?"""

from dataclasses import replace
from functools import partial
from typing import Any

from heatdash.analyses.conditions import sample_of
from heatdash.analyses.evidence import spoken
from heatdash.analyses.regions.ranking import rank_conditions
from heatdash.analyses.regions.wording import amount
from heatdash.analyses.strategies.relations import correlation, known_about_people
from heatdash.analyses.strategies.sentences import of_correlation
from heatdash.analyses.wording import heading
from heatdash.errors import HeatdashError
from heatdash.figures.figure import Json
from heatdash.figures.strategies.relations import correlation_figure
from heatdash.figures.table import Table
from heatdash.web import controls
from heatdash.web.choices import labelled
from heatdash.web.panels import Content, panel
from heatdash.web.regions import choices
from heatdash.web.view import View

_MEASURE, _SCORE = "regions.looking", "regions.score"


def _scores(view: View) -> list[str]:
    if scores := list(known_about_people(view.selection).select_dtypes("number")):
        return scores
    raise HeatdashError("No score, such as recall, varies among these people. Widen the filter.")


def _chosen(view: View) -> tuple[str, str]:
    """The measure, and by default the last score: outcomes tend to follow demographics."""
    scores = _scores(view)
    measure = view.choice(_MEASURE, choices.measures(view), "share")
    return measure, view.choice(_SCORE, scores, scores[-1])


def _controls(view: View) -> list[Any]:
    measure, score = _chosen(view)
    return [
        controls.select(_MEASURE, "Of", choices.measures(view), measure, 146),
        controls.select(_SCORE, "Score", labelled(_scores(view)), score, 100),
    ]


@panel(
    "regions.score",
    "Against a score",
    "Each dot is a person: their mean over the selected trials, against their score, with "
    "Pearson’s r. It shows what goes together, which need not be cause and effect.",
    controls=_controls,
)
def against_score(view: View) -> Content:
    selection, (measure, score) = view.selection, _chosen(view)
    region, overlap = choices.required_region(view), choices.overlap(view)
    pooled = rank_conditions(selection, region, None, measure, overlap)
    name = f"{pooled.measure.label.lower()} for “{region}”"
    means = pooled.people.set_index("person")["value"].rename(name)
    found = correlation(means, known_about_people(selection)[score])
    figure, sample = correlation_figure(found), sample_of(selection, len(found.values))
    figure.layout["xaxis"] |= {
        "tickformat": ".3~%" if pooled.measure.in_percent else ",",
        "ticksuffix": " ms" * (pooled.measure.unit == "ms"),
    }
    headings = ["Participant", heading(name), heading(score)]
    frame = found.values.reset_index().set_axis(headings, axis="columns")
    formats: Json = {headings[1]: partial(amount, pooled.measure), headings[2]: "{:.4g}"}
    return Content(
        lead=of_correlation(found),
        figure=replace(figure, subtitle=f"{sample} · the least-squares line and its 95% band"),
        table=Table(figure.title, frame, sample, formats),
        code=f"study.rank({region!r}, None, {measure!r}, {overlap!r}).people.set_index('person')"
        f"[['value']].join(study.study.participants[{score!r}].rename('score')).dropna()",
        methods=[f"Each person’s mean {name} was correlated with {spoken(score)} by Pearson’s r."],
    )
