"""Everything that the browser asks for besides panels and images: changes and downloads."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, Any

from flask import Response, abort, jsonify, request, send_file
from plotly.io.json import to_json_plotly

from heatdash.errors import HeatdashError
from heatdash.lab.access import Right
from heatdash.study import conflicts
from heatdash.study.sharing import ROLES
from heatdash.web.conflicts import versions
from heatdash.web.view import View


@dataclass(frozen=True)
class Outcome:
    """A message to show, changes to make to the view (None removes a key), and JSON for a script.

    After an action that is not only to "view", the browser asks again for every panel.
    """

    message: str = ""
    view: Mapping[str, Any] = field(default_factory=dict)
    data: Any = None


@dataclass(frozen=True)
class Download:
    """A file for the browser to save. An open file is closed once it is sent."""

    name: str
    content: bytes | IO[bytes]


Handler = Callable[[View, dict[str, Any]], Outcome | Download]


@dataclass(frozen=True)
class Action:
    name: str
    needs: Right
    handler: Handler


ACTIONS: dict[str, Action] = {}


def action(name: str, *, needs: Right) -> Callable[[Handler], Action]:
    """Declare what `heatdash.act(name, values)` and `controls.action_button` call.

    The handler gets the view and the values, among which a file is a werkzeug `FileStorage`.
    They come from the browser, so it checks them. What it changes in `study.records` enters
    the history, and its message gets an Undo button. A download is logged.
    """

    def declare(handler: Handler) -> Action:
        assert name not in ACTIONS, f"two actions are named {name}"
        ACTIONS[name] = Action(name, needs, handler)
        return ACTIONS[name]

    return declare


def perform(called: Action, view: View) -> Response:
    page = conflicts.Page(request.form.get("seen"), request.form.getlist("accepted"))
    try:
        with conflicts.coming_from(page):
            done = called.handler(view, _values())
    except conflicts.Conflict as conflict:
        return refusal(conflict, token=conflict.token, versions=versions(conflict))
    except conflicts.Question as question:
        return jsonify(question=str(question), token=question.token)
    if isinstance(done, Download):
        view.access.note("exported", view.source if called.needs in ROLES else None, done.name)
        content = BytesIO(done.content) if isinstance(done.content, bytes) else done.content
        response = send_file(content, "application/octet-stream")
        response.headers["X-File-Name"] = json.dumps(done.name)
        return response
    reply = vars(done) | {"changed": called.needs != "view"}
    if page.made:
        last = page.made[-1]
        reply["change"] = {"id": last.id, "number": last.number, "final": not last.edits}
        reply["message"] = done.message or f"{last.what}."
    return Response(to_json_plotly(reply), mimetype="application/json")


def refusal(error: HeatdashError, **more: Any) -> Response:
    return Response(json.dumps({"problem": str(error)} | more), 422, mimetype="application/json")


def _values() -> dict[str, Any]:
    try:
        return json.loads(request.form.get("values", "{}")) | request.files.to_dict()
    except (ValueError, TypeError, RecursionError):
        abort(400)
