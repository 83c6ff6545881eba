"""What do I take away?"""

from dataclasses import asdict
from typing import Any

from dash import html

from heatdash.export.checklist import LONGEST_ANSWER, checklist
from heatdash.export.documents import DOCUMENTS
from heatdash.export.methods import methods as methods_of
from heatdash.web import controls
from heatdash.web.markup import attributes
from heatdash.web.pages import Page, all_pages
from heatdash.web.panels import PANELS, Content, panel
from heatdash.web.report import pins
from heatdash.web.report.actions import KINDS, kind_of, pin_standard, pins_of
from heatdash.web.report.assembly import GONE, entries_of, name_of
from heatdash.web.view import View


def _view_controls(view: View) -> list[Any]:
    kind, nothing = kind_of(view), not pins_of(view)
    labels = KINDS | {"pinned": f"{KINDS['pinned']} ({len(pins.pinned(view.study))})"}
    return [
        controls.segmented("report.kind", "Which report", labels, kind),
        html.Span(className="spacer"),
        *(
            html.Button(
                [controls.icon("download"), label],
                className="button" + " primary" * (extension == "docx"),
                disabled=nothing,
                **attributes(data_report=extension),
            )
            for extension, label in DOCUMENTS.items()
        ),
    ]


@panel(
    "report.views",
    "Report",
    "A pin keeps a view and not a picture of it, so its numbers follow the study’s data and "
    "exclusions. The standard report has a paper’s tables and models of the areas of interest, "
    "and the analyses of heat maps of Angeles et al. (2023).",
    controls=_view_controls,
)
def views(view: View) -> Content:
    listed, is_pinned, pages = pins_of(view), kind_of(view) == "pinned", all_pages()
    described = [
        pin.model_dump()
        | {
            "query": (own := pin.view(view)).query,
            "name": name_of(pin),
            "problem": "" if pin.panel in PANELS else GONE,
            "page": pages[own.choice("page", pages)].title,
        }
        for pin in listed
    ]
    adopt = controls.action_button("Pin these, to edit them", pin_standard)
    advice: list[Any]
    if is_pinned:
        advice = [] if listed else ["Nothing is pinned yet. Press the pin on any figure or table."]
    else:
        advice = ["Made from the study’s design. To make your own, pin figures and tables."]
        advice += [adopt] if view.may("edit") else []
    return Content(
        body=[controls.row(*advice), html.Div(**attributes(data_report_list=""))],
        data={"pins": described, "editable": is_pinned and view.may("edit"), "most": pins.LONGEST},
    )


@panel(
    "report.methods",
    "Methods",
    "Written from the settings, exclusions and analyses behind the report’s views. "
    "It changes when they do, so copy it last.",
    controls=lambda view: [html.Button("Copy", id="copy-methods", className="button")],
)
def methods(view: View) -> Content:
    written = methods_of(view.study, entries_of(view, pins_of(view))[0])
    paragraphs = [
        html.P([html.B(f"{heading}. ") if not place else None, line])
        for heading, text in written.paragraphs
        for place, line in enumerate(text.splitlines())
    ]
    references = [html.P(entry, className="reference") for entry in written.references]
    prose = html.Div(
        [*paragraphs, html.H3("References"), *references], className="prose", tabIndex=0
    )
    return Content(body=[prose], data=str(written))


@panel(
    "report.checklist",
    "Reporting checklist",
    "The least that a paper should say of its eye tracking, after Dunn et al. (2024). What the "
    "data tell is filled in; your answers are saved with the study and go into the methods.",
)
def reporting_checklist(view: View) -> Content:
    items = [asdict(item) for item in checklist(view.study)]
    return Content(
        body=[html.Div(**attributes(data_checklist=""))],
        data={"items": items, "editable": view.may("edit"), "most": LONGEST_ANSWER},
    )


PAGE = Page(
    "Report",
    "What do I take away?",
    order=100,
    layout=lambda view: [
        controls.column(7, views.card()),
        controls.column(5, methods.card(), reporting_checklist.card()),
    ],
    filtered=False,
)
