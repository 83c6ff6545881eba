"""Dates and times of day, as milliseconds."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from heatdash.readers import cells
from heatdash.readers.recording import Floats

_DAY_MS = 86_400_000
_PACKED = r"^\d{8}[_T](\d\d)(\d\d)(\d\d)\.?"  # as iMotions writes it
_CLOCK = r"(?P<h>\d\d?):(?P<m>\d\d):(?P<s>\d\d)[.,:]?(?P<f>\d{0,9})\d* ?(?P<half>[AaPp]?)"


def is_clock(examples: Iterable[str]) -> bool:
    filled = [text for text in examples if text]
    return 2 * sum(bool(re.search(f"{_PACKED}|{_CLOCK}", text)) for text in filled) > len(filled)


def since_midnight(values: pa.Array) -> Floats:
    """NaN where a cell is empty. The date is not read, so its spelling cannot matter."""
    text = pc.replace_substring_regex(
        cells.as_bytes(values).view(pa.string()), _PACKED, r"\1:\2:\3."
    )
    parts = pc.extract_regex(text, _CLOCK)
    if (wrong := np.asarray(parts.is_null()) & ~cells.is_blank(values)).any():
        raise cells.BadCell(int(wrong.argmax()), "is not a time. Correct it")
    *digits, fraction, half = parts.flatten()
    hour, minute, second, nanoseconds = (
        part.cast(pa.float64()).to_numpy(zero_copy_only=False)
        for part in (*digits, pc.utf8_rpad(fraction, 9, "0"))
    )
    half = pc.utf8_lower(half).to_numpy(zero_copy_only=False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    return 1000 * (3600 * hour + 60 * minute + second) + nanoseconds / 1e6


def past_midnight(time_ms: Floats) -> Floats:
    """Times of day that run on where a recording passes midnight."""
    known, days = np.isfinite(time_ms), np.zeros(len(time_ms))
    days[known] = np.cumsum(np.diff(time_ms[known], prepend=0) < -_DAY_MS / 2)
    return time_ms + _DAY_MS * days
