"""A look at the gaze on one image before anything is saved."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from heatdash.importing.contents import Contents
from heatdash.importing.geometry import COMMON_SCREENS, Setup, Size
from heatdash.importing.positions import placed
from heatdash.importing.trials import rows_of
from heatdash.readers.recording import Floats, Rectangle
from heatdash.study.model import Stimulus

Item = TypeVar("Item")

MOST_TRIALS = 12
MOST_POINTS = 3000


@dataclass(frozen=True)
class Preview:
    """Some trials' gaze and the image's place, in the screen's pixels if the gaze was in those."""

    stimulus: Stimulus
    x: Floats
    y: Floats
    place: Rectangle
    screen: Size | None
    is_on_screen: bool
    trials: int
    share_on_image: float


def preview(contents: Contents, stimulus: str) -> Preview:
    width, height = contents.size_of(stimulus)
    if trials := _spread(contents.by_stimulus.get(stimulus, [])):
        parts = [(rows.x, rows.y) for rows, _ in placed(contents, trials, contents.settings.eye)]
        setup, count = trials[0].setup, len(trials)
    else:
        setup, parts = _stored_gaze(contents, stimulus)
        count = len(parts)
    x, y = np.concatenate(parts, axis=1)
    x, y = x[np.isfinite(x)], y[np.isfinite(x)]
    on_image = (x >= 0) & (x <= width) & (y >= 0) & (y <= height)
    on_screen = setup.frame == "screen"
    place = setup.place((width, height)) if on_screen else Rectangle(0, 0, width, height)
    x, y = place.x + x * place.width / width, place.y + y * place.height / height
    screen = setup.screen_px if on_screen else None
    step = 1 + len(x) // MOST_POINTS
    share = float(on_image.mean()) if len(x) else np.nan
    return Preview(
        contents.stimuli[stimulus],
        x[::step],
        y[::step],
        place,
        screen,
        on_screen,
        count,
        share,
    )


def _stored_gaze(contents: Contents, stimulus: str) -> tuple[Setup, list[tuple[Floats, Floats]]]:
    """Some stored trials, moved from their blank canvas onto the image that has now come."""
    assert contents.existing
    group, setup = next(pair for pair in contents.arriving if pair[0].stimulus == stimulus)
    gaze, canvas = contents.existing.study.gaze, contents.stored_stimuli[stimulus]
    move = group.setup.to_image((canvas.width, canvas.height)).inverse()
    move = move.then(setup.to_image(contents.size_of(stimulus)))
    rows = map(gaze.rows, _spread(group.trials))
    return setup, [move.apply(gaze.x[own], gaze.y[own]) for own in rows]


def likely_size(contents: Contents) -> Size:
    """The smallest common screen that holds nearly all the gaze. It is a hint, never an answer."""
    reach = [(0.0, 0.0)]
    for shown in _spread(contents.trials):
        if shown.setup.unit != "px":
            return 1920, 1080
        rows = rows_of(shown.trial.file.recording, contents.kind, contents.settings)
        x, y = (axis[shown.trial.rows] for axis in next(iter(rows.eyes.values())))
        if (seen := np.isfinite(x)).any():
            reach.append((np.quantile(x[seen], 0.9), np.quantile(y[seen], 0.9)))
    right, bottom = np.quantile(reach, 0.75, axis=0, method="higher")
    holding = (size for size in COMMON_SCREENS if size[0] >= right and size[1] >= bottom)
    return next(holding, COMMON_SCREENS[-1])


def _spread(trials: list[Item]) -> list[Item]:
    return trials[:: 1 + (len(trials) - 1) // MOST_TRIALS] if trials else []
