"""What an import has understood, in words, and the choices for what it has not."""

from collections.abc import Iterable

from heatdash.importing import messages, names
from heatdash.importing.geometry import Setup
from heatdash.importing.history import History
from heatdash.importing.review import Review
from heatdash.importing.settings import (
    ANSWERS,
    FILE_NAME,
    FOLDER_NAME,
    MESSAGE,
    ONE_IMAGE,
    PLACEMENTS,
    RECTANGLE,
    ImportSettings,
)
from heatdash.words import counted, listed


def understood(review: Review) -> dict[str, str]:
    """A line for each thing that is known. What is unknown has none."""
    files = list(dict.fromkeys(shown.trial.file for shown in review.trials))
    setups = list(dict.fromkeys(shown.setup for shown in review.trials))
    people = list(dict.fromkeys(shown.trial.participant for shown in review.trials))
    rows = sum(len(shown.trial) for shown in review.trials)
    outside = sum(found.rows for found in review.segmentations.values()) - rows
    with_image = sum(bool(stimulus.path) for stimulus in review.stimuli.values())
    rates = _distinct(f"{file.metadata.rate_hz:.0f} Hz" for file in files if file.metadata.rate_hz)
    formats = _distinct(file.metadata.format for file in files)
    lines = {
        "Format": files and f"{formats} ({counted(len(files), 'file')})",
        "Participants": people and f"{len(people):,}: {listed(people, 6)}",
        "Trials": rows
        and f"{len(review.trials):,}, with {counted(rows, review.kind[:-1])}"
        + (f" at {rates}" if rates and review.kind == "samples" else "")
        + (f"; {outside:,} left out" if outside > 0 else ""),
        "Trial length": _lengths(review),
        "Images": review.stimuli and f"{with_image:,} of {len(review.stimuli):,} found",
        "Screen": _distinct("{} × {} px".format(*s.screen_px) for s in setups if s.screen_px),
        "Image on screen": _distinct(map(_placement, setups)),
        "Distance": _distinct(
            f"{s.distance_mm / 10:.3g} cm from a screen {s.screen_width_mm / 10:.3g} cm wide"
            for s in setups
            if s.distance_mm and s.screen_width_mm
        ),
        "Factors": listed([*review.tables.design, *review.settings.trial_factors]),
        "Attributes": listed(review.tables.participants),
    }
    return {label: str(text) for label, text in lines.items() if text}


def settings_used(history: History, trials: int) -> dict[str, str]:
    """The answers that a study of so many trials was imported with, and where they differ."""
    batches, lines = history.batches(trials), {}
    for field, heading in ANSWERS.items():
        if len({settings.worded(field) for settings, _ in batches}) > 1:
            lines[heading] = "; ".join(
                f"{used.worded(field) or 'None'} for {'the next' if rows.start else 'the first'} "
                + counted(len(rows), "trial")
                if rows
                else f"{used.worded(field) or 'None'} for images that came later"
                for used, rows in batches
            )
        elif history.settings.worded(field) != ImportSettings().worded(field):
            lines[heading] = history.settings.worded(field)
    return lines


def columns(review: Review) -> dict[str, tuple[str, ...]]:
    """The exports' other columns, each with a few of its values."""
    found: dict[str, tuple[str, ...]] = {}
    for file in review.inputs.gaze:
        found = dict(file.metadata.candidates) | found
    return {name: found.get(name, ()) for name in (*found, *review.settings.columns)}


def stimulus_sources(review: Review) -> dict[str, str]:
    """The answers to `stimulus_from`, each with its wording."""
    return {
        **_worded_columns(review),
        **({MESSAGE: "The message that starts the trial"} if message_kinds(review) else {}),
        FILE_NAME: "The name of the export file",
        ONE_IMAGE: "Nothing: all trials are on one image",
    }


def participant_sources(review: Review) -> dict[str, str]:
    return {
        FILE_NAME: "The name of the export file",
        FOLDER_NAME: "The name of its folder",
        **_worded_columns(review),
    }


def message_kinds(review: Review) -> dict[str, int]:
    return messages.kinds(
        text for file in review.inputs.gaze[:5] for text in file.metadata.messages["text"].tolist()
    )


def _worded_columns(review: Review) -> dict[str, str]:
    """Those whose values name the images come first."""
    images = names.NameIndex(image.name for image in review.inputs.images)
    found = sorted(columns(review).items(), key=lambda item: not any(map(images.find, item[1])))
    return {
        name: f"Column {name} ({', '.join(values[:3])[:60]})" if values else f"Column {name}"
        for name, values in found
    }


def _lengths(review: Review) -> str:
    """An odd length is the sign of a missing start or end message."""
    seconds = sorted(s.trial.length_ms / 1000 for s in review.trials if s.trial.length_ms)
    if not seconds:
        return ""
    shortest, usual, longest = (f"{seconds[at]:,.1f}" for at in (0, len(seconds) // 2, -1))
    return f"{usual} s" + (f" (from {shortest} to {longest} s)" if shortest != longest else "")


def _placement(setup: Setup) -> str:
    if setup.frame == "image":
        return "Gaze is given on the image itself"
    if setup.rectangle:
        return RECTANGLE.format(*setup.rectangle)
    return PLACEMENTS[setup.placement] if setup.placement else ""


def _distinct(texts: Iterable[str]) -> str:
    return listed(dict.fromkeys(filter(None, texts)), 3, "; ")
