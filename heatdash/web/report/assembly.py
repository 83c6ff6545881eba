"""From pins to a report. The page and the command line differ only in who draws the pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from heatdash.core.parallel import in_turn
from heatdash.errors import HeatdashError
from heatdash.export import code
from heatdash.export.checklist import checklist
from heatdash.export.methods import Analysis, Methods, methods, summary
from heatdash.export.report import Report, Section
from heatdash.web import jobs
from heatdash.web.pages import all_pages
from heatdash.web.panels import PANELS, Content
from heatdash.web.report.pins import Pin
from heatdash.web.view import View

GONE = "This version of heatdash has no such panel."
_PAGES_WITHOUT_MAPS = ("regions", "time", "strategies", "data")
_HEADINGS = {
    "explore": "Exploration",
    "compare": "Tests",
    "time": "Time course",
    "plan": "Planning",
    "data": "Data quality",
}
_HINTS = ("Click ", "Drag ")  # notes that only make sense on a screen


@dataclass(frozen=True)
class Shown:
    pin: Pin
    view: View
    content: Content

    @property
    def title(self) -> str:
        subject = self.content.figure or self.content.table
        return self.pin.title or (subject.title if subject else "")


@dataclass(frozen=True)
class Draft:
    """A report that lacks only its pictures."""

    view: View
    shown: list[Shown]
    left_out: list[str]

    def methods(self) -> Methods:
        analyses, pages = [], all_pages()
        for one in self.shown:
            page = one.view.choice("page", pages)
            heading = _HEADINGS.get(page, pages[page].title)
            uses_maps = page not in _PAGES_WITHOUT_MAPS
            sample = one.view.selection if one.content.sample is None else one.content.sample
            analyses.append(Analysis(sample, heading, one.content.methods, uses_maps))
        return methods(self.view.study, analyses)

    def report(self, pictures: Mapping[str, bytes]) -> Report:
        """`pictures` are by the id of the pin."""
        study = self.view.study
        sections = [_section(one, pictures) for one in self.shown]
        return Report(
            study, summary(study), sections, self.methods(), checklist(study), self.left_out
        )


def draft(view: View, pins: Sequence[Pin]) -> Draft:
    """Raises `jobs.Unfinished` while a pin waits for its job."""
    shown, left_out = [], []

    def work_out(pin: Pin) -> None:
        own = pin.view(view)
        try:
            shown.append(Shown(pin, own, _content(pin, own)))
        except HeatdashError as error:
            left_out.append(f"{name_of(pin)}: {error}")

    in_turn(work_out, pins, "Working out each view")
    return Draft(view, shown, left_out)


def name_of(pin: Pin) -> str:
    return pin.title or (PANELS[pin.panel].title if pin.panel in PANELS else pin.panel)


def _content(pin: Pin, view: View) -> Content:
    if pin.panel not in PANELS:
        raise HeatdashError(GONE)
    view.selection.require_known_levels()  # the methods count its trials
    try:
        content = PANELS[pin.panel].render(view)
    except jobs.Unfinished as waiting:
        if waiting.status.state != "failed":
            raise
        raise HeatdashError(waiting.status.message) from None  # the other views still count
    if not (content.figure or content.table):
        raise HeatdashError(content.lead or "It has no figure or table now.")
    return content


def _section(shown: Shown, pictures: Mapping[str, bytes]) -> Section:
    content, view = shown.content, shown.view
    if content.figure and shown.pin.id not in pictures:
        raise HeatdashError("The report changed while it was being made. Try again.")
    subtitle = content.figure.subtitle if content.figure else ""
    return Section(
        title=shown.title,
        subtitle=subtitle,
        caption=shown.pin.caption,
        lead=content.lead,
        picture=pictures[shown.pin.id] if content.figure else None,
        table=content.table,
        notes=[note for note in content.notes if _adds(note, subtitle)],
        # A report is passed on, so it names a folder and not where that is.
        code=content.code and code.script(view.source.name, view.selection, content.code),
    )


def _adds(note: str, subtitle: str) -> bool:
    return note not in subtitle and not note.startswith(_HINTS)
