"""Any map as a short text, so that it can be selected, linked to, and made an end of a geodesic.

A person's map is its id in `Selection.ids`. Any other is JSON: `[kind, filters, group, *details]`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heatdash.analyses import lasso
from heatdash.analyses.estimation import bandwidths_for
from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import BANDWIDTHS
from heatdash.analyses.sources import MapSources, points_of
from heatdash.analyses.wording import describing_columns
from heatdash.core.arrays import Floats
from heatdash.core.density import estimate
from heatdash.errors import HeatdashError
from heatdash.study.model import Stimulus
from heatdash.words import counted


@dataclass(frozen=True)
class NamedMap:
    """A map and what to say of it. `sources` hold its gaze, if it has any of its own."""

    title: str
    detail: str
    density: Floats
    images: list[Stimulus]
    sources: MapSources | None = None
    bandwidth: tuple[float, float] | None = None  # in the unit square
    reference: str = ""

    def gaze(self) -> Floats | None:
        """Its points, of shape (2, n) in the unit square."""
        return points_of(self.sources)[0].xy if self.sources else None


Maker = Callable[..., NamedMap]
_makers: dict[str, Maker] = {}


def map_kind(kind: str) -> Callable[[Maker], Maker]:
    """Let `maker(selection, *details)` answer the references of this kind."""

    def register(maker: Maker) -> Maker:
        _makers[kind] = maker
        return maker

    return register


def reference(kind: str, selection: Selection, *details: Any) -> str:
    """The text for a map made from this selection. It is remade under the settings of the day."""
    group = selection.group if lasso.COLUMN in selection.filters else ""
    parts = [kind, dict(sorted(selection.filters.items())), group, *details]
    return json.dumps(parts, separators=(",", ":"), ensure_ascii=False)


def is_a_persons(text: str) -> bool:
    return not text.startswith("[")


def resolve(selection: Selection, text: str) -> NamedMap:
    """The map that a text names, inside the selection's filters or not."""
    if is_a_persons(text):
        return _persons_map(selection, text)
    try:
        kind, filters, group, *details = json.loads(text)
        maker, its_own = _makers[kind], replace(selection, filters={}, group=str(group))
        return replace(maker(its_own.where(filters), *details), reference=text)
    except HeatdashError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise HeatdashError("The link to this map is damaged. Choose the map again.") from error


def under_each_rule(selection: Selection, text: str) -> dict[str, NamedMap]:
    """The map that a text names, as each bandwidth rule makes it."""
    rules = [rule for rule in BANDWIDTHS if rule != "auto"]
    return {rule: resolve(selection.with_settings(bandwidth=rule), text) for rule in rules}


def _persons_map(selection: Selection, text: str) -> NamedMap:
    for place in (selection, replace(selection, filters={})):
        if text in place.ids:
            index = np.array([place.ids.index(text)])
            sources = place.sources.take(index)
            gaze, per_trial = points_of(sources)
            bandwidths, grid = bandwidths_for(sources, gaze, per_trial), sources.settings.grid
            person, *rest = (place.levels(name)[index[0]] for name in describing_columns(place))
            points = counted(gaze.xy.shape[1], "sample" if place.study.samples else "fixation")
            trials = f" in {len(sources.trials)} trials" if len(sources.trials) > 1 else ""
            return NamedMap(
                title=" · ".join([f"Participant {person}" if person.isdigit() else person, *rest]),
                detail=points + trials,
                density=estimate(gaze, bandwidths, np.empty((1, grid, grid), np.float32))[0],
                images=place.images(index),
                sources=sources,
                bandwidth=tuple(bandwidths[0].tolist()),
                reference=text,
            )
    raise HeatdashError(f"There is no map “{text}” under these settings and exclusions.")
