"""The regions that are stored with a study."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import orjson

from heatdash.errors import HeatdashError, require_choice
from heatdash.gaze.regions.shapes import Region
from heatdash.study.model import Study

RECORD = "regions"
MAX_SHAPES_PER_IMAGE = 500

Regions = dict[str, tuple[Region, ...]]


def regions_of(study: Study) -> Regions:
    """The shapes on each image that has any."""
    stored = _from_json(orjson.dumps(study.records.read(RECORD, {})))
    return {stimulus: shapes for stimulus, shapes in stored.items() if stimulus in study.stimuli}


def region_names(regions: Mapping[str, Sequence[Region]]) -> list[str]:
    """Each name once, in the order of drawing."""
    return list(dict.fromkeys(shape.name for shapes in regions.values() for shape in shapes))


def set_regions(
    study: Study, stimulus: str, shapes: Iterable[Region], *, seen: Iterable[Region] | None = None
) -> None:
    """Replace all that is drawn on one image. `seen` is what was there when the editing began."""
    require_choice("image", stimulus, study.stimuli)

    def replaced(stored: Regions) -> Regions:
        if seen is not None and tuple(seen) != stored.get(stimulus, ()):
            raise HeatdashError(
                "The regions of this image were just changed elsewhere, so your last change was "
                "not saved. Make it again."
            )
        return stored | {stimulus: tuple(shapes)}

    _update(study, replaced)


def rename_region(study: Study, name: str, new_name: str) -> None:
    """On every image."""
    names, new_name = region_names(regions_of(study)), " ".join(new_name.split())
    require_choice("region", name, names)
    if new_name in names:
        raise HeatdashError(f"There is already a region “{new_name}”. Choose another name.")
    _change_everywhere(study, lambda one: replace(one, name=new_name) if one.name == name else one)


def delete_region(study: Study, name: str) -> None:
    """From every image."""
    require_choice("region", name, region_names(regions_of(study)))
    _change_everywhere(study, lambda one: None if one.name == name else one)


def merge_regions(study: Study, added: Mapping[str, Sequence[Region]]) -> None:
    """Add regions. On each image they take the place of those of the same name, and no others."""
    for stimulus in added:
        require_choice("image", stimulus, study.stimuli)

    def merged(stored: Regions) -> Regions:
        for stimulus, shapes in added.items():
            names = {shape.name for shape in shapes}
            kept = [shape for shape in stored.get(stimulus, ()) if shape.name not in names]
            stored[stimulus] = (*kept, *shapes)
        return stored

    _update(study, merged)


def copy_regions(
    study: Study, source: str, targets: Iterable[str], names: Iterable[str] | None = None
) -> None:
    """Copy an image's regions, or the named ones, to the same relative place on other images."""
    require_choice("image", source, study.stimuli)
    shapes = regions_of(study).get(source, ())
    if names is not None:
        wanted = set(names)
        for name in wanted:
            require_choice("region", name, region_names({source: shapes}))
        shapes = tuple(shape for shape in shapes if shape.name in wanted)
    if not shapes:
        raise HeatdashError(f"{source} has no regions to copy. Draw one first.")
    origin = study.stimuli[source]
    copies = {}
    for target in targets:
        require_choice("image", target, study.stimuli)
        image = study.stimuli[target]
        scale = image.width / origin.width, image.height / origin.height
        copies[target] = [shape.scaled(*scale) for shape in shapes]
    merge_regions(study, copies)


def _change_everywhere(study: Study, change: Callable[[Region], Region | None]) -> None:
    _update(
        study,
        lambda stored: {
            image: tuple(filter(None, map(change, its))) for image, its in stored.items()
        },
    )


@lru_cache(maxsize=8)
def _from_json(record: bytes) -> Regions:
    """Every request asks for the same shapes, and checking them all takes milliseconds."""
    return _from_record(orjson.loads(record))


def _from_record(record: Mapping[str, Any]) -> Regions:
    return {
        stimulus: tuple(map(Region.from_record, shapes))
        for stimulus, shapes in record.items()
        if shapes
    }


def _update(study: Study, change: Callable[[Regions], Regions]) -> None:
    def changed(record: Mapping[str, Any]) -> dict[str, Any]:
        regions = change(_from_record(record))
        for stimulus, shapes in regions.items():
            if len(shapes) > MAX_SHAPES_PER_IMAGE:
                raise HeatdashError(
                    f"{stimulus} would have {len(shapes):,} shapes. "
                    f"An image can hold {MAX_SHAPES_PER_IMAGE}."
                )
        return {
            stimulus: [shape.to_record() for shape in shapes]
            for stimulus, shapes in regions.items()
            if shapes
        }

    study.records.update(RECORD, changed, {})
