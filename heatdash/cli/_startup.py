"""Loading a command's libraries."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Modules are never garbage. Searching them for it would take a tenth of start-up."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
