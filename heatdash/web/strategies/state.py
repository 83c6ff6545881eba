"""What the view says about models, and the results that several panels share."""

from collections.abc import Callable
from typing import Any

from heatdash.analyses.strategies import keeping
from heatdash.analyses.strategies.groups import MOST_GROUPS, Groups, find_groups
from heatdash.analyses.strategies.models import TUNINGS, ModelOptions, Models, fit_models
from heatdash.analyses.strategies.scanpaths import Scanpaths, scanpaths_of
from heatdash.errors import HeatdashError
from heatdash.figures.figure import Json
from heatdash.web import jobs
from heatdash.web.view import Result, View

TAB, IMAGE, PERSON, GROUPS, FEWEST, MOST, DURATION, TUNING, SEED = (
    f"strategies.{name}"
    for name in ("tab", "image", "person", "groups", "fewest", "most", "duration", "tuning", "seed")
)
SCORE, WITH, OUTCOME = "strategies.score", "strategies.with", "strategies.outcome"
CARD_HEIGHT = "max(520px, var(--screen) - 46px)"
MOST_REGIONS, MOST_SEED = 10, 999_999


def options(view: View) -> ModelOptions:
    usual = ModelOptions()
    most = view.integer(MOST, usual.most, 1, MOST_REGIONS)
    return ModelOptions(
        fewest=view.integer(FEWEST, usual.fewest, 1, most),
        most=most,
        duration=view.flag(DURATION),
        tuning=view.choice(TUNING, TUNINGS),
        seed=view.integer(SEED, usual.seed, 0, MOST_SEED),
    )


def scanpaths(view: View) -> Scanpaths:
    return scanpaths_of(view.selection, view.flag(DURATION))


def layout(view: View, paths: Scanpaths) -> str:
    return view.choice(IMAGE, paths.layouts)


def group_count(view: View) -> int:
    return view.integer(GROUPS, 2, 1, MOST_GROUPS)


def models(view: View) -> Models:
    return view.in_background(fit_models, scanpaths(view), options(view))


def groups(view: View) -> Groups:
    paths = scanpaths(view)
    if paths.linked_to().unlinked:
        paths = paths.linked_to(layout(view, paths))
    found = view.in_background(find_groups, paths, options(view), group_count(view))
    return keeping.with_kept_names(view.study, found)


def ready(result: Callable[[View], Result], view: View) -> Result:
    """For an action, which cannot wait for a job as a panel does."""
    try:
        return result(view)
    except jobs.Unfinished as error:
        raise HeatdashError("The models are not ready yet. Try again when they show.") from error


def show_person(name: str, image: str | None = None) -> Json:
    return {TAB: "people", PERSON: name} | ({IMAGE: image} if image else {})


def code(view: View, method: str, *values: Any, **named: Any) -> str:
    """The call of the Python interface that gives a panel's result."""
    usual = vars(ModelOptions())
    named |= {name: value for name, value in vars(options(view)).items() if value != usual[name]}
    arguments = [*map(repr, values), *(f"{name}={value!r}" for name, value in named.items())]
    return f"study.{method}({', '.join(arguments)})"


def groups_code(view: View, found: Groups, **named: Any) -> str:
    if found.models.scanpaths.unlinked:
        named = {"image": found.models.scanpaths.layout()} | named
    return code(view, "strategies", len(found.names), names=list(found.names), **named)
