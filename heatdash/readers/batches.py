"""Working through a large file piece by piece, in little memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

_THREADS = 3

Result = TypeVar("Result")


def in_order(
    pieces: Iterable[tuple[Callable[[], Result], float]],
) -> Iterator[tuple[Result, float]]:
    """Do each piece of work on a thread, a few ahead, and pass on its result and share."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[tuple[Future[Result], float]] = deque()
        for work, share in pieces:
            running.append((pool.submit(work), share))
            if len(running) > _THREADS:
                future, done = running.popleft()
                yield future.result(), done
        for future, done in running:
            yield future.result(), done


class ColumnBuilder:
    """A column that batches are added to. Numbers grow in place, so they are never held twice."""

    def __init__(self) -> None:
        self._numbers, self._parts = bytearray(), list[Any]()

    def add(self, part: Any) -> None:
        if isinstance(part, np.ndarray) and part.dtype != object:
            self._numbers += np.ascontiguousarray(part).data
            part = part[:0].copy()
        self._parts.append(part)

    def finished(self) -> Any:
        if isinstance(self._parts[0], pd.Categorical):
            return union_categoricals(self._parts)
        if self._numbers:
            return np.frombuffer(self._numbers, self._parts[0].dtype)
        return np.concatenate(self._parts)
