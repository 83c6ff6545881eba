"""Tests of a column's cells, with which a format says which rows count."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from heatdash.readers import cells
from heatdash.readers.table import Batch, Names


@dataclass(frozen=True)
class Rule(ABC):
    """A rule on a column that was not exported is not applied. If it is `needed`, that is told."""

    names: Names
    needed: bool = field(default=False, kw_only=True)

    @abstractmethod
    def holds(self, batch: Batch, column: str) -> NDArray[np.bool_]: ...


@dataclass(frozen=True)
class Is(Rule):
    """The whole cell matches a regular expression, in any letter case."""

    pattern: str

    def holds(self, batch: Batch, column: str) -> NDArray[np.bool_]:
        labels, pattern = batch.labels(column), re.compile(self.pattern, re.IGNORECASE)
        matches = [bool(pattern.fullmatch(text)) for text in [*labels.categories.tolist(), ""]]
        return np.array(matches).take(labels.codes)


class IsNot(Is):
    def holds(self, batch: Batch, column: str) -> NDArray[np.bool_]:
        return ~super().holds(batch, column)


@dataclass(frozen=True)
class Within(Rule):
    low: float
    high: float

    def holds(self, batch: Batch, column: str) -> NDArray[np.bool_]:
        values = batch.numbers(column)
        return (values >= self.low) & (values <= self.high)


class Filled(Rule):
    def holds(self, batch: Batch, column: str) -> NDArray[np.bool_]:
        return ~cells.is_blank(batch.cells[column])


def is_true(names: Names, *, needed: bool = False) -> Rule:
    """Also as spreadsheets in the larger European languages write it."""
    return Is(names, r"true|valid|1([.,]0*)?|wahr|vrai|vero|verdadero|waar", needed=needed)
