"""The typefaces that come with heatdash, so that text takes the same room on every machine."""

from pathlib import Path

import fontpkg

# Pages are set in Inter. Exports are set in Arial, and Arimo has its widths where it is missing.
_FAMILIES = {"inter.ttf": "Inter", "arimo.ttf": "Arimo"}


def font_file(name: str) -> Path | None:
    """The file served as `fonts/NAME`. Each holds every weight of its family."""
    return fontpkg.path(_FAMILIES[name]) if name in _FAMILIES else None
