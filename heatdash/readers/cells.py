"""From the cells of a column to numbers or labels."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from heatdash.readers.recording import Floats

NO_NUMBER = ("", "-", ".", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "null", "NULL", "None")

_SPACES = "[ \t\"'’\u00a0\u202f]"
_NUMBER = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"
# A mark is surely the decimal one unless it could as well stand between thousands.
_DECIMAL = r"^[-+]?(\d*{0}(\d{{1,2}}|\d{{4,}})|(0?|\d{{4,}}){0}\d+|\d+({1}\d{{3}})+{0}\d+)$"
_SURE_POINT, _SURE_COMMA = _DECIMAL.format(r"\.", ","), _DECIMAL.format(",", r"\.")


_FIRST_CELLS = 64
_INTEGER = r"^[-+]?\d+$"
_NO_VALUE_CODE = r"^[-+]?(0|1|99+)$"  # written bare even among numbers with fixed decimals
_IN_DOUBT = (
    "may have a decimal mark or a mark between thousands. Save the file as Excel, or "
    "comma-separated with decimal points and no marks between thousands"
)


class BadCell(Exception):
    """The cell at `index` holds no number; `problem` finishes a sentence that quotes it."""

    def __init__(self, index: int, problem: str) -> None:
        self.index, self.problem = index, problem


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells show beyond doubt, if they show only one."""
    text = "\n".join(cells)
    point, comma = (re.search(sure, text, re.MULTILINE) for sure in (_SURE_POINT, _SURE_COMMA))
    return None if bool(point) == bool(comma) else "." if point else ","


def to_numbers(cells: pa.Array, mark_of_file: str | None) -> Floats:
    """NaN where a cell is empty, says that it has no value, or is infinite."""
    if pa.types.is_binary(cells.type):
        missing = pc.is_in(cells, pa.array(NO_NUMBER, pa.binary()))
        if missing.true_count:
            cells = pc.if_else(missing, None, cells)
        plain = _plain_numbers(cells, mark_of_file)
        cells = _as_typed(cells, mark_of_file) if plain is None else plain
    values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False, writable=True)
    values[np.abs(values) > 1e30] = np.nan  # also the largest float, which some write for "none"
    return values


def _plain_numbers(cells: pa.Array, mark_of_file: str | None) -> pa.Array | None:
    """The quick way, for cells of digits and the file's decimal mark. A failing cast is slow."""
    present, offsets, content = cells.buffers()
    characters, mark = content.to_pybytes() if content else b"", (mark_of_file or ".").encode()
    if characters.translate(None, b"0123456789+-eE" + mark):
        return None
    if mark != b".":
        buffers = [present, offsets, pa.py_buffer(characters.replace(mark, b"."))]
        cells = pa.Array.from_buffers(pa.binary(), len(cells), buffers, offset=cells.offset)
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    if mark == b"." and mark in characters:
        _refuse_thousands_points(cells, mark_of_file)
    return numbers


def _refuse_thousands_points(cells: pa.Array, mark_of_file: str | None) -> None:
    """Stop at a 1.200 among numbers such as 850, unless the column shows that it is 1.2.

    A program that writes three decimals writes 850.000, and one that drops zeros writes 1.2.
    """
    if _any(cells[:_FIRST_CELLS], _SURE_POINT):
        return
    integers = cells.filter(pc.invert(pc.match_substring(cells, ".")))
    integers = integers.filter(pc.invert(pc.match_substring_regex(integers, _NO_VALUE_CODE)))
    if not _any(integers, _INTEGER) or _any(integers, r"\d{4}") or _any(cells, _SURE_POINT):
        return
    # Where other columns have decimal points, 7 and 1.234 are what dropping zeros gives.
    ending = r"\d\d0" if mark_of_file == "." else r"\d{3}"
    _refuse(cells, rf"^[-+]?[1-9]\d{{0,2}}\.{ending}$")


def _refuse(cells: pa.Array, doubtful: str) -> None:
    if (index := pc.index(pc.match_substring_regex(cells, doubtful), True).as_py()) >= 0:
        raise BadCell(index, _IN_DOUBT)


def _any(cells: pa.Array, pattern: str) -> bool:
    return pc.match_substring_regex(cells, pattern).true_count > 0


