"""How much room text takes on a slide. Lengths are in inches, and type in points."""

import textwrap
from collections.abc import Iterator, Sequence

INSIDE = 12.3  # the width between the margins
_FEW_ROWS = 8
CELL_PADDING = 0.1, 0.035
_LEADING = 1.2
_LETTER_WIDTH = 0.52  # of Arial's size, on average, with some to spare


def paginate(
    paragraphs: Sequence[tuple[str, str]], size: float, room: float
) -> Iterator[list[tuple[str, str]]]:
    page: list[tuple[str, str]] = []
    used = 0.0
    most_letters = int(0.9 * room / text_height("", INSIDE, size) * _letters(INSIDE, size))
    for heading, whole in paragraphs:
        for part, text in enumerate(textwrap.wrap(whole, most_letters)):
            height = text_height(f"{heading}. {text}", INSIDE, size) + size / 2 / 72
            if page and used + height > room:
                yield page
                page, used = [], 0
            page.append(("" if part else heading, text))
            used += height
    if page:
        yield page


def fit_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[float, list[float]]:
    """The largest type at which the columns fit, and their widths. Long text wraps."""
    letters = [
        max(3, *map(len, name.split()), *(min(len(row[place]), 44) for row in rows)) + 1
        for place, name in enumerate(header)
    ]
    for size in range(18 if len(rows) <= _FEW_ROWS else 15, 10, -1):
        widths = [1.1 * count / _letters(1, size) + 2 * CELL_PADDING[0] for count in letters]
        if sum(widths) <= INSIDE:
            break
    total = min(INSIDE, max(9, 1.3 * sum(widths)))
    return size, [width * total / sum(widths) for width in widths]


def row_height(texts: Sequence[str], widths: Sequence[float], size: float) -> float:
    across, down = CELL_PADDING
    rooms = [(width - 2 * across) / 1.05 for width in widths]
    return max(map(text_height, texts, rooms, [size] * len(texts))) + 2 * down + 0.02


def _letters(width: float, size: float) -> float:
    return width * 72 / (size * _LETTER_WIDTH)


def line_count(text: str, width: float, size: float) -> int:
    """An estimate: the file does not say where PowerPoint will break a line."""
    return max(1, len(textwrap.wrap(text, max(1, int(_letters(width, size))))))


def text_height(text: str, width: float, size: float) -> float:
    return line_count(text, width, size) * size * _LEADING / 72
