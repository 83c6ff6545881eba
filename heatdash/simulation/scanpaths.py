"""Where the eyes really go: a chain of looks for every trial, before any tracker sees them.

A look is a saccade and the fixation that it ends in. All trials advance together, look by look.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from heatdash.simulation import planted
from heatdash.simulation.design import LABEL_REGION, PARTS, TRIAL_MS, Design, Landmarks
from heatdash.simulation.people import Habits

TARGETS = (*PARTS, LABEL_REGION, "centre", "away")
LABEL, CENTRE, AWAY = range(len(PARTS), len(TARGETS))

SHORTEST_LOOK_MS = 130.0
FIRST_SACCADE_MS = 200.0  # mean latency; until then the eyes rest at the centre of the screen
KEEP_READING_CHANCE = 0.63
REREAD_CHANCE = 0.31
GLANCE_AWAY_CHANCE = 0.006
ABSORPTION_SD = 0.85  # of a trial's log odds of staying put: some images are stared at
NARROWING = 0.25  # a stare is also tighter: the fall in log scatter for a unit of those log odds
WHIM_SD = 0.6  # of the log pull of a landmark, from trial to trial
SCATTER_PERSISTENCE = 0.55  # correlation of successive landing errors, so refixations are short
READING_SPREAD = (0.135, 0.23)  # standard deviations, as shares of the label's width and height


@dataclass(frozen=True)
class Scanpaths:
    """Arrays of (trials, looks). Each row runs past the end of its trial."""

    start_ms: NDArray[np.float64]
    end_ms: NDArray[np.float64]  # cut at the end of the trial, as `start_ms` is
    target: NDArray[np.intp]  # indices of `TARGETS`
    position: NDArray[np.float64]  # (trials, looks, 2)


def draw_scanpaths(
    design: Design,
    habits: Habits,
    person: NDArray[np.intp],
    image: NDArray[np.intp],
    rng: np.random.Generator,
    *,
    effects: bool,
) -> Scanpaths:
    """Scanpaths for the trials in which `person[i]` sees `image[i]`.

    The label's hold is laid over finished scanpaths, so it changes nothing outside its period.
    """
    start_ms, end_ms = _draw_times(habits.pace_ms[person], rng)
    absorption = rng.normal(-habits.restlessness[person], ABSORPTION_SD)
    interest = habits.label_interest[person]
    placement = design.factors["placement"].to_numpy()[image]
    reading = _draw_reading(start_ms, placement, interest, absorption, rng)
    landmarks = design.landmarks()
    landmark = _draw_tour(landmarks, habits, person, image, reading, absorption, rng)

    graphic = design.factors["label"].isin(planted.GRAPHIC_LABELS).to_numpy()[image]
    opens, closes = planted.HOLD_PERIOD_MS
    holds = rng.random(reading.shape) < (planted.HOLD_CHANCE if effects else 0.0)
    held = _held(reading, holds & graphic[:, None] & (start_ms >= opens) & (end_ms <= closes))

    reach = habits.reach[person] * np.exp(-NARROWING * absorption)
    scatter = _draw_scatter(reading.shape, rng) * reach[:, None, None]
    spot = image[:, None], landmark
    on_pipe = landmarks.centre[spot] + landmarks.spread[spot] * scatter
    on_label = _label_positions(design, image, held, scatter)
    position = np.where((reading | held)[..., None], on_label, on_pipe)
    target = np.where(reading | held, LABEL, landmarks.part[landmark])

    size = np.array(design.size)
    away = (rng.random(target.shape) < GLANCE_AWAY_CHANCE) & (target != LABEL)
    target[away] = AWAY
    position[away] = size * (0.5, 1.12) + scatter[away] * (150, 25)  # at the tracker, below
    target[:, 0] = CENTRE
    position[:, 0] = size / 2 + 12 * scatter[:, 0]
    return Scanpaths(start_ms, end_ms, target, position)


def _draw_times(
    pace_ms: NDArray[np.float64], rng: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """When each look starts and ends. Lengths are right-skewed, as fixation durations are."""
    most_looks = int(TRIAL_MS / SHORTEST_LOOK_MS) + 1
    mean_ms = np.repeat(pace_ms[:, None], most_looks, axis=1)
    mean_ms[:, 0] = FIRST_SACCADE_MS
    length_ms = SHORTEST_LOOK_MS + rng.gamma(2, (mean_ms - SHORTEST_LOOK_MS) / 2)
    end_ms = length_ms.cumsum(axis=1).clip(max=TRIAL_MS)
    end_ms = end_ms[:, : (end_ms < TRIAL_MS).sum(axis=1).max() + 1]
    return np.pad(end_ms[:, :-1], ((0, 0), (1, 0))), end_ms


def _draw_reading(
    start_ms: NDArray[np.float64],
    placement: NDArray[np.object_],
    interest: NDArray[np.float64],
    absorption: NDArray[np.float64],
    rng: np.random.Generator,
) -> NDArray[np.bool_]:
    """Which looks go to the label: none until it is noticed, then in runs."""
    chance = np.array([planted.NOTICE_CHANCE[level] for level in placement])
    median_ms = np.array([planted.NOTICE_MEDIAN_MS[level] for level in placement])
    notice_ms = rng.lognormal(np.log(median_ms) - interest / 4, 0.55)
    notice_ms[rng.random(len(chance)) >= _shifted(chance, interest)] = np.inf
    noticed = start_ms >= notice_ms[:, None]

    keep_reading = _shifted(KEEP_READING_CHANCE, interest + absorption)
    reread = _shifted(REREAD_CHANCE, interest)
    luck = rng.random(start_ms.shape)
    reading = np.zeros_like(noticed)
    for look in range(1, start_ms.shape[1]):
        again = luck[:, look] < np.where(reading[:, look - 1], keep_reading, reread)
        reading[:, look] = np.where(noticed[:, look - 1], again, noticed[:, look])
    return reading


def _draw_tour(
    landmarks: Landmarks,
    habits: Habits,
    person: NDArray[np.intp],
    image: NDArray[np.intp],
    reading: NDArray[np.bool_],
    absorption: NDArray[np.float64],
    rng: np.random.Generator,
) -> NDArray[np.intp]:
    """The landmark of each look: a Markov chain that waits while the label is read."""
    style = habits.style[person]
    moves = np.array([planted.MOVE_WEIGHTS[name] for name in planted.STYLES])[..., landmarks.part]
    linger = np.array([planted.LINGER_CHANCE[name] for name in planted.STYLES])[style]
    linger = _shifted(linger, absorption)
    pull = landmarks.pull[image] * habits.taste[person][:, landmarks.part]
    pull *= rng.lognormal(0, WHIM_SD, pull.shape)

    landmark = np.empty(reading.shape, dtype=np.intp)
    landmark[:, 0] = _choose(pull * moves[style, PARTS.index("head")], rng)
    for look in range(1, reading.shape[1]):
        last = landmark[:, look - 1]
        stays = reading[:, look] | (rng.random(len(last)) < linger)
        following = _choose(pull * moves[style, landmarks.part[last]], rng)
        landmark[:, look] = np.where(stays, last, following)
    return landmark


def _held(reading: NDArray[np.bool_], can_hold: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The looks that the label's picture takes, each straight after one on the label."""
    held = np.zeros_like(reading)
    for look in range(1, reading.shape[1]):
        held[:, look] = can_hold[:, look] & (reading[:, look - 1] | held[:, look - 1])
    return held


