"""Figures of data quality."""

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from heatdash.figures import mosaic
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.parts import guide
from heatdash.figures.theme import ACCENT, PALETTE
from heatdash.study.model import Study
from heatdash.study.quality import MEASURES

MOST_DOTS = 3000
_MOST_NAMES = 70


def by_participant(
    table: pd.DataFrame,
    measure: str,
    left_out: NDArray[np.bool_],
    chosen: int | None = None,
    limit: float | None = None,
) -> Figure:
    """A dot for each trial over its participant. Of very many trials, the worst are drawn."""
    about, names = MEASURES[measure], table["participant"].astype("str")
    people = natsorted(names.unique())
    order = table.groupby(names).cumcount() + 0.5
    spread = 0.56 * (order / names.map(names.value_counts()) - 0.5)
    x = names.map({name: place for place, name in enumerate(people)}) + spread
    values = table[measure].dropna()
    drawn = values.sort_values(ascending=not about.higher_is_worse).index[:MOST_DOTS]

    def dots(name: str, rows: pd.Index, marker: Json) -> Json:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "showlegend": bool(left_out.any()),
            "x": x[rows].round(3).tolist(),
            "y": values[rows].round(4).tolist(),
            "text": [
                escape(text)
                for text in names[rows] + " on " + table["stimulus"][rows].astype("str")
            ],
            "hovertemplate": f"%{{text}}<br>%{{y:.{about.decimals}f}} {about.unit}<extra></extra>",
            "cliponaxis": False,
            "marker": {"size": 5 if len(drawn) > 500 else 8} | marker,
            "meta": {"onClick": [{"data.row": row, "data.person": None} for row in rows.tolist()]},
        }

    data = [
        dots("Kept", drawn[~left_out[drawn]], {"color": PALETTE[0], "opacity": 0.55}),
        dots(
            "Left out",
            drawn[left_out[drawn]],
            {"color": PALETTE[5], "symbol": "x-thin", "line": {"color": PALETTE[5], "width": 1.3}},
        ),
    ]
    if chosen in values.index:
        ring = {"size": 14, "symbol": "circle-open", "color": ACCENT, "line": {"width": 2}}
        data.append(dots("Chosen", pd.Index([chosen]), ring) | {"showlegend": False})
    step = 1 + len(people) // _MOST_NAMES
    layout: Json = {
        "xaxis": {
            "tickvals": list(range(0, len(people), step)),
            "ticktext": [escape(name[:16]) for name in people[::step]],
            "tickfont": {"size": 10 if len(people) > 25 else 12},
            "ticklabelstandoff": 6,
            "range": [-0.6, len(people) - 0.4],
            "showgrid": False,
            "fixedrange": True,
        },
        "yaxis": {"title": {"text": f"{about.label} ({about.unit})"}, "rangemode": "tozero"},
        "shapes": [] if limit is None else [guide(limit, "dash")],
        "meta": {"namesMayThin": True},
    }
    subtitle = "a dot for each trial"
    if len(values) > MOST_DOTS:
        subtitle = f"The worst {MOST_DOTS:,} of {len(values):,} trials"
        layout["xaxis"]["title"] = {"text": subtitle}
    return Figure(f"{about.label} by participant", data, layout, subtitle, (960, 400))


def trial_gaze(study: Study, trial: int) -> Figure:
    person, name = (study.trials[key][trial] for key in ("participant", "stimulus"))
    stimulus, rows = study.stimuli[name], study.gaze.rows(trial)
    points = np.array([study.gaze.x[rows] / stimulus.width, study.gaze.y[rows] / stimulus.height])
    points = points[:, ((points >= 0) & (points <= 1)).all(axis=0)]
    tile = mosaic.Tile([stimulus], gaze=points if points.size else None)
    return mosaic.grid(f"Gaze of {person} on {name}", [[tile]], width=640)
