"""The trackers' areas of interest, as regions on the study's images."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np

from heatdash.errors import HeatdashError
from heatdash.gaze.regions.shapes import MAX_NAME_LENGTH, Region
from heatdash.importing import names
from heatdash.importing.contents import Contents
from heatdash.importing.geometry import Transform
from heatdash.importing.notices import Notice, about
from heatdash.readers.recording import Area
from heatdash.study.regions import MAX_SHAPES_PER_IMAGE


@dataclass
class Areas:
    regions: dict[str, list[Region]] = field(default_factory=dict)
    left_out: dict[str, None] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)

    @property
    def notices(self) -> list[Notice]:
        return about(
            self.left_out, "Areas of interest left out because they move, are flat or are too many"
        ) + about(
            self.unmatched,
            "Files of areas that fit no image. Name each after its image, and bring an .ias file "
            "with its recordings",
        )

    def add(self, stimulus: str, areas: Iterable[Area], transform: Transform) -> None:
        for name, shape, points in areas:
            moved = np.transpose(transform.apply(*np.array(points, float).reshape(-1, 2).T))
            try:
                region = Region(name[:MAX_NAME_LENGTH], shape, tuple(map(tuple, moved.tolist())))
            except HeatdashError:
                region = None
            if region is None or len(self.regions.get(stimulus, ())) >= MAX_SHAPES_PER_IMAGE:
                self.left_out[name] = None
            else:
                self.regions.setdefault(stimulus, []).append(region)


def areas_of(contents: Contents) -> Areas:
    """Those in the recordings come only with a new image: stored ones may have been edited."""
    found, files = Areas(), {PurePosixPath(f.name).name: f for f in contents.inputs.areas}
    unused, to_image = dict(files), {}
    for stimulus, (first, *_) in contents.by_stimulus.items():
        unflipped = first.setup._replace(flip_x=False, flip_y=False)
        to_image[stimulus] = transform = unflipped.to_image(contents.size_of(stimulus))
        for area in first.trial.file.metadata.areas.get(first.trial.stimulus or "", ()):
            listed = files.get(PurePosixPath(area).name) if isinstance(area, str) else None
            if listed:
                unused.pop(PurePosixPath(listed.name).name, None)
            if stimulus not in contents.stored_stimuli:
                own = [area] if isinstance(area, Area) else listed.areas if listed else ()
                found.add(stimulus, own, transform)
    index = names.NameIndex(contents.stimuli)
    for name, file in unused.items():
        image = index.find(PurePosixPath(name).stem)
        image = image or (next(iter(contents.stimuli)) if len(contents.stimuli) == 1 else None)
        if image and file.frame == "image" and contents.stimuli[image].path:
            found.add(image, file.areas, Transform())
        elif image in to_image and file.frame == "screen":
            found.add(image, file.areas, to_image[image])
        else:
            found.unmatched.append(file.name)
    found.left_out |= dict.fromkeys(name for file in files.values() for name in file.left_out)
    return found