def _draw_scatter(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.float64]:
    """Standard normal landing errors in x and y, each like the one before."""
    scatter = rng.standard_normal((*shape, 2))
    for look in range(1, shape[1]):
        scatter[:, look] *= np.sqrt(1 - SCATTER_PERSISTENCE**2)
        scatter[:, look] += SCATTER_PERSISTENCE * scatter[:, look - 1]
    return scatter


def _label_positions(
    design: Design, image: NDArray[np.intp], held: NDArray[np.bool_], scatter: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Where each look would land on the label: on its picture if held, else on its words."""
    corner = design.label_boxes()[image, None, :2]
    size = np.array(design.content["label_size"])
    picture = np.reshape(design.content["picture_box"], (2, 2))
    on_picture = picture.mean(axis=0) + np.ptp(picture, axis=0) / 2 * np.tanh(0.4 * scatter)
    on_words = size / 2 * (1 + np.tanh(2 * np.array(READING_SPREAD) * scatter))
    return corner + np.where(held[..., None], on_picture, on_words)


def _choose(weights: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.intp]:
    """One column for each row, with chances in proportion to the weights."""
    ladder = weights.cumsum(axis=1)
    return (ladder <= rng.random((len(ladder), 1)) * ladder[:, -1:]).sum(axis=1)


def _shifted(
    chance: float | NDArray[np.float64], log_odds: NDArray[np.float64]
) -> NDArray[np.float64]:
    return 1 / (1 + (1 / chance - 1) * np.exp(-log_odds))
