"""Maps that are made a batch at a time, since 60,000 of them would take 2.4 GB."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from heatdash.core.arrays import Floats, Integers
from heatdash.core.parallel import in_parallel
from heatdash.core.sphere import root_sums

Result = TypeVar("Result")

_CELLS_AT_A_TIME = 4_000_000
_SAMPLE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class MapStream:
    """Stands for an array of this `shape`, (maps, y, x). `make` gives some of its rows."""

    shape: tuple[int, int, int]
    make: Callable[[Integers], Floats]

    def __len__(self) -> int:
        return self.shape[0]

    def sample(self) -> Floats:
        """Some of the maps, drawn by lot."""
        count, rows, columns = self.shape
        size = min(count, _SAMPLE_CELLS // (rows * columns))
        return self.make(np.sort(np.random.default_rng(0).choice(count, size, replace=False)))


Maps: TypeAlias = Floats | MapStream


def each_batch(
    work: Callable[[NDArray[np.intp], Floats], Result],
    maps: Maps,
    activity: str | None,
    together: Integers | None = None,
) -> list[Result]:
    """`work(rows, cells)` of each batch, where `cells` is (rows, y × x). An array is one batch.

    Batches are in order, unless the rows that share a code in `together` must share a batch.
    """
    if not isinstance(maps, MapStream):
        return [work(np.arange(len(maps)), maps.reshape(len(maps), -1))]
    size = max(_CELLS_AT_A_TIME // (maps.shape[1] * maps.shape[2]), 1)
    order, starts = np.arange(len(maps)), np.arange(0, len(maps), size)
    if together is not None:
        order = np.argsort(together, kind="stable")
        starts = np.unique(np.searchsorted(together[order], together[order][starts]))
    return in_parallel(
        lambda rows: work(rows, maps.make(rows).reshape(len(rows), -1)),
        np.split(order, starts[1:]),
        activity,
    )


class Sums:
    """A row of totals for each code, to which several threads may add."""

    def __init__(self, count: int, length: int) -> None:
        self.totals, self._lock = np.zeros((count, length)), Lock()

    def add(self, codes: Integers, values: Floats) -> None:
        from heatdash.core.root_sum import add_rows

        with self._lock:
            add_rows(self.totals, codes.astype(np.intp), np.ascontiguousarray(values, np.float32))


def sum_of_roots(weights: Floats, maps: Maps) -> Floats:
    """The sum of the maps' roots under each row of `weights`."""
    parts = each_batch(
        lambda rows, cells: root_sums(weights[:, rows], cells[:, None]), maps, "Adding up the maps"
    )
    return np.sum(parts, axis=0)
