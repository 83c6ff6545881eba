"""The files that a report can become."""

from heatdash.errors import require_choice
from heatdash.export.report import Report

DOCUMENTS = {"html": "Web page", "pptx": "PowerPoint", "docx": "Word"}


def to_document(report: Report, kind: str) -> bytes:
    from heatdash.export.deck import to_pptx
    from heatdash.export.webpage import to_html
    from heatdash.export.word import to_docx

    require_choice("format", kind, DOCUMENTS)
    return {"html": to_html, "pptx": to_pptx, "docx": to_docx}[kind](report)
