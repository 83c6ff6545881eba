"""How much of its image a region covers."""

from collections import defaultdict
from functools import lru_cache

import shapely

from heatdash.gaze.regions.shapes import Region


@lru_cache(maxsize=4096)
def areas(shapes: tuple[Region, ...], width: int, height: int, overlap: str) -> dict[str, float]:
    """For each region and group on one image, the share of the image that counts for it.

    Under the rule "smallest", a place within the margins of two regions adds to both.
    """
    parts: dict[str, list[shapely.Geometry]] = defaultdict(list)
    drawn = shapely.union_all([shape.outline for shape in shapes if overlap == "smallest"])
    smaller = shapely.Polygon()
    for shape in sorted(shapes, key=lambda shape: (shape.area, shape.name)):
        own = [shape.outline.buffer(shape.margin, quad_segs=32) if shape.margin else shape.outline]
        if overlap == "smallest":
            own = [shape.outline.difference(smaller), own[0].difference(drawn)]
            smaller = smaller.union(shape.outline)
        for name in shape.names:
            parts[name] += own
    image = shapely.box(0, 0, width, height)
    return {
        name: shapely.union_all(its).intersection(image).area / image.area
        for name, its in parts.items()
    }
