"""Which files the user's choice of columns is for, and the one on which it is shown."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from heatdash.errors import HeatdashError
from heatdash.readers.exports import recognise
from heatdash.readers.formats.unreadable import Unreadable
from heatdash.readers.gather import NamedFile
from heatdash.readers.guessing import columns_of, may_hold_gaze, table_of
from heatdash.readers.input_file import InputFile
from heatdash.readers.mapping import ColumnMapping, column_in
from heatdash.readers.table_format import TableFormat

_FILES_TRIED = 3


@dataclass(frozen=True)
class ColumnChoice:
    """A table of gaze as it is being read, for the user to look at and correct."""

    name: str
    examples: dict[str, list[str]]
    mapping: ColumnMapping
    guessed: tuple[str, ...]
    is_needed: bool
    has_format: bool


def has_positions(file: InputFile, chosen: ColumnMapping) -> bool:
    """Whether a table of no known format has an x and a y, by their usual names or as chosen."""
    usual, table = columns_of(file, None, ColumnMapping()).mapping, table_of(file, chosen)
    return bool(usual.x and usual.y) or all(
        axis and column_in(table, axis) and (not axis.isdecimal() or may_hold_gaze(table))
        for axis in (chosen.x or usual.x, chosen.y or usual.y)
    )


def applies_to(export: NamedFile, chosen: ColumnMapping, *, beside_tables: bool) -> bool:
    """It does if the export has the columns, unless the choices can only mean the other tables."""
    if beside_tables and all(name.isdecimal() for name in chosen.columns):
        return False
    with suppress(HeatdashError):
        file = InputFile(export.path, export.name)
        format = recognise(file)
        if isinstance(format, TableFormat) or (chosen.x and chosen.y):
            return bool(columns_of(file, format, chosen))
    return False


def choice_on(
    tables: Sequence[NamedFile],
    exports: Sequence[NamedFile],
    read: Collection[str],
    chosen: ColumnMapping | None,
) -> ColumnChoice | None:
    """Of the file that is most in need of it: one that is not among those `read`."""
    for found in sorted([*tables, *exports], key=lambda file: file.name in read)[:_FILES_TRIED]:
        for mapping in filter(None, (chosen, ColumnMapping())):
            with suppress(HeatdashError):
                file = InputFile(found.path, found.name)
                format = None if found in tables else recognise(file)
                if format and not isinstance(format, TableFormat | Unreadable):
                    break
                columns = columns_of(file, format, mapping)
                table, is_wanted = columns.table, found in tables or not read
                return ColumnChoice(
                    found.name,
                    {name: table.examples(name) for name in table.columns},
                    columns.mapping,
                    columns.guessed,
                    is_needed=is_wanted and not columns.has_gaze,
                    has_format=isinstance(format, TableFormat),
                )
    return None
