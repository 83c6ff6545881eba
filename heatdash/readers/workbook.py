"""Tables in Excel workbooks."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook

from heatdash.errors import HeatdashError
from heatdash.readers import text
from heatdash.readers.table import SAMPLE_ROWS, Names, Table, has_names, likely_header

MAX_CELLS = 60_000_000
_BATCH_ROWS = 20_000


class Sheet:
    def __init__(self, path: Path, content: CalamineSheet, workbook: list["Sheet"]) -> None:
        self.path, self.content, self.workbook = path, content, workbook
        self.start = [list(map(_as_text, row)) for row in islice(self.rows(), 2 * SAMPLE_ROWS)]

    def rows(self) -> Iterator[list[Any]]:
        return self.content.iter_rows() if self.content.height else iter([])

    def table(self, signature: Sequence[Names]) -> Table | None:
        rows = self.start[: SAMPLE_ROWS // 4]
        named = (place for place, row in enumerate(rows) if has_names(row, signature))
        place = next(named, None) if signature else likely_header(rows)
        return None if place is None else _SheetTable(self, place)


class _SheetTable(Table):
    def __init__(self, sheet: Sheet, place: int, names: Sequence[str] = ()) -> None:
        self._sheet = sheet
        sample = [row for row in sheet.start[place + (not names) :] if any(row)][:SAMPLE_ROWS]
        above = ["\t".join(row) for row in sheet.start[:place]]
        super().__init__(sheet.path, names or sheet.start[place], sample, above)
        self.first_row -= bool(names)

    def _named(self, names: list[str]) -> Table:
        return _SheetTable(self._sheet, len(self.above), names)

    @cached_property
    def decimal_mark(self) -> str | None:
        """Cells that hold numbers are given with a point, whatever the spreadsheet shows."""
        return super().decimal_mark or "."

    def pieces(self, places: list[int]) -> Iterator[tuple[Callable[[], list[pa.Array]], float]]:
        header = [name for name in self._sheet.start[len(self.above)] if name]
        alike = [
            sheet.content.name
            for sheet in self._sheet.workbook
            if any([cell for cell in row if cell] == header for row in sheet.start[:-1])
        ]
        if len(alike) > 1:
            raise HeatdashError(
                f"{self.path.name} has the same columns on the sheets “{alike[0]}” and "
                f"“{alike[1]}”. Put the rows on one sheet, or save each sheet as its own file."
            )
        rows, done = islice(self._sheet.rows(), self.first_row - 1, None), 0
        while batch := list(islice(rows, _BATCH_ROWS)):
            done += len(batch)
            yield partial(_columns, batch, places), min(done / self._sheet.content.height, 1)


def _columns(rows: list[list[Any]], places: list[int]) -> list[pa.Array]:
    return [_column([row[place] for row in rows]) for place in places]


def _column(values: list[Any]) -> pa.Array:
    if all((type(value) is float and abs(value) < 1e10) or value == "" for value in values):
        return pa.array([None if value == "" else value for value in values], pa.float64())
    return pa.array(map(_as_text, values), pa.binary())


def _as_text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (HeatdashError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine's panics do not derive from Exception
        raise HeatdashError(
            f"{path.name} is damaged, has a password or is no workbook. Open it in a spreadsheet "
            "and save it again as .xlsx or CSV."
        ) from error


def read_sheets(path: Path) -> list[Sheet]:
    with _reading(path), path.open("rb") as file:
        if zipfile.is_zipfile(path):
            _require_modest_size(path)
        workbook = CalamineWorkbook.from_filelike(file)
        sheets: list[Sheet] = []
        for name in workbook.sheet_names:
            content = workbook.get_sheet_by_name(name, load_merged_cells=False)
            sheets.append(Sheet(path, content, sheets))
        return sheets


def _require_modest_size(path: Path) -> None:
    """A sheet is held as one rectangle, so a single far cell could exhaust the memory."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        text.require_modest_unpacking(path.name, path.stat().st_size, unpacked)
        sheets = [member for member in members if re.search(r"sheets/.*xml$", member.filename)]
        if sum(_area(archive, sheet) for sheet in sheets) > MAX_CELLS:
            raise HeatdashError(
                f"{path.name} spans more than {MAX_CELLS:,} cells. Save it as CSV instead."
            )


def _area(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> int:
    height = width = 0
    with archive.open(sheet) as file:
        while chunk := file.read(text.BLOCK_BYTES):
            height = max([height, *map(int, re.findall(rb'row r="(\d{1,10})"', chunk))])
            for letters in set(re.findall(rb' r="([A-Z]{1,7})\d', chunk)):
                width = max(width, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])))
    return height * width
