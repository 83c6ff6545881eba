"""How each trial was shown, as imported and as corrected, and the move of gaze between the two."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.core.arrays import Floats
from heatdash.gaze.angles import pixels_per_degree
from heatdash.importing.geometry import Setup, Size, Transform
from heatdash.importing.retained import setup_from_json
from heatdash.readers.recording import Rectangle
from heatdash.study.model import TRIAL_KEYS, Gaze, Stimulus, Study
from heatdash.study.splicing import setups_of

_ON_THE_IMAGE = Setup("px", "top-left", "image", None, None, None, False, False, None, None)


class Viewing(NamedTuple):
    """Where the gaze came in an image's own pixels, that image stands in for the screen.

    Attributes
    ----------
    rectangle
        Where the image really was on such a stand-in.
    """

    imported: Setup
    setup: Setup
    rectangle: Rectangle | None = None
    image_width_mm: float | None = None

    @property
    def screen_px(self) -> Size | None:
        return self.setup.screen_px if self.setup.frame == "screen" else None

    @property
    def lacks_screen(self) -> bool:
        """As in plain folders, and in studies stored before format 3."""
        return self.imported.frame == "image" and not self.imported.screen_px

    def changed(self, **parts: Any) -> "Viewing":
        return self._replace(setup=self.setup._replace(**parts))

    def place(self, image: Size) -> Rectangle:
        if self.setup.frame == "screen":
            return self.setup.place(image)
        return self.rectangle or Rectangle(0, 0, *image)

    def centre(self, image: Size) -> tuple[float, float]:
        """Of the screen, or else of the image."""
        area = Rectangle(0, 0, *self.screen_px) if self.screen_px else self.place(image)
        return area.x + area.width / 2, area.y + area.height / 2

    def to_screen(self, stored: Size, image: Size) -> Transform:
        """From gaze as it was stored, on an image of that size."""
        return self.imported.to_image(stored).inverse().then(self.setup.to_screen(image))

    def onto_image(self, image: Size) -> Transform:
        left, top, width, height = self.place(image)
        x, y = image[0] / width, image[1] / height
        return Transform(x, -left * x, y, -top * y)

    def pixels_per_degree(self, image: Size) -> float:
        """In the image's pixels; NaN where it is unknown."""
        if self.image_width_mm and self.setup.distance_mm:
            return pixels_per_degree(image[0], self.image_width_mm, self.setup.distance_mm)
        zoom = image[0] / self.rectangle.width if self.rectangle else 1
        return zoom * (self.setup.pixels_per_degree(image) or np.nan)


