"""What happens in a job's process, on this machine or in a Celery worker."""

import logging
import time
from contextvars import ContextVar

from heatdash import progress
from heatdash.cache import compartment, shared_cache
from heatdash.cache.memo import is_outdated, keep, redis_url
from heatdash.errors import HeatdashError
from heatdash.study import journal, store
from heatdash.web.jobs import job_state
from heatdash.web.jobs.call import run_packed
from heatdash.web.jobs.job_state import Status
from heatdash.web.jobs.runner import Order, runner

_REPORT_SECONDS = 0.15

at_work: ContextVar[bool] = ContextVar("at_work", default=False)


class _Abandoned(progress.Cancelled):
    """Nobody waits for this job and somebody waits for another, or its data may be erased."""


def work(order: Order) -> None:
    """Leave the result in the cache, and in the job’s state how the job ended."""
    with job_state.lock(order.attempt):
        with job_state.lock(order.job):
            if job_state.read(order.job) != (job_state.WAITING, order.attempt):
                return  # it has been run, or given up
            job_state.write(order.job, order.attempt, Status("running", message="Starting"))
        token = at_work.set(True)
        try:
            with journal.acting_as(order.actor), compartment(order.compartment):
                ended = _run(order)
        finally:
            at_work.reset(token)
        job_state.write(order.job, order.attempt, ended)


def _run(order: Order) -> Status:
    last_report = 0.0

    def listen(share_done: float, activity: str) -> None:
        nonlocal last_report
        if time.monotonic() - last_report < _REPORT_SECONDS:
            return
        last_report = time.monotonic()
        if job_state.is_cancelled(order.attempt):
            raise progress.Cancelled
        if job_state.is_abandoned(order.job) and _others_are_wanted():
            raise _Abandoned
        job_state.write(order.job, order.attempt, Status("running", float(share_done), activity))

    try:
        if shared_cache().get(order.result_key):  # somebody else's job has just computed it
            return Status("done", 1.0)
        with store.disk_space(), progress.listening(listen):
            progress.report(0, "Starting")
            result = run_packed(order.packed_call)
        _keep(order, result)
    except _Abandoned:
        return Status("done")  # with no result, so whoever asks again starts it again
    except progress.Cancelled:
        return Status("cancelled")
    except HeatdashError as error:
        return Status("failed", message=str(error))
    except Exception:
        logging.getLogger(__name__).exception("A job failed")
        return Status(
            "failed", message="This failed unexpectedly. The server’s log has the details."
        )
    return Status("done", 1.0)


def _others_are_wanted() -> bool:
    return not all(map(job_state.is_abandoned, job_state.waiting(runner().is_queued)))


def _keep(order: Order, result: object) -> None:
    cache, key, kept = shared_cache(), order.result_key, (result, order.source)
    changes_something = key == order.job  # it runs once, and its result only says how that went
    if not ((cache.set if changes_something else keep)(key, kept) and cache.has(key)):
        if is_outdated() and not changes_something:
            raise _Abandoned
        remedy = (
            "Redis is away or full."
            if redis_url()
            else "Free disk space or raise HEATDASH_CACHE_MB."
        )
        raise HeatdashError(f"The work finished, but its result could not be kept. {remedy}")
