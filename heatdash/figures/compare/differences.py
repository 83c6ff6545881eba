"""Gains and losses of attention on the image, with the areas outlined that survive correction."""

from dataclasses import replace

import numpy as np

from heatdash.analyses.compare.contrast import Contrast
from heatdash.analyses.compare.regression import OutcomePrediction, ScoreTrend
from heatdash.analyses.conditions import sample_of
from heatdash.analyses.evidence import spoken
from heatdash.analyses.references import reference
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading
from heatdash.core.arrays import Floats
from heatdash.figures.compare.intervals import results_table
from heatdash.figures.figure import Figure, Json, packed
from heatdash.figures.mosaic import Box, Tile, colour_bar, grid
from heatdash.figures.table import Table
from heatdash.figures.theme import DIVERGING, rgba
from heatdash.inference.difference import Difference

_INK = "#1c2230"  # on the image, whatever the theme
_MOST_NUMBERED = 9
_NOISE_HEADROOM = 5
# A loss, nothing and a gain, by the root of the change. Nothing is a pale veil, under which the
# image's own reds and blues cannot be taken for changes.
_COLOURS = [
    [0, rgba(DIVERGING[0], 0.95)],
    [0.25, rgba(DIVERGING[1], 0.88)],
    [0.44, rgba(DIVERGING[2], 0.6)],
    [0.56, rgba(DIVERGING[2], 0.6)],
    [0.75, rgba(DIVERGING[3], 0.88)],
    [1, rgba(DIVERGING[4], 0.95)],
]


def contrast_figure(selection: Selection, result: Contrast) -> Figure:
    """The two levels' means, then their difference."""
    first, second = result.levels
    tiles = [
        Tile(mean.images, mean.density, level, reference=mean.reference)
        for level, mean in zip(result.levels, result.means, strict=True)
    ]
    both = list(dict.fromkeys(image for mean in result.means for image in mean.images))
    tiles.append(Tile(both, title=f"{first} − {second}"))
    subtitle = sample_of(selection, result.difference.people)
    figure = grid(_contrast_title(result), [tiles], subtitle=subtitle, width=1200)
    return _with_difference(figure, result.difference)


def contrast_table(selection: Selection, result: Contrast) -> Table | None:
    return _area_table(_contrast_title(result), selection, result)


def slider_key(score: str) -> str:
    return f"compare.at.{score}"


def trend_figure(selection: Selection, result: ScoreTrend, at: float | None = None) -> Figure:
    """The fitted map at a value, which a page's slider moves, and the change from end to end."""
    trend, (low, high) = result.trend, result.span
    value = trend.centre if at is None else at
    motion = {
        "kind": "trend",
        "key": slider_key(result.score),
        "mean": packed(trend.mean),
        "slope": packed(trend.slope),
        "centre": trend.centre,
        "span": [low, high],
        "usual": value,
        "name": heading(result.score),
        "reference": reference("fitted", selection, result.score),
    }
    tiles = [
        Tile(result.images, trend.at(value), "Fitted map", motion=motion),
        *(
            Tile(
                result.images,
                trend.at(end),
                f"{heading(result.score)} {end:g}",
                reference=reference("fitted", selection, result.score, end),
            )
            for end in result.span
        ),
        Tile(result.images, title=f"Change from {low:g} to {high:g}"),
    ]
    peak = max(float(trend.at(end).max()) for end in (low, trend.centre, high))
    subtitle = sample_of(selection, result.difference.people)
    figure = grid(_trend_title(result), [tiles], subtitle=subtitle, peak=peak, width=1300)
    return _with_difference(figure, result.difference)


def trend_table(selection: Selection, result: ScoreTrend) -> Table | None:
    return _area_table(_trend_title(result), selection, result)


def pattern_figure(selection: Selection, result: OutcomePrediction) -> Figure:
    title = f"What predicts {spoken(result.outcome)}"
    subtitle = sample_of(selection, result.prediction.people)
    figure = grid(title, [[Tile(result.images)]], subtitle=subtitle, width=620)
    return _with_change(figure, result.pattern, found=result.works)


def _with_difference(figure: Figure, tested: Difference) -> Figure:
    untested = bool(np.isnan(tested.p_values).all())
    figure = _with_change(figure, tested.change, found=untested or bool(tested.areas))
    if tested.areas:
        box = Box(*figure.layout["meta"]["tiles"][-1]["box"])
        figure.data.extend(_outlines(tested.labels, box))
        figure.layout["annotations"] += _numbers(tested, box)
    return figure


