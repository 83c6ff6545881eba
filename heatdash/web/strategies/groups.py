"""Which strategies are there?"""

from contextlib import suppress
from typing import Any

from heatdash.analyses.strategies import methods, sentences
from heatdash.analyses.strategies.figures import groups as figures
from heatdash.analyses.strategies.figures import models as model_figures
from heatdash.analyses.strategies.groups import suggest_groups
from heatdash.analyses.strategies.held_out import check_groups
from heatdash.errors import HeatdashError
from heatdash.web import controls
from heatdash.web.panels import Content, panel
from heatdash.web.strategies import state
from heatdash.web.strategies.keeping import file_menu, naming_form
from heatdash.web.view import View


@panel(
    "strategies.groups",
    "Strategies",
    "People whose models are alike form a group, and one representative model stands for each. "
    "Over several images, a group has a model for each image and the same members on all.",
    controls=lambda view: [file_menu(view)],
)
def representatives(view: View) -> Content:
    found = state.groups(view)
    layout = state.layout(view, found.models.scanpaths)
    unseen = [found.names[group] for image, group in found.unseen if image == layout]
    borrowed = f"Nobody in {' or '.join(unseen)} saw this image, so that model is everyone’s."
    return Content(
        lead=sentences.of_groups(found),
        figure=model_figures.groups_figure(found, layout),
        body=[naming_form(view, found)] if view.may("edit") else [],
        notes=[model_figures.KEY, borrowed if unseen else ""],
        code=state.groups_code(view, found, image=layout),
        methods=methods.of_groups(found),
    )


@panel(
    "strategies.scale",
    "How typical is each person?",
    "The A–B scale is how much better a person’s fixations fit the first group’s model than the "
    "second’s; a few hundredths is usual. Entropies say how unpredictable their gaze is.",
)
def scale(view: View) -> Content:
    found = state.groups(view)
    return Content(
        lead=sentences.of_scale(found),
        figure=figures.scale_figure(found, state.show_person) if len(found.names) > 1 else None,
        table=figures.scores_table(found, state.show_person),
        code=f"{state.groups_code(view, found)}.scale()",
        methods=[*methods.of_groups(found), methods.SCORES],
    )


@panel(
    "strategies.held_out",
    "Do the groups hold?",
    "Groups always differ on the trials that formed them, so people are grouped afresh on half of "
    "their trials and scored on the rest. A difference there shows that people differ in a stable "
    "way, not that they fall into separate types.",
)
def held_out(view: View) -> Content:
    found = state.groups(view)
    models = found.models
    checked = view.in_background(check_groups, models.scanpaths, models.options, len(found.names))
    return Content(
        lead=sentences.of_held_out(checked, found.names),
        figure=figures.held_out_figure(checked, found.names),
        table=figures.held_out_table(checked, found.names),
        notes=[
            "Tests are one-sided. The bold one is not swayed by a model that fits everyone better."
        ],
        code=f"{state.groups_code(view, found)}.held_out()",
        methods=[*methods.of_groups(found), methods.HELD_OUT],
    )


@panel(
    "strategies.count",
    "How many groups?",
    "Variational Bayesian clustering (VBHEM) weighs how well each number of groups fits against "
    "how complex it is. Its answer depends on how much data each person is taken to have, so it is "
    "repeated at a third and at three times the true amount.",
)
def how_many(view: View) -> Content:
    found = state.groups(view)
    suggestion = view.in_background(suggest_groups, found.models.scanpaths, found.models.options)
    change = controls.button(f"Use {suggestion.groups}", {state.GROUPS: suggestion.groups})
    return Content(
        controls=[change] if suggestion.groups != len(found.names) else [],
        lead=sentences.of_suggestion(suggestion),
        figure=figures.suggestion_figure(suggestion),
        table=figures.suggestion_table(suggestion),
        notes=["A dash: a group came out empty." if suggestion.table["score"].hasnans else ""],
        code=f"{state.groups_code(view, found)}.suggested()",
        methods=[*methods.of_models(found.models), methods.of_suggestion(suggestion)],
    )


@panel(
    "strategies.images",
    "Which images tell them apart?",
    "Separation is how much better people’s fixations on an image fit their own group’s model than "
    "another’s. It describes these data and is no test; click an image to see its models.",
)
def images(view: View) -> Content:
    found = state.groups(view)
    layout = state.layout(view, found.models.scanpaths)
    if found.separation.isna().all():
        raise HeatdashError("That takes two groups who saw the same image.")
    return Content(
        lead=sentences.of_separation(found.separation),
        figure=figures.separation_figure(found, lambda name: {state.IMAGE: name}),
        table=figures.separation_table(found, layout, lambda name: {state.IMAGE: name}),
        code=f"{state.groups_code(view, found)}.images()",
        methods=[*methods.of_groups(found), methods.SEPARATION],
    )


@panel(
    "strategies.regions",
    "The strategies in numbers",
    "For each region of each group: the chance that a trial starts there, the chance of each next "
    "region, and its centre and standard deviations in pixels.",
)
def in_numbers(view: View) -> Content:
    found = state.groups(view)
    layout = state.layout(view, found.models.scanpaths)
    return Content(
        lead=sentences.of_beginnings(found, layout),
        table=model_figures.regions_table(
            "Representative models", found.regions_on(layout), layout
        ),
        code=f"{state.groups_code(view, found, image=layout)}.regions()",
        methods=methods.of_groups(found),
    )


def cards(view: View) -> list[Any]:
    height, several = state.CARD_HEIGHT, False
    with suppress(HeatdashError):
        several = view.selection.trials["stimulus"].nunique() > 1
        several &= not view.settings.pool_images or bool(view.settings.pool_within)
    return [
        representatives.card(8, height),
        scale.card(4, height),
        held_out.card(6),
        how_many.card(6),
        *(
            [images.card(6, "440px"), in_numbers.card(6, "440px")]
            if several
            else [in_numbers.card()]
        ),
    ]
