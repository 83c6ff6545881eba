"""Whose a study is, and whom it is shared with.

This is a file in the study's own folder. It is there before a new study moves in, and follows it
through renaming, the trash and backups. It is not part of a packed study.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from heatdash.study import journal
from heatdash.study.documents import Documents, damaged

Role = Literal["view", "edit", "own"]
ROLES: tuple[Role, ...] = ("view", "edit", "own")  # each includes those before it
RECORD = "sharing"


@dataclass(frozen=True)
class Sharing:
    """People by id. A study without an owner belongs to the administrators."""

    owner: str | None = None
    shared: Mapping[str, Role] = field(default_factory=dict)


def read(folder: Path) -> Sharing:
    stored = Documents(folder).read(RECORD, {})
    if stored.keys() - {"owner", "shared"} or not isinstance(stored.get("shared", {}), dict):
        raise damaged(folder / f"{RECORD}.json")
    return Sharing(**stored)


def is_set(folder: Path) -> bool:
    return (folder / f"{RECORD}.json").exists()


def update(folder: Path, change: Callable[[Sharing], Sharing]) -> None:
    Documents(folder).update(RECORD, lambda stored: asdict(change(Sharing(**stored))), {})


def claim(draft: Path) -> None:
    """Make a new study the property of the person who is adding it."""
    if someone := journal.actor():
        update(draft, lambda _: Sharing(someone.id))
