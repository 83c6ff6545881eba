"""How does each person look?"""

from typing import Any
from urllib.parse import unquote

from heatdash.analyses.strategies import keeping, methods, sentences
from heatdash.analyses.strategies.figures import models as figures
from heatdash.analyses.strategies.models import Models, Person
from heatdash.hmm.storage import to_json
from heatdash.web import controls
from heatdash.web.actions import Download, action
from heatdash.web.panels import Content, panel
from heatdash.web.strategies import state
from heatdash.web.view import View
from heatdash.words import counted

_IN_A_GALLERY = 80
_PAGE = "strategies.gallery"


def _person(view: View, models: Models) -> Person:
    """The chosen person, or else the one whose map is selected on the other pages."""
    layout = state.layout(view, models.scanpaths)
    names = list(models.on(layout))
    linked = unquote(view.text("map").partition("/")[0])
    return models.person(
        view.choice(state.PERSON, names, linked if linked in names else None), layout
    )


@panel(
    "strategies.person",
    "One person",
    "A hidden Markov model sums up a person’s fixations as a few regions and the chances of moving "
    "between them. Each fixation has the colour of its likeliest region; the number of regions is "
    "the one with the most evidence.",
)
def person(view: View) -> Content:
    models = state.models(view)
    shown = _person(view, models)
    names = list(models.on(shown.layout))
    return Content(
        controls=[controls.select(state.PERSON, "Person", names, shown.name, 110)],
        lead=sentences.of_person(shown),
        figure=figures.person_figure(shown),
        table=figures.person_table(shown),
        notes=[f"{sentences.sufficiency(shown.hmm)} {sentences.choice_of_regions(shown.hmm)}"],
        code=state.code(view, "hmm", shown.name, shown.layout),
        methods=methods.of_models(models),
    )


@panel(
    "strategies.gallery",
    "Everyone",
    "Each person’s regions, reaching two standard deviations and coloured in the order in which "
    "they tend to be visited. Click a person to see their model.",
)
def gallery(view: View) -> Content:
    models = state.models(view)
    layout = state.layout(view, models.scanpaths)
    hmms = list(models.on(layout).items())
    pages = {
        str(first): f"{first + 1} to {min(first + _IN_A_GALLERY, len(hmms))}"
        for first in range(0, len(hmms), _IN_A_GALLERY)
    }
    first = int(view.choice(_PAGE, pages))
    shown, images = dict(hmms[first : first + _IN_A_GALLERY]), models.scanpaths.layouts[layout]
    return Content(
        controls=[controls.select(_PAGE, "People", pages, str(first), 110)]
        if len(pages) > 1
        else [],
        lead=sentences.of_models(models),
        figure=figures.gallery_figure(shown, layout, images, state.show_person),
        code=state.code(view, "hmms", layout),
        methods=methods.of_models(models),
    )


@panel(
    "strategies.paths",
    "Likeliest paths",
    "The orders of regions with which this person’s trials most often begin. A path’s probability "
    "is the chance of its first region times that of each move.",
)
def paths(view: View) -> Content:
    models = state.models(view)
    shown = _person(view, models)
    return Content(
        table=figures.paths_table(f"{shown.label}’s likeliest paths", shown.paths, shown.layout),
        code=f"{state.code(view, 'hmm', shown.name, shown.layout)}.paths",
        methods=methods.of_models(models),
    )


@action("strategies.download", needs="view")
def download(view: View, values: dict[str, Any]) -> Download:
    found = (
        state.ready(state.groups, view) if values.get("groups") else state.ready(state.models, view)
    )
    text = to_json(keeping.saved_models(view.study, found))
    return Download(f"{view.study.name}-models.json", text.encode())


@panel(
    "strategies.models",
    "All models",
    "The score is the log evidence for a model, and the margin its lead over the next best number "
    "of regions: under 2, the choice is close. “Most tried” marks a model that might use more "
    "regions if allowed.",
)
def all_models(view: View) -> Content:
    models = state.models(view)
    lost = models.scanpaths.off_image
    return Content(
        controls=[controls.action_button("Download models", download)],
        table=figures.models_table(models, state.show_person),
        notes=[f"Left out, as off the image: {counted(lost, 'fixation')}." if lost else ""],
        code=state.code(view, "hmms"),
        methods=methods.of_models(models),
    )


def cards(view: View) -> list[Any]:
    height = state.CARD_HEIGHT
    return [
        person.card(5, height),
        gallery.card(7, height),
        paths.card(4),
        all_models.card(8, "300px"),
    ]
