"""Figures and tables of attention through the viewing time."""

from base64 import b64encode

import numpy as np
import pandas as pd

from heatdash.analyses.conditions import sample_of
from heatdash.analyses.evidence import p_digits
from heatdash.analyses.references import reference
from heatdash.analyses.selection import Selection
from heatdash.analyses.time.curves import TimeCurves, pair_name
from heatdash.analyses.time.playback import Playback
from heatdash.analyses.time.windows import stretch
from heatdash.analyses.time.wording import window_length
from heatdash.analyses.wording import heading
from heatdash.figures.bands import banded_curve, condition_colour, legend_room
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.mosaic import Tile, grid, wrap
from heatdash.figures.table import Table
from heatdash.figures.theme import PALETTE
from heatdash.gaze.regions.hits import Clock

_STRIP_FRAMES = 5
_PERIOD_ROW = 18  # pixels
_CURVES_HEIGHT = 280
_AXIS_TITLES = {
    Clock.TIME: "Seconds since the image appeared",
    Clock.FIXATION_TIME: "Seconds of fixation since the image appeared",
    Clock.ORDER: "Fixation",
}


def on_axis(clock: Clock, time: np.ndarray) -> np.ndarray:
    """Seconds; or fixation numbers, with the middle of the first at 1."""
    return time + 0.5 if clock is Clock.ORDER else time / 1000


def frame_times(played: Playback) -> list[float]:
    """The middle of each frame's window, on the axis of the curves."""
    return on_axis(played.clock, played.starts + played.width / 2).tolist()


def opening_frame(played: Playback) -> int:
    return len(played.starts) // 2


def playback_figure(selection: Selection, played: Playback) -> Figure:
    """The conditions side by side. The browser has every frame, as roots in 256 steps."""
    windows = [(start, start + played.width) for start in played.starts.tolist()]
    shared = {
        "kind": "frames",
        "times": frame_times(played),
        "opening": opening_frame(played),
        "windows": windows,
        "captions": [heading(stretch(played.clock, *window)) for window in windows],
    }
    tiles = []
    for code, level in enumerate(played.levels):
        roots = np.sqrt(played.maps[code])
        step = float(roots.max()) / 255 or 1
        motion = shared | {
            "roots": b64encode((roots / step).round().astype(np.uint8).data).decode(),
            "step": step,
            "reference": reference("window", _of_level(selection, played, level)),
        }
        still = _density(played, code, opening_frame(played))
        tiles.append(Tile(played.images[code], still, level, motion=motion))
    wide = played.images[0][0].width > 1.5 * played.images[0][0].height
    return grid(
        f"Attention {window_length(played.clock, played.width)} at a time",
        wrap(tiles, 3 if wide and len(tiles) > 4 else len(tiles)),
        subtitle=sample_of(selection, int(played.people.max())),
        peak=_peak(played),
        width=min(480 * len(tiles) + 160, 1280),
    )


def strip_figure(selection: Selection, played: Playback) -> Figure:
    """The playback on paper: a row a condition, a column a window."""
    frames = np.unique(np.linspace(0, len(played.starts) - 1, _STRIP_FRAMES).round().astype(int))
    windows = [(start, start + played.width) for start in played.starts[frames].tolist()]
    rows = [
        [
            Tile(
                played.images[code],
                _density(played, code, frame),
                reference=reference("window", _of_level(selection, played, level), *window),
            )
            for frame, window in zip(frames, windows, strict=True)
        ]
        for code, level in enumerate(played.levels)
    ]
    return grid(
        "Attention through the viewing time",
        rows,
        subtitle=sample_of(selection, int(played.people.max())),
        row_titles=played.levels if played.factor else (),
        column_titles=[heading(stretch(played.clock, *window)) for window in windows],
        peak=_peak(played),
        width=1200,
    )


