"""Figures and tables of who looked at a region."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from heatdash.analyses.conditions import sample_of
from heatdash.analyses.evidence import p_digits
from heatdash.analyses.means import mean_map
from heatdash.analyses.regions.first_look import FirstLook
from heatdash.analyses.regions.ranking import Ranking
from heatdash.analyses.regions.wording import amount, gap
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_size
from heatdash.errors import require_choice
from heatdash.figures.bands import banded_curve, condition_colour, legend_room
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.mosaic import Tile, grid
from heatdash.figures.parts import estimate, guide, level_axis
from heatdash.figures.table import Table
from heatdash.figures.theme import level_colour, rgba
from heatdash.gaze.regions.hits import Clock
from heatdash.gaze.regions.measure import Measure
from heatdash.inference.significance import ALPHA
from heatdash.study.regions import region_names, regions_of

_MOST_DRAWN = 8
_FEWEST_ROWS = 2.5  # so that a lone bar does not fill the card


def regions_figure(selection: Selection, image: str, *, gaze: bool = False) -> Figure:
    """An image with its regions, and on request the mean map. A name keeps its colour."""
    require_choice("image", image, selection.study.stimuli)
    regions = regions_of(selection.study)
    shapes, names = regions.get(image, ()), region_names(regions)
    its_own = selection.where({"stimulus": image})
    tile = Tile([selection.study.stimuli[image]], mean_map(its_own).density if gaze else None)
    subtitle = f"Mean of {describe_size(its_own)}" if gaze else ""
    figure = grid(f"Regions of {image}", [[tile]], subtitle=subtitle, width=760)
    outlines, labels = [], []
    for shape in shapes:
        colour, (left, top, right, bottom) = level_colour(names.index(shape.name)), shape.box
        outline = {"type": "rect", "x0": left, "y0": top, "x1": right, "y1": bottom}
        if shape.shape == "ellipse":
            outline["type"] = "circle"
        elif shape.shape == "polygon":
            corners = "L".join(f"{x:f},{y:f}" for x, y in shape.points)
            outline = {"type": "path", "path": f"M{corners}Z"}
        outlines.append(
            outline | {"line": {"color": colour, "width": 2}, "fillcolor": rgba(colour, 0.1)}
        )
        x, y = (
            np.mean([x for x, y in shape.points if y == top])
            if shape.shape == "polygon"
            else (left + right) / 2,
            top,
        )
        label = {
            "text": escape(shape.name),
            "x": x,
            "y": y,
            "yanchor": "bottom",
            "showarrow": False,
        }
        labels.append(
            label | {"bgcolor": "white", "bordercolor": colour, "font": {"color": "black"}}
        )
    return replace(figure, layout=figure.layout | {"shapes": outlines, "annotations": labels})


def ranking_figure(selection: Selection, ranking: Ranking) -> Figure:
    """A row a condition, the winner on top: its mean and interval over the people's own means."""
    measure, table = ranking.measure, ranking.conditions[:_MOST_DRAWN]
    scale, roomy = 100 if measure.in_percent else 1, len(table) <= 5
    # All at 0% or 100%, single looks would say nothing that the mean does not.
    show_people = ranking.people["value"].round(6).nunique() > 2
    data = []
    for place, row in enumerate(table.itertuples()):
        colour = condition_colour(selection, ranking.factor, row.level)
        if show_people:
            own = ranking.people[ranking.people["level"] == row.level]
            data.append(_people(own, place, scale, colour, measure))
        else:
            bar = {"type": "bar", "orientation": "h", "width": 0.5, "hoverinfo": "skip"}
            data.append(
                bar
                | {"x": [row.mean * scale], "y": [place], "marker": {"color": rgba(colour, 0.16)}}
            )
        values = [scale * value for value in (row.mean, row.low, row.high)]
        text = f"<b>{amount(measure, row.mean)}</b>"
        data.append(estimate(place, values, colour, row.level, text, roomy=roomy))
    spare = 0.55 + max(_FEWEST_ROWS - len(table), 0) / 2
    unit = "" if measure.unit == "%" or measure.unit[:-1] in measure.label.lower() else measure.unit
    label = measure.label + f" ({unit})" * bool(unit)
    layout = {
        "xaxis": {
            "title": {"text": f"{label}, mean and 95% interval"},
            "ticksuffix": "%" * measure.in_percent,
            "tickformat": ",",
            "rangemode": "tozero",
        }
        | ({"range": [-1, 104]} if measure.kind == "yes or no" else {}),
        "yaxis": level_axis(table["level"].tolist())
        | {"range": [len(table) - 1 + spare, -spare], "tickfont": {"size": 13 if roomy else 11}},
        "margin": {"l": 8, "r": 24, "t": 8, "b": 48},
        "barmode": "overlay",
        "showlegend": False,
    }
    subtitle = f"{_subtitle(selection, ranking)} · {only_first(ranking)}".removesuffix(" · ")
    return Figure(_title(ranking), data, layout, subtitle, (760, 90 + 70 * min(len(table), 6)))


