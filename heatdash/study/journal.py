"""Who signed in, and who imported, exported, shared or deleted which study: a line an entry.

What was changed within a study is in that study's own history.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from heatdash import paths
from heatdash.study.disk import append_line, write_atomically
from heatdash.study.documents import FORMAT_VERSION

ON_THE_SERVER = "(on the server)"
ERASED = "(an erased study)"

_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Actor:
    """Whom work is done for. The id lasts; a removed person's name may be given to another."""

    id: str
    name: str


@dataclass(frozen=True, order=True)
class Entry:
    when: str
    who: str
    what: str
    study: str
    detail: str
    study_id: str = ""
    format: int = FORMAT_VERSION
    who_id: str = ""


_actor: ContextVar[Actor | None] = ContextVar("actor", default=None)


def actor() -> Actor | None:
    """None in the terminal, and on loopback."""
    return _actor.get()


def actor_or_nobody() -> Actor:
    return actor() or Actor("", "")


@contextmanager
def acting_as(someone: Actor | None) -> Iterator[None]:
    token = _actor.set(someone)
    try:
        yield
    finally:
        _actor.reset(token)


def lab_folder() -> Path:
    """It exists once the home has been served with logins."""
    return paths.home() / "lab"


def note(what: str, study: str = "", detail: str = "", study_id: str = "") -> None:
    """Add an entry, unless this home has never had logins."""
    if lab_folder().is_dir():
        who, when = actor_or_nobody(), datetime.now(UTC).isoformat(timespec="milliseconds")
        name, detail = who.name or ON_THE_SERVER, detail[:_LONGEST_TEXT]
        append([Entry(when, name, what, study, detail, study_id, who_id=who.id)])


def append(new: Iterable[Entry]) -> None:
    with _lock():
        append_line(file(), _lines(new))


def rewrite(study_id: str, change: Callable[[Entry], Entry]) -> None:
    """For erasing what the entries of one study say."""
    if study_id and file().exists():
        with _lock():
            kept = [change(one) if one.study_id == study_id else one for one in entries()]
            write_atomically(file(), _lines(kept))


def entries(log: Path | None = None) -> list[Entry]:
    """Oldest first."""
    found = []
    with suppress(FileNotFoundError), (log or file()).open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                found.append(Entry(**json.loads(line)))
    return sorted(found, key=lambda entry: entry.when)


def file() -> Path:
    return lab_folder() / "log.jsonl"


def _lines(listed: Iterable[Entry]) -> bytes:
    return "\n".join(json.dumps(asdict(entry)) for entry in listed).encode()


def _lock() -> FileLock:
    return FileLock(lab_folder() / "log.lock")
