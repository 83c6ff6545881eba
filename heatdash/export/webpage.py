"""A report as one HTML file, with no script and no link to anything outside it."""

from base64 import b64encode
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from heatdash import __version__
from heatdash.export.findings import HOW_TO_READ
from heatdash.export.pictures import opened
from heatdash.export.report import Report

_MOST_ROWS = 200


def to_html(report: Report) -> bytes:
    environment = Environment(
        loader=PackageLoader("heatdash.export", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_uri"] = _data_uri
    page = environment.get_template("report.html").render(
        **vars(report),
        version=__version__,
        today=date.today(),
        most_rows=_MOST_ROWS,
        how_to_read=HOW_TO_READ,
    )
    return page.encode(errors="replace")


def _data_uri(picture: bytes) -> str:
    with opened(picture) as image:
        return f"data:image/{str(image.format).lower()};base64,{b64encode(picture).decode()}"
