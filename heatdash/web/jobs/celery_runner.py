"""Jobs in Celery's workers, which may be on other machines that have the same home."""

import pickle
from contextlib import suppress

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from heatdash.cache.keys import code_version
from heatdash.cache.memo import redis_url
from heatdash.cache.redis_backend import TIMEOUT_SECONDS, client
from heatdash.errors import HeatdashError
from heatdash.web.jobs import job_state, worker
from heatdash.web.jobs.runner import Order

_LONGEST_WAIT_SECONDS = 6 * 3600

app = Celery("heatdash", broker=redis_url())
app.conf.update(
    task_default_queue="heatdash",
    task_ignore_result=True,  # the state is in its file and the result in the cache
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    # A busy worker reserves nothing. Late acknowledgement would do that too, but a worker whose
    # acknowledgement is lost with Redis never takes another job.
    worker_disable_prefetch=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "socket_timeout": 5 * TIMEOUT_SECONDS,
        "socket_keepalive": True,
    },
)


@app.task(name="heatdash.work")
def work(job: str, attempt: str, version: str, order: bytes) -> None:
    try:
        if version == code_version():
            worker.work(pickle.loads(order))
        elif job_state.read(job) == (job_state.WAITING, attempt):
            reason = "A worker runs another version of heatdash than the server. Upgrade both."
            job_state.write(job, attempt, job_state.Status("failed", message=reason))
    finally:
        with suppress(RedisError):
            client(redis_url()).delete(_mark(attempt))


def submit(order: Order) -> None:
    try:
        client(redis_url()).set(_mark(order.attempt), 1, ex=_LONGEST_WAIT_SECONDS)
        work.delay(order.job, order.attempt, code_version(), pickle.dumps(order))
    except (RedisError, OperationalError) as error:
        raise HeatdashError(
            "Redis cannot be reached, so no long work can start. Tell whoever runs this server."
        ) from error


def is_queued(attempt: str) -> bool:
    """The mark is lost with the queue, if Redis is restarted."""
    with suppress(RedisError):
        return bool(client(redis_url()).exists(_mark(attempt)))
    return False


def stop() -> None:
    """The workers go on without the server."""


def _mark(attempt: str) -> str:
    return f"heatdash:queued:{attempt}"
