"""What `assets/js/history.mjs` asks for."""

from itertools import islice
from typing import Any

from heatdash.study import history, undoing
from heatdash.web import following
from heatdash.web.actions import Outcome, action
from heatdash.web.history.revision import revision
from heatdash.web.view import View

_SHOWN_AT_A_TIME = 50


@action("history.revision", needs="view")
def latest(view: View, values: dict[str, Any]) -> Outcome:
    return Outcome(data=revision(view))


@action("history.list", needs="view")
def list_changes(view: View, values: dict[str, Any]) -> Outcome:
    pages = values["pages"] if isinstance(values.get("pages"), int) else 1
    changes = history.with_standing(view.study.records.changes())
    listed = [
        {key: getattr(change, key) for key in ("id", "number", "when", "who", "what", "undoes")}
        | {"undone": is_undone, "final": not change.edits}
        for change, is_undone in islice(changes, min(max(pages, 1), 10_000) * _SHOWN_AT_A_TIME)
    ]
    return Outcome(data={"changes": listed, "editable": view.may("edit")})


@action("history.undo", needs="edit")
def undo(view: View, values: dict[str, Any]) -> Outcome:
    names_before = following.renamings(view.study)
    said = undoing.undo(view.study.records, str(values.get("change")))
    return Outcome(f"{said}.", following.changes(view, names_before))
