"""The questions of an import. Those that the files answer are tucked away, for corrections."""

from collections.abc import Callable
from typing import Any

from dash import html

from heatdash.importing import summary
from heatdash.importing.geometry import COMMON_SCREENS, Setup
from heatdash.importing.preview import likely_size
from heatdash.importing.questions import QUESTIONS
from heatdash.importing.review import Review
from heatdash.importing.settings import PLACEMENTS
from heatdash.readers.recording import MILLISECONDS
from heatdash.web import controls
from heatdash.web.data import answers, fields
from heatdash.web.data.answers import NONE, key
from heatdash.web.data.fields import Fields, choose, hint, pressed
from heatdash.web.data.session import session_of
from heatdash.web.markup import attributes
from heatdash.web.panels import Content, panel
from heatdash.web.view import View

_USUAL_SCREENS = ((1024, 768), (1280, 1024), (1680, 1050), (1920, 1080))
_COLUMN_ROLES = {
    "x": "Gaze x",
    "y": "Gaze y",
    "participant": "Participant",
    "stimulus": "Image",
    "trial": "Trial",
    "time": "Time",
    "duration": "Duration",
}
_COLUMN_MEANINGS = {
    "kind": ("Each row is", {"samples": "A sample", "fixations": "A fixation"}),
    "time_unit": ("Time in", {unit: unit.replace("us", "µs") for unit in MILLISECONDS}),
    "unit": ("Gaze in", {"px": "Pixels", "normalised": "Fractions, 0 to 1"}),
    "frame": ("Relative to", {"screen": "The screen", "image": "The image"}),
    "origin": ("From the", {"top-left": "Top left", "bottom-left": "Bottom left"}),
}


@panel(
    "data.questions",
    "What the files do not say",
    "Answers fill in what the exports leave open, and are kept for participants who come later. "
    "The preview follows each one, so a wrong answer shows as gaze that misses the image.",
)
def questions(view: View) -> Content:
    review, typed = session_of(view).review, Fields(answers.given(view))
    is_open = {question.topic: question.is_open for question in review.questions}

    def block(topic: str) -> html.Div | None:
        if not (children := _CONTROLS[topic](review, typed)):
            return None
        badge = html.Span("Needed", className="needed") if is_open.get(topic) else None
        return html.Div(
            [html.H3([QUESTIONS[topic], badge]), *children],
            className="question",
            role="group",
            id=f"question-{topic}",
            **attributes(aria_label=QUESTIONS[topic]),
        )

    if not is_open and not review.segmentations:
        return Content(lead="Nothing, so far.")
    others = [block(topic) for topic in QUESTIONS if topic not in {*is_open, "mapping", "kind"}]
    corrections = html.Details(
        [html.Summary("Correct what was understood"), *others], id="corrections"
    )
    return Content(
        lead="" if is_open else "Nothing: the files say all that is needed.",
        body=[
            html.Div([block(topic) for topic in is_open]),
            corrections if review.segmentations else None,
        ],
    )


def _setup(review: Review) -> Setup | None:
    """A setup that the answers bear on: the first in screen coordinates."""
    setups = [*(setup for _, setup in review.arriving), *(s.setup for s in review.trials)]
    return next((setup for setup in setups if setup.frame == "screen"), None)


def _mapping(review: Review, typed: Fields) -> list[Any]:
    table = next(table for table in review.inputs.tables if table.holds_gaze(review.settings))
    mapping = review.settings.mapping or table.guess
    values = mapping.model_dump() if mapping else {}
    for role in (*_COLUMN_ROLES, *_COLUMN_MEANINGS):
        if not mapping and (given := typed.typed.get(key("mapping", role))):
            values[role] = given[0]
    columns = {name: name for name in table.examples}
    named = [
        choose(
            key("mapping", role),
            label,
            columns,
            values.get(role),
            "" if role in ("x", "y") else "None",
            140,
        )
        for role, label in _COLUMN_ROLES.items()
    ]
    meant = [
        choose(
            key("mapping", role),
            label,
            options,
            values.get(role, "ms" if role == "time_unit" else next(iter(options))),
            "",
            140,
        )
        for role, (label, options) in _COLUMN_MEANINGS.items()
    ]
    return [hint(f"In {table.name}"), html.Div([*named, *meant], className="pairs")]


def _kind(review: Review, typed: Fields) -> list[Any]:
    options = {"samples": "Samples", "fixations": "The tracker’s fixations"}
    return [
        _choices("kind", options, review.settings.kind),
        hint("Files without them are left out."),
    ]


