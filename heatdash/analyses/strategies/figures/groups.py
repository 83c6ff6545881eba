"""Groups found by clustering: each person's place, and how far the groups can be trusted."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from heatdash.analyses.strategies import scores
from heatdash.analyses.strategies.groups import Groups, Suggestion
from heatdash.analyses.strategies.held_out import HeldOut
from heatdash.analyses.strategies.sentences import measure_heading
from heatdash.analyses.wording import p_digits, people
from heatdash.errors import HeatdashError
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import dots, level_axis
from heatdash.figures.table import Table
from heatdash.figures.theme import NEUTRAL, PALETTE, level_colour

OnClick = Callable[[str], Json]
_MOST_IMAGES_PLOTTED = 40
_SHORT = {"entropy_first": "First-fixation entropy"}


def _clickable(names: pd.Index, on_click: OnClick | None) -> Json:
    return {"meta": {"onClick": [on_click(name) for name in names]}} if on_click else {}


def scale_figure(groups: Groups, on_click: OnClick | None = None) -> Figure:
    if len(groups.names) < 2:
        raise HeatdashError("The A–B scale needs two or more groups.")
    table = groups.table.sort_values(scores.SCALE, ascending=False)
    a, b = map(escape, groups.names[:2])
    data = []
    for code, name in enumerate(groups.names):
        places = np.flatnonzero(table[scores.GROUP] == name)
        bars = {
            "type": "bar",
            "name": escape(name),
            "showlegend": True,
            "x": places.tolist(),
            "y": table[scores.SCALE].iloc[places].round(5).tolist(),
            "width": 0.8,
            "marker": {"color": level_colour(code), "line": {"width": 0}},
            "hovertext": [escape(person) for person in table.index[places]],
            "hovertemplate": "%{hovertext}: %{y:.3f}<extra></extra>",
        }
        data.append(bars | _clickable(table.index[places], on_click))
    layout = {
        "barmode": "overlay",
        "xaxis": {
            "title": {"text": "People, in order"},
            "showticklabels": False,
            "fixedrange": True,
        },
        "yaxis": {
            "title": {"text": f"← like {b} · like {a} →"},
            "zeroline": True,
            "fixedrange": True,
        },
    }
    return Figure("The A–B scale", data, layout, people(len(table)), (760, 300))


def scores_table(groups: Groups, on_click: OnClick | None = None) -> Table:
    table = groups.table
    frame = table.reset_index().rename(
        columns=lambda name: _SHORT.get(name) or measure_heading(name)
    )
    formats = dict.fromkeys(
        frame.select_dtypes(float).columns.drop("A–B scale", errors="ignore"), "{:.2f}"
    )
    clicks = [on_click(person) for person in table.index] if on_click else None
    return Table("Each person’s scores", frame, people(len(table)), formats, on_click=clicks)


def suggestion_figure(found: Suggestion) -> Figure:
    data = []
    looks = (
        ("A third as much", NEUTRAL, "dot"),
        ("As much as it is", PALETTE[0], "solid"),
        ("Three times", NEUTRAL, "dash"),
    )
    for (name, colour, dash), (_, rows) in zip(
        looks, found.table.dropna().groupby("sequences"), strict=True
    ):
        best = rows["behind"] == 0
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": name,
                "showlegend": True,
                "x": rows["groups"].tolist(),
                "y": (-rows["behind"]).round(1).tolist(),
                "line": {"color": colour, "dash": dash, "width": 2},
                "marker": {
                    "size": np.where(best, 12, 5).tolist(),
                    "opacity": 1,
                    "line": {"width": 0},
                },
                "hovertemplate": "%{x} groups: %{y}<extra></extra>",
            }
        )
    layout = {
        "xaxis": {"title": {"text": "Groups"}, "dtick": 1, "showgrid": False},
        "yaxis": {"title": {"text": "Log evidence, from the best"}},
        "legend": {"title": {"text": "Data counts for", "font": {"color": NEUTRAL}}},
    }
    subtitle = f"{found.sequences:.3g} virtual trials a person"
    return Figure("How many groups?", data, layout, subtitle, (640, 260))


def suggestion_table(found: Suggestion) -> Table:
    frame = found.by_groups.rename(
        columns=lambda name: "Groups" if name == "groups" else f"At {name:.3g} virtual trials"
    )
    strong = [(int(frame[name].idxmax()), name) for name in frame.columns[1:]]
    formats = dict.fromkeys(frame.columns[1:], "{:,.1f}")
    return Table("Log evidence for each number of groups", frame, formats=formats, strong=strong)


def held_out_figure(found: HeldOut, names: tuple[str, ...]) -> Figure:
    """Each person's lean towards their own group's model, against the mean of the others."""
    values, data = found.likelihoods, []
    for code in range(len(names)):
        own = values[found.labels == code]
        gain = own[code] - own.drop(columns=code).mean(axis=1)
        data.append(dots(own[0] - own[1] if len(names) == 2 else gain, code, level_colour(code)))
    title = "Own model’s lead (nats)"
    if len(names) == 2:
        title = f"← like {escape(names[1])} · like {escape(names[0])} →"
    layout = {
        "xaxis": level_axis(list(names)),
        "yaxis": {"title": {"text": title}, "zeroline": True},
    }
    subtitle = f"Log-likelihood a fixation of held-out trials · {people(len(values))}"
    return Figure("Do the groups hold on other trials?", data, layout, subtitle, (640, 260))


def held_out_table(found: HeldOut, names: tuple[str, ...]) -> Table:
    wordings = {
        "a": "{a} fits {a} better than {b}",
        "b": "{b} fits {b} better than {a}",
        "both": "{a} and {b} pooled",
        "between": "{a} and {b} lean differently",
    }
    tests = found.tests
    claims = [
        wordings[row.test].format(a=names[row.a], b=names[row.b]) for row in tests.itertuples()
    ]
    frame = tests.drop(columns=["a", "b"]).assign(test=claims)
    frame = frame.rename(columns={"test": "Test", "people": "People", "gain": "Gain (nats)"})
    formats: Json = {"d": "{:.2f}", "t": "{:.2f}", "df": "{:.3g}", "p": p_digits}
    strong = [(int(row), "Test") for row in np.flatnonzero(tests["test"] == "between")]
    return Table(
        "Tests on held-out trials", frame, people(len(found.labels)), formats, strong=strong
    )


def separation_figure(groups: Groups, on_click: OnClick | None = None) -> Figure:
    shown = groups.separation.dropna().iloc[:_MOST_IMAGES_PLOTTED]
    bars = {
        "type": "bar",
        "x": list(range(len(shown))),
        "y": shown.round(4).tolist(),
        "marker": {"color": NEUTRAL, "line": {"width": 0}},
        "hovertext": [escape(name) for name in shown.index],
        "hovertemplate": "%{hovertext}: %{y:.2f}<extra></extra>",
    }
    layout = {
        "xaxis": level_axis(list(shown.index)),
        "yaxis": {"title": {"text": "Separation (nats a fixation)"}, "fixedrange": True},
    }
    data = [bars | _clickable(shown.index, on_click)]
    return Figure(
        "Where the groups differ most", data, layout, people(len(groups.labels)), (760, 300)
    )


def separation_table(groups: Groups, current: str, on_click: OnClick) -> Table:
    ranked = groups.separation
    return Table(
        "Images by how well they separate the groups",
        pd.DataFrame({"Image": ranked.index, "Separation (nats a fixation)": ranked.to_numpy()}),
        people(len(groups.labels)),
        on_click=[on_click(name) for name in ranked.index],
        current=np.flatnonzero(ranked.index == current).tolist(),
    )
