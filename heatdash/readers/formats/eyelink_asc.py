"""EyeLink ASC, as edf2asc writes it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from heatdash.errors import HeatdashError
from heatdash.readers import cells, timeline
from heatdash.readers.eyelink.lines import EYES, Parsed, parse
from heatdash.readers.eyelink.trials import with_trials
from heatdash.readers.format import Format, stem_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Event, Eye, Floats, Points, Recording, Rows

_SIGN = re.compile(
    rb"^(\*\* CONVERTED FROM|START\s+\d+\s+(LEFT|RIGHT)|(SAMPLES|EVENTS)\s+(GAZE|HREF)|EFIX [LR] )",
    re.MULTILINE,
)
_VALUE = rb"[ \t]+(?:-?\d+\.\d+|\.)"
_BARE_SAMPLE = re.compile(
    rb"\d+(?:\.\d+)?(?:%s){3}(?P<second>(?:%s){3})?(?P<flags>[ \t]+[.ICR]{3,5})?\s*"
    % (_VALUE, _VALUE)
)
_LONGEST_STEP_MS = 100
_COORDS = re.compile(
    r"(GAZE|DISPLAY)_COORDS[\s=]+" + r"[\s,]+".join([r"(-?\d{1,5}(?:\.\d+)?)"] * 4)
)


class EyelinkAsc(Format):
    name = "EyeLink ASC"
    rank = -1  # its messages can spell the columns of any table

    def recognises(self, file: InputFile) -> bool:
        return file.is_text and bool(_SIGN.search(file.head) or _eyes_of_bare_samples(file))

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        parsed, who = parse(file.path, _eyes_of_bare_samples(file)), stem_of(file)
        samples, fixations = _samples(parsed, who), _fixations(parsed, who)
        if samples is None and fixations is None:
            problem = (
                "holds head-referenced or raw positions, which are not screen pixels"
                if parsed.off_screen
                else "has neither samples nor fixations"
            )
            raise HeatdashError(
                f"{file.path.name} {problem}. Convert the EDF file again with the default "
                "options of edf2asc, which give gaze positions."
            )
        times, texts = [time for time, _ in parsed.messages], [text for _, text in parsed.messages]
        note = "Head-referenced or raw positions were left out: they are not screen pixels."
        recording = Recording(
            self.name,
            samples,
            fixations,
            messages=timeline.messages_from([who] * len(texts), times, texts),
            rate_hz=parsed.rates.pop() if len(parsed.rates) == 1 else None,
            participant_from_name=True,
            left_out={"that lack a position": parsed.short_rows},
            ending=parsed.ending,
            notes=(note,) if parsed.off_screen else (),
        )
        blocks = parsed.blocks or ([] if parsed.messages else _between_pauses(parsed))
        return with_trials(_on_screen(recording, file), blocks, keep)


def _eyes_of_bare_samples(file: InputFile) -> list[str]:
    """Converted with samples only, a file has nothing but them. It does not say which one eye."""
    rows = [_BARE_SAMPLE.fullmatch(line) for line in file.head[:1000].splitlines()[:-1]]
    if not (rows and all(rows) and rows[0] and (rows[0]["flags"] or file.path.suffix == ".asc")):
        return []
    return (
        list(EYES)
        if rows[0]["second"] and len((rows[0]["flags"] or b"").strip()) != 3
        else ["RIGHT"]
    )


def _between_pauses(parsed: Parsed) -> list[tuple[float, float]]:
    time = np.sort(parsed.samples["time"])
    parts = np.split(time, np.flatnonzero(np.diff(time) > _LONGEST_STEP_MS) + 1)
    return [(part[0], part[-1]) for part in parts if len(part)]


def _rows(eyes: dict[Eye, Points], time: Floats, who: str) -> Rows:
    person = cells.same_label(who, len(time))
    return Rows(eyes, {"participant": person, "session": person}, time).without_spare_eyes()


def _in_order(rows: Rows) -> Rows:
    assert rows.time_ms is not None
    is_sorted = (rows.time_ms[1:] >= rows.time_ms[:-1]).all()
    return rows if is_sorted else rows.take(np.argsort(rows.time_ms, kind="stable"))


def _samples(parsed: Parsed, who: str) -> Rows | None:
    time = parsed.samples["time"]
    if not len(time):
        return None
    eyes = {
        eye: Points(parsed.samples[f"{eye} x"], parsed.samples[f"{eye} y"]) for eye in EYES.values()
    }
    rows = _in_order(_rows(eyes, time, who))
    return replace(rows, event=_events(parsed, rows)) if parsed.spans else rows


def _events(parsed: Parsed, samples: Rows) -> NDArray[np.int8]:
    """A saccade around a blink is the eyelid's movement; a fixation of either eye prevails."""
    assert samples.time_ms is not None
    labels = np.full(len(samples), Event.UNKNOWN, np.int8)
    spans = {event: np.array(parsed.spans.get(event, []), float).reshape(-1, 2) for event in Event}
    blinks, saccades = np.sort(spans[Event.BLINK][:, 0]), spans[Event.SACCADE]
    has_blink = np.searchsorted(blinks, saccades[:, 0]) < np.searchsorted(blinks, saccades[:, 1])
    for event, times in (
        (Event.SACCADE, saccades),
        (Event.BLINK, np.concatenate([spans[Event.BLINK], saccades[has_blink]])),
        (Event.FIXATION, spans[Event.FIXATION]),
    ):
        firsts = np.searchsorted(samples.time_ms, times[:, 0]).tolist()
        lasts = np.searchsorted(samples.time_ms, times[:, 1], side="right").tolist()
        for first, last in zip(firsts, lasts, strict=True):
            labels[first:last] = event
    return labels


def _fixations(parsed: Parsed, who: str) -> Rows | None:
    if not parsed.fixations:
        return None
    side, start, duration, x, y = np.array(parsed.fixations).T
    eyes = {
        eye: Points(*(np.where((side == number) & np.isfinite(x + y), v, np.nan) for v in (x, y)))
        for number, eye in enumerate(EYES.values())
    }
    return _in_order(replace(_rows(eyes, start, who), duration_ms=duration, eye_per_row=True))


def _on_screen(recording: Recording, file: InputFile) -> Recording:
    """The screen's size, and positions from its top left even where a script counts otherwise."""
    texts = recording.messages["text"]
    found = [m for text in texts[texts.str.contains("_COORDS")] if (m := _COORDS.search(text))]
    tracker = [match for match in found if match[1] == "GAZE"]
    areas = {tuple(map(float, match.groups()[1:])) for match in tracker or found[-1:]}
    if len(areas) > 1:
        raise HeatdashError(
            f"{file.path.name} changes its screen size (GAZE_COORDS) between recordings. Split "
            "it into a file for each size."
        )
    left, top, right, bottom = areas.pop() if areas else (0, 0, 0, 0)
    if right <= left or top == bottom:
        return recording
    # Most scripts name the last pixel and some the size; screens have an even number of pixels.
    width, height = (2 * int((side + 1) // 2) for side in (right - left, abs(bottom - top)))

    def moved(rows: Rows) -> Rows:
        if left == top == 0 and bottom > 0:
            return rows
        down = 1 if bottom > top else -1
        return replace(
            rows, eyes={e: Points(x - left, down * (y - top)) for e, (x, y) in rows.eyes.items()}
        )

    return replace(recording.with_rows(moved), screen_px=(width, height))


FORMATS = (EyelinkAsc(),)
