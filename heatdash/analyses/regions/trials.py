"""The measures of regions in each trial."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.analyses.aligning import in_own_pixels
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import joined, margin_method
from heatdash.cache import cached
from heatdash.core.arrays import Floats
from heatdash.errors import HeatdashError, require_choice
from heatdash.gaze.regions.areas import areas
from heatdash.gaze.regions.hits import Clock, RegionHits, Timeline
from heatdash.gaze.regions.measure import Measure, measures_for
from heatdash.gaze.regions.shapes import hits
from heatdash.study.fixations import fixation_source
from heatdash.study.region_rules import counted_regions, groups_of, margin_of
from heatdash.study.regions import Regions, region_names
from heatdash.study.timeline import timeline_of


@dataclass(frozen=True)
class Target:
    """A region, and the shapes that decide what counts for it. Results are cached under these."""

    name: str
    regions: Regions
    overlap: str


@dataclass(frozen=True, eq=False)
class RegionTrials:
    """One region in the selected trials. A group has `members`."""

    name: str
    hits: RegionHits
    members: tuple[str, ...] = ()

    @property
    def area(self) -> Floats:
        return self.hits.area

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
    """The shapes on the selected images, with the study's margin and groups."""
    shown = set(selection.trials["stimulus"].unique())
    return {
        name: shapes for name, shapes in counted_regions(selection.study).items() if name in shown
    }


def target_of(selection: Selection, region: str | None, overlap: str = "every") -> Target:
    """The named region, or else the first that was drawn."""
    regions = required_regions(selection)
    name = region_names(regions)[0] if region is None else region
    require_choice("region on the selected images named", name, region_names(regions))
    return Target(name, regions, overlap)


def counting_methods(selection: Selection, overlap: str) -> list[str]:
    """How gaze became hits on regions."""
    held = "every region that held it" if overlap == "every" else "the smallest shape that held it"
    counted = f"A fixation counted for {held}."
    return [fixation_source(selection.study), counted, *rule_methods(selection, overlap)]


def rule_methods(selection: Selection, overlap: str) -> list[str]:
    """The study's margin and groups, if it has any."""
    groups = [
        f"The regions {joined([f'“{one}”' for one in members])} were grouped as “{name}”, "
        "in which a fixation counted once."
        for name, members in groups_of(selection.study).items()
    ]
    margin = margin_of(selection.study)
    rules = [margin_method(margin)] * bool(margin)
    rules += ["A margin took only fixations that no shape held, for the nearest shape."] * (
        bool(margin) and overlap == "smallest"
    )
    return [*rules, *groups]


def region_trials(selection: Selection, target: Target) -> RegionTrials:
    timeline = selected_timeline(selection)
    return locate(selection, target.regions, timeline, target.overlap, target.name)[target.name]


@cached
def measured_trials(selection: Selection, regions: Regions, overlap: str) -> pd.DataFrame:
    """A row a trial and region: region, region_area and every measure.

    The index is the trial's place in `selection.trials`.
    """
    timeline = selected_timeline(selection)
    located = locate(selection, regions, timeline, overlap).values()
    places, codes = np.nonzero(np.column_stack([one.drawn for one in located]))
    columns = {"region_area": [one.area for one in located]} | {
        name: [one.values(measure) for one in located]
        for name, measure in measures_for(timeline.clock).items()
    }
    names = pd.Categorical.from_codes(codes, [one.name for one in located])
    values = {name: np.array(its)[codes, places] for name, its in columns.items()}
    return pd.DataFrame({"region": names, **values}, places)


def required_regions(selection: Selection) -> Regions:
    if regions := selected_regions(selection):
        return regions
    raise HeatdashError(
        "None of the selected images has a region yet. Draw one on the Regions page."
    )


def locate(
    selection: Selection,
    regions: Regions,
    timeline: Timeline,
    overlap: str,
    only: str | None = None,
) -> dict[str, RegionTrials]:
    """Every region and then every group, or `only` one of them.

    The shapes carry the study's margin and groups. A group shares its fixations with its members
    under either rule for overlaps: see `without_members`.
    """
    study = selection.study.unaligned
    if study is not selection.study:
        timeline, drawn = in_own_pixels(selection, timeline), counted_regions(study)
        regions = {image: drawn[image] for image in regions}
    image_of_trial, images = selection.trials["stimulus"].factorize()
    on_image = np.flatnonzero(timeline.on_image)
    rows_on = pd.Series(on_image).groupby(image_of_trial[timeline.trial[on_image]]).indices

    def found(wanted: list[str]) -> dict[str, tuple[NDArray[np.bool_], Floats]]:
        inside = {name: np.zeros(len(timeline.trial), bool) for name in wanted}
        area = {name: np.full(len(images), np.nan) for name in wanted}
        for code, image in enumerate(images):
            shapes, size = regions.get(image, ()), study.stimuli[image]
            if overlap == "every":  # then other shapes cannot matter
                shapes = tuple(one for one in shapes if inside.keys() & one.names)
            rows = on_image[rows_on.get(code, [])]
            counted = hits(shapes, timeline.x[rows], timeline.y[rows], overlap)
            for own, name in {(one.name, name) for one in shapes for name in one.names}:
                if name in inside:
                    inside[name][rows] |= counted[own]
                    area[name][code] = areas(shapes, size.width, size.height, overlap)[name]
        return {name: (inside[name], area[name][image_of_trial]) for name in wanted}

    located = found([only] if only else region_names(regions))

    @cache
    def in_any_region() -> NDArray[np.bool_]:
        whole = found(region_names(regions)) if only else located
        return np.logical_or.reduce([inside for inside, _ in whole.values()])

    return {
        name: RegionTrials(
            name, RegionHits(timeline, inside, area, in_any_region), members_of(regions, name)
        )
        for name, (inside, area) in located.items()
    }


def members_of(regions: Regions, name: str) -> tuple[str, ...]:
    """The regions in a group, and nothing for a name that is no group's."""
    shapes = (shape for its in regions.values() for shape in its)
    return tuple(dict.fromkeys(shape.name for shape in shapes if shape.group == name))


def without_members(located: dict[str, RegionTrials]) -> dict[str, RegionTrials]:
    """Groups in place of their members, so that under "smallest" a fixation is in one at most."""
    grouped = {name for one in located.values() for name in one.members if name != one.name}
    return {name: one for name, one in located.items() if name not in grouped}
