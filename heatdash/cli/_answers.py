"""An import's questions and answers, as they are worded and typed in a terminal."""

import re
from typing import Any

import typer

from heatdash.cli._terminal import printable
from heatdash.errors import HeatdashError
from heatdash.importing import summary
from heatdash.importing.preview import likely_size
from heatdash.importing.questions import QUESTIONS
from heatdash.importing.review import Review
from heatdash.importing.settings import FILE_NAME, FOLDER_NAME, MESSAGE, ONE_IMAGE, ImportSettings

_OPTIONS = {
    "mapping": "--column x=NAME --column y=NAME",
    "kind": "--use",
    "stimulus_from": "--stimulus-from",
    "start_message": "--start-message",
    "screen_px": "--screen",
    "image_px": "--image-size",
    "placement": "--placement",
}
_SHORTHANDS = {"file": FILE_NAME, "folder": FOLDER_NAME, "message": MESSAGE, "none": ONE_IMAGE}


def parsed(topic: str, text: str) -> dict[str, Any]:
    """An answer as it is typed, in the terms of the settings."""
    if topic in ("screen_px", "image_px"):
        if size := re.fullmatch(r"\s*(\d+)\s*[x×*,]\s*(\d+)\s*", text, re.IGNORECASE):
            return {topic: size.groups()}
        raise HeatdashError(f"“{text}” is not a size. Write it as 1920x1080.")
    if topic == "placement" and text.count(",") == 3:
        return {"placement": "rectangle", "rectangle": text.split(",")}
    return {topic: _SHORTHANDS.get(text, text) if topic.endswith("_from") else text}


def pairs(texts: list[str] | None) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise HeatdashError(f"“{text}” needs an equals sign, as in x=GazeX.")
    return dict(text.split("=", 1) for text in texts or ())


def _choices(review: Review, topic: str) -> str:

    if topic in ("screen_px", "image_px"):
        return "such as {}x{}".format(*likely_size(review))
    if topic == "stimulus_from":
        short = {long: word for word, long in _SHORTHANDS.items()}
        return "one of: " + ", ".join(short.get(s, s) for s in summary.stimulus_sources(review))
    if topic == "start_message":
        return "such as: " + ", ".join(
            f"“{kind}”" for kind in [*summary.message_kinds(review)][:15]
        )
    return {
        "placement": "one of: fit, stretch, actual, LEFT,TOP,WIDTH,HEIGHT",
        "kind": "samples or fixations",
        "mapping": "and likewise for time, participant and stimulus",
    }[topic]


def ask(review: Review, topic: str) -> ImportSettings:

    while True:
        text = typer.prompt(printable(f"{QUESTIONS[topic]} ({_choices(review, topic)})"))
        try:
            return review.settings.answered(parsed(topic, text))
        except HeatdashError as error:
            print(error)


def remedies(review: Review) -> str:
    return "\n".join(
        f"{question.text} Give {_OPTIONS[question.topic]}, {_choices(review, question.topic)}."
        for question in review.questions
        if question.is_open
    )
