"""From pins to the entries of a report. A pin names a card, which says what its view asks for."""

from collections.abc import Sequence
from functools import partial

from heatdash.errors import HeatdashError
from heatdash.export.entries import Entry, collect
from heatdash.web import jobs
from heatdash.web.panels import PANELS
from heatdash.web.report.pins import Pin
from heatdash.web.view import View

GONE = "This version of heatdash has no such panel."


def entries_of(view: View, pins: Sequence[Pin]) -> tuple[list[Entry], list[str]]:
    """Also why any pin has no result. Raises `jobs.Unfinished` while one waits for its job."""
    return collect((name_of(pin), partial(_entry, pin, pin.view(view))) for pin in pins)


def name_of(pin: Pin) -> str:
    return pin.title or (PANELS[pin.panel].title if pin.panel in PANELS else pin.panel)


def _entry(pin: Pin, view: View) -> Entry:
    if pin.panel not in PANELS:
        raise HeatdashError(GONE)
    view.selection.require_known_levels()  # the methods count its trials
    try:
        content = PANELS[pin.panel].render(view)
    except jobs.Unfinished as waiting:
        if waiting.status.state != "failed":
            raise
        raise HeatdashError(waiting.status.message) from None  # the other views still count
    if not ((found := content.finding) and found.title):
        raise HeatdashError(content.lead or "It has no figure or table now.")
    return Entry(pin.id, found, pin.title, pin.caption, view.query)
