"""The measures of regions in each trial."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.analyses.selection import Selection
from heatdash.core.arrays import Floats
from heatdash.errors import HeatdashError, require_choice
from heatdash.gaze.regions.hits import Clock, RegionHits, Timeline
from heatdash.gaze.regions.measure import Measure
from heatdash.gaze.regions.shapes import hits
from heatdash.study.fixations import fixation_source
from heatdash.study.regions import Regions, region_names, regions_of
from heatdash.study.timeline import timeline_of


@dataclass(frozen=True)
class Target:
    """A region, and the shapes that decide what counts for it. Results are cached under these."""

    name: str
    regions: Regions
    overlap: str


@dataclass(frozen=True, eq=False)
class RegionTrials:
    """One region in the selected trials. `area` is its share of each trial's image, and NaN
    where that image does not have it."""

    name: str
    hits: RegionHits
    area: Floats

    @cached_property
    def drawn(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.area)

    def values(self, measure: Measure) -> Floats:
        """NaN where the region is not drawn, or the trial has no fixation to tell from."""
        timeline = self.hits.timeline
        observed = np.bincount(timeline.trial, minlength=timeline.trial_count) > 0
        return np.where(self.drawn & observed, measure.compute(self.hits), np.nan)


def selected_timeline(selection: Selection) -> Timeline:
    """The fixations of `selection.trials`, within the time window."""
    timeline = timeline_of(selection.study, selection.trials.index.to_numpy())
    if window := selection.settings.window_ms:
        if timeline.clock is not Clock.TIME:
            raise HeatdashError("This study’s fixations have no times, so it has no time window.")
        timeline = timeline.between(max(window[0], 0), window[1])
    if not len(timeline.trial):
        raise HeatdashError(
            "The selected trials have no fixation"
            + (" within the time window. Widen it." if window else ". Widen the filter.")
        )
    return timeline


def selected_regions(selection: Selection) -> Regions:
    """The shapes on the selected images."""
    shown = set(selection.trials["stimulus"].unique())
    return {name: shapes for name, shapes in regions_of(selection.study).items() if name in shown}


def target_of(selection: Selection, region: str | None, overlap: str = "every") -> Target:
    """The named region, or else the first that was drawn."""
    regions = required_regions(selection)
    name = region_names(regions)[0] if region is None else region
    require_choice("region on the selected images named", name, region_names(regions))
    if overlap == "every":  # then other regions cannot matter
        regions = {
            image: tuple(shape for shape in shapes if shape.name == name)
            for image, shapes in regions.items()
        }
    return Target(name, regions, overlap)


def counting_methods(selection: Selection, overlap: str) -> list[str]:
    """How gaze became hits on regions."""
    held = "every region that held it" if overlap == "every" else "the smallest shape that held it"
    return [fixation_source(selection.study), f"A fixation counted for {held}."]


def region_trials(selection: Selection, target: Target) -> RegionTrials:
    timeline = selected_timeline(selection)
    return locate(selection, target.regions, timeline, target.overlap)[target.name]


def required_regions(selection: Selection) -> Regions:
    if regions := selected_regions(selection):
        return regions
    raise HeatdashError(
        "None of the selected images has a region yet. Draw one on the Regions page."
    )


def locate(
    selection: Selection, regions: Regions, timeline: Timeline, overlap: str
) -> dict[str, RegionTrials]:
    names = region_names(regions)
    inside = {name: np.zeros(len(timeline.trial), bool) for name in names}
    area = {name: np.full(timeline.trial_count, np.nan) for name in names}
    image_of_trial, images = selection.trials["stimulus"].factorize()
    fixations_on = pd.Series(timeline.trial).groupby(image_of_trial[timeline.trial]).indices
    for code, image in enumerate(images):
        shapes, size = regions.get(image, ()), selection.study.stimuli[image]
        rows = fixations_on.get(code, np.empty(0, np.intp))
        rows = rows[timeline.on_image[rows]]
        for name, counted in hits(shapes, timeline.x[rows], timeline.y[rows], overlap).items():
            inside[name][rows] = counted
            pixels = sum(shape.area for shape in shapes if shape.name == name)
            area[name][image_of_trial == code] = min(pixels / (size.width * size.height), 1)
    return {
        name: RegionTrials(name, RegionHits(timeline, inside[name]), area[name]) for name in names
    }
