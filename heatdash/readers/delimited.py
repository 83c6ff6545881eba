"""Tables in text files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from heatdash.errors import HeatdashError
from heatdash.readers import text
from heatdash.readers.endings import ending_of
from heatdash.readers.table import SAMPLE_ROWS, BadRow, Table, likely_header

SEPARATORS = "\t;|,"  # the comma last, since it is also a decimal mark
MAX_MULTILINE_BYTES = 512 << 20

csv.field_size_limit(text.MAX_LINE_BYTES)


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def separator_of(lines: Sequence[str]) -> str:
    """That which gives the most lines the same number of cells; else spaces, among numbers."""

    def regularity(separator: str) -> int:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=regularity)
    spaced = sum(len(re.findall(r"(?<!\S)-?[\d.]+(?!\S)", line)) > 1 for line in lines)
    return " " if regularity(best) < len(lines) / 2 < spaced + 1 and spaced else best


class DelimitedTable(Table):
    """The table under line `header_line` of a file that starts with `lines`.

    A file without a header is given one by `names`, and its rows start at that line.
    """

    def __init__(
        self,
        path: Path,
        lines: Sequence[str],
        header_line: int,
        separator: str,
        *,
        multiline: bool = False,
        names: Sequence[str] = (),
    ) -> None:
        self.separator, self._lines = separator, lines
        self.multiline = multiline = multiline and separator != " "
        below = [line + "\n" * multiline for line in lines[header_line:][: 20 * SAMPLE_ROWS]]
        reader = csv.reader(below, delimiter=separator, skipinitialspace=True)
        rows = reader if multiline else (split(line, separator) for line in below)
        header = names or next(rows)
        self._skipped_lines = header_line + (0 if names else reader.line_num or 1)
        sample = list(islice((row for row in rows if "".join(row).strip()), SAMPLE_ROWS))
        super().__init__(path, header, sample, list(lines[:header_line]))
        self.first_row -= bool(names)
        # Rows often end in a separator that the header lacks, or the other way round.
        usual = Counter(map(len, sample)).most_common(1)
        self._width = max(usual[0][0] if usual else 0, self._named_width)

    @classmethod
    def guessed(cls, path: Path, lines: Sequence[str], multiline: bool) -> "DelimitedTable | None":
        start = lines[:SAMPLE_ROWS]
        separator = separator_of(start)
        line = likely_header([split(line, separator) for line in start])
        return None if line is None else cls(path, lines, line, separator, multiline=multiline)

    def _named(self, names: list[str]) -> Table:
        return DelimitedTable(self.path, self._lines, len(self.above), self.separator, names=names)

    @cached_property
    def decimal_mark(self) -> str | None:
        """Spreadsheets write semicolons where the decimal mark is a comma."""
        return super().decimal_mark or ("," if self.separator == ";" else None)

    @property
    def _named_width(self) -> int:
        return max((place + 1 for place, name in enumerate(self.header) if name), default=1)

    def pieces(self, places: list[int]) -> Iterator[tuple[Callable[[], list[pa.Array]], float]]:
        skipped = re.compile(rb"(?:[^\r\n]*+(?:\r\n|\r|\n|\Z)){%d}" % self._skipped_lines)
        size = MAX_MULTILINE_BYTES if self.multiline else text.BLOCK_BYTES
        for number, (block, share) in enumerate(text.blocks(self.path, size)):
            if number == 0 and (above := skipped.match(block)):
                block = block[above.end() :]
            if self.multiline and len(block) > size / 2:
                raise HeatdashError(
                    f"{self.path.name} is over {size >> 21} MB. Split it into smaller files."
                )
            if block[-1:] not in b"\r\n":
                block = self._up_to_any_cut(block, places)
            if block:
                yield partial(self._parse, block, places), share

    def _up_to_any_cut(self, block: bytes, places: list[int]) -> bytes:
        *before, last = block[-(1 << 20) :].decode(errors="replace").splitlines()[-SAMPLE_ROWS:]
        if not last.strip(f" {self.separator}") or (self.multiline and '"' in last):
            return block
        others = [*self.sample[:-1], *(split(line, self.separator) for line in before[1:] if line)]
        self.ending = ending_of(split(last, self.separator), others, self._named_width, places)
        if re.search(f'(^|[{self.separator}]) *"[^"]*$', last):
            self.ending = "cut"
        return block.removesuffix(last.encode()) if self.ending == "cut" else block

    def _parse(self, block: bytes, places: list[int]) -> list[pa.Array]:
        if self.separator == " ":
            block = re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+", b"", block))
        columns = self._parse_ragged(block, places, quoted=True)
        if b'"' in block and len(columns[0]) < len(block.splitlines()):
            if not self.multiline:  # a stray quote, such as a key press, swallowed the next rows
                return self._parse_ragged(block, places, quoted=False)
            if block.count(b'"') % 2:
                raise BadRow(len(columns[0]) - 1, ": a quotation mark is never closed. Remove it")
        return columns

    def _parse_ragged(self, block: bytes, places: list[int], quoted: bool) -> list[pa.Array]:
        """Arrow reads the rows of the usual width; the others are fitted in afterwards."""
        ragged: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        names = [str(place) for place in range(self._width)]
        spare = (
            list(range(self._named_width, self._width)) if self._width > len(self.header) else []
        )
        wanted = [names[place] for place in places + spare]
        table = arrow_csv.read_csv(
            pa.BufferReader(block if block.endswith(b"\n") else block + b"\n"),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(block) + 2, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.binary()), include_columns=wanted
            ),
        )
        columns = [column.combine_chunks() for column in table.columns]
        if ragged:
            columns = self._with_ragged(columns, ragged, places + spare, quoted)
        for surplus in columns[len(places) :]:
            if any(cell.strip() for cell in surplus.unique().to_pylist()):
                raise self._too_wide([bool(c.strip()) for c in surplus.to_pylist()].index(True))
        return columns[: len(places)]

    def _with_ragged(
        self, columns: list[pa.Array], ragged: dict[int, str], places: list[int], quoted: bool
    ) -> list[pa.Array]:
        rows = []
        for number, line in ragged.items():
            reader = csv.reader(
                io.StringIO(line, newline=""),
                delimiter=self.separator,
                skipinitialspace=True,
                quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            )
            row = next(reader, [])
            if "".join(row[self._width :]).strip():
                raise self._too_wide(number)
            rows.append([row[place] if place < len(row) else "" for place in places])
        is_ragged = np.zeros(len(columns[0]) + len(rows), bool)
        is_ragged[list(ragged)] = True
        order = np.where(is_ragged, len(columns[0]) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
        return [
            pa.concat_arrays([column, pa.array(extra, pa.binary())]).take(order)
            for column, extra in zip(columns, zip(*rows, strict=True), strict=True)
        ]

    @staticmethod
    def _too_wide(place: int) -> BadRow:
        return BadRow(
            place,
            ": there are more cells than column names. Put quotes around cells that hold the "
            "separator, or save the file with tabs",
        )
