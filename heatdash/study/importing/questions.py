"""What an import has to ask, and what it has to tell."""

from dataclasses import dataclass

from heatdash.words import listed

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
    """Something that the files do not say. Its topic is the field of the plan that answers it.

    An open one must be answered before saving. The others have an answer or a safe default.
    """

    topic: str
    is_open: bool = False

    @property
    def text(self) -> str:
        return QUESTIONS[self.topic]


@dataclass(frozen=True)
class Notice:
    """Something left out or left unmatched, with every name that it concerns."""

    text: str
    names: tuple[str, ...] = ()
    blocks: bool = False

    @property
    def in_full(self) -> str:
        return f"{self.text}: {', '.join(self.names)}" if self.names else self.text

    def __str__(self) -> str:
        return f"{self.text}: {listed(self.names)}" if self.names else self.text
