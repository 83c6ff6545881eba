"""Reading what the browser sends with an export."""

import math
from collections.abc import Collection
from typing import Any

from werkzeug.datastructures import FileStorage

from heatdash.errors import HeatdashError, require_choice
from heatdash.web import jobs
from heatdash.web.panels import PANELS, Content
from heatdash.web.view import View

Values = dict[str, Any]


def content_of(view: View, panel: str) -> Content:
    require_choice("panel", panel, PANELS)
    try:
        return PANELS[panel].render(view)
    except jobs.Unfinished as error:
        raise HeatdashError(f"“{PANELS[panel].title}” has no result yet.") from error


def chosen_format(values: Values, formats: Collection[str]) -> str:
    require_choice("format", chosen := str(values.get("format")), formats)
    return chosen


def number(values: Values, name: str, low: float, high: float) -> float:
    value = values.get(name)
    if not isinstance(value, int | float) or math.isnan(value) or not low <= value <= high:
        raise HeatdashError(f"“{name}” must be a number from {low:g} to {high:g}.")
    return value


def upload(values: Values, name: str) -> bytes:
    if not isinstance(file := values.get(name), FileStorage):
        raise HeatdashError("The picture did not arrive. Export it again.")
    return file.read()
