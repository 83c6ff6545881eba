"""What a study adds to its drawn regions: groups of them, and a margin for the tracker's error."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from numbers import Real

from heatdash.errors import HeatdashError, require_choice
from heatdash.gaze.regions.shapes import MAX_NAME_LENGTH, Region
from heatdash.study.model import Stimulus, Study
from heatdash.study.regions import GROUPS, Regions, region_names, regions_of
from heatdash.words import listed

MARGIN = "region_margin"
_WIDEST = {"deg": 5, "px": 1_000}


@dataclass(frozen=True)
class Margin:
    """How far outside a shape a fixation still counts, in "deg" or in "px" of the image."""

    width: float
    unit: str

    def __post_init__(self) -> None:
        require_choice("unit of the margin", self.unit, _WIDEST)
        if not 0 <= self.width <= _WIDEST[self.unit]:
            widest = Margin(_WIDEST[self.unit], self.unit)
            raise HeatdashError(f"A margin is from 0 to {widest}, not {self}.")

    def __bool__(self) -> bool:
        return self.width > 0

    def __str__(self) -> str:
        return f"{self.width:g}{'°' if self.unit == 'deg' else ' px'}"

    def pixels_on(self, image: Stimulus) -> float:
        if self.unit == "px" or not self:
            return self.width
        if not image.pixels_per_degree:
            raise HeatdashError(
                f"A margin of {self} needs the size of a degree on {image.name}. Give the screen "
                "and its distance on the Data page, or the margin in pixels on the Regions page."
            )
        return self.width * image.pixels_per_degree


def margin_unit(study: Study) -> str:
    """Degrees where the screen is known."""
    return "deg" if all(image.pixels_per_degree for image in study.stimuli.values()) else "px"


def margin_of(study: Study) -> Margin:
    with study.records.reading(MARGIN, {}) as stored:
        return Margin(**stored) if stored else Margin(0, "px")


def set_margin(study: Study, width: float, unit: str | None = None) -> None:
    if not isinstance(width, Real) or math.isnan(width):
        raise HeatdashError("Give the margin as a number, or 0 for none.")
    margin = Margin(float(width), unit or margin_unit(study))
    for image in study.stimuli.values():
        margin.pixels_on(image)
    what = f"Gave every region a margin of {margin}" if margin else "Removed the regions’ margin"
    study.records.update(MARGIN, lambda _: asdict(margin) if margin else {}, {}, what=what, depth=0)


def groups_of(study: Study) -> dict[str, tuple[str, ...]]:
    """Each group's members, as far as they are still drawn."""
    with study.records.reading(GROUPS, {}) as stored:
        drawn = set(region_names(regions_of(study))) if stored else set()
        groups = {name: tuple(filter(drawn.__contains__, its)) for name, its in stored.items()}
    return {name: members for name, members in groups.items() if members}


def group_regions(study: Study, name: str, members: Iterable[str]) -> None:
    """Measure these regions as one too, in place of a group of that name."""
    name, members = " ".join(name.split()), list(dict.fromkeys(members))
    with study.records.changing(f"Grouped {listed(members, 4)} as “{name}”"):
        drawn = region_names(regions_of(study))
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise HeatdashError(f"Give the group a name of 1 to {MAX_NAME_LENGTH} characters.")
        if name in drawn:
            raise HeatdashError(f"There is already a region “{name}”. Choose another name.")
        for member in members:
            require_choice("region", member, drawn)
        if len(members) < 2:
            raise HeatdashError("A group needs at least two regions.")
        for other, its in groups_of(study).items():
            if other != name and (taken := [one for one in members if one in its]):
                raise HeatdashError(
                    f"“{taken[0]}” is in the group “{other}”, and a region can be in one only."
                )
        study.records.update(GROUPS, lambda groups: groups | {name: members}, {})


def ungroup_regions(study: Study, name: str) -> None:
    with study.records.changing(f"Removed the group “{name}”"):
        require_choice("group", name, groups_of(study))
        study.records.update(
            GROUPS, lambda groups: {key: its for key, its in groups.items() if key != name}, {}
        )


def counted_regions(study: Study) -> Regions:
    """The shapes as they are measured: each carries its margin and its group."""
    regions, margin, groups = regions_of(study), margin_of(study), groups_of(study)
    if not margin and not groups:
        return regions
    group_of = {member: name for name, members in groups.items() for member in members}
    return {
        image: tuple(
            _counted(shape, margin.pixels_on(study.stimuli[image]), group_of.get(shape.name, ""))
            for shape in shapes
        )
        for image, shapes in regions.items()
    }


@lru_cache(maxsize=4096)
def _counted(shape: Region, margin: float, group: str) -> Region:
    return replace(shape, margin=margin, group=group)
