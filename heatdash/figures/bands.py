"""A curve with its band, in the colour of its condition."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from heatdash.figures.figure import Json, escape
from heatdash.figures.theme import rgba

CURVES_LAYOUT = {"margin": {"l": 56, "r": 16, "t": 8, "b": 48}, "hovermode": "x unified"}


def legend_room(names: Iterable[str]) -> int:
    """The top margin for a legend that wraps, in half a page."""
    widths = [50 + 7 * len(name) for name in names]
    return 8 + 19 * -(-len(widths) // max(520 // max(widths), 1))


def banded_curve(
    name: str,
    colour: str,
    x: ArrayLike,
    y_low_high: ArrayLike,
    *,
    hover: str,
    among: int = 1,
    **line: object,
) -> list[Json]:
    """The band's two edges, then the curve. `hover` is the d3 format of a value.

    The more curves it is `among`, the fainter its band.
    """
    values = np.asarray(y_low_high, dtype=float)
    known = ~np.isnan(values[0])
    y, low, high = np.where(np.isnan(values), values[0], values)[:, known].round(5).tolist()
    common = {
        "type": "scatter",
        "mode": "lines",
        "x": np.asarray(x)[known].round(5).tolist(),
        "legendgroup": escape(name),
        "showlegend": False,
    }
    edge = common | {"line": line | {"width": 0}, "hoverinfo": "skip"}
    curve = {
        "name": escape(name),
        "mode": "lines+markers" if len(y) < 8 and "shape" not in line else "lines",
        "y": y,
        "customdata": list(zip(low, high, strict=True)),
        "line": {"color": colour, "width": 2.2} | line,
        "showlegend": True,
        "hovertemplate": "%{y:F} (%{customdata[0]:F} to %{customdata[1]:F})".replace("F", hover),
    }
    return [
        edge | {"y": low},
        edge | {"y": high, "fill": "tonexty", "fillcolor": rgba(colour, min(0.16, 0.45 / among))},
        common | curve,
    ]
