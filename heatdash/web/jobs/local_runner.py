"""Jobs on this machine. Two run at a time, however many server workers share the home.

Each has a process to itself, so one that is killed takes no other with it.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from filelock import FileLock
from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend.context import LokyContext

from heatdash import paths
from heatdash.web.jobs import job_state, worker
from heatdash.web.jobs.runner import Order

AT_A_TIME = 2
_TURNS = [f"turn-{number}" for number in range(AT_A_TIME)]
_IDLE_SECONDS = 900

_orders: SimpleQueue[tuple[Order, FileLock, str]] = SimpleQueue()
_lanes: list[threading.Thread] = []
_processes: dict[ProcessPoolExecutor, str] = {}  # and the home of each
_idle: list[ProcessPoolExecutor] = []
_changing = threading.Lock()


def submit(order: Order) -> None:
    claim = job_state.lock(f"{order.attempt}-queued")
    claim.acquire()
    _orders.put((order, claim, str(paths.home())))
    with _changing:
        if len(_lanes) < AT_A_TIME:
            _lanes.append(threading.Thread(target=_serve, name="jobs", daemon=True))
            _lanes[-1].start()


def is_queued(attempt: str) -> bool:
    return job_state.is_locked(f"{attempt}-queued")


def stop() -> None:
    with _changing:
        while not _orders.empty():
            _orders.get()[1].release()
        for process in _processes:
            process.shutdown(wait=False, kill_workers=True)
        _processes.clear()
        _idle.clear()


def _serve() -> None:
    while True:
        order, claim, home = _orders.get()
        try:
            with job_state.holding_one_of(_TURNS), _process(home) as process:
                process.submit(worker.work, order).result()
        except Exception as error:  # the job’s state then reads as interrupted
            logging.getLogger(__name__).warning("A job was interrupted: %r", error)
        finally:
            claim.release()


@contextmanager
def _process(home: str) -> Iterator[ProcessPoolExecutor]:
    """The one that was used last, since it has its libraries loaded."""
    with _changing:
        process = next((one for one in reversed(_idle) if _processes[one] == home), None)
        if process:
            _idle.remove(process)
    try:
        if process:
            process.submit(int).result()
    except BrokenProcessPool:  # it was killed while it had nothing to do
        _processes.pop(process, None)
        process = None
    if process is None:
        process = ProcessPoolExecutor(
            1,
            context=LokyContext(),  # by name, it would be joblib's copy wherever that is imported
            timeout=_IDLE_SECONDS,
            initializer=_prepare,
            initargs=[os.getpid()],
            env={"HEATDASH_HOME": home},
        )
        _processes[process] = home
    try:
        yield process
    except BaseException:
        _processes.pop(process, None)
        process.shutdown(wait=False, kill_workers=True)
        raise
    with _changing:
        if process in _processes:
            _idle.append(process)


def _prepare(server: int) -> None:
    """Give way to pages, and do not outlive a server that is killed."""

    def follow() -> None:
        while os.getppid() == server:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        os.nice(10)
        threading.Thread(target=follow, daemon=True).start()
