"""The few lines of Python that give a finding's numbers."""

import keyword
import math
from dataclasses import fields

from heatdash.analyses.finding import Call
from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.figures.looks import USUAL, Painting


def script(study: str, call: Call) -> str:
    """`study` is a name or a folder."""
    selection = call.selection
    usual, chosen = Settings(), selection.settings
    settings = [
        f"{field.name}={_literal(getattr(chosen, field.name))}"
        for field in fields(chosen)
        if getattr(chosen, field.name) != getattr(usual, field.name)
    ]
    mark = "  # simulated data" if selection.study.simulated else ""
    lines = [f"study = hd.open_study({', '.join([repr(study), *settings])}){mark}"]
    if selection.group:
        lines.append(f"study = study.with_lasso({selection.group!r})")
    if selection.filters:
        lines.append(f"study = study.select({_levels(selection)})")
    return "\n".join(["import heatdash as hd", *lines, f"result = {call!r}", "print(result)"])


def figure_lines(painting: Painting) -> list[str]:
    """What gives the figure in this look, unless it is the usual one."""
    usual = vars(USUAL)
    chosen = [f"{name}={value!r}" for name, value in vars(painting).items() if value != usual[name]]
    return [f"figure = result.figure({', '.join(chosen)})"] if chosen else []


def _levels(selection: Selection) -> str:
    kept = {
        name: levels[0] if len(levels) == 1 else list(levels)
        for name, levels in selection.filters.items()
    }
    if all(name.isascii() and name.isidentifier() and not keyword.iskeyword(name) for name in kept):
        return ", ".join(f"{name}={levels!r}" for name, levels in kept.items())
    return repr(kept)


def _literal(value: object) -> str:
    if isinstance(value, tuple) and math.inf in value:
        return f"({value[0]!r}, float('inf'))"
    return repr(value)
