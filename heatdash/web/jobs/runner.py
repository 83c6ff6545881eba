"""Where jobs run: in this machine's processes, or in Celery's if there is a Redis URL."""

from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, cast

from heatdash.cache.memo import redis_url
from heatdash.catalog import Source
from heatdash.study.journal import Actor


@dataclass(frozen=True)
class Order:
    """One attempt at a job, with all that another process needs to make it."""

    job: str
    attempt: str
    packed_call: bytes
    result_key: str
    source: Source | None
    actor: Actor | None
    compartment: str


class Runner(Protocol):
    def submit(self, order: Order) -> None:
        """Have `worker.work(order)` called."""

    def is_queued(self, attempt: str) -> bool:
        """False once an attempt that has not started never will."""

    def stop(self) -> None:
        """End the work that this process answers for."""


def runner() -> Runner:
    name = "celery_runner" if redis_url() else "local_runner"
    return cast(Runner, import_module(f"{__package__}.{name}"))
