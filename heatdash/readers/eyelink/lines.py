"""The lines of an ASC file: samples in bulk, keyword lines one by one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from heatdash import progress
from heatdash.errors import HeatdashError
from heatdash.readers import cells, text
from heatdash.readers.batches import ColumnBuilder, in_order
from heatdash.readers.format import positive
from heatdash.readers.recording import Ending, Event, Eye, Floats

EYES: dict[str, Eye] = {"LEFT": "left", "RIGHT": "right"}
_BLOCK_BYTES = 2 << 20
_COLUMNS = ("time", "left x", "left y", "right x", "right y")
_SPANS = {"EFIX": Event.FIXATION, "ESACC": Event.SACCADE, "EBLINK": Event.BLINK}
# A whole number between the time and the text is a delay: the event was that much earlier.
_MESSAGE = re.compile(r"MSG\s+(\d+(?:[.,]\d+)?)\s+(?:([-+]?\d{1,5})\s+(?=[^\d\s]))?(.*)")


class _Layout(NamedTuple):
    """The field in which each eye's x stands, 0 if it has none, and what to divide by."""

    left: int = 0
    right: int = 0
    prescaler: float = 1


@dataclass
class Parsed:
    samples: dict[str, Floats] = field(default_factory=dict)
    fixations: list[tuple[float, ...]] = field(default_factory=list)  # eye, start, duration, x, y
    spans: dict[Event, list[tuple[float, float]]] = field(default_factory=dict)
    messages: list[tuple[float, str]] = field(default_factory=list)
    blocks: list[tuple[float, float]] = field(default_factory=list)  # START and END
    rates: set[float] = field(default_factory=set)
    off_screen: bool = False
    ending: Ending = "complete"
    short_rows: int = 0


class _Keywords:
    """Reads the keyword lines in order, and knows the layout of the samples after each."""

    def __init__(self, name: str, eyes: Sequence[str]) -> None:
        self.parsed, self.layout = Parsed(), _Layout()
        self._name_eyes(eyes)
        self._name, self._events_on_screen = name, True

    def read(self, line: str, number: int) -> None:
        if not line.endswith(("\n", "\r")) and not self._can_be_last(line):
            return
        if line.startswith("MSG"):
            if (message := _MESSAGE.match(line)) and (words := cells.tidy(message[3])):
                time = float(message[1].replace(",", ".")) - float(message[2] or 0)
                self.parsed.messages.append((time, words))
            return
        keyword, *fields = line.split() or [""]
        try:
            if keyword in _SPANS:
                self._event(keyword, fields)
            elif keyword in ("START", "END"):
                self._block(keyword, fields, number)
            elif keyword in ("SAMPLES", "EVENTS", "PRESCALER"):
                self._setting(keyword, fields)
        except HeatdashError:
            raise
        except (ValueError, IndexError):
            raise _damaged(self._name, number) from None

    def _can_be_last(self, line: str) -> bool:
        """Of a line without a line end: edf2asc writes none such, but an editor may."""
        keyword, *fields = line.split() or [""]
        if keyword == "END" and len(fields) > 1:
            self.parsed.ending = "unterminated"
        if keyword == "" or self.parsed.ending == "unterminated":
            return True
        is_between = keyword == "MSG" and not self.is_recording
        self.parsed.ending = "doubtful" if is_between else "cut"
        return is_between

    @property
    def is_recording(self) -> bool:
        return any(end == np.inf for _, end in self.parsed.blocks[-1:])

    def _event(self, keyword: str, fields: list[str]) -> None:
        start, end = _number(fields[1]), _number(fields[2])
        if not start <= end:  # an event under way when the recording began has no start
            return
        self.parsed.spans.setdefault(_SPANS[keyword], []).append((start, end))
        if keyword == "EFIX" and self._events_on_screen:
            x, y = (_number(fields[place]) / self.layout.prescaler for place in (4, 5))
            self.parsed.fixations.append((fields[0] == "R", start, _number(fields[3]), x, y))

    def _block(self, keyword: str, fields: list[str], number: int) -> None:
        time, blocks = _number(fields[0]), self.parsed.blocks
        if not np.isfinite(time):
            raise ValueError(fields[0])
        if keyword == "END":
            blocks[-1:] = [(start, time) for start, _ in blocks[-1:]]
            return
        if blocks and time < blocks[-1][0]:
            raise HeatdashError(
                f"{self._name}, line {number}: the clock starts again, as in files that were "
                "joined. Add each recording's own ASC file."
            )
        blocks.append((time, np.inf))
        self._name_eyes(fields)

    def _setting(self, keyword: str, fields: list[str]) -> None:
        if keyword == "PRESCALER":
            self.layout = self.layout._replace(prescaler=positive(fields[0]) or 1)
            return
        on_screen = "GAZE" in fields
        self.parsed.off_screen |= not on_screen
        if "RATE" in fields and (rate := positive(fields[fields.index("RATE") + 1])):
            self.parsed.rates.add(rate)
        if keyword == "EVENTS":
            self._events_on_screen = on_screen
        else:
            self._name_eyes(fields if on_screen else [])

    def _name_eyes(self, fields: Sequence[str]) -> None:
        left, right = "LEFT" in fields, "RIGHT" in fields
        self.layout = self.layout._replace(left=int(left), right=right * (4 if left else 1))


