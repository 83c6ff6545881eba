"""How much data makes a model a description of the person, and not only of the trials."""

from enum import Enum


class Sufficiency(Enum):
    """What a model can be said to describe, by Chan and Hsiao's guidance on the data behind it."""

    GENERAL = "General strategy"  # about 90% overlap with the true model
    ROUGH = "Rough general strategy"  # about 80%
    THESE_IMAGES = "These images only"

    @classmethod
    def of(cls, trials: int, fixations: int) -> "Sufficiency":
        for sufficiency, (least_trials, least_fixations) in GUIDANCE.items():
            if trials >= least_trials and fixations >= least_fixations:
                return sufficiency
        return cls.THESE_IMAGES


GUIDANCE = {Sufficiency.GENERAL: (25, 250), Sufficiency.ROUGH: (10, 150)}  # trials, fixations