def _with_change(figure: Figure, change: Floats, *, found: bool) -> Figure:
    """Lay a change of attention over the figure's last tile, which has no map of its own."""
    tiles = figure.layout["meta"]["tiles"]
    box = Box(*tiles[-1]["box"])
    step_y, step_x = box.height / change.shape[0], box.width / change.shape[1]
    place = {"x0": box.x + step_x / 2, "dx": step_x, "y0": box.y + step_y / 2, "dy": step_y}
    # Scaled to its own peak, mere noise would look as strong as any finding.
    top = float(np.sqrt(np.abs(change).max() * (1 if found else _NOISE_HEADROOM))) or 1.0
    for trace in figure.data:
        if bar := trace.get("marker", {}).get("colorbar"):
            bar["x"] = 0.5 - 0.5 / len(tiles)
    figure.data.append(
        place
        | {
            "type": "heatmap",
            "z": packed(np.sign(change) * np.sqrt(np.abs(change))),
            "zmin": -top,
            "zmax": top,
            "zsmooth": "best",
            "colorscale": _COLOURS,
            "colorbar": _colour_bar(top) | {"x": 1 - 0.5 / len(tiles)},
            "hoverinfo": "skip",
        }
    )
    extra = 0 if len(tiles) > 1 else 42
    figure.layout["margin"]["b"] += extra
    return replace(figure, size=(figure.size[0], figure.size[1] + extra))


def _outlines(labels: np.ndarray, box: Box) -> list[Json]:
    """A dark line on a light one, so that it shows on any picture."""
    edges = np.pad(labels > 0, 1)  # an area at the image's edge is closed too
    step_y, step_x = box.height / labels.shape[0], box.width / labels.shape[1]
    outline = {
        "type": "contour",
        "z": packed(edges),
        "x0": box.x - step_x / 2,
        "dx": step_x,
        "y0": box.y - step_y / 2,
        "dy": step_y,
        "contours": {"coloring": "none", "start": 0.5, "end": 0.5, "size": 1},
        "showscale": False,
        "showlegend": False,
        "hoverinfo": "skip",
    }
    lines = [("rgba(255,255,255,0.8)", 3.2), (_INK, 1.3)]
    return [outline | {"line": {"color": colour, "width": width}} for colour, width in lines]


def _numbers(tested: Difference, box: Box) -> list[Json]:
    """Each area's number in the table, beside it."""
    numbers, cells = [], len(tested.labels)
    for number in range(1, min(len(tested.areas), _MOST_NUMBERED) + 1):
        rows, columns = np.nonzero(tested.labels == number)
        on_right = columns.max() < 0.9 * cells
        edge = columns.max() if on_right else columns.min()
        height = np.clip((rows[columns == edge].mean() + 0.5) / cells, 0.04, 0.96)
        numbers.append(
            {
                "text": f"<b>{number}</b>",
                "x": box.x + box.width * (edge + on_right) / cells,
                "y": box.y + box.height * height,
                "xanchor": "left" if on_right else "right",
                "xshift": 2 if on_right else -2,
                "showarrow": False,
                "font": {"color": "#ffffff", "size": 10},
                "bgcolor": rgba(_INK, 0.85),
                "borderpad": 1,
            }
        )
    return numbers


def _colour_bar(top: float) -> Json:
    largest = float(f"{0.8 * top**2:.1g}")
    ticks = np.array([-1, -0.2, 0, 0.2, 1]) * (largest if largest <= top**2 else largest / 2)
    return colour_bar(
        "Points of attention per 1% of the image",
        np.sign(ticks) * np.sqrt(np.abs(ticks)),
        [f"{tick:+g}".replace("-", "−") if tick else "0" for tick in ticks],
    )


def _area_table(title: str, selection: Selection, result: Contrast | ScoreTrend) -> Table | None:
    if result.table.empty:
        return None
    formats = dict.fromkeys(["Points", "95% from", "95% to"], _signed) | {"Of the image": "{:.2%}"}
    return results_table(title, selection, result.table, formats)


def _signed(points: float) -> str:
    return f"{points:+.2f}".replace("-", "−")


def _contrast_title(result: Contrast) -> str:
    return "Where {} and {} differ".format(*result.levels)


def _trend_title(result: ScoreTrend) -> str:
    return f"How attention changes with {spoken(result.score)}"
