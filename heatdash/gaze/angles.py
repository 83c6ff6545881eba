"""Degrees of visual angle."""

import math


def pixels_per_degree(screen_width_px: float, screen_width_mm: float, distance_mm: float) -> float:
    """At the middle of the screen."""
    return 2 * distance_mm * math.tan(math.radians(0.5)) * screen_width_px / screen_width_mm