def only_first(ranking: Ranking) -> str:
    """A note for a ranking too long to draw, or nothing."""
    count = len(ranking.conditions)
    return f"The first {_MOST_DRAWN} of {count} are drawn." if count > _MOST_DRAWN else ""


def ranking_table(selection: Selection, ranking: Ranking) -> Table:
    table, measure = ranking.conditions, ranking.measure
    ranks = [
        str(best) if best == worst else f"{best} to {worst}"
        for best, worst in zip(table["best_rank"], table["worst_rank"], strict=True)
    ]
    columns = {
        "Rank": ranks,
        "Condition": table["level"],
        "Mean": table["mean"],
        "95% from": table["low"],
        "95% to": table["high"],
        "People": table["people"],
        "Trials": table["trials"],
    }
    frame = pd.DataFrame(columns).drop(columns=["Rank"] * (len(table) == 1))
    formats = dict.fromkeys(["Mean", "95% from", "95% to"], partial(amount, measure))
    return Table(_title(ranking), frame, _subtitle(selection, ranking), formats)


def pairs_table(selection: Selection, ranking: Ranking) -> Table:
    names = ["Ahead", "Behind", "Difference", "95% from", "95% to", "p (Holm)"]
    frame = ranking.pairs.set_axis(names, axis="columns")
    formats = dict.fromkeys(names[2:5], partial(gap, ranking.measure)) | {names[5]: p_digits}
    clear = [(int(row), names[5]) for row in np.flatnonzero(frame[names[5]] <= ALPHA)]
    title = f"{_title(ranking)}, pair by pair"
    return Table(title, frame, _subtitle(selection, ranking), formats, strong=clear)


def first_look_figure(selection: Selection, result: FirstLook) -> Figure:
    """One less the survival curve, so that higher is better."""
    ranking, counted = result.ranking, result.clock is Clock.ORDER
    levels = ranking.conditions["level"][:_MOST_DRAWN]
    end = max(result.curves[level].times[-1] for level in levels) + 0.5 * counted
    data = []
    for level in levels:
        curve = result.curves[level]
        steps = np.array([curve.surviving, curve.high, curve.low])
        # Once all have looked, that holds to the end.
        until = curve.times[-1] + 0.5 * counted if curve.surviving[-1] else end
        times = np.r_[0, curve.times, until] / (1 if counted else 1000)
        seen = 1 - np.c_[np.ones(3), steps, steps[:, -1]]
        colour = condition_colour(selection, ranking.factor, level)
        data += banded_curve(level, colour, times, seen, hover=".0%", among=len(levels), shape="hv")
    since = "the time window opened" if result.origin else "the image appeared"
    clock = "Seconds" if result.clock is Clock.TIME else "Seconds of fixation"
    across: Json = {"title": {"text": f"{clock} since {since}"}, "hoverformat": ".2f"}
    if counted:
        across = {"title": {"text": "Fixation"}, "tickformat": "d", "nticks": min(int(end) + 2, 12)}
    layout = {
        "xaxis": across | {"rangemode": "tozero"},
        "yaxis": {
            "title": {"text": "Trials with a look so far"},
            "tickformat": ".0%",
            "range": [0, 1.02],
        },
        "shapes": [guide(0.5)],
        "legend": {"traceorder": "normal"},
        "margin": {"l": 56, "r": 8, "t": legend_room(levels), "b": 48},
        "hovermode": "x unified",
    }
    subtitle = f"{_subtitle(selection, ranking)} · {only_first(ranking)}".removesuffix(" · ")
    title = f"How soon “{ranking.region}” was seen"
    return Figure(title, data, layout, subtitle)


def first_look_table(selection: Selection, result: FirstLook) -> Table:
    table, ranking = ranking_table(selection, result.ranking), result.ranking
    frame = table.frame.drop(columns=["People", "Trials"])
    frame["Median"] = result.medians
    formats = {**table.formats, "Median": partial(amount, ranking.measure)}
    return Table(table.title, frame, table.subtitle, formats)


def _people(own: pd.DataFrame, place: int, scale: float, colour: str, measure: Measure) -> Json:
    scatter = np.random.default_rng(0).uniform(0.14, 0.36, len(own))
    texts = zip(own["person"], own["value"], strict=True)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": (own["value"] * scale).round(3).tolist(),
        "y": (place + scatter).round(3).tolist(),
        "marker": {"color": colour, "size": 5, "opacity": 0.35},
        "hovertext": [f"{escape(person)}: {amount(measure, value)}" for person, value in texts],
        "hoverinfo": "text",
    }


def _title(ranking: Ranking) -> str:
    by = f" by {ranking.factor}".replace("_", " ") if ranking.factor else ""
    return f"{ranking.measure.label}, “{ranking.region}”{by}"


def _subtitle(selection: Selection, ranking: Ranking) -> str:
    return sample_of(selection, ranking.person_count)
