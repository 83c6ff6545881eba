"""Did they see the warning?"""

from typing import Any

from heatdash.analyses.regions import wording
from heatdash.analyses.regions.first_look import first_look
from heatdash.analyses.regions.long_table import codebook, long_table
from heatdash.analyses.regions.ranking import Ranking, rank_conditions
from heatdash.analyses.regions.trials import selected_regions
from heatdash.errors import HeatdashError
from heatdash.export.tables import to_csv
from heatdash.figures import regions as figures
from heatdash.figures.table import Table
from heatdash.study.fixations import fixation_source
from heatdash.study.timeline import clock_note
from heatdash.web import controls
from heatdash.web.actions import Download, action
from heatdash.web.choices import image_names
from heatdash.web.pages import Page
from heatdash.web.panels import Content, panel
from heatdash.web.regions import choices
from heatdash.web.regions.editor import editor
from heatdash.web.regions.scores import looking_and_score
from heatdash.web.view import View
from heatdash.words import counted

_MEASURE = "regions.measure"


def _ranking(view: View) -> Ranking:
    measure = view.choice(_MEASURE, choices.measures(view))
    by, overlap = choices.factor(view), choices.overlap(view)
    return rank_conditions(view.selection, choices.required_region(view), by, measure, overlap)


def _ranking_code(view: View, found: Ranking) -> str:
    arguments = found.region, found.factor, found.measure.name, choices.overlap(view)
    return f"study.rank{arguments!r}"


def _coverage(view: View, region: str) -> str:
    drawn = selected_regions(view.selection).values()
    with_it = sum(any(shape.name == region for shape in shapes) for shapes in drawn)
    if with_it == (images := len(image_names(view.selection))):
        return ""
    return f"“{region}” is drawn on {with_it:,} of the {images:,} images; the others are left out."


def _ranking_controls(view: View) -> list[Any]:
    measures = choices.measures(view)
    return [
        *choices.region_select(view),
        choices.factor_select(view),
        controls.select(_MEASURE, "Of", measures, view.choice(_MEASURE, measures), 138),
    ]


@panel(
    "regions.ranking",
    "Ranking",
    "Each person counts once in each condition, and the intervals come from how people differ, so "
    "repeated trials do not pass for more people. A rank is given as the range that the pairwise "
    "tests leave open.",
    controls=_ranking_controls,
)
def ranking(view: View) -> Content:
    found = _ranking(view)
    notes = [found.measure.explanation, *wording.ranking_notes(found), figures.only_first(found)]
    return Content(
        lead=wording.ranking_sentence(found),
        figure=figures.ranking_figure(view.selection, found),
        table=figures.ranking_table(view.selection, found),
        notes=[" ".join(filter(None, notes)), _coverage(view, found.region)],
        code=_ranking_code(view, found),
        methods=wording.ranking_methods(found, choices.overlap(view)),
    )


@panel(
    "regions.first_look",
    "How soon it was seen",
    "A Kaplan–Meier survival curve, drawn rising: the share of trials in which the region has been "
    "looked at so far, with a 95% band. A trial without a look counts as waiting until it ended, "
    "neither as zero nor as missing.",
)
def how_soon(view: View) -> Content:
    by, overlap = choices.factor(view), choices.overlap(view)
    found = first_look(view.selection, choices.required_region(view), by, overlap)
    return Content(
        lead=wording.ranking_sentence(found.ranking),
        figure=figures.first_look_figure(view.selection, found),
        table=figures.first_look_table(view.selection, found),
        notes=[
            " ".join([*wording.first_look_notes(found), figures.only_first(found.ranking)]),
            clock_note(view.study),
        ],
        code=f"study.first_look({found.ranking.region!r}, {by!r}, {overlap!r})",
        methods=wording.ranking_methods(found.ranking, overlap),
    )


@panel(
    "regions.pairs",
    "Pair by pair",
    "The difference between each two conditions in the ranking’s measure, with its own 95% "
    "interval. The p-values are adjusted for the number of pairs, by Holm’s method.",
)
def pairs(view: View) -> Content:
    found = _ranking(view)
    if found.pairs.empty:
        raise HeatdashError(
            f"There is one condition with “{found.region}”, and so no pair. Compare by a factor, "
            "or copy the region to more images."
        )
    return Content(
        lead=wording.pairs_sentence(found),
        table=figures.pairs_table(view.selection, found),
        code=f"{_ranking_code(view, found)}.pairs",
        methods=wording.ranking_methods(found, choices.overlap(view)),
    )


@action("regions.long_table", needs="view")
def save_long_table(view: View, values: dict[str, Any]) -> Download:
    table = long_table(view.selection, choices.overlap(view))
    return Download(f"{view.study.name} regions by trial.csv", to_csv(table, view.study))


@panel(
    "regions.columns",
    "For R, SPSS or SAS",
    "The long table has a row for each trial and region, under the present filter and time window. "
    "Missing values are empty cells, and its column names need no changing.",
)
def columns(view: View) -> Content:
    selection, _ = view.selection, choices.required_region(view)
    rows = len(long_table(selection, choices.overlap(view)))
    return Content(
        controls=[controls.action_button("Save the long table", save_long_table, look="primary")],
        lead=f"The long table has {counted(rows, 'row')} (trials × regions) and these columns.",
        table=Table("Columns of the long table", codebook(selection)),
        notes=[f"A trial without any fixation has empty measures. {fixation_source(view.study)}"],
        code=f"study.region_table({choices.overlap(view)!r})",
    )


def _layout(view: View) -> list[Any]:
    tall = "max(560px, 64vh)"
    has_scores = not view.study.participants.select_dtypes("number").empty
    return [
        editor.card(6, tall),
        ranking.card(6, tall),
        how_soon.card(6),
        controls.column(6, pairs.card(), (looking_and_score if has_scores else columns).card()),
        *([columns.card()] if has_scores else []),
    ]


PAGE = Page("Regions", "Did they see the warning?", order=50, layout=_layout)