def curves_figure(selection: Selection, result: TimeCurves) -> Figure:
    """Curves with bands, over a row of bars for each pair of conditions that ever differ."""
    is_share = result.region is not None
    names = result.curves["curve"].unique().tolist()
    # A pair is no level, so pairs take their colours from the palette's other end.
    colours = {
        name: condition_colour(selection, result.factor, name)
        if is_share
        else PALETTE[-1 - (place + 1) % len(PALETTE)]
        for place, name in enumerate(names)
    }
    data = []
    for name, curve in result.curves.groupby("curve", sort=False):
        middles = on_axis(result.clock, (curve["start"] + curve["end"]).to_numpy() / 2)
        values = curve[["value", "low", "high"]].T
        data += banded_curve(
            name,
            colours[name],
            middles,
            values,
            hover=".1%" if is_share else ".2f",
            among=len(names),
        )

    rows: dict[tuple[str, str], list[Json]] = {}
    for period in result.periods.itertuples():
        name = pair_name(period.first, period.second)
        bar = {
            "type": "scatter",
            "mode": "lines",
            "x": on_axis(result.clock, np.array([period.start, period.end])).tolist(),
            "yaxis": "y2",
            "line": {"color": colours[period.first if is_share else name], "width": 7},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        rows.setdefault((period.first, period.second), []).append(bar)
    data += [bar | {"y": [row, row]} for row, bars in enumerate(rows.values()) for bar in bars]

    height = _CURVES_HEIGHT + legend_room(names) + _PERIOD_ROW * len(rows)
    bars_end = _PERIOD_ROW * len(rows) / (height - legend_room(names) - 48)
    span = np.array([result.curves["start"].min(), result.curves["end"].max()])
    across = {
        "title": {"text": _AXIS_TITLES[result.clock]},
        "range": on_axis(result.clock, span).tolist(),
        "anchor": "y2" if rows else "y",
        "fixedrange": True,
    }
    if result.clock is Clock.ORDER:
        across |= {"tick0": 1, "dtick": max(round(np.ptp(span) / 10), 1)}
    up = {"title": {"text": "Share of attention"}, "tickformat": ".3~%"}
    layout = {
        "xaxis": across,
        "yaxis": (up if is_share else {"title": {"text": "Distance (rad)"}})
        | {
            "rangemode": "tozero",
            "domain": [bars_end + 0.03 * bool(rows), 1],
            "fixedrange": True,
        },
        "legend": {"traceorder": "normal"},
        "margin": {"l": 56, "r": 8, "t": legend_room(names), "b": 48},
        "hovermode": "x unified",
        "meta": {"playhead": True},
    }
    if rows:
        layout["yaxis2"] = {
            "domain": [0, bars_end],
            "range": [len(rows) - 0.5, -0.5],
            "tickvals": list(range(len(rows))),
            "ticktext": [
                (" &gt; " if is_share else " – ").join(map(_short, pair)) + " " for pair in rows
            ],
            "tickfont": {"size": 11},
            "automargin": True,
            "showgrid": False,
            "fixedrange": True,
        }
    marks = " · bars mark the periods that survive correction" * bool(rows)
    subtitle = sample_of(selection, result.people) + marks
    return Figure(_curves_title(result), data, layout, subtitle, (760, height))


def periods_table(selection: Selection, result: TimeCurves) -> Table:
    periods, is_share = result.periods, result.region is not None
    start, end = _time_columns(result.clock)
    effect = "Difference" if is_share else "Peak (rad)"
    columns = {
        "Higher" if is_share else "Between": periods["first"],
        "Lower" if is_share else "And": periods["second"],
        start: periods["start"],
        end: periods["end"],
        effect: periods["effect"],
        "95% from": periods["low"],
        "95% to": periods["high"],
        "p (corrected)": periods["p_value"],
    }
    formats: dict = dict.fromkeys(
        [effect, "95% from", "95% to"], "{:.1%}" if is_share else "{:.2f}"
    )
    formats |= {start: "{:,.0f}", end: "{:,.0f}", "p (corrected)": p_digits}
    title = f"{_curves_title(result)}, periods that differ"
    return Table(title, pd.DataFrame(columns), sample_of(selection, result.people), formats)


def curves_table(selection: Selection, result: TimeCurves) -> Table:
    value = "Share" if result.region else "Distance (rad)"
    names = ["Curve", *_time_columns(result.clock), value, "95% from", "95% to"]
    formats = dict.fromkeys(names[1:3], "{:,.0f}")
    formats |= dict.fromkeys(names[3:], "{:.1%}" if result.region else "{:.2f}")
    frame = result.curves.set_axis(names, axis="columns")
    return Table(_curves_title(result), frame, sample_of(selection, result.people), formats)


def _short(level: str) -> str:
    return escape(level if len(level) <= 12 else f"{level[:6]}…{level[-5:]}")


def _time_columns(clock: Clock) -> tuple[str, str]:
    return ("After fixation", "To fixation") if clock is Clock.ORDER else ("From (ms)", "To (ms)")


def _curves_title(result: TimeCurves) -> str:
    if result.region is None:
        return f"Distance between the levels of {result.factor} over time".replace("_", " ")
    return f"Share of attention on “{result.region}” over time"


def _of_level(selection: Selection, played: Playback, level: str) -> Selection:
    return selection.where({played.factor: level}) if played.factor else selection


def _density(played: Playback, code: int, frame: int) -> np.ndarray | None:
    return played.maps[code, frame] if played.people[code, frame] else None


def _peak(played: Playback) -> float:
    """Everyone starts on one spot, and a scale that reached that peak would leave the rest dim."""
    peaks = played.maps.max(axis=(2, 3))[played.people > 0]
    return float(np.quantile(peaks, 0.9)) if len(peaks) else 1
