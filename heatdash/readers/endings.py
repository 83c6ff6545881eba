"""Whether a table whose last line has no line end was cut short."""

import re
from collections.abc import Collection, Sequence

from heatdash.readers.cells import NO_NUMBER
from heatdash.readers.recording import Ending

_DECIMALS = re.compile(r"-?\d*[.,](\d+)")


def ending_of(
    last: Sequence[str], others: Sequence[Sequence[str]], width: int, read: Collection[int]
) -> Ending:
    """Judged by the rows before it. `read` are the places of the columns that are used."""
    place, cell = len(last) - 1, last[-1].strip()
    if len(last) < min(width, max(map(len, others), default=width)):
        return "doubtful" if any(len(row) == len(last) for row in others) else "cut"
    column = [row[place].strip() for row in others if place < len(row)]
    fellows = [fellow for fellow in column if fellow not in NO_NUMBER]
    decimals = {_decimals(fellow) for fellow in fellows}
    if len(fellows) >= 10 and len(decimals) == 1 and _decimals(cell) == decimals.pop() > 0:
        return "complete"
    is_repeated_word = set(column[-3:]) == {cell} and not cell[-1:].isdigit()
    return "unterminated" if place not in read or is_repeated_word else "doubtful"


def _decimals(cell: str) -> int:
    return len(match[1]) if (match := _DECIMALS.fullmatch(cell)) else 0