def _as_typed(cells: pa.Array, mark_of_file: str | None) -> pa.Array:
    """Numbers with decimal commas, marks between thousands or spaces around them."""
    try:
        text = cells.cast(pa.string())
    except pa.ArrowInvalid:
        text = pa.array(map(_decoded, cells.fill_null(b"").to_pylist()), pa.string())
    text = pc.replace_substring(pc.replace_substring_regex(text, _SPACES, ""), "−", "-")
    text = pc.utf8_lower(text)
    text = pc.if_else(pc.is_in(text, pa.array([word.lower() for word in NO_NUMBER])), None, text)
    mark = _mark_of_column(text, mark_of_file)
    between = "." if mark == "," else ","
    grouped = pc.match_substring_regex(text, _GROUPED % (re.escape(between), re.escape(mark)))
    text = pc.if_else(grouped, pc.replace_substring(text, between, ""), text)
    text = pc.replace_substring(text, ",", ".")
    if (index := pc.index(pc.match_substring_regex(text, _NUMBER), False).as_py()) >= 0:
        raise BadCell(index, "is not a number. Correct it, or leave the cell empty")
    return text.cast(pa.float64())


def _mark_of_column(text: pa.Array, mark_of_file: str | None) -> str:
    point, comma = _any(text, _SURE_POINT), _any(text, _SURE_COMMA)
    if point != comma:
        return "." if point else ","
    mark = mark_of_file or "."
    between = "." if mark == "," else ","
    _refuse(text, rf"^[-+]?[1-9]\d{{0,2}}[{between}]\d{{3}}$")
    if mark == ".":
        _refuse_thousands_points(text, mark_of_file)
    return mark


def roughly_as_numbers(cells: Iterable[str]) -> Floats:
    """With the last mark taken for the decimal one, and NaN where there is no number."""
    texts = [re.sub(rf"{_SPACES}|[.,](?=\d{{3}}[.,])", "", cell[:30]) for cell in cells]
    numbers = pd.to_numeric(pd.Series(texts, dtype="str").str.replace(",", "."), errors="coerce")
    return numbers.to_numpy(float)


def tidy(text: str) -> str:
    """Without surrounding spaces or quotes, and with accents composed as on most systems."""
    text = text.replace("\u00a0", " ").strip()
    if len(text) > 1 and text[0] == text[-1] == '"' and text.count('"') == 2:
        text = text[1:-1].strip()
    return unicodedata.normalize("NFC", text)


def to_labels(cells: pa.Array) -> pd.Categorical:
    """Text as it stands, so that 007 stays 007; NA where a cell is empty."""
    encoded = as_bytes(cells).dictionary_encode()
    names = [_without_point_zero(tidy(_decoded(name))) for name in encoded.dictionary.to_pylist()]
    return labels_from(encoded.indices.fill_null(-1).to_numpy(), names)


def _decoded(cell: bytes) -> str:
    return cell.decode(errors="replace")  # only a Parquet file can hold other bytes than UTF-8


def _without_point_zero(name: str) -> str:
    """Participant 7 is still 7 after a program has saved it as 7.0."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def is_blank(cells: pa.Array) -> np.ndarray:
    if not pa.types.is_binary(cells.type):
        return np.asarray(cells.is_null(nan_is_null=True))
    text = pc.ascii_trim_whitespace(cells.view(pa.string()))
    return np.asarray(pc.equal(pc.binary_length(text), 0).fill_null(True))


def as_bytes(cells: pa.Array) -> pa.Array:
    if pa.types.is_binary(cells.type):
        return cells
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(pa.string()).cast(pa.binary())


def labels_from(codes: np.ndarray, names: Iterable[str | None]) -> pd.Categorical:
    """Labels from indices into `names`, which may repeat. No name, or the index -1, gives NA."""
    places: dict[str, int] = {}
    renumbered = [places.setdefault(name, len(places)) if name else -1 for name in names]
    lookup = np.array([*renumbered, -1], np.min_scalar_type(-len(places) - 2))
    return pd.Categorical.from_codes(lookup.take(codes), dtype=_kind(tuple(places)), validate=False)


@lru_cache(maxsize=32)
def _kind(names: tuple[str, ...]) -> pd.CategoricalDtype:
    """Batch after batch has the same names, and pandas is slow to check them."""
    return pd.CategoricalDtype(pd.Index(list(names), dtype="str"))


def relabel(labels: pd.Categorical, rename: Callable[[str], str | None]) -> pd.Categorical:
    return labels_from(labels.codes, map(rename, labels.categories.tolist()))


def same_label(name: str, rows: int) -> pd.Categorical:
    return labels_from(np.zeros(rows, np.int8), [name])
