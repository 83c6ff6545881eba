"""What the view says about models, and the groups that several panels share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from heatdash.analyses.strategies.kept_groups import loaded_partners
from heatdash.analyses.strategies.models import TUNINGS, ModelOptions
from heatdash.analyses.strategies.scanpaths import Scanpaths, scanpaths_of
from heatdash.analyses.strategies.sorting import Strategies, strategies
from heatdash.analyses.strategies.type_count import MOST_GROUPS
from heatdash.figures.figure import Figure, Json
from heatdash.web.view import View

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


def layout(view: View) -> str:
    return view.choice(IMAGE, scanpaths(view).layouts)


def group_choices(view: View) -> dict[str, str]:
    """The first is the default."""
    loaded = {"loaded": "As loaded"} if loaded_partners(view.study, scanpaths(view)) else {}
    counts = [str(count + 1) for count in range(MOST_GROUPS)]
    return loaded | {"auto": "By the evidence"} | dict(zip(counts, counts, strict=True))


def groups(view: View, *, on_image: bool = False, split: bool = False) -> Strategies:
    """With `split`, people who form one group by the evidence are cut in two, for a scale."""
    choices, paths = group_choices(view), scanpaths(view)
    chosen = view.choice(GROUPS, choices)
    number: Any = int(chosen) if chosen.isdecimal() else "auto"
    offered = loaded_partners(view.study, paths) if chosen == "loaded" else paths.layouts
    names_image = len(paths.layouts) > 1 and (on_image or paths.linked_to().unlinked)
    asked = options(view).changed | {"image": view.choice(IMAGE, offered) if names_image else None}
    found = strategies(view.selection, None if chosen == next(iter(choices)) else number, **asked)
    if split and chosen == "auto" and len(found.names) == 1 < len(found.labels):
        return strategies(view.selection, 2, **asked)
    return found


def show_person(name: str, image: str | None = None) -> Json:
    return {TAB: "people", PERSON: name} | ({IMAGE: image} if image else {})


def clickable(figure: Figure | None, changes: Callable[[str], Json]) -> Figure | None:
    """A click on a point makes the `changes` to the view that its id gives."""
    return figure and replace(
        figure,
        data=[
            trace | {"meta": {"onClick": list(map(changes, trace["ids"]))}} for trace in figure.data
        ],
    )