def _stimulus(review: Review, typed: Fields) -> list[Any]:
    is_named = all(found.names_stimuli for found in review.segmentations.values())
    options, none = summary.stimulus_sources(review), "As the files say" if is_named else ""
    return [choose(key("stimulus_from"), "Named by", options, review.settings.stimulus_from, none)]


def _participant(review: Review, typed: Fields) -> list[Any]:
    settings = review.settings
    from_name = all(file.metadata.participant_from_name for file in review.segmentations)
    usual = "The file or its folder" if from_name else "As the files say"
    options = summary.participant_sources(review)
    parts = {str(number): f"Part {number}" for number in range(1, 7)}
    part = str(settings.participant_part or "")
    return [
        controls.row(
            choose(
                key("participant_from"), "Named by", options, settings.participant_from, usual, 190
            ),
            choose(key("participant_part"), "Use", parts, part, "The whole name", 130),
        )
    ]


def _messages(review: Review, typed: Fields) -> list[Any]:
    settings, kinds = review.settings, summary.message_kinds(review)
    options = {kind: f"{kind} ({count:,}×)" for kind, count in kinds.items()}
    if not options:
        return []
    return [
        choose(
            key("start_message"),
            "Starts at",
            options,
            settings.start_message,
            "Where the file begins one",
        ),
        choose(
            key("end_message"), "Ends at", options, settings.end_message, "Where the file ends it"
        ),
    ]


def _screen(review: Review, typed: Fields) -> list[Any]:
    if not (setup := _setup(review)):
        return []
    size = review.settings.screen_px or setup.screen_px
    images = [review.size_of(name) for name in review.images]
    offered = {likely_size(review), *_USUAL_SCREENS, *(set(images) & set(COMMON_SCREENS))}
    choices = [
        pressed("{} × {}".format(*one), fields.setting("screen_px", one), one == size)
        for one in sorted(offered)
    ]
    return [
        controls.row(*choices),
        controls.row(*typed.numbers("screen_px", ["Width", "Height"], size)),
    ]


def _image_size(review: Review, typed: Fields) -> list[Any]:
    if not any(question.topic == "image_px" for question in review.questions):
        return []
    size = typed.numbers("image_px", ["Width", "Height"], review.settings.image_px)
    return [controls.row(*size), hint("Or drop the image on this page.")]


def _placement(review: Review, typed: Fields) -> list[Any]:
    if not (setup := _setup(review)):
        return []
    settings, field = review.settings, key("placement")
    name = next(iter(review.images or review.stimuli))
    place = settings.rectangle or setup.place(review.size_of(name))
    choices = [
        pressed(
            label,
            {field: way} | (fields.setting("rectangle", place) if way == "rectangle" else {}),
            settings.placement == way,
        )
        for way, label in PLACEMENTS.items()
    ]
    if review.segmentations and all(file.metadata.rectangles for file in review.segmentations):
        choices.insert(0, pressed("As the files say", {field: NONE}, settings.placement is None))
    rectangle = typed.numbers("rectangle", ["Left", "Top", "Width", "Height"], settings.rectangle)
    return [
        controls.row(*choices),
        controls.row(*rectangle) if settings.placement == "rectangle" else None,
    ]


def _distance(review: Review, typed: Fields) -> list[Any]:
    if not (setup := _setup(review)):
        return []
    settings = review.settings
    distance = settings.distance_cm or (setup.distance_mm and setup.distance_mm / 10)
    width = settings.screen_width_cm or (setup.screen_width_mm and setup.screen_width_mm / 10)
    return [
        controls.row(
            typed.number(key("distance_cm"), "Eye to screen, cm", distance),
            typed.number(key("screen_width_cm"), "Screen width, cm", width),
        ),
        hint(
            "Optional. It gives degrees of visual angle; without it, 1° is 3% of an image’s width."
        ),
    ]


def _eye(review: Review, typed: Fields) -> list[Any]:
    if not any("eye" in file.not_stated for file in review.segmentations):
        return []
    options = {"both": "Both, averaged", "left": "Left", "right": "Right"}
    return [_choices("eye", options, review.settings.eye)]


def _choices(field: str, options: dict[str, str], value: str | None) -> html.Div:
    return controls.row(
        *(
            pressed(label, {key(field): option}, option == value)
            for option, label in options.items()
        )
    )


_CONTROLS: dict[str, Callable[[Review, Fields], list[Any]]] = {
    "mapping": _mapping,
    "kind": _kind,
    "stimulus_from": _stimulus,
    "start_message": _messages,
    "screen_px": _screen,
    "image_px": _image_size,
    "placement": _placement,
    "participant_from": _participant,
    "distance_cm": _distance,
    "eye": _eye,
}
