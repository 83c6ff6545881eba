"""Who changed what in a study, and when: a file that grows by a line for each change.

It is read from its end, so that nothing which a click needs depends on its length.
"""

import json
import mmap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from heatdash.study import journal
from heatdash.study.disk import append_line, write_atomically
from heatdash.study.documents import FORMAT_VERSION
from heatdash.study.edits import Edit

FILE = "history.jsonl"
FOLDER_CHANGED = "The folder has changed. "  # begins an entry that a page must point out


@dataclass(frozen=True)
class Change:
    """`what` is a sentence without its subject, such as "Drew “Sky” on beach.png".

    `undoes` is the id of the change that this one takes back. One without edits cannot be undone.
    """

    number: int
    what: str
    edits: tuple[Edit, ...] = ()
    undoes: str = ""
    id: str = field(default_factory=lambda: uuid4().hex[:12])
    when: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="milliseconds"))
    who: str = field(default_factory=lambda: journal.actor_or_nobody().name)
    who_id: str = field(default_factory=lambda: journal.actor_or_nobody().id)
    format: int = FORMAT_VERSION


def latest_first(file: Path) -> Iterator[Change]:
    """A line that a full disk or a crash has cut short is passed over."""
    if not file.is_file() or not file.stat().st_size:
        return
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as text:
        end = len(text)
        while end > 0:
            start = text.rfind(b"\n", 0, end)
            if change := _parsed(text[start + 1 : end]):
                yield change
            end = start


def with_standing(changes: Iterable[Change]) -> Iterator[tuple[Change, bool]]:
    """Each of the changes, which come latest first, and whether it is undone now."""
    undone = set()
    for change in changes:
        if change.id not in undone:
            undone.add(change.undoes)
        yield change, change.id in undone


def append(file: Path, change: Change) -> None:
    append_line(file, _line(change))


def write(file: Path, oldest_first: Iterable[Change]) -> None:
    write_atomically(file, b"".join(b"\n" + _line(change) for change in oldest_first))


def _line(change: Change) -> bytes:
    stored = vars(change) | {"edits": [edit.to_json() for edit in change.edits]}
    return json.dumps(stored, allow_nan=False, separators=(",", ":")).encode()


def _parsed(line: bytes) -> Change | None:
    with suppress(ValueError, TypeError, KeyError):
        stored = json.loads(line)
        return Change(**stored | {"edits": tuple(map(Edit.from_json, stored["edits"]))})
    return None
