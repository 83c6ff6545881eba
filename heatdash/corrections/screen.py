"""Other answers about the screen, the image's place, the viewing geometry and the eye."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from heatdash.corrections.base import Draft, Mask, OfParticipants, Stage
from heatdash.corrections.viewing import Viewing
from heatdash.errors import HeatdashError
from heatdash.importing.settings import (
    ANSWERS,
    ImportSettings,
    Length,
    Pixels,
    Placement,
    Position,
)
from heatdash.readers.recording import Eye, Rectangle
from heatdash.study.model import EyeGaze
from heatdash.study.splicing import gaze_of_eye, setups_of, spliced_gaze
from heatdash.words import counted, listed

NO_SCREEN = (
    "This gaze was stored in its images’ pixels without its screen, as plain folders and studies "
    "of heatdash 0.1 are. The image can still be moved, resized and flipped, and given a width and "
    "a distance. To change the screen, import the exports again."
)
ONE_EYE = (
    "This study holds the gaze of one eye, or of both as one point. If the exports have each eye, "
    "import them again."
)
EYES = {"both": "both eyes", "left": "the left eye", "right": "the right eye"}

_IN_SETUP = {
    "screen_px": ("screen_px",),
    "placement": ("placement", "rectangle"),
    "flip_x": ("flip_x",),
    "flip_y": ("flip_y",),
    "screen_width_cm": ("screen_width_mm",),
    "distance_cm": ("distance_mm",),
}

Centimetres = Annotated[float, Field(ge=2, le=2000)]


class ChangeScreen(OfParticipants):
    """The answers of `ImportSettings`. None leaves one as it is.

    `replaces` are the answers that these were given in place of. Trials that are added later with
    other answers, as from a second lab, keep theirs.
    """

    kind: Literal["screen"] = "screen"
    stage = Stage.GEOMETRY

    images: tuple[str, ...] | None = None
    screen_px: tuple[Pixels, Pixels] | None = None
    placement: Placement | None = None
    rectangle: tuple[Position, Position, Length, Length] | None = None
    flip_x: bool | None = None
    flip_y: bool | None = None
    screen_width_cm: Centimetres | None = None
    image_width_cm: Centimetres | None = None
    distance_cm: Annotated[float, Field(ge=5, le=2000)] | None = None
    replaces: tuple[str, ...] = ()

    def prepared(self, draft: Draft) -> Self:
        if self.rectangle and self.placement not in (None, "rectangle"):
            raise HeatdashError("Give a placement or a rectangle, and not both.")
        if self.placement == "rectangle" and not self.rectangle:
            raise HeatdashError("Give the rectangle: its left, top, width and height.")
        if self.screen_width_cm and self.image_width_cm:
            raise HeatdashError("Give the width of the screen or of the image, and not both.")
        own = self.model_copy(update={"placement": "rectangle"} if self.rectangle else {})
        if not own._given and not own.image_width_cm:
            raise HeatdashError("Give at least one answer to change.")
        viewings = draft.viewings.among(draft.trials_of(self.participants, self.images))
        return own.model_copy(update={"replaces": tuple(sorted(set(map(own._imported, viewings))))})

    def apply(self, draft: Draft) -> str:
        viewings = draft.viewings
        trials = draft.trials_of(self.participants, self.images)
        trials &= viewings.where(lambda viewing: self._imported(viewing) in self.replaces)
        if not trials.any():
            raise HeatdashError("Its trials have since been given other answers.")
        for viewing in viewings.among(trials):
            self._require_enough(self._changed(viewing))
        viewings.change(trials, self._changed)
        if self.screen_px or self.placement:
            viewings.resize_blanks(trials)
        on = "" if self.images is None else f" on {listed(self.images, 3)}"
        draft.methods["screen"] = "The geometry of the display was corrected after import."
        return f"Corrected the display{self.for_whom}{on} ({self._worded()})"

    @property
    def _given(self) -> dict[str, Any]:
        return {name: its for name in _IN_SETUP if (its := getattr(self, name)) is not None}

    def _imported(self, viewing: Viewing) -> str:
        parts = (
            getattr(viewing.imported, part) for name in self._given for part in _IN_SETUP[name]
        )
        return repr([tuple(part) if isinstance(part, tuple) else part for part in parts])

    def _changed(self, viewing: Viewing) -> Viewing:
        for name, answer in self._given.items():
            if name == "placement":
                viewing = self._placed(viewing)
            else:
                value = 10 * answer if name.endswith("_cm") else answer
                viewing = viewing.changed(**{_IN_SETUP[name][0]: value})
        if self.screen_width_cm or self.image_width_cm:
            return viewing._replace(image_width_mm=self.image_width_cm and 10 * self.image_width_cm)
        return viewing

    def _placed(self, viewing: Viewing) -> Viewing:
        rectangle = Rectangle(*self.rectangle) if self.rectangle else None
        if rectangle and viewing.setup.frame == "image":
            return viewing._replace(rectangle=rectangle)
        return viewing.changed(placement=self.placement, rectangle=rectangle)

    def _require_enough(self, viewing: Viewing) -> None:
        setup, on_screen = viewing.setup, self.placement not in (None, "rectangle")
        if viewing.lacks_screen and (self.screen_px or self.screen_width_cm or on_screen):
            raise HeatdashError(NO_SCREEN)
        if (on_screen or self.screen_width_cm) and not setup.screen_px:
            raise HeatdashError("Give the screen’s size in pixels too.")
        if (self.screen_width_cm or self.image_width_cm) and not setup.distance_mm:
            raise HeatdashError("Give the viewing distance too.")
        has_width = viewing.image_width_mm or (setup.screen_px and setup.screen_width_mm)
        if self.distance_cm and not has_width:
            subject = "screen" if setup.screen_px else "image"
            raise HeatdashError(f"Give the width of the {subject} too.")

    def _worded(self) -> str:
        settings = ImportSettings(**self._given, rectangle=self.rectangle)
        parts = [f"{ANSWERS[name]}: {settings.worded(name) or 'no'}" for name in self._given]
        parts += [f"image width: {self.image_width_cm:g} cm"] if self.image_width_cm else []
        return "; ".join(parts).lower()


class ChangeEye(OfParticipants):
    """`replaces` are the eyes that were imported, as in `ChangeScreen`."""

    kind: Literal["eye"] = "eye"
    stage = Stage.EYE

    eye: Eye
    replaces: tuple[Eye, ...] = ()

    def prepared(self, draft: Draft) -> Self:
        stored = setups_of(draft.study)[self._binocular(draft)]
        return self.model_copy(update={"replaces": tuple(sorted(set(stored["eye"])))})

    def apply(self, draft: Draft) -> str:
        study, setups = draft.study, setups_of(draft.study)
        trials = self._binocular(draft) & setups["eye"].isin(self.replaces).to_numpy()
        old, new = gaze_of_eye(study, None), gaze_of_eye(study, self.eye)
        if not trials.all():
            runs = np.split(np.arange(len(trials)), np.flatnonzero(np.diff(trials)) + 1)
            pieces = [(new if trials[run[0]] else old, run) for run in runs]
            new = EyeGaze(*(spliced_gaze([(its[k], run) for its, run in pieces]) for k in (0, 1)))
        used = setups.get("used", setups["eye"]).mask(trials, self.eye)
        draft.change(samples=new.samples, fixations=new.fixations, setups=setups.assign(used=used))
        draft.methods["eye"] = _eyes_used(draft)
        unchanged = (draft.trials_of(self.participants, None) & ~trials).sum()
        rest = f", except in {counted(unchanged, 'trial')} stored otherwise" if unchanged else ""
        return f"Used {EYES[self.eye]}{self.for_whom}{rest}"

    def _binocular(self, draft: Draft) -> Mask:
        trials = draft.trials_of(self.participants, None)
        trials &= setups_of(draft.study)["binocular"].to_numpy()
        if not trials.any():
            raise HeatdashError(ONE_EYE)
        return trials


def _eyes_used(draft: Draft) -> str:
    setups = setups_of(draft.study).query("binocular")
    people = draft.study.trials["participant"][setups.index].groupby(setups["used"]).nunique()
    parts = [f"{EYES[eye]} for {counted(count, 'participant')}" for eye, count in people.items()]
    return f"Of binocular recordings, the gaze used was that of {', and of '.join(parts)}."
