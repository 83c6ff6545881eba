"""How long the page takes to answer a click, a filter, another page and a new bandwidth."""

from itertools import islice, product

import numpy as np

import heatdash as hd
from heatdash.analyses.wording import groupings
from heatdash.web.pages import pages_shown
from heatdash.web.view import FILTER
from tests.browser import Dashboard

# From the mouse button's release, or from now, to the frame after every panel has drawn.
REPAINT = """(changes) => new Promise((done) => {
    let start = performance.now();
    const check = () => {
        const busy = document.querySelector("[data-panel][aria-busy=true]");
        if (busy) return requestAnimationFrame(check);
        setTimeout(() => done(performance.now() - start));
    };
    if (changes) heatdash.view.set(changes);
    if (changes) return requestAnimationFrame(check);
    addEventListener("mouseup", (event) => {
        start = event.timeStamp;
        setTimeout(() => requestAnimationFrame(check));
    }, {once: true, capture: true});
})"""
_MOST_FILTERS = 8
_ROUNDS = 3


def report(work: str, milliseconds: list[float]) -> None:
    median, slow = np.percentile(milliseconds, [50, 95])
    print(f"{work:<44} median {median:5.0f} ms   95% {slow:5.0f} ms   ({len(milliseconds)} times)")


def clicks(tab: Dashboard, work: str) -> None:
    traces = tab.result("explore.mds")["figure"]["data"]
    points = [point for trace in traces for point in zip(trace["x"], trace["y"], strict=True)]
    times = []
    for index in np.random.default_rng().permutation(len(points))[:30]:
        tab.page.mouse.move(*tab.position("explore.mds", *points[index]))
        tab.page.wait_for_timeout(150)
        tab.page.evaluate(f"() => {{ window.repainted = ({REPAINT})(); }}")
        tab.page.mouse.down()
        tab.page.mouse.up()
        times.append(tab.page.evaluate("window.repainted"))
    report(work, times)


def timed(tab: Dashboard, steps: list[dict]) -> list[float]:
    times = []
    for step in steps:
        times.append(tab.page.evaluate(REPAINT, step))
        tab.settle()
    return times


def changes(tab: Dashboard, work: str, steps: list[dict]) -> None:
    """The steps go round, so that each differs from the one before."""
    page = tab.view("page") or ""
    report(f"{work}, to be computed", timed(tab, steps))
    report(f"{work}, computed but new to the tab", timed(tab.open(page), steps))
    report(f"{work}, seen before", timed(tab, steps * _ROUNDS))
    tab.open(page)


def other_filters(study: str) -> list[dict]:
    """Other levels of what the study opens on, or else each level of its first factor."""
    whole = hd.open_study(study).selection
    opening = whole.study.opening_filter
    columns = list(opening) or [next(iter(groupings(whole)))]
    choices = [
        {FILTER + column: level for column, level in zip(columns, levels, strict=True)}
        for levels in product(*map(whole.all_levels, columns))
        if [(level,) for level in levels] != list(map(tuple, opening.values()))
    ]
    return list(islice(choices, _MOST_FILTERS))


def interactions(tab: Dashboard, study: str) -> None:
    clicks(tab.open(), "Click on a map not seen before")
    clicks(tab.set({"gaze": 1}), "The same, with its gaze")
    changes(tab.open(), "Filter", other_filters(study))
    first, *others = pages_shown(logins=False)
    changes(tab, "Page", [{"page": page} for page in [*others, first]])
    for page in ("explore", "means", "modes"):
        widths = np.random.default_rng().uniform(20, 40, 6).round(3).tolist()
        steps = [{"bandwidth": "fixed", "width": width} for width in widths]
        report(f"New bandwidth on {page}", timed(tab.set({"page": page}), steps))
