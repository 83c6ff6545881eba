"""The shapes of regions, and which of them hold a point."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from heatdash.errors import HeatdashError, require_choice

SHAPES = ("rectangle", "ellipse", "polygon")
OVERLAP_RULES = {
    "every": "A fixation counts for every region that holds it.",
    "smallest": "Where regions overlap, a fixation counts only for the smallest shape.",
}
MAX_NAME_LENGTH = 80
MAX_CORNERS = 2_000
MAX_COORDINATE = 1e6
_ROUND = np.linspace(0, 2 * math.pi, 720, endpoint=False)  # within 0.002% of an ellipse's area


@dataclass(frozen=True)
class Region:
    """A named shape in image pixels. Shapes of one name on one image are one region.

    `points` are a polygon's corners, or two opposite corners of a rectangle or an ellipse's box.
    `margin`, in pixels, and `group` are the study's to give, and are not stored with the shape.
    """

    name: str
    shape: str
    points: tuple[tuple[float, float], ...]
    margin: float = 0.0
    group: str = ""

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= MAX_NAME_LENGTH:
            raise HeatdashError(f"Give each region a name of 1 to {MAX_NAME_LENGTH} characters.")
        require_choice("shape", self.shape, SHAPES)
        fewest, most = (3, MAX_CORNERS) if self.shape == "polygon" else (2, 2)
        if not fewest <= len(self.points) <= most:
            needed = f"3 to {most:,} corners" if self.shape == "polygon" else "2 opposite corners"
            raise HeatdashError(
                f"The {self.shape} “{self.name}” needs {needed}, not {len(self.points):,}."
            )
        if not all(abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE for x, y in self.points):
            raise HeatdashError(f"A corner of “{self.name}” is not a position in image pixels.")
        left, top, right, bottom = self.box
        if left == right or top == bottom:
            raise HeatdashError(f"“{self.name}” has no width or no height. Move its corners apart.")

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Region":
        try:
            name, shape = " ".join(record["name"].split()), record["shape"].strip().lower()
            points = tuple((float(x), float(y)) for x, y in record["points"])
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise HeatdashError(
                "A region needs a name, a shape, and points that are pairs of x and y."
            ) from error
        return cls(name, shape, points)

    def to_record(self) -> dict[str, Any]:
        return {"name": self.name, "shape": self.shape, "points": [list(p) for p in self.points]}

    @property
    def names(self) -> tuple[str, ...]:
        """Of all that it counts for."""
        return (self.name, self.group) if self.group else (self.name,)

    @cached_property
    def outline(self) -> shapely.Geometry:
        left, top, right, bottom = self.box
        if self.shape == "rectangle":
            return shapely.box(left, top, right, bottom)
        if self.shape == "ellipse":
            across, down = (1 + np.cos(_ROUND)) / 2, (1 + np.sin(_ROUND)) / 2
            return shapely.Polygon(
                np.c_[left + across * (right - left), top + down * (bottom - top)]
            )
        return shapely.make_valid(shapely.Polygon(self.points)).buffer(0)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        x, y = zip(*self.points, strict=True)
        return min(x), min(y), max(x), max(y)

    @property
    def area(self) -> float:
        if self.shape == "polygon":
            x, y = np.transpose(self.points)
            return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top) * (math.pi / 4 if self.shape == "ellipse" else 1)

    def scaled(self, by_x: float, by_y: float) -> "Region":
        return replace(self, points=tuple((x * by_x, y * by_y) for x, y in self.points))

    def contains(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Left and top edges are inside and the others not, so that neighbours share no point."""
        left, top, right, bottom = self.box
        inside = (left <= x) & (x < right) & (top <= y) & (y < bottom)
        if self.shape == "ellipse":
            across = (2 * x - left - right) / (right - left)
            down = (2 * y - top - bottom) / (bottom - top)
            inside &= across**2 + down**2 <= 1
        elif self.shape == "polygon":
            inside[inside] = self._crosses_odd_edges(x[inside], y[inside])
        return inside

    def distances_in_margin(
        self, x: NDArray[np.float64], y: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """How far each point is from the shape, and infinity beyond the margin."""
        (left, top, right, bottom), margin = self.box, self.margin
        across, down = np.maximum(left - x, x - right), np.maximum(top - y, y - bottom)
        distances = np.hypot(across.clip(0), down.clip(0))
        if self.shape != "rectangle":
            near = distances <= margin
            distances[near] = shapely.distance(self.outline, shapely.points(x[near], y[near]))
        return np.where(distances <= margin, distances, np.inf)

    def _crosses_odd_edges(
        self, x: NDArray[np.float64], y: NDArray[np.float64]
    ) -> NDArray[np.bool_]:
        odd = np.zeros(len(x), dtype=bool)
        for (x0, y0), (x1, y1) in zip(self.points, self.points[1:] + self.points[:1], strict=True):
            if y0 != y1:
                odd ^= ((y0 <= y) != (y1 <= y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return odd


def hits(
    regions: Sequence[Region],
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    overlap: str = "every",
) -> dict[str, NDArray[np.bool_]]:
    """For each name among one image's regions, which points count for it (`OVERLAP_RULES`).

    Where a point counts once, a margin takes only what no shape holds, for the nearest shape.
    """
    require_choice("overlap rule", overlap, OVERLAP_RULES)
    counted = {region.name: np.zeros(len(x), dtype=bool) for region in regions}
    free = np.ones(len(x), dtype=bool)
    by_size = sorted(regions, key=lambda region: (region.area, region.name))
    for region in by_size:
        inside = region.contains(x, y)
        counted[region.name] |= inside & free
        if overlap == "smallest":
            free &= ~inside
    nearest, owner = np.full(len(x), np.inf), np.full(len(x), -1)
    for place, region in enumerate(by_size):
        if region.margin:
            rows = np.flatnonzero(free & ~counted[region.name] if overlap == "every" else free)
            distances = region.distances_in_margin(x[rows], y[rows])
            if overlap == "every":
                counted[region.name][rows] = np.isfinite(distances)
            else:
                closer = distances < nearest[rows]
                nearest[rows[closer]], owner[rows[closer]] = distances[closer], place
    for place in np.unique(owner[owner >= 0]):
        counted[by_size[place].name] |= owner == place
    return counted
