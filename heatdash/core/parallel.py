"""Work on many items, with progress: in turn, or in threads where it releases the GIL.

numba's own `parallel=True` aborts when two threads of a server enter it at once.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

from heatdash import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_cores_are_taken: ContextVar[bool] = ContextVar("cores_are_taken", default=False)


def in_turn(
    function: Callable[[Item], Result], items: Iterable[Item], activity: str
) -> list[Result]:
    """`function` of each item, which counts as an equal part of the progress."""
    work, results = list(items), []
    if len(work) == 1:
        return [function(work[0])]
    for done, item in enumerate(work):
        with progress.part(done / len(work), (done + 1) / len(work)):
            progress.report(0, activity)
            results.append(function(item))
    return results


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], activity: str | None = None
) -> list[Result]:
    """`function` of each item, in order. With an `activity`, progress is reported as they end.

    The threads see the caller's context, such as its compartment of the cache.
    """
    work = list(items)
    if len(work) == 1 or _cores_are_taken.get():
        return [function(item) for item in work]

    def in_thread(item: Item) -> Result:
        _cores_are_taken.set(True)
        with progress.listening(None):
            return function(item)

    results, context = [], copy_context()
    pool = ThreadPoolExecutor(CORES)
    try:
        for result in pool.map(lambda item: context.copy().run(in_thread, item), work):
            results.append(result)
            if activity:
                progress.report(len(results) / len(work), activity)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
