"""The state of a study in a few words, by which an open page notices that it has fallen behind."""

from typing import Any

from heatdash.study.history import FOLDER_CHANGED
from heatdash.web.view import View


def revision(view: View) -> dict[str, Any]:
    latest, me = next(view.study.records.changes(), None), view.access.person
    is_anothers = latest and latest.who and not (me and me.id == latest.who_id)
    return {
        "study": view.source.name,
        "content": view.study.fingerprint,
        "editable": view.may("edit"),
        "change": latest.id if latest else "",
        "number": latest.number if latest else 0,
        "notice": latest.what if latest and latest.what.startswith(FOLDER_CHANGED) else "",
        "news": f"{latest.who}: {latest.what}." if latest and is_anothers else "",
    }
