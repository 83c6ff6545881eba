"""Known groups on shared regions."""

from collections.abc import Sequence

import numpy as np

from heatdash.analyses.strategies.figures.models import side_by_side
from heatdash.analyses.strategies.shared_regions import MOVES, KnownGroups
from heatdash.analyses.wording import heading, spoken
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import level_axis
from heatdash.figures.theme import level_colour, rgba
from heatdash.inference.significance import ALPHA


def shares_figure(found: KnownGroups, all_levels: Sequence[str]) -> Figure:
    shares = found.chances[:, 0]
    data = [
        {
            "type": "bar",
            "name": escape(level),
            "showlegend": True,
            "x": list(range(len(found.regions))),
            "y": row.round(4).tolist(),
            "marker": {"color": level_colour(all_levels.index(level)), "line": {"width": 0}},
            "hovertemplate": "%{y:.1%}",
        }
        for level, row in zip(found.levels, shares, strict=True)
    ]
    stars = [
        {
            "x": int(region),
            "y": shares[:, region].max(),
            "text": "*",
            "yshift": 6,
            "font": {"size": 18},
        }
        for region in np.flatnonzero(found.p_values[0] <= ALPHA)
    ]
    layout = {
        "xaxis": level_axis([heading(name) for name in found.regions]),
        "yaxis": {"title": {"text": "Share of fixations"}, "tickformat": ".0%", "fixedrange": True},
        "bargap": 0.3,
        "annotations": stars,
    }
    title = f"Where fixations fall, by {spoken(found.factor)}"
    return Figure(title, data, layout, "", (760, 340))


def moves_figure(found: KnownGroups, all_levels: Sequence[str]) -> Figure:
    """A matrix a level, in rows of up to three."""
    names = [heading(name) for name in found.regions]
    across = len(found.levels) if len(found.levels) <= 3 else -(-len(found.levels) // 2)
    across = min(across, max(28 // len(names), 1))
    down = -(-len(found.levels) // across)
    step_x, step_y = len(names) + 0.5, len(names) + 2.2
    marks = np.where(found.p_values[MOVES] <= ALPHA, "<b>{:.0%}*</b>", "{:.0%}")
    data: list[Json] = []
    titles = []
    for place, (level, chances) in enumerate(
        zip(found.levels, found.chances[:, MOVES], strict=True)
    ):
        left, top = place % across * step_x, place // across * step_y
        colour = level_colour(all_levels.index(level))
        texts = [
            [
                "–" if np.isnan(chance) else mark.format(chance)
                for mark, chance in zip(*rows, strict=True)
            ]
            for rows in zip(marks, chances, strict=True)
        ]
        look = {
            "colorscale": [[0, rgba(colour, 0.05)], [1, rgba(colour, 0.75)]],
            "showscale": False,
        }
        cells = {
            "z": np.nan_to_num(chances).round(4).tolist(),
            "zmin": 0,
            "zmax": 1,
            "xgap": 2,
            "ygap": 2,
        }
        data.append(
            {"type": "heatmap", "x0": left, "dx": 1, "y0": top, "dy": 1, "hoverinfo": "skip"}
            | cells
            | look
        )
        y, x = np.indices(chances.shape).reshape(2, -1)
        words = {"text": np.ravel(texts).tolist(), "textfont": {"size": 11}, "hoverinfo": "skip"}
        data.append(
            {"type": "scatter", "mode": "text", "x": (left + x).tolist(), "y": (top + y).tolist()}
            | words
        )
        titles.append(
            {"x": left + (len(names) - 1) / 2, "y": top - 1, "text": f"<b>{escape(level)}</b>"}
        )

    def axis(labels: list[str], step: float, copies: int, title: str) -> Json:
        places = np.add.outer(np.arange(copies) * step, np.arange(len(labels))).ravel().tolist()
        return level_axis(labels * copies) | {"tickvals": places, "title": {"text": title}}

    layout = {
        "xaxis": axis(names, step_x, across, "To")
        | {
            "range": [-0.5, across * step_x - 1],
            "tickangle": -45 if across * len(names) > 10 else 0,
        },
        "yaxis": axis(["Start", *names], step_y, down, "From")
        | {"range": [down * step_y - 1.7, -1.5]},
        "annotations": titles,
        "showlegend": False,
    }
    title = f"Where gaze goes next, by {spoken(found.factor)}"
    return Figure(title, data, layout, "", (960, round(130 + 29 * down * step_y)))


def regions_figure(found: KnownGroups) -> Figure:
    hmms = dict(zip(found.levels, found.models, strict=True))
    title = f"Shared states, by {spoken(found.factor)}"
    return side_by_side(title, "", hmms, found.images, with_probabilities=False)
