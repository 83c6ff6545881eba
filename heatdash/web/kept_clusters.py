"""Keeping clusters of people as an attribute, for every page."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from heatdash.analyses.maps import similarity
from heatdash.analyses.wording import people
from heatdash.study.scores import remove_scores, saved_columns
from heatdash.web import controls
from heatdash.web.actions import Outcome, action
from heatdash.web.linked import clustering, compared
from heatdash.web.view import FILTER, View


def _without_old_filter(view: View) -> dict[str, Any]:
    """It would name levels that are about to change."""
    return {FILTER + name: None for name in saved_columns(view.study, similarity.KEPT)}


@action("explore.keep", needs="edit")
def keep(view: View, values: dict[str, Any]) -> Outcome:
    changes = _without_old_filter(view)
    found = similarity.clusters(view.selection, *clustering(view), **compared(view))
    found.keep(str(values.get("attribute", similarity.ATTRIBUTE)))
    (name,) = saved_columns(view.study, similarity.KEPT)
    message = f"Every page now offers “{name}”, for {people(len(found.labels))}."
    return Outcome(message, changes | {"colour": name})


@action("explore.forget", needs="edit")
def forget(view: View, values: dict[str, Any]) -> Outcome:
    changes = _without_old_filter(view)
    remove_scores(view.study, similarity.KEPT)
    return Outcome("The clusters are no longer part of the study.", changes)


def keeping_form(view: View) -> html.Div:
    kept = saved_columns(view.study, similarity.KEPT)
    name = dmc.TextInput(
        name="attribute", value=next(iter(kept), similarity.ATTRIBUTE), w=110, size="xs"
    )
    question = "Remove the kept clusters from the study?"
    remove = controls.action_button("Remove", forget, look="quiet", confirm=question)
    return controls.row(
        controls.form(
            controls.field("Keep them as", name),
            controls.action_button("Use on every page", keep),
        ),
        *[remove] * bool(kept),
    )