class Viewings:
    """Trials that were shown alike share a `Viewing`, so the work does not grow with their number.

    Attributes
    ----------
    stimuli, shown
        The images, and the sizes at which they are laid out. These differ for a resized copy.
    shifts
        Of each trial, in the screen's pixels. `by_hand` is the part that no rule made.
    """

    def __init__(self, study: Study) -> None:
        self.codes, texts = setups_of(study)["setup"].fillna("").factorize()
        setups = [setup_from_json(text) if text else _ON_THE_IMAGE for text in texts]
        self.distinct = [Viewing(setup, setup) for setup in setups]
        self.image, names = study.trials["stimulus"].factorize()
        self.names: list[str] = list(names)
        self.stored, self.stimuli = study.stimuli, dict(study.stimuli)
        self.shown = {name: _size(stimulus) for name, stimulus in study.stimuli.items()}
        self._keys = study.trials[list(TRIAL_KEYS)]
        self.is_changed = np.zeros(len(self.codes), bool)
        self.shifts, self.by_hand = np.zeros((2, len(self.codes), 2))

    @cached_property
    def trials(self) -> dict[str, list[tuple[int, str, str]]]:
        """Each person's rows, with their images and labels."""
        found = defaultdict(list)
        for row, (who, image, label) in enumerate(self._keys.astype("str").to_numpy().tolist()):
            found[who].append((row, image, label))
        return dict(found)

    def of_trial(self, row: int) -> Viewing:
        return self.distinct[self.codes[row]]

    def among(self, trials: NDArray[np.bool_]) -> list[Viewing]:
        return [self.distinct[code] for code in np.unique(self.codes[trials])]

    def where(self, holds: Callable[[Viewing], bool]) -> NDArray[np.bool_]:
        return np.array([holds(viewing) for viewing in self.distinct])[self.codes]

    def change(self, trials: NDArray[np.bool_], change: Callable[[Viewing], Viewing]) -> None:
        used, places = np.unique(self.codes[trials], return_inverse=True)
        self.codes[trials] = len(self.distinct) + places
        self.distinct += [change(self.distinct[code]) for code in used]
        self.is_changed |= trials

    def resize_blanks(self, trials: NDArray[np.bool_]) -> None:
        """A missing image gets the size that an import would give it."""
        sizes = Counter(_size(one) for one in self.stimuli.values() if one.path)
        for image in np.unique(self.image[trials]):
            name = self.names[image]
            if self.stimuli[name].path:
                continue
            usual = self.distinct[np.bincount(self.codes[self.image == image]).argmax()]
            setup, size = usual.setup, _size(self.stored[name])
            is_placed = setup.frame == "image" or (
                setup.rectangle and not setup.rectangle.is_unscaled
            )
            canvas = setup.canvas(setup.screen_px if size == usual.imported.screen_px else size)
            self.shown[name] = canvas if is_placed or not sizes else sizes.most_common(1)[0][0]
            self.stimuli[name] = Stimulus(name, *self.shown[name])
            self.is_changed |= self.image == image

    def by_trial(self, function: Callable[[Viewing, Size, Size], Any]) -> Floats:
        """`function(viewing, stored size, shown size)`, called once for each distinct case."""
        pairs = [(_size(self.stored[name]), self.shown[name]) for name in self.names]
        of_image, sizes = pd.Series(pairs).factorize()
        cases, places = np.unique(
            self.codes * len(sizes) + of_image[self.image], return_inverse=True
        )
        codes, kinds = np.divmod(cases, len(sizes))
        found = [function(self.distinct[c], *sizes[k]) for c, k in zip(codes, kinds, strict=True)]
        return np.array(found, float)[places]

    def to_screen(self) -> Transform:
        """Of arrays, with a value for each trial. It includes the shifts."""
        unshifted = Transform(*self.by_trial(Viewing.to_screen).T)
        right, down = self.shifts.T
        return unshifted.then(Transform(1, right, 1, down))

    def screen_pixels_per_degree(self) -> Floats:
        """For each trial; NaN where it is unknown."""
        return self._pixels_per_degree() / self._onto_image().scale_x

    def applied(self, study: Study) -> Study:
        is_moved = self.is_changed | self.shifts.any(axis=1)
        if not is_moved.any():
            return study
        moves = np.where(is_moved, self.to_screen().then(self._onto_image()), np.c_[[1, 0, 1, 0]])
        scales = pd.Series(self._pixels_per_degree()).groupby(self.image).median()
        stimuli = dict(self.stimuli)
        for image in np.unique(self.image[self.is_changed]):
            name, scale = self.names[image], float(scales[image])
            stimuli[name] = replace(stimuli[name], pixels_per_degree=scale if scale > 0 else None)
        samples, fixations = (_moved(gaze, moves) for gaze in (study.samples, study.fixations))
        return replace(study, stimuli=stimuli, samples=samples, fixations=fixations)

    def _stretches(self) -> Floats:
        ratios = [np.divide(_size(self.stimuli[name]), self.shown[name]) for name in self.names]
        return np.array(ratios)[self.image].T

    def _onto_image(self) -> Transform:
        onto = Transform(*self.by_trial(lambda viewing, _, size: viewing.onto_image(size)).T)
        x, y = self._stretches()
        return onto.then(Transform(x, 0, y, 0))

    def _pixels_per_degree(self) -> Floats:
        """Where the setup does not tell, the image's stored scale is carried along."""
        told = self.by_trial(lambda viewing, _, size: viewing.pixels_per_degree(size))
        stored = np.array([self.stored[name].pixels_per_degree for name in self.names], float)
        carried = stored[self.image] * np.abs(self.to_screen().then(self._onto_image()).scale_x)
        return np.where(np.isnan(told), carried, told * self._stretches()[0])


def _size(stimulus: Stimulus) -> Size:
    return stimulus.width, stimulus.height


def _moved(gaze: Gaze | None, moves: Floats) -> Gaze | None:
    if gaze is None or np.allclose(moves, np.c_[[1, 0, 1, 0]], rtol=0, atol=1e-11):
        return gaze
    counts = np.diff(gaze.offsets)

    def along(values: Floats, scales: Floats, shifts: Floats) -> np.ndarray:
        moved = np.repeat(scales, counts)
        moved *= values
        moved += np.repeat(shifts, counts)
        return moved

    return replace(gaze, x=along(gaze.x, *moves[:2]), y=along(gaze.y, *moves[2:]))
