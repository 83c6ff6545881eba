"""Effects, intervals and p-values as a reader meets them in a sentence or a table."""

from collections.abc import Callable, Sequence

from heatdash.analyses.wording import numeral
from heatdash.words import counted


def p_digits(p: float) -> str:
    """Such as "< 0.001", "0.049" or "0.31"."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_text(p: float) -> str:
    """Such as "p < 0.001" or "p = 0.31"."""
    return f"p {p_digits(p)}" if p < 0.001 else f"p = {p_digits(p)}"


def percent(share: float) -> str:
    """With a decimal below 10%, and a true minus sign."""
    digits = 1 if 0 < abs(share) < 0.0995 else 0
    return numeral(share, f".{digits}%")


def evidence(
    interval: Sequence[float], write: Callable[[float], str], p: float | None, people: int
) -> str:
    """Such as "(95% interval 18% to 24%; p < 0.001; 66 people)"."""
    low, high = map(write, interval)
    parts = [f"95% interval {low} to {high}", *([] if p is None else [p_text(p)])]
    return f"({'; '.join(parts)}; {counted(people, 'person', 'people')})"


def spoken(column: str) -> str:
    """A column's name inside a sentence: `age_group` is "age group"."""
    return "the image" if column == "stimulus" else column.replace("_", " ")
