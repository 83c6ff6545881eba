"""A format that is a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from heatdash.readers.format import Format, stem_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Recording
from heatdash.readers.table import Names, Table
from heatdash.readers.table_layout import Messages as Messages
from heatdash.readers.table_layout import Position as Position
from heatdash.readers.table_layout import TableLayout
from heatdash.readers.table_reading import read_rows


@dataclass(frozen=True, kw_only=True)
class TableFormat(TableLayout, Format):
    """A layout that is known by the columns of its `signature`, and by a further test, `when`.

    `finish` adds what lies outside the columns, such as a preamble.
    """

    signature: tuple[Names, ...]
    when: Callable[[Table], bool] | None = None
    rank: int = 0
    named: Callable[[InputFile, Table], str] | None = None  # the participant, without such a column
    finish: Callable[[Recording, InputFile, Table], Recording] | None = None
    paired_by: Callable[[InputFile], str] | None = None
    sidecar: tuple[Names, ...] = ()  # the columns of a table that only accompanies this one

    def recognises(self, file: InputFile) -> bool:
        table = file.table(*self.signature)
        return table is not None and (self.when is None or self.when(table))

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        table = file.table(*self.signature)
        assert table is not None
        return self.read_table(file, table, keep)

    def read_table(self, file: InputFile, table: Table, keep: Sequence[str]) -> Recording:
        named = self.named(file, table) if self.named else ""
        recording = read_rows(self, table, keep, named, stem_of(file))
        return self.finish(recording, file, table) if self.finish else recording

    def pairing(self, file: InputFile) -> str | None:
        return self.paired_by(file) if self.paired_by else None

    def is_sidecar(self, file: InputFile) -> bool:
        return bool(self.sidecar) and file.table(*self.sidecar) is not None
