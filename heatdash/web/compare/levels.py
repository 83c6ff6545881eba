"""Is the difference between a factor's levels real, and where is it?"""

from typing import Any

from dash import html

from heatdash.analyses.compare.agreement import spread_test
from heatdash.analyses.compare.contrast import contrast
from heatdash.analyses.compare.factor import MOST_FACTORS, factor_test, joint_test
from heatdash.analyses.compare.question import pose, usual_hold
from heatdash.analyses.references import reference
from heatdash.errors import HeatdashError
from heatdash.figures.compare import differences, intervals
from heatdash.inference.significance import UntestableError
from heatdash.web import controls
from heatdash.web.choices import FACTOR, NOTHING, labelled
from heatdash.web.compare.testing import factor_options, reported, worked_out
from heatdash.web.panels import Content, panel
from heatdash.web.view import View


def _factor(view: View) -> str:
    options = factor_options(view)
    is_lassoed = view.selection.group and "lasso" in options
    return view.choice(FACTOR, options, "lasso" if is_lassoed else None)


def _others(view: View) -> dict[str, str]:
    """The factors that can be held, or tested beside the chosen one."""
    apart = {_factor(view), *view.selection.from_gaze}
    return {name: label for name, label in factor_options(view).items() if name not in apart}


def _held(view: View) -> list[str]:
    options = [*_others(view), NOTHING]
    return [name for name in view.values("compare.hold") if name in options]


def _hold(view: View) -> tuple[str, ...] | None:
    chosen = _held(view)
    return tuple(name for name in chosen if name != NOTHING) if chosen else None


def _code(method: str, view: View, *arguments: Any) -> str:
    hold = [] if _hold(view) is None else [f"hold={list(_hold(view) or ())!r}"]
    return f"study.{method}({', '.join([*map(repr, arguments), *hold])})"


def _test_controls(view: View) -> list[Any]:
    factor, others = _factor(view), _others(view)
    usual = ", ".join(labelled(usual_hold(view.selection, factor)).values()) or "Nothing"
    options = others | {NOTHING: "Nothing"}
    holding = controls.multi_select("compare.hold", "Keep the same", options, _held(view), usual)
    choice = controls.select(FACTOR, "Factor", factor_options(view), factor, 170)
    return [*_how_it_varies(view), choice, *([holding] if others else [])]


def _how_it_varies(view: View) -> list[Any]:
    try:
        kind = pose(view.selection, _factor(view), _hold(view)).scheme().kind
    except UntestableError:
        return []
    return [html.Span(f"Varies {kind} people", className="varies")]


@panel(
    "compare.test",
    "Is the difference real?",
    "PERMANOVA asks whether maps at the same level are more alike than maps at different levels, "
    "by shuffling the labels thousands of times in the ways that the design allows. R² is the "
    "share of all variation that the levels account for, and Distance is between their mean maps, "
    "from 0 to 1.57 radians.",
    controls=_test_controls,
)
def overall(view: View) -> Content:
    found = worked_out(view, factor_test, _factor(view), _hold(view))
    code = _code("compare", view, found.factor)
    return reported(view, found, intervals.effects_figure, intervals.effects_table, code)


def _pair(view: View) -> tuple[list[str], str, str]:
    factor, selection = _factor(view), view.selection
    known = selection.levels(factor)[selection.table[factor].notna().to_numpy()]
    levels = known.remove_unused_categories().categories.tolist()
    if len(levels) < 2:
        raise HeatdashError("A difference takes two levels, and these maps have one.")
    first = view.choice("compare.first", levels)
    rest = [level for level in levels if level != first]
    return levels, first, view.choice("compare.second", rest, rest[-1])


def _pair_controls(view: View) -> list[Any]:
    levels, first, second = _pair(view)
    rest = [level for level in levels if level != first]
    width = min(max(110, 44 + 7 * max(map(len, levels))), 220)
    a, b = (reference("mean", view.selection.where({_factor(view): at})) for at in (first, second))
    return [
        controls.button("Fade between them", {"page": "explore", "a": a, "b": b}, "quiet"),
        controls.select("compare.first", "Show", levels, first, width),
        controls.select("compare.second", "minus", rest, second, width),
    ]


@panel(
    "compare.difference",
    "Where is it?",
    "The two mean maps, then where the first level gets more attention (red) or less (blue). "
    "Each place is tested against the most extreme place of every shuffle, so looking everywhere "
    "does not make false findings more likely.",
    controls=_pair_controls,
)
def difference(view: View) -> Content:
    _, first, second = _pair(view)
    found = worked_out(view, contrast, _factor(view), first, second, _hold(view))
    blended = len({image.name for mean in found.means for image in mean.images}) > 1
    note = "Maps of several images lie on a blend of them." if blended else ""
    code = _code("difference", view, found.factor, first, second)
    return reported(
        view, found, differences.contrast_figure, differences.contrast_table, code, note=note
    )


@panel(
    "compare.spread",
    "Where do people agree most?",
    "A low Karcher variance says that people looked alike. The intervals come from resampling "
    "people, and the test shuffles each map’s distance from its own level’s mean.",
)
def spread(view: View) -> Content:
    found = worked_out(view, spread_test, _factor(view), _hold(view))
    code = _code("spread", view, found.factor)
    return reported(view, found, intervals.spread_figure, intervals.spread_table, code)


def _partner_options(view: View) -> dict[str, str]:
    """The images are no partner for one of their own factors."""
    of_images = (*view.study.design, "stimulus")
    apart = (
        of_images if _factor(view) == "stimulus" else ["stimulus"] * (_factor(view) in of_images)
    )
    return {name: label for name, label in _others(view).items() if name not in apart}


def _partners(view: View) -> list[str]:
    options = _partner_options(view)
    chosen = [name for name in dict.fromkeys(view.values("compare.with")) if name in options]
    return chosen[-(MOST_FACTORS - 1) :] or list(options)[:1]


def _partner_controls(view: View) -> list[Any]:
    options = _partner_options(view)
    choice = controls.multi_select("compare.with", "With", options, _partners(view), width=230)
    return [choice] if options else []


@panel(
    "compare.together",
    "Does it depend on another factor?",
    "Each factor is tested with the others kept the same. An interaction is what is left when "
    "their separate effects are added up, such as a label that works in one place only.",
    controls=_partner_controls,
)
def together(view: View) -> Content:
    if not (partners := _partners(view)):
        raise HeatdashError(
            "No second factor varies among these maps. Widen the filter, or add a table of "
            "factors on the Data page."
        )
    found = worked_out(view, joint_test, (_factor(view), *partners), _hold(view))
    code = _code("compare", view, list(found.factors))
    return reported(view, found, intervals.effects_figure, intervals.effects_table, code)
