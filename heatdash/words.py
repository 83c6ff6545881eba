"""Counts and lists in messages."""

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 map" or "2,376 maps"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 12, between: str = ", ") -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(names[:most]) + more
