"""The one wording of sentences, tables and references, set in APA style (7th edition).

Nothing is worded again here: numbers keep their digits, and names in “quotes” stay as they are.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from heatdash.analyses.effects import HIGH, LOW
from heatdash.figures.table import Table

_QUOTED = re.compile(r"(“[^”]*”)")
_NUMBER = r"[−+]?\d(?:[\d,]*\d)?(?:\.\d+)?"
_INTERVAL = re.compile(rf"95% interval ({_NUMBER}[^;()]*?) to ({_NUMBER}(?:%|°| ms\b)?)")
# What cannot exceed 1 has no leading zero, and nor has its interval.
_BOUNDED = re.compile(
    rf"(?<![\w’-])(?:p|r|ρ|R²) [=<>≤≥] {_NUMBER}(?![\d%])(?:(?:, | \()95% CI \[[^\]]*\])?"
)
_SYMBOL = r"(?:Mdn|SD|SE|OR|df|[MNnprtFdzbB]|R(?=²))"
_IN_PROSE = re.compile(
    rf"(?<![\w’])({_SYMBOL}(?=²? [=<>≤≥] |\(\d| tests?\b|-values?\b|²| counts )"
    rf"|(?<=’s ){_SYMBOL}\b|(?<=[Ee]ach )p\b|(?<= and )p(?= set)|(?<=pseudo-)F\b|^p(?= is))"
)
_IN_HEADING = re.compile(rf"(?<![\w’])({_SYMBOL})(?![^\W²])")
_TWO_AUTHORS = re.compile(r"(?<=[(;]) ?[A-Z]\w+ and(?= [A-Z]\w+, (?:19|20)\d\d)")
_BOUNDED_COLUMNS = ("p", "r", "ρ", "Spearman")
_ARTICLE = re.compile(r"(.*[.?] )([A-Z][^.]*?, \d+)((?:\(\w+\))?, [\w–]+\..*)")
_PAPER = re.compile(r"(.*[.?] )((?:Proceedings|Journal)[^.,]*)(.*)")
_BOOK = re.compile(r"(.*?\(\d{4}\)\. )([^.]*)(.*)")


class Run(NamedTuple):
    text: str
    italic: bool = False


def prose(text: str) -> list[Run]:
    """Such as "(r = 0.80, 95% interval 0.70 to 0.88; p < 0.001)"."""
    runs = []
    for place, part in enumerate(_QUOTED.split(text)):
        runs += [Run(part)] if place % 2 else _italics(_IN_PROSE, _restyled(part))
    return runs


def heading(text: str) -> list[Run]:
    runs = []
    for place, part in enumerate(_QUOTED.split(text)):
        runs += [Run(part)] if place % 2 else _italics(_IN_HEADING, part)
    return runs


def reference(entry: str) -> list[Run]:
    """The journal and its volume in italics, or a book's title."""
    entry, _, doi = entry.partition(" doi:")
    parts = _ARTICLE.fullmatch(entry) or _PAPER.fullmatch(entry) or _BOOK.fullmatch(entry)
    before, source, after = parts.groups() if parts else (entry, "", "")
    return [Run(before), Run(source, True), Run(after + f" https://doi.org/{doi}" * bool(doi))]


@dataclass(frozen=True)
class Column:
    spanner: str
    heading: str
    cells: list[str]
    is_numeric: bool


def columns(table: Table, most_rows: int) -> list[Column]:
    """An interval is one column, and so are a mean and what stands in brackets beside it."""
    table = table.merged()
    names, repeats = list(table.frame), table.repeats()
    found: list[Column] = []
    is_bounded = False
    for place, (before, name) in enumerate(pairwise(["", *names])):
        label, cells = table.label(name), table.texts(name, most_rows)
        known, is_numeric = table.frame[name].notna().tolist(), table.is_numeric(name)
        if name not in (LOW, HIGH):
            is_bounded = is_numeric and label.split(" ")[0] in _BOUNDED_COLUMNS
        if is_bounded:
            cells = [_without_zeros(cell) for cell in cells]
        if is_bounded and label.startswith("p"):
            cells = [cell.replace("1.00", "> .99") for cell in cells]
        cells = ["—" if cell == "–" else cell for cell in cells]
        if place < table.stub:
            cells = [
                "" if place < same else cell for cell, same in zip(cells, repeats, strict=False)
            ]
        if (before, name) == (LOW, HIGH):
            ends = zip(found[-1].cells, cells, known, strict=False)
            cells = [f"[{low}, {high}]" if has else "—" for low, high, has in ends]
            found[-1] = Column("", "95% CI", cells, True)
        else:
            spanner = table.spanners.get(name, ("", ""))[0]
            found.append(Column(spanner, label, cells, is_numeric))
    return found


def _restyled(text: str) -> str:
    text = _INTERVAL.sub(r"95% CI [\1, \2]", text).replace("95% interval", "95% CI")
    text = re.sub(r"\bp = 1\.00", "p > 0.99", text)
    text = _BOUNDED.sub(lambda found: _without_zeros(found[0]), text)
    return _TWO_AUTHORS.sub(lambda found: found[0].removesuffix("and") + "&", text)


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<![\d.])0(?=\.\d)", "", text)


def _italics(symbols: re.Pattern[str], text: str) -> list[Run]:
    return [Run(part, bool(place % 2)) for place, part in enumerate(symbols.split(text)) if part]
