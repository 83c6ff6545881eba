"""What an import has to ask."""

from dataclasses import dataclass

from heatdash.importing.contents import Contents
from heatdash.importing.inputs import GazeFile
from heatdash.importing.settings import MESSAGE

_ONSET_MS = 100
QUESTIONS = {
    "mapping": "Which column holds what?",
    "kind": "Some files hold samples and others only fixations. Which should be used?",
    "stimulus_from": "What names the image in each trial?",
    "start_message": "Which message starts a trial?",
    "screen_px": "How many pixels did the screen have?",
    "image_px": "How many pixels did the image have?",
    "placement": "Where did the image sit on the screen?",
    "participant_from": "What names the participant?",
    "distance_cm": "How far away was the screen, and how wide?",
    "eye": "Which eye?",
}


@dataclass(frozen=True)
class Question:
    """Something that the files do not say. Its topic is the field of the settings that answers it.

    An open one must be answered before saving. The others have an answer or a safe default.
    """

    topic: str
    is_open: bool = False

    @property
    def text(self) -> str:
        return QUESTIONS[self.topic]


def questions_of(contents: Contents) -> list[Question]:
    """What the files leave open. A question stays in the list once it is answered."""
    is_open = _on_reading(contents) | _on_geometry(contents) | _optional(contents)
    return [Question(topic, is_open[topic]) for topic in QUESTIONS if topic in is_open]


def _on_reading(contents: Contents) -> dict[str, bool]:
    settings, inputs, is_open = contents.settings, contents.inputs, {}
    if tables := [table for table in inputs.tables if table.holds_gaze(settings)]:
        is_open["mapping"] = not (settings.mapping or all(table.guess for table in tables))
    if not contents.existing and len({"samples" in file.kinds for file in inputs.gaze}) > 1:
        is_open["kind"] = settings.kind is None
    if unnamed := [
        file for file, found in contents.segmentations.items() if not found.names_stimuli
    ]:
        has_choices = len(inputs.images) > 1 or any(
            file.metadata.candidates or len(file.metadata.messages) for file in unnamed
        )
        is_open["stimulus_from"] = has_choices and settings.stimulus_from is None
    by_message = settings.stimulus_from == MESSAGE
    if by_message or any(_leaves_onset_open(contents, file) for file in contents.segmentations):
        is_open["start_message"] = by_message and not settings.start_message
    return is_open


def _on_geometry(contents: Contents) -> dict[str, bool]:
    settings, is_open = contents.settings, {}
    placed = {(shown.setup, shown.stimulus) for shown in contents.trials}
    placed |= {(setup, group.stimulus) for group, setup in contents.arriving}
    lacks_screen = any(setup.needs_screen and not setup.screen_px for setup, _ in placed)
    if lacks_screen or (settings.screen_px and "screen_px" not in contents.overruled):
        is_open["screen_px"] = lacks_screen
    if any(
        (setup.frame, setup.unit) == ("image", "px")
        and name not in contents.stored_stimuli
        and name not in contents.images
        for setup, name in placed
    ):
        is_open["image_px"] = settings.image_px is None
    in_doubt = any(
        contents.stimuli[name].path and setup.is_in_doubt(contents.size_of(name))
        for setup, name in placed
    )
    if in_doubt or (settings.placement and "placement" not in contents.overruled):
        is_open["placement"] = settings.placement is None
    if settings.placement == "rectangle" and not settings.rectangle:
        is_open["placement"] = True
    return is_open


def _optional(contents: Contents) -> dict[str, bool]:
    files = contents.segmentations
    applies = {
        "participant_from": any(file.metadata.participant_from_name for file in files),
        "distance_cm": any(
            "geometry" in f.not_stated and f.metadata.frame == "screen" for f in files
        ),
        "eye": any("eye" in file.not_stated for file in files),
    }
    return {topic: False for topic in applies if applies[topic]}


def _leaves_onset_open(contents: Contents, file: GazeFile) -> bool:
    """Recording often starts before the image shows, and only a message can tell when."""
    said, trials = file.metadata.messages, contents.segmentations[file].trials
    if not len(said) or file.metadata.rectangles:
        return False
    if contents.settings.start_message or not trials or not trials[0].stimulus:
        return True
    at_start = said["text"][(said["time_ms"] - trials[0].start_ms).abs() < _ONSET_MS]
    return not any(trials[0].stimulus in text for text in at_start)
