"""When did they look?"""

from dataclasses import replace
from typing import Any

from heatdash.analyses.conditions import conditions_of
from heatdash.analyses.time import wording
from heatdash.analyses.time.curves import (
    PERMUTATIONS,
    TimeCurves,
    distance_over_time,
    require_few,
    share_over_time,
)
from heatdash.analyses.time.playback import playback
from heatdash.analyses.time.windows import MOST_CONDITIONS
from heatdash.errors import HeatdashError
from heatdash.figures import time as figures
from heatdash.gaze.regions.hits import Clock
from heatdash.study.timeline import clock_note, clock_of
from heatdash.web import controls
from heatdash.web.pages import Page
from heatdash.web.panels import Content, panel
from heatdash.web.regions import choices
from heatdash.web.view import View

_WHO, _WIDTH, _SHOW, _AT = "time.who", "time.width", "time.show", "time.at"
_EVERYONE = "~all"
_SHOWS = {"play": "Play", "strip": "Strip"}
_TABLES = {"periods": "Periods", "values": "Values"}
_FIXATIONS_A_SECOND = 1.5
_POOLED = f"The levels are pooled. Choose up to {MOST_CONDITIONS} in the filter to compare them."


def _people(view: View) -> dict[str, str]:
    present = view.selection.trials["participant"].cat.remove_unused_categories().cat.categories
    return {_EVERYONE: "Everyone"} | {name: name for name in present}


def _widths(view: View) -> dict[str, str]:
    clock = clock_of(view.study)
    widths = (1, 2, 3, 5) if clock is Clock.ORDER else (100, 250, 500, 1000, 2000, 5000)
    return {"auto": "Automatic"} | {str(one): wording.window_length(clock, one) for one in widths}


def _player_controls(view: View) -> list[Any]:
    people, widths = _people(view), _widths(view)
    return [
        choices.factor_select(view),
        controls.select(_WHO, "Who", people, view.choice(_WHO, people), 104),
        controls.select(_WIDTH, "Window", widths, view.choice(_WIDTH, widths), 108),
        controls.segmented(_SHOW, "Moving or on paper", _SHOWS, view.choice(_SHOW, _SHOWS)),
    ]


@panel(
    "time.player",
    "Through the trial",
    "Each frame is the Karcher mean of people’s maps of the fixations in a short window, on one "
    "colour scale. It runs until half of the trials have ended.",
    controls=_player_controls,
)
def player(view: View) -> Content:
    who, width = view.choice(_WHO, _people(view)), view.choice(_WIDTH, _widths(view))
    person = None if who == _EVERYONE else who
    selection = view.selection.where({"participant": person}) if person else view.selection
    length, strip = None if width == "auto" else float(width), view.choice(_SHOW, _SHOWS) == "strip"
    played = playback(selection, choices.factor(view), length)
    whose = f"study.select(participant={person!r})" if person else "study"
    content = Content(
        lead=wording.playback_sentence(played, person),
        figure=(figures.strip_figure if strip else figures.playback_figure)(selection, played),
        notes=[" ".join([*wording.playback_notes(played), clock_note(view.study)]).strip()],
        code=f"{whose}.playback({played.factor!r}, {length}, strip={strip})",
        methods=wording.playback_methods(played),
    )
    if strip:
        return content

    times, counted = figures.frame_times(played), played.clock is Clock.ORDER
    span, opening = times[-1] - times[0], times[figures.opening_frame(played)]
    slider = controls.slider(
        _AT,
        "Fixation" if counted else "Time",
        times[0],
        times[-1],
        opening,
        step=1 if counted else span / (len(times) - 1 or 1) / 2,
        shows="{:.0}" if counted else "{:.2} s",
        play_seconds=max(span / _FIXATIONS_A_SECOND if counted else span, 2),
        bounce=False,
    )
    return replace(content, body=[slider] if span else [], data={"opening": opening})


def _curves(view: View, result: TimeCurves, key: str, code: str) -> Content:
    selection, pooled = view.selection, result.factor != choices.factor(view)
    by_period = view.choice(key, _TABLES) == "periods" and not result.periods.empty
    table = (figures.periods_table if by_period else figures.curves_table)(selection, result)
    switch = controls.segmented(key, "The table", _TABLES, view.choice(key, _TABLES))
    return Content(
        lead=wording.curves_sentence(result),
        figure=figures.curves_figure(selection, result),
        table=table,
        body=[] if result.periods.empty else [switch],
        notes=[*wording.curves_notes(result), _POOLED * pooled],
        code=code + ".periods" * by_period,
        methods=wording.curves_methods(result, PERMUTATIONS),
    )


@panel(
    "time.share",
    "Share in a region",
    "The share of fixation time that falls in the region at each moment, averaged over people. "
    "Bars mark where two conditions differ by more than shuffling gives at any moment.",
    controls=choices.region_select,
)
def share(view: View) -> Content:
    region, overlap = choices.region(view), choices.overlap(view)
    factor = choices.factor(view)
    crowded = len(conditions_of(view.selection, factor).levels) > MOST_CONDITIONS
    found = share_over_time(view.selection, region, None if crowded else factor, overlap)
    return _curves(
        view,
        found,
        "time.share_table",
        f"study.share_over_time({found.region!r}, {found.factor!r}, {overlap!r})",
    )


@panel(
    "time.distance",
    "Distance between conditions",
    "The Fisher–Rao distance between two conditions’ mean maps at each moment, with sampling noise "
    "taken out: 0 if they are viewed alike, 1.57 if they share nothing. Bars mark where it exceeds "
    "what shuffling gives at any moment of the trial.",
)
def distance(view: View) -> Content:
    if (factor := choices.factor(view)) is None:
        raise HeatdashError(
            f"A distance is between conditions. Choose a factor with 2 to {MOST_CONDITIONS} levels "
            "under “By”, above."
        )
    require_few(conditions_of(view.selection, factor))
    found = view.in_background(distance_over_time, view.selection, factor)
    return _curves(view, found, "time.distance_table", f"study.distance_over_time({factor!r})")


PAGE = Page(
    "Time",
    "When did they look?",
    order=60,
    layout=lambda view: [
        player.card(12, None if view.choice(_SHOW, _SHOWS) == "strip" else "max(450px, 52vh)"),
        share.card(6),
        distance.card(6),
    ],
)