def _number(word: str) -> float:
    number = np.nan if word == "." else float(word.replace(",", "."))
    return number if abs(number) < 1e15 else np.nan


def _damaged(name: str, line: int) -> HeatdashError:
    return HeatdashError(
        f"{name}, line {line}: a number is missing or damaged. Convert the EDF file again."
    )


def parse(path: Path, eyes: Sequence[str] = ()) -> Parsed:
    """`eyes` are those of a file that has no lines to name them."""
    keywords, columns = _Keywords(path.name, eyes), defaultdict[str, ColumnBuilder](ColumnBuilder)

    def pieces() -> Iterator[tuple[Callable[[], dict[str, Floats]], float]]:
        first_line = 1
        for block, share in text.blocks(path, _BLOCK_BYTES):
            lines, is_sample = _lines(block or b"\n")
            others, layouts = np.flatnonzero(~is_sample), [keywords.layout]
            for place, line in zip(
                others.tolist(), lines.take(others).view(pa.string()).to_pylist(), strict=True
            ):
                keywords.read(line, first_line + place)
                layouts.append(keywords.layout)
            places = np.flatnonzero(is_sample)
            layout = np.array(layouts)[np.searchsorted(others, places)]
            if is_sample[-1] and block[-1:] not in b"\r\n":
                keywords.parsed.ending = "unterminated"
            yield (
                partial(_samples, lines.take(places), layout, places + first_line, path.name),
                share,
            )
            first_line += len(lines)

    for part, share in in_order(pieces()):
        for name, values in part.items():
            columns[name].add(values)
        progress.report(share, f"Reading {path.name}")
    keywords.parsed.samples = {name: columns[name].finished() for name in _COLUMNS}
    short = columns["short"].finished()
    keywords.parsed.short_rows = int(short.sum())
    if keywords.is_recording or (short[-1] and keywords.parsed.ending == "unterminated"):
        keywords.parsed.ending = "cut"
    return keywords.parsed


def _lines(block: bytes) -> tuple[pa.Array, NDArray[np.bool_]]:
    """The lines, and which are samples: those with a digit first. Calibration rows are indented."""
    content = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(content == ord("\n" if b"\n" in block else "\r")) + 1
    offsets = np.concatenate([[0], ends[ends < len(block)], [len(block)]]).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block)]
    first = content[offsets[:-1]]
    is_sample = (first >= ord("0")) & (first <= ord("9"))
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers), is_sample


def _samples(lines: pa.Array, layout: Floats, numbers: NDArray, name: str) -> dict[str, Floats]:
    """Gaze from the leading fields; whatever follows them differs from lab to lab."""
    fields = pc.ascii_split_whitespace(lines.view(pa.string()), max_splits=6)
    offsets, words = fields.offsets.to_numpy(), fields.values.view(pa.binary())
    places = layout[:, :2].astype(np.int64)
    # A row that was cut short, or a message's second line, lacks the pupil size after its y.
    wanted = places.any(axis=1) & (np.diff(offsets) > places.max(axis=1, initial=0) + 2)
    starts, places, numbers = offsets[:-1][wanted], places[wanted], numbers[wanted]

    def column(rows: NDArray[np.bool_] | slice, place: NDArray | int) -> Floats:
        values = np.full(len(starts), np.nan)
        try:
            values[rows] = cells.to_numbers(words.take((starts + place)[rows]), None)
        except cells.BadCell as bad:
            raise _damaged(name, numbers[rows][bad.index]) from None
        return values

    short = np.array([(layout[:, :2].any(axis=1) & ~wanted).sum()], float)
    columns = {"time": column(slice(None), 0), "short": short}
    if np.isnan(columns["time"]).any():
        raise _damaged(name, numbers[np.isnan(columns["time"])][0])
    for eye, place in zip(EYES.values(), places.T, strict=True):
        x, y = (column(place > 0, place + axis) / layout[wanted, 2] for axis in (0, 1))
        lost = np.isnan(x + y)
        x[lost] = y[lost] = np.nan
        columns |= {f"{eye} x": x, f"{eye} y": y}
    return columns
