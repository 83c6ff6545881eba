"""From points of gaze to heat maps and their distances, under the settings."""

from dataclasses import dataclass

import numpy as np

from heatdash.analyses.settings import Settings
from heatdash.analyses.sources import MapSources, points_of
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers
from heatdash.core.density import PointSets, centres_of_attention, estimate, rule_bandwidths
from heatdash.core.sphere import distance_matrix
from heatdash.errors import HeatdashError
from heatdash.study.model import Stimulus, Study
from heatdash.study.timeline import image_sizes

MOST_CELLS = 400_000_000  # 40,000 maps on the default grid
MOST_COMPARED = 6000  # maps whose every pair is held in memory
_DEFAULT_SHARE_OF_WIDTH = 0.03


@dataclass(frozen=True)
class Estimate:
    """Maps of shape (maps, y, x), the points they came from, and (hx, hy) in the unit square."""

    maps: Floats
    bandwidths: Floats
    points: PointSets


@dataclass(frozen=True)
class Geometry:
    """The distance between every two maps, and each one's centre of attention."""

    distances: Floats
    centres: Floats


def estimate_maps(sources: MapSources) -> Estimate:
    grid = sources.settings.grid
    if len(sources) * grid**2 > MOST_CELLS:
        raise HeatdashError(
            f"{len(sources):,} maps on a grid of {grid} would not fit in memory; the limit is "
            f"{MOST_CELLS // grid**2:,}. Narrow the filter or choose a coarser grid."
        )
    points, per_trial = points_of(sources)
    bandwidths = _bandwidths(sources, points, per_trial)
    return Estimate(estimate(points, bandwidths, grid, np.float32), bandwidths, points)


@cached
def maps_of(sources: MapSources) -> Floats:
    """For maps that will be needed again. Storing them costs about as much as making them."""
    return estimate_maps(sources).maps


@cached
def bandwidths_of(sources: MapSources) -> Floats:
    return _bandwidths(sources, *points_of(sources))


@cached
def geometry_of(sources: MapSources) -> Geometry:
    require_comparable(sources)
    maps = estimate_maps(sources).maps
    return Geometry(distance_matrix(maps), centres_of_attention(maps))


def distances_of(sources: MapSources) -> Floats:
    return geometry_of(sources).distances


def require_comparable(sources: MapSources) -> None:
    if len(sources) > MOST_COMPARED:
        raise HeatdashError(
            f"This compares every two maps, which works for up to {MOST_COMPARED:,}. "
            f"Here are {len(sources):,}; narrow the filter."
        )


def _bandwidths(sources: MapSources, points: PointSets, per_trial: Integers) -> Floats:
    if sources.rule == "fixed":
        return fixed_bandwidths(sources.study, sources.settings, sources.first_trials)
    counts = np.add.reduceat(per_trial * sources.count_scales, sources.offsets[:-1])
    return rule_bandwidths(points, sources.rule, sources.settings.grid, np.maximum(counts, 1))


def fixed_bandwidths(study: Study, settings: Settings, trials: Integers) -> Floats:
    """(hx, hy) in the unit square, on the image of each trial."""
    image, names = study.trials["stimulus"].iloc[trials].factorize()
    pixels = np.array([_fixed_pixels(study.stimuli[name], settings) for name in names])
    return pixels[image, None] / image_sizes(study, trials)


def _fixed_pixels(image: Stimulus, settings: Settings) -> float:
    if settings.width is None:
        return image.pixels_per_degree or _DEFAULT_SHARE_OF_WIDTH * image.width
    if settings.width_unit == "px":
        return settings.width
    if not image.pixels_per_degree:
        raise HeatdashError(
            "This study does not say how large the images were or how far away people sat. "
            "Give the kernel’s width in pixels."
        )
    return settings.width * image.pixels_per_degree
