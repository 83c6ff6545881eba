"""The standard report: Figures 4 to 8 and Tables 2 and 3 of Angeles et al. (2023), with tests.

Its views are the pages' own panels, on as much of that design as the study has.
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from heatdash.analyses.estimation import MOST_COMPARED
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import groupings
from heatdash.web.choices import FACTOR
from heatdash.web.report.pins import Pin
from heatdash.web.shell import opening_filter
from heatdash.web.view import FILTER, View

_TITLE = "~title"  # among a view's keys, a title to use in place of the panel's
_MOST_GRIDS = 4
_MOST_FACTORS_TESTED = 3

Keys = dict[str, Any]


def standard_pins(view: View) -> list[Pin]:
    """They take the view's settings, and neither its filter nor its selection."""
    fresh = view.unwatched
    settings = fresh.settings_without_window
    kept = {key: view.values(key) for key in sorted(fresh.keys_read | {"share", "opacity"})}
    pins: list[Pin] = []
    for page, panel, keys in _views(Selection(view.study, settings=settings)):
        state = {"page": page, **keys, **kept}
        title, query = state.pop(_TITLE, ""), urlencode(state, doseq=True)
        pins.append(Pin(id=f"standard-{len(pins)}", panel=panel, query=query, title=title))
    return pins


def _views(whole: Selection) -> Iterator[tuple[str, str, Keys]]:
    opening = opening_filter(whole.study)
    sample, start = whole.where(opening), _filter(opening)
    designed = {*whole.study.design, *whole.study.trial_factors}
    factors = whole.varying(name for name in groupings(sample) if name in designed)

    tested = factors[:_MOST_FACTORS_TESTED] or sample.varying(set(sample.factors) & {"stimulus"})

    yield "explore", "overlay", start | {"gaze": 1}
    yield "explore", "explore.geodesic", start
    yield "explore", "explore.mds", start
    yield (
        "explore",
        "explore.mds",
        start | {"colour": "~cluster", _TITLE: "The same maps, by cluster"},
    )
    yield "explore", "explore.tree", start
    if tested:
        yield "explore", "explore.agreement", start
    grids = list(_grids(whole, factors, opening))
    for panel, title in [("means.grid", "Karcher means"), ("means.variances", "Karcher variances")]:
        for part, keys in grids:
            yield "means", panel, keys | {_TITLE: part and f"{title}: {part}"}
    yield "modes", "modes.strip", start
    yield "modes", "modes.scree", start
    for factor in tested:
        others = {name: levels for name, levels in opening.items() if name != factor or not factors}
        narrowers = [name for name in factors if name != factor and name not in others]
        keys = _filter(_comparable(whole, others, narrowers)) | {FACTOR: factor}
        yield "compare", "compare.test", keys
        if factor in factors[:1]:
            yield "compare", "compare.difference", keys
            yield "compare", "compare.spread", keys


def _comparable(whole: Selection, levels: Keys, narrowers: list[str]) -> Keys:
    """The filter, with the commonest level of more factors while it keeps too many maps."""
    for name in narrowers:
        if len(part := whole.where(levels)) > MOST_COMPARED:
            commonest = part.levels(name).value_counts().idxmax()
            levels = levels | {name: [commonest]}
    return levels


def _grids(whole: Selection, factors: list[str], opening: Keys) -> Iterator[tuple[str, Keys]]:
    """The first factor against the one with most levels, for each level of a third."""
    if len(factors) < 2:
        yield "", _filter(opening) | ({"across": factors[0]} if factors else {})
        return
    first, *rest = factors
    second, *rest = sorted(rest, key=lambda name: -len(whole.all_levels(name)))
    across, down = sorted([first, second], key=lambda name: -len(whole.all_levels(name)))
    axes = {"across": across, "down": down}
    if not rest or len(whole.all_levels(rest[0])) > _MOST_GRIDS:
        beside = {name: levels for name, levels in opening.items() if name not in (across, down)}
        yield "", axes | _filter(beside)
    else:
        for level in whole.all_levels(rest[0]):
            yield f"{rest[0].replace('_', ' ')} {level}", axes | _filter({rest[0]: [level]})


def _filter(levels: Keys) -> dict[str, Any]:
    return {FILTER + name: kept for name, kept in levels.items()}
