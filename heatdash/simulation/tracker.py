"""What an eye tracker makes of the scanpaths: noisy samples with gaps, and its own fixations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from heatdash import progress
from heatdash.simulation.design import TRIAL_MS
from heatdash.simulation.scanpaths import Scanpaths
from heatdash.study.model import Event, Gaze

# The main sequence: a saccade lasts longer the further it goes.
SACCADE_BASE_MS, SACCADE_MS_PER_DEGREE = 21.0, 2.2
DRIFT_DEGREES_PER_S = 0.5
NOISE_HZ = 120  # noise has no detail finer than this, so faster sampling adds no false speed
SLIP_DEGREES = 0.15  # the change of a person's offset from trial to trial
BLINK_CHANCES = 3  # the most blinks in a trial
EYELID_MS, EYELID_DEGREES = 25.0, 2.5  # a moving lid drags the recorded gaze downwards
LONGEST_DROPOUT = 0.6  # as a share of the trial
SHORTEST_FIXATION_MS = 50.0


@dataclass(frozen=True)
class Tracking:
    """How well the tracker follows each person, a row a person."""

    offset_degrees: NDArray[np.float64]  # (people, 2)
    noise_degrees: NDArray[np.float64]
    blinks_per_trial: NDArray[np.float64]
    dropout_share: NDArray[np.float64]


def draw_tracking(count: int, rng: np.random.Generator) -> Tracking:
    return Tracking(
        offset_degrees=rng.normal(0, (0.42, 0.52), (count, 2)),
        noise_degrees=rng.lognormal(np.log(0.06), 0.35, count),
        blinks_per_trial=BLINK_CHANCES * rng.beta(2, 5, count),
        dropout_share=rng.lognormal(np.log(0.015), 1.3, count).clip(max=LONGEST_DROPOUT / 2),
    )


def record(
    scanpaths: Scanpaths,
    tracking: Tracking,
    rate_hz: float,
    pixels_per_degree: float,
    rng: np.random.Generator,
) -> tuple[Gaze, Gaze]:
    """Samples and fixations of all trials, which come in one equal block for each person."""
    people, trials = len(tracking.noise_degrees), len(scanpaths.target)
    clock_ms = np.arange(round(TRIAL_MS * rate_hz / 1000)) * 1000 / rate_hz
    gaze = np.empty((2, trials, len(clock_ms)))
    event = np.empty(gaze.shape[1:], dtype=np.int8)
    fixations = []
    # A person at a time keeps the working arrays small, whatever the size of the study.
    for person in range(people):
        progress.report(person / people, "Simulating the study")
        rows = slice(person * trials // people, (person + 1) * trials // people)
        degrees = np.moveaxis(scanpaths.position[rows], -1, 0) / pixels_per_degree
        eye, event[rows] = _move_eyes(scanpaths.start_ms[rows], degrees, clock_ms, rng)
        _add_error(eye, clock_ms, tracking, person, rng)
        _blink(eye, event[rows], clock_ms, tracking.blinks_per_trial[person], rng)
        _drop_out(eye, event[rows], clock_ms, tracking.dropout_share[person], rng)
        gaze[:, rows] = eye * pixels_per_degree
        fixations.append(_report_fixations(gaze[:, rows], event[rows], 1000 / rate_hz))

    counts, x, y, start_ms, duration_ms = map(np.concatenate, zip(*fixations, strict=True))
    samples = Gaze(
        offsets=np.arange(trials + 1, dtype=np.int64) * len(clock_ms),
        x=gaze[0].ravel(),
        y=gaze[1].ravel(),
        time_ms=np.tile(clock_ms, trials),
        event=event.ravel(),
    )
    return samples, Gaze(np.pad(counts.cumsum(), (1, 0)), x, y, start_ms, duration_ms)


def _move_eyes(
    start_ms: NDArray[np.float64],
    degrees: NDArray[np.float64],
    clock_ms: NDArray[np.float64],
    rng: np.random.Generator,
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    """True gaze as (2, trials, samples), and its events, from targets as (2, trials, looks)."""
    length_ms = np.diff(start_ms, append=TRIAL_MS)
    drift = rng.normal(0, DRIFT_DEGREES_PER_S / 1000, degrees.shape)
    origin = np.roll(degrees + drift * length_ms, 1, axis=-1)
    origin[..., 0] = degrees[..., 0]
    jump = degrees - origin
    saccade_ms = SACCADE_BASE_MS + SACCADE_MS_PER_DEGREE * np.hypot(*jump)

    samples_in_look = np.diff(np.searchsorted(clock_ms, start_ms), append=len(clock_ms)).ravel()

    def each_sample(values: NDArray[np.float64]) -> NDArray[np.float64]:
        by_look = values.reshape(-1, start_ms.size)
        return by_look.repeat(samples_in_look, axis=1).reshape(*values.shape[:-1], len(clock_ms))

    elapsed_ms = clock_ms - each_sample(start_ms)
    phase = (elapsed_ms / each_sample(saccade_ms)).clip(max=1)
    covered = phase * phase * (3 - 2 * phase)  # speed rises and falls smoothly
    eye = each_sample(origin) + each_sample(jump) * covered + each_sample(drift) * elapsed_ms
    in_flight = (phase < 1) & (clock_ms >= start_ms[:, 1:2])
    return eye, np.where(in_flight, np.int8(Event.SACCADE), np.int8(Event.FIXATION))


def _add_error(
    eye: NDArray[np.float64],
    clock_ms: NDArray[np.float64],
    tracking: Tracking,
    person: int,
    rng: np.random.Generator,
) -> None:
    trials = eye.shape[1]
    eye += rng.normal(tracking.offset_degrees[person, :, None, None], SLIP_DEGREES, (2, trials, 1))
    knot, between = np.divmod(clock_ms * NOISE_HZ / 1000, 1)
    before = knot.astype(np.intp)
    noise = rng.normal(0, tracking.noise_degrees[person], (2, trials, before[-1] + 2))
    eye += noise.take(before, axis=-1) * (1 - between) + noise.take(before + 1, axis=-1) * between


def _blink(
    eye: NDArray[np.float64],
    event: NDArray[np.int8],
    clock_ms: NDArray[np.float64],
    blinks_per_trial: float,
    rng: np.random.Generator,
) -> None:
    for trial in np.repeat(
        np.arange(len(event)),
        rng.binomial(BLINK_CHANCES, blinks_per_trial / BLINK_CHANCES, len(event)),
    ):
        start_ms, length_ms = rng.uniform(0, TRIAL_MS), rng.lognormal(np.log(170), 0.25)
        during = slice(*np.searchsorted(clock_ms, (start_ms, start_ms + length_ms)))
        closed = (length_ms / 2 - abs(clock_ms[during] - start_ms - length_ms / 2)) / EYELID_MS
        eye[1, trial, during] += EYELID_DEGREES * closed**2
        eye[:, trial, during][:, closed > 1] = np.nan
        event[trial, during] = Event.BLINK


def _drop_out(
    eye: NDArray[np.float64],
    event: NDArray[np.int8],
    clock_ms: NDArray[np.float64],
    mean_share: float,
    rng: np.random.Generator,
) -> None:
    """Lose the eye for one stretch of each trial: mostly none or a flicker, sometimes seconds."""
    share = rng.gamma(0.5, mean_share / 0.5, (len(event), 1)).clip(max=LONGEST_DROPOUT)
    start_ms = rng.uniform(0, TRIAL_MS * (1 - share))
    lost = (clock_ms >= start_ms) & (clock_ms < start_ms + TRIAL_MS * share)
    eye[:, lost] = np.nan
    event[lost] = Event.UNKNOWN


def _report_fixations(
    gaze: NDArray[np.float64], event: NDArray[np.int8], sample_ms: float
) -> tuple[NDArray, ...]:
    """Counts by trial, x, y, start and duration of the unbroken runs of fixation samples.

    Samples in runs too short to report lose their label.
    """
    steady = event == Event.FIXATION
    trial, edge = np.nonzero(np.diff(steady, axis=1, prepend=False, append=False))
    trial, first, length = trial[::2], edge[::2], edge[1::2] - edge[::2]
    run = np.repeat(np.arange(len(length)), length)
    x, y = (np.bincount(run, axis[steady]) / length for axis in gaze)
    kept = length * sample_ms >= SHORTEST_FIXATION_MS
    event[steady] = np.where(kept[run], Event.FIXATION, Event.UNKNOWN)
    counts = np.bincount(trial[kept], minlength=len(event))
    return counts, x[kept], y[kept], first[kept] * sample_ms, length[kept] * sample_ms
