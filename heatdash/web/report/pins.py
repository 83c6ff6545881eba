"""Views kept with a study. A pin is a panel's name and a view, so its numbers stay live."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

from pydantic import BaseModel, Field

from heatdash.corrections.levels import Renaming
from heatdash.errors import HeatdashError
from heatdash.study.model import Study
from heatdash.study.pinned_views import RECORD
from heatdash.web import following
from heatdash.web.panels import PANELS
from heatdash.web.view import View
from heatdash.words import counted

MOST_PINS = 60
LONGEST = {"title": 200, "caption": 600}
_LONGEST_QUERY = 100_000  # a lasso names its trials

Stored = list[dict[str, Any]]


class Pin(BaseModel):
    """`query` names no study, so a pin survives renaming and cannot reach another study."""

    id: str = Field(default_factory=lambda: uuid4().hex[:12])
    panel: str
    query: str
    title: str = ""
    caption: str = ""
    renamings: list[Renaming] = []  # those in force when the query was made

    def view(self, within: View) -> View:
        query = f"{urlencode({'study': within.source.name})}&{self.query}"
        return replace(within, query=query, keys_read=set())


def pinned(study: Study) -> list[Pin]:
    with study.records.reading(RECORD, []) as stored:
        found = [Pin.model_validate(pin) for pin in stored]
    now = following.renamings(study)
    for pin in found:
        pin.query, pin.renamings = following.followed(pin.query, pin.renamings, now), now
    return found


def add(view: View, panel: str) -> bool:
    """Whether it is new."""
    kept = [(key, value) for key, value in parse_qsl(view.query) if key not in ("study", "open")]
    pin = Pin(panel=panel, query=urlencode(sorted(kept, key=lambda pair: pair[0])))
    if len(pin.query) > _LONGEST_QUERY:
        raise HeatdashError("This view is too long to keep. Clear the lasso and pin it again.")
    if any((one.panel, one.query) == (pin.panel, pin.query) for one in pinned(view.study)):
        return False
    extend(view.study, [pin])
    return True


def extend(study: Study, pins: list[Pin]) -> None:
    now = [one.model_dump() for one in following.renamings(study)]

    def longer(stored: Stored) -> Stored:
        if len(stored) + len(pins) > MOST_PINS:
            raise HeatdashError(f"A report holds {MOST_PINS} views. Remove one on the Report page.")
        return [*stored, *(pin.model_dump() | {"renamings": now} for pin in pins)]

    named = _name(pins[0]) if len(pins) == 1 else counted(len(pins), "view")
    study.records.update(RECORD, longer, [], what=f"Pinned {named}", depth=2)


def reword(study: Study, pin_id: str, field: str, text: str, seen: str) -> None:
    """`seen` is the text that was there when the typing began."""
    if len(text) > LONGEST[field]:
        raise HeatdashError(f"Keep the {field} to {LONGEST[field]} characters.")
    before, after = ([{"id": pin_id, field: words}] for words in (seen, text.strip()))
    what = f"Changed the {field} of {_name(_find(study, pin_id))}"
    study.records.merge(RECORD, before, after, [], what=what, depth=2)


def move(study: Study, pin_id: str, neighbour_id: str, *, up: bool) -> None:
    """Put a pin straight above or below another."""

    def moved(stored: Stored) -> Stored:
        others = [pin for pin in stored if pin["id"] != pin_id]
        ids = [pin["id"] for pin in others]
        if neighbour_id not in ids or len(others) == len(stored):
            raise HeatdashError("Not moved: one of the two views has just been removed.")
        at = ids.index(neighbour_id) + (not up)
        return [*others[:at], *(pin for pin in stored if pin["id"] == pin_id), *others[at:]]

    what = f"Moved {_name(_find(study, pin_id))} {'up' if up else 'down'} in the report"
    study.records.update(RECORD, moved, [], what=what, depth=2)


def remove(study: Study, pin_id: str, seen: Mapping[str, str]) -> None:
    """`seen` has the title and the caption as the person who removes it knows them."""
    with study.records.changing(f"Removed {_name(_find(study, pin_id))} from the report"):
        stored = study.records.read(RECORD, [])
        before = [{**pin, **seen} if pin["id"] == pin_id else pin for pin in stored]
        after = [pin for pin in stored if pin["id"] != pin_id]
        study.records.merge(RECORD, before, after, [], depth=2)


def _find(study: Study, pin_id: str) -> Pin | None:
    return next((pin for pin in pinned(study) if pin.id == pin_id), None)


def _name(pin: Pin | None) -> str:
    title = pin and (pin.title or (PANELS[pin.panel].title if pin.panel in PANELS else ""))
    return f"“{title}”" if title else "a view"
