"""What every test's panel does: choose a factor, run the work, and show what was found."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from heatdash.analyses.compare.question import testable_factors
from heatdash.analyses.selection import Selection
from heatdash.errors import HeatdashError
from heatdash.figures.figure import Figure
from heatdash.figures.table import Table
from heatdash.web import jobs
from heatdash.web.choices import labelled
from heatdash.web.panels import Content
from heatdash.web.view import View

Result = TypeVar("Result")

_MOST_TRIALS_AT_ONCE = 1500  # up to it, a test takes less time than starting a job
_MOST_TRIALS_SIDE_BY_SIDE = 4000  # above it, a test takes from 0.3 to 0.7 GB


class Finding(Protocol):
    @property
    def sentence(self) -> str: ...
    @property
    def notes(self) -> Sequence[str]: ...
    @property
    def methods(self) -> Sequence[str]: ...


Found = TypeVar("Found", bound=Finding)


def factor_options(view: View) -> dict[str, str]:
    options = labelled(testable_factors(view.selection))
    if not options:
        raise HeatdashError(
            "Nothing varies among these maps but the people. Widen the filter, or add a table of "
            "factors on the Data page."
        )
    return options


def worked_out(
    view: View, analysis: Callable[..., Result], *arguments: Any, **options: Any
) -> Result:
    """`analysis(selection, *arguments)`, as a background job if the selection is large."""
    trials = len(view.selection.trials)
    if trials > _MOST_TRIALS_SIDE_BY_SIDE:
        return view.in_background(jobs.alone, analysis, view.selection, *arguments, **options)
    if trials > _MOST_TRIALS_AT_ONCE:
        return view.in_background(analysis, view.selection, *arguments, **options)
    return analysis(view.selection, *arguments, **options)


def reported(
    view: View,
    found: Found,
    figure: Callable[[Selection, Found], Figure | None],
    table: Callable[[Selection, Found], Table | None],
    code: str,
    *,
    note: str = "",
) -> Content:
    return Content(
        lead=found.sentence,
        figure=figure(view.selection, found),
        table=table(view.selection, found),
        notes=[" ".join([*found.notes, note]).strip()],
        code=code,
        methods=found.methods,
    )
