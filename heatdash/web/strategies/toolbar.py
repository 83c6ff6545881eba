"""The tabs, and the choices that hold for every panel under them."""

from contextlib import suppress
from typing import Any

from dash import html

from heatdash.analyses.strategies.models import TUNINGS
from heatdash.errors import HeatdashError
from heatdash.web import controls
from heatdash.web.panels import Content, panel
from heatdash.web.strategies import known, relations, state
from heatdash.web.view import FILTER, View

TABS = {
    "people": "How does each person look?",
    "groups": "Which strategies are there?",
    "relations": "Who uses which?",
    "known": "Do known groups differ?",
}


def _model_menu(view: View) -> html.Div:
    chosen = state.options(view)
    whole = {"allowDecimal": False, "min": 1, "max": state.MOST_REGIONS}
    fields: list[Any] = [
        controls.number(
            state.FEWEST, "Fewest states", chosen.fewest, **whole | {"max": chosen.most}
        ),
        controls.number(state.MOST, "Most states", chosen.most, **whole),
        controls.select(state.TUNING, "Priors", TUNINGS, chosen.tuning, 180),
        controls.number(
            state.SEED, "Seed", chosen.seed, allowDecimal=False, min=0, max=state.MOST_SEED
        ),
    ]
    study = view.study
    if chosen.duration or study.samples or study.gaze.duration_ms is not None:
        fields.append(controls.switch(state.DURATION, "Model duration too", chosen.duration))
    return controls.menu("Model options", fields, "strategies")


def _image_controls(view: View, shows_image: bool) -> list[Any]:
    paths, pooled = state.scanpaths(view), view.flag("pool")
    found: list[Any] = []
    if "stimulus" in view.filters:
        hint = "Remove the filter on images"
        found.append(
            controls.button("Every image", {FILTER + "stimulus": None}, "quiet", title=hint)
        )
    if pooled or len(paths.layouts) > 1:
        hint = "Pool images only if they share a layout, as aligned faces do"
        label = "Keep images apart" if pooled else "Pool images"
        found.append(controls.button(label, {"pool": None if pooled else "1"}, "quiet", title=hint))
    if shows_image and len(paths.layouts) > 1:
        chosen = state.layout(view)
        found.append(controls.select(state.IMAGE, "Image", list(paths.layouts), chosen, 150))
    return found


@panel("strategies.toolbar")
def toolbar(view: View) -> Content:
    tab = view.choice(state.TAB, TABS)
    modelled = tab != "known" or not known.uses_drawn(view)
    choices: list[Any] = []
    with suppress(HeatdashError):  # the panels below say what is wrong
        choices += _image_controls(view, tab != "relations") if modelled else []
        choices += known.choices(view) if tab == "known" else []
        choices += relations.design(view) if tab == "relations" else []
        if tab in ("groups", "relations"):
            counts = state.group_choices(view)
            chosen = view.choice(state.GROUPS, counts)
            choices.append(controls.select(state.GROUPS, "Groups", counts, chosen, 132))
    return Content(controls=[*choices, *([_model_menu(view)] if modelled else [])])
