"""Work that needs so much memory that only one job may do it at a time."""

from collections.abc import Callable
from typing import Any, TypeVar

from heatdash import progress
from heatdash.web.jobs import job_state

Result = TypeVar("Result")


def alone(function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    """The call, once no other of its kind is running. It can be cancelled while it waits."""
    with job_state.holding_one_of(
        ["large"], lambda: progress.report(0, "Waiting for another test")
    ):
        return function(*args, **kwargs)
