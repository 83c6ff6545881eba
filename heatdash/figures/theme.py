"""Colours and Plotly templates. Every colour of data reads on light and on dark."""

from typing import Any

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"

# Okabe and Ito's colours for colour-blind readers, then two of Tol's in place of their black.
PALETTE = ("#1f7fc4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a6fd1", "#999933")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "star", "x")
NEUTRAL = "#8a919e"
ACCENT = "#d6336c"

# Plasma, which rises evenly in lightness, without its darkest tenth.
HEAT = (
    "#46039f",
    "#7201a8",
    "#9c179e",
    "#bd3786",
    "#d8576b",
    "#ed7953",
    "#fb9f3a",
    "#fdca26",
    "#f0f921",
)
DIVERGING = ("#2166ac", "#67a9cf", "#f7f7f7", "#ef8a62", "#b2182b")

_SURFACES = {
    "light": {"paper": "#ffffff", "ink": "#1c2230", "muted": "#5b6475", "rule": "#e6e8ee"},
    "dark": {"paper": "#1a1e27", "ink": "#e8eaf0", "muted": "#a0a8b8", "rule": "#2e3442"},
}


def level_colour(index: int) -> str:
    """The colour of the level at this place in `Selection.all_levels`."""
    return PALETTE[index % len(PALETTE)]


def level_symbol(index: int) -> str:
    """Changes each time the colours run out."""
    return SYMBOLS[index // len(PALETTE) % len(SYMBOLS)]


def rgba(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity:.3f})"


def colour_scale(colours: tuple[str, ...]) -> list[list[float | str]]:
    return [[index / (len(colours) - 1), colour] for index, colour in enumerate(colours)]


def template(theme: str) -> dict[str, Any]:
    surface = _SURFACES[theme]
    axis = {
        "automargin": True,
        "gridcolor": surface["rule"],
        "linecolor": surface["rule"],
        "ticklabelstandoff": 3,
        "zeroline": False,
        "zerolinecolor": NEUTRAL,
        "tickfont": {"color": surface["muted"]},
        "title": {"font": {"color": surface["muted"], "size": 12}, "standoff": 6},
    }
    return {
        "layout": {
            "font": {"family": FONT, "size": 12, "color": surface["ink"]},
            "paper_bgcolor": surface["paper"],
            "plot_bgcolor": "rgba(0,0,0,0)",
            "colorway": list(PALETTE),
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "xaxis": axis,
            "yaxis": axis,
            "title": {"subtitle": {"font": {"color": surface["muted"]}}},
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "title": {"font": {"color": surface["muted"], "size": 12}},
                "bgcolor": "rgba(0,0,0,0)",
            },
            "hovermode": "closest",
            "hoverlabel": {
                "bgcolor": surface["paper"],
                "bordercolor": NEUTRAL,
                "font": {"family": FONT, "color": surface["ink"]},
            },
            "annotationdefaults": {"showarrow": False},
            "shapedefaults": {"line": {"color": surface["ink"], "width": 1}},
        },
        "data": {
            "table": [
                {
                    "type": "table",
                    "header": {"fill": {"color": surface["rule"]}, "line": {"width": 0}},
                    "cells": {
                        "fill": {"color": "rgba(0,0,0,0)"},
                        "line": {"color": surface["rule"]},
                    },
                }
            ]
        },
    }


TEMPLATES = {theme: template(theme) for theme in _SURFACES}
