"""What every correction is, and the study that is being corrected."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from heatdash.corrections.viewing import Viewings
from heatdash.errors import HeatdashError, require_choice
from heatdash.study.model import Study
from heatdash.words import listed

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Mask = NDArray[np.bool_]

_WORDED = {"at": "cut", "screen_px": "screen size", "cross_px": "place of the cross"}


class Stage(IntEnum):
    """Corrections are applied by stage, and within a stage in the order in which they were made."""

    RECORDING = 0
    EYE = 1
    GEOMETRY = 2
    DRIFT = 3
    TABLES = 4


@dataclass
class Draft:
    """A study on its way. Gaze is moved only once, by `finished`.

    Attributes
    ----------
    methods
        Sentences for a paper, by subject.
    is_new
        The correction at hand is being made, so all that it names must be there. An older one
        passes over what has since gone.
    place, replaced
        Places in the record: of the one at hand, and of each person's latest new recording.
    """

    study: Study
    methods: dict[str, str] = field(default_factory=dict)
    is_new: bool = False
    place: int = 0
    replaced: dict[str, int] = field(default_factory=dict)

    @cached_property
    def viewings(self) -> Viewings:
        return Viewings(self.study)

    def change(self, **parts: Any) -> None:
        self.study = replace(self.study, **parts)

    def require(self, noun: str, names: Iterable[str], known: Collection[str]) -> None:
        for name in names if self.is_new else ():
            require_choice(noun, name, known)

    def trials_of(
        self, participants: Collection[str] | None, images: Collection[str] | None
    ) -> Mask:
        """None stands for all."""
        study, chosen = self.study, np.ones(len(self.study.trials), bool)
        self.require("participant", participants or (), study.participants.index)
        self.require("image", images or (), study.stimuli)
        for column, names in (("participant", participants), ("stimulus", images)):
            if names is not None:
                chosen &= study.trials[column].isin(names).to_numpy()
        if not chosen.any():
            raise HeatdashError("The study has no such trials.")
        return chosen

    def finished(self) -> Study:
        return self.viewings.applied(self.study) if "viewings" in vars(self) else self.study


class Correction(BaseModel):
    """One entry of the record. A subclass has a `kind` of its own, by which it is read back."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )
    stage: ClassVar[Stage] = Stage.TABLES

    id: str = Field(default_factory=lambda: uuid4().hex[:12])
    summary: str = ""  # of when it was made, to name it by should it no longer fit

    @classmethod
    def of(cls, **answers: Any) -> Self:
        """From what a user gave."""
        try:
            return cls(**answers)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            subject = _WORDED.get(name) or re.sub(r"_(cm|ms|deg(_s)?)$", "", name).replace("_", " ")
            if first["type"] == "missing" or first["input"] in (None, ""):
                raise HeatdashError(f"Give the {subject}.") from None
            given = str(first["input"])[:80]
            raise HeatdashError(f"The {subject} cannot be “{given}”. {first['msg']}.") from None

    def prepared(self, draft: Draft) -> Self:
        """With what it has to remember of the study as it is now, before it is first applied."""
        return self

    def apply(self, draft: Draft) -> str:
        """Returns what it did. One that raises has left the draft as it was."""
        raise NotImplementedError

    def without(self, participant: str) -> Self | None:
        """With nothing of a person who is erased; None if it was only about them."""
        return self


class OfParticipants(Correction):
    """A correction of everybody, or only of those named."""

    participants: tuple[str, ...] | None = None

    def without(self, participant: str) -> Self | None:
        if self.participants is None:
            return self
        others = tuple(name for name in self.participants if name != participant)
        return self.model_copy(update={"participants": others}) if others else None

    @property
    def for_whom(self) -> str:
        return "" if self.participants is None else f" for {listed(self.participants, 4)}"
