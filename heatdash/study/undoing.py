"""Taking back any change in a study's history. That is a change too, which can be taken back."""

from dataclasses import replace
from datetime import UTC, datetime

from heatdash.errors import HeatdashError
from heatdash.study import exclusions, history
from heatdash.study.edits import ABSENT, Edit
from heatdash.study.history import Change
from heatdash.study.records import Records

_UNDID, _REDID = "Undid: ", "Redid: "


def undo(records: Records, change_id: str) -> str:
    """Later changes to other things stay. Returns what the history says of it."""
    with records.changing("") as draft:
        change = _in_force(records, change_id)
        draft.undoes, draft.what = change.id, _wording(change)
        contents = {name: records.read(name) for name in {edit.record for edit in change.edits}}
        records.apply(map(_opposite, reversed(change.edits)), contents)
        if not draft.edits:
            raise HeatdashError("There is nothing to undo: all is as it was before that change.")
    return draft.what


def _in_force(records: Records, change_id: str) -> Change:
    for change, is_undone in history.with_standing(records.changes()):
        if change.id == change_id:
            if is_undone:
                raise HeatdashError("That change has been undone already.")
            if not change.edits:
                raise HeatdashError(f"This cannot be undone: {change.what}.")
            return change
    raise HeatdashError("That change is not in this study’s history.")


def _opposite(edit: Edit) -> Edit:
    """An exclusion stays in its log for the methods section, marked as undone."""
    if edit.record == exclusions.RECORD and edit.before is ABSENT:
        marked = edit.after | {"undone": datetime.now(UTC).isoformat()}
        return replace(edit.inverse(), after=marked)
    return edit.inverse()


def _wording(change: Change) -> str:
    if not change.undoes:
        return _UNDID + change.what
    return (_REDID if change.what.startswith(_UNDID) else _UNDID) + change.what[len(_UNDID) :]
