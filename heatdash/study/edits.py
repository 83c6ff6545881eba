"""The difference between two states of a record, thing by thing, and making it again elsewhere.

A thing is an entry of a mapping, or a member of a list in which every member has an "id". Its
path is the keys and ids that lead to it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

Address = tuple[str, ...]


class _Absent(Enum):
    ABSENT = "absent"


ABSENT = _Absent.ABSENT


@dataclass(frozen=True)
class Edit:
    """One thing's value before and after. Either may be `ABSENT`.

    `position` is the thing's place if it is in a list. With `reorders`, the path is a list's and
    the values are ids in their order.
    """

    record: str
    path: Address
    before: Any = ABSENT
    after: Any = ABSENT
    position: int | None = None
    reorders: bool = False

    def inverse(self) -> "Edit":
        return replace(self, before=self.after, after=self.before)

    def overlaps(self, other: "Edit") -> bool:
        if self.record != other.record or self.reorders != other.reorders:
            return False
        return all(a == b for a, b in zip(self.path, other.path, strict=False))

    def to_json(self) -> dict[str, Any]:
        defaults = {"position": None, "reorders": False}
        return {key: its for key, its in vars(self).items() if its is not defaults.get(key, ABSENT)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Edit":
        return cls(**{**stored, "path": tuple(stored["path"])})


def between(record: str, before: Any, after: Any, depth: int) -> list[Edit]:
    """The edits that turn `before` into `after`. Things lie at most `depth` steps down."""
    return list(_differences(Edit(record, (), before, after), depth))


def _differences(whole: Edit, depth: int) -> Iterator[Edit]:
    if whole.before == whole.after:
        return
    before, after = whole.before, whole.after
    is_list = isinstance(before, list) or isinstance(after, list)
    if is_list:  # so that the first and the last member are things like any other
        before, after = ([] if side is ABSENT else side for side in (before, after))
    old, new = _members(before), _members(after)
    if not depth or old is None or new is None or type(before) is not type(after):
        yield whole
        return
    places = {key: at for side in (old, new) for at, key in enumerate(side)} if is_list else {}

    def of(key: str) -> Iterator[Edit]:
        values = old.get(key, ABSENT), new.get(key, ABSENT)
        member = Edit(whole.record, (*whole.path, key), *values, places.get(key))
        return _differences(member, depth - 1)

    for key in reversed(list(old)):  # last first, so that undoing puts each back where it was
        if key not in new:
            yield from of(key)
    orders = [key for key in old if key in new], [key for key in new if key in old]
    if is_list and orders[0] != orders[1]:
        yield Edit(whole.record, whole.path, *orders, reorders=True)
    for key in new:
        yield from of(key)


def value_at(content: Any, path: Address) -> Any:
    for key in path:
        content = (_members(content) or {}).get(key, ABSENT)
    return content


def rebased(edit: Edit, content: Any) -> Edit:
    """The same wish, starting from what the content holds now."""
    present = value_at(content, edit.path)
    if not edit.reorders:
        return replace(edit, before=present)
    order = [key for key in _members(present) or () if key in edit.after]
    return replace(edit, before=order, after=[key for key in edit.after if key in order])


def fits(edit: Edit, content: Any) -> bool:
    """Whether the thing is still as the edit found it, or already as the edit would leave it."""
    now = rebased(edit, content)
    found = [key for key in edit.before if key in now.before] if edit.reorders else edit.before
    return now.before in (found, now.after)


def applied(edit: Edit, content: Any, level: int = 0) -> Any:
    """A copy of the content with the edit made, whatever the thing's value was."""
    if level == len(edit.path):
        if not edit.reorders:
            return edit.after
        members = _members(content) or {}
        moved = (members[key] for key in edit.after if key in members)
        return [next(moved) if key in edit.after else its for key, its in members.items()]
    key, is_last = edit.path[level], level == len(edit.path) - 1
    if content is ABSENT or content is None:
        content = [] if is_last and edit.position is not None else {}
    members = dict(_members(content) or {})
    is_new = key not in members
    blank = {"id": key} if isinstance(content, list) and not is_last else ABSENT
    members[key] = applied(edit, members.get(key, blank), level + 1)
    if members[key] is ABSENT or (members[key] == [] and not is_last):
        del members[key]
    if isinstance(content, dict):
        return members
    listed = list(members.values())
    if is_new and key in members and edit.position is not None:
        listed.insert(edit.position, listed.pop())
    return listed


def transformed(edit: Edit, transform: Callable[[Any], Any], empty: Any) -> Edit:
    """The edit as it would have been, had the record always been passed through `transform`.

    That gets a record which is `empty` but for the one thing.
    """

    def of(value: Any) -> Any:
        if value is ABSENT or value is None or edit.reorders:
            return value
        return value_at(transform(applied(replace(edit, after=value), empty)), edit.path)

    return replace(edit, before=of(edit.before), after=of(edit.after))


def _members(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and all(isinstance(one, dict) and "id" in one for one in value):
        members = {str(one["id"]): one for one in value}
        return members if len(members) == len(value) else None
    return None
