"""Real Word tables, ruled as APA asks: above, below, and under the headings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import Any

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt
from PIL import ImageFont

from heatdash.analyses.participants import MEAN_AND_SD
from heatdash.export import apa
from heatdash.export.apa import Column, Run
from heatdash.figures.fonts import font_file
from heatdash.words import printable

# Lengths are in inches, and type in points.
UPRIGHT, SIDEWAYS = 6.5, 9.0
CELL_STYLE = "Table Text"
_PADDING = 0.05
_FEW_ROWS = 20
_LONGEST_UNBROKEN = 1.6  # of a cell's text, beyond which it may wrap
_TRIED = [(UPRIGHT, 10), (UPRIGHT, 9), (UPRIGHT, 8), (SIDEWAYS, 9), (SIDEWAYS, 8)]


@dataclass(frozen=True)
class Fit:
    """The room and the type that a table takes, and the parts into which it must be cut."""

    room: float
    size: float
    parts: list[list[Column]]


def fit(columns: Sequence[Column], stub: int) -> Fit:
    """The first `stub` columns name the rows, and so stand in every part."""
    for room, size in _TRIED:
        if sum(_least_widths(columns, size)) <= room:
            return Fit(room, size, [list(columns)])
    names, parts = list(columns[:stub]), [list(columns[:stub])]
    for _, together in groupby(columns[stub:], lambda one: one.spanner or id(one)):
        added = list(together)
        if len(parts[-1]) > stub and sum(_least_widths([*parts[-1], *added], size)) > room:
            parts.append(list(names))
        parts[-1] += added
    return Fit(room, size, parts)


def add_table(document: Any, columns: Sequence[Column], room: float, size: float) -> None:
    """Headings repeat on each page, and a row is never cut by the end of one."""
    spanned, count = any(one.spanner for one in columns), len(columns[0].cells)
    table = document.add_table(1 + spanned + count, len(columns))
    table.autofit = False
    _style(table)
    widths = _widths(columns, room, size)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Inches(width)
    style = document.styles[CELL_STYLE].style_id
    aligned = [_alignment(before, one) for before, one in pairwise([columns[0], *columns])]
    kept = [True] * (1 + spanned) + _kept_with_next(columns[0].cells)
    for place, row in enumerate(table.rows):
        line = place - 1 - spanned
        flags = ["cantSplit", *["tblHeader"] * (line < 0)]
        row._tr.get_or_add_trPr().extend(_xml(flag) for flag in flags)
        for cell, column, width, alignment in zip(row.cells, columns, widths, aligned, strict=True):
            cell.width = Inches(width)
            paragraph = _write(cell, _runs(column, line), size, style)
            paragraph.alignment, paragraph.paragraph_format.keep_with_next = alignment, kept[place]
            if line == -1:
                _rule_under(cell)
    if spanned:
        _span(table.rows[0], columns, size, style)


def _runs(column: Column, line: int) -> list[Run]:
    """Line −1 has the headings, and the one above it the spanners."""
    if line < -1:
        return []
    text = column.cells[line] if line >= 0 else column.heading
    return apa.heading(text) if line < 0 or text == MEAN_AND_SD else [Run(text)]


def _alignment(before: Column, column: Column) -> WD_ALIGN_PARAGRAPH:
    """Text that began at the left would touch the number before it."""
    if column.is_numeric:
        return WD_ALIGN_PARAGRAPH.RIGHT
    return WD_ALIGN_PARAGRAPH.CENTER if before.is_numeric else WD_ALIGN_PARAGRAPH.LEFT


def _kept_with_next(names: Sequence[str]) -> list[bool]:
    """A short table stays on one page, as do the rows of one name, and the last with the note."""
    if len(names) <= _FEW_ROWS:
        return [True] * len(names)
    starts = [row for row, name in enumerate(names) if name]
    kept = [False] * len(names)
    for start, end in pairwise([*starts, len(names)]):
        kept[start : end - 1] = [end - start <= _FEW_ROWS] * (end - start - 1)
    return [*kept[:-2], True, True]


def _span(row: Any, columns: Sequence[Column], size: float, style: str) -> None:
    for spanner, together in groupby(
        zip(columns, row.cells, strict=True), lambda it: it[0].spanner
    ):
        if spanner:
            cells = [cell for _, cell in together]
            cell = cells[0].merge(cells[-1])
            paragraph = _write(cell, [Run(spanner)], size, style)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            # The paragraph's rule, unlike the cell's, leaves a gap between two spanners.
            paragraph.paragraph_format.left_indent = Inches(_PADDING)
            keep = paragraph._p.pPr.keepNext
            keep.addnext(_xml("pBdr", _line("bottom")))
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM


def _write(cell: Any, runs: Sequence[Run], size: float, style: str) -> Any:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style  # by its id, since a search by name for each cell is slow
    for text, italic in runs:
        font = paragraph.add_run(printable(text)).font
        font.size, font.italic = Pt(size), italic or None
    return paragraph


def _style(table: Any) -> None:
    sides = "".join(
        f'<w:{side} w:w="{Inches(_PADDING).twips}" w:type="dxa"/>' for side in ("left", "right")
    )
    # Word wants the properties in the schema's order.
    [layout] = table._tbl.tblPr.xpath("w:tblLayout")
    layout.addprevious(_xml("tblBorders", _line("top") + _line("bottom")))
    layout.addnext(_xml("tblCellMar", sides))


def _rule_under(cell: Any) -> None:
    cell._tc.get_or_add_tcPr().append(_xml("tcBorders", _line("bottom")))
    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM


def _line(side: str) -> str:
    return f'<w:{side} w:val="single" w:sz="6" w:space="0" w:color="000000"/>'


def _xml(tag: str, inside: str = "") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')}>{inside}</w:{tag}>")


def _widths(columns: Sequence[Column], room: float, size: float) -> list[float]:
    """Spare room goes first to text that would wrap, and then to all alike."""
    least = _least_widths(columns, size)
    wanted = [
        max(width, *(_width(text, size) for text in [one.heading, *one.cells]))
        for one, width in zip(columns, least, strict=True)
    ]
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    if sum(wanted) <= room:
        return [width + (room - sum(wanted)) / len(wanted) for width in wanted]
    part = (room - sum(least)) / (sum(wanted) - sum(least))
    return [low + part * (high - low) for low, high in zip(least, wanted, strict=True)]


def _least_widths(columns: Sequence[Column], size: float) -> list[float]:
    def least(column: Column) -> float:
        longest = max((_width(text, size) for text in set(column.cells)), default=0)
        words = [_width(word, size) for word in column.heading.split()]
        cells = longest if column.is_numeric else min(longest, _LONGEST_UNBROKEN)
        return max(cells, *words, 0)

    return list(map(least, columns))


def _width(text: str, size: float) -> float:
    return 1.02 * _arial().getlength(printable(text)) * size / 100 / 72 + 2 * _PADDING + 0.01


@cache
def _arial() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(font_file("arimo.ttf")), 100)
