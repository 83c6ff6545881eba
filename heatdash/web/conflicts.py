"""Both versions of the things in a conflict, in words."""

from typing import Any

from heatdash.study import regions
from heatdash.study.conflicts import Conflict
from heatdash.study.edits import ABSENT, Edit
from heatdash.words import counted, listed

_MOST_SHOWN = 6
_LONGEST = 700
_INTERNAL = ("id", "panel", "query", "made", "from_gaze", "values")


def versions(conflict: Conflict) -> dict[str, Any]:
    shown = [
        {
            "label": _label(edit),
            "theirs": _words(edit, edit.before),
            "ours": _words(edit, edit.after),
        }
        for edit in conflict.edits[:_MOST_SHOWN]
    ]
    more = len(conflict.edits) - len(shown)
    return {
        "things": shown,
        "more": f"And {counted(more, 'other thing')}." if more else "",
        "who": conflict.cause.who if conflict.cause else "",
    }


def _label(edit: Edit) -> str:
    if edit.reorders:
        return "Order"
    if edit.record == regions.RECORD and edit.path:
        return edit.path[0]
    is_named = edit.path and edit.position is None
    return (edit.path[-1] if is_named else edit.record).replace("_", " ").capitalize()


def _words(edit: Edit, value: Any) -> str:
    if value is ABSENT:
        return "(removed)"
    if edit.reorders:
        return ", ".join(str(edit.before.index(key) + 1) for key in value)
    if edit.record == regions.RECORD and edit.position is not None:
        xs, ys = zip(*value["points"], strict=True)
        return (
            f"“{value['name']}”, {value['shape']} of {max(xs) - min(xs):.0f} × "
            f"{max(ys) - min(ys):.0f} pixels, from {min(xs):.0f}, {min(ys):.0f}"
        )
    return _plain(value)[:_LONGEST] or "(empty)"


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        told = {key: _plain(its) for key, its in value.items() if key not in _INTERNAL}
        return "; ".join(f"{key}: {text}" for key, text in told.items() if text)
    if isinstance(value, list):
        return listed(map(_plain, value))
    return "" if value is None else str(value)
