"""The fixations of many trials on one clock, and those that count for a region."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from heatdash.core.arrays import Floats


class Clock(Enum):
    """What the data can say about when a fixation happened."""

    TIME = "time"  # milliseconds since the trial began
    FIXATION_TIME = "fixation time"  # durations only: laid end to end, without the saccades
    ORDER = "order"  # neither: each fixation lasts one tick


@dataclass(frozen=True, eq=False)
class Timeline:
    """Fixations, trial by trial and in time order. Trial `i` was watched until `trial_end[i]`."""

    clock: Clock
    trial: NDArray[np.intp]
    x: Floats
    y: Floats
    on_image: NDArray[np.bool_]
    start: Floats
    end: Floats
    trial_end: Floats
    origin: float = 0.0

    @property
    def trial_count(self) -> int:
        return len(self.trial_end)

    @property
    def duration(self) -> Floats:
        return self.end - self.start

    def between(self, start: float, end: float) -> "Timeline":
        """What lies in a window. A fixation across its edge keeps the part inside."""
        kept = (self.start < end) & ((self.end > start) | (self.start >= start))
        return replace(
            self,
            trial=self.trial[kept],
            x=self.x[kept],
            y=self.y[kept],
            on_image=self.on_image[kept],
            start=self.start[kept].clip(min=start),
            end=self.end[kept].clip(max=end),
            trial_end=self.trial_end.clip(start, end),
            origin=start,
        )

    def time_in(self, edges: Floats, counted: NDArray[np.bool_]) -> Floats:
        """The time of the counted fixations in each trial (rows) and between each two edges."""
        trial, start, end = self.trial[counted], self.start[counted], self.end[counted]
        elapsed = [
            np.bincount(trial, np.clip(edge, start, end) - start, self.trial_count)
            for edge in edges
        ]
        # Rounded, so that an edge which meets a fixation's end leaves no sliver of time.
        return np.diff(elapsed, axis=0).T.round(6)


@dataclass(frozen=True, eq=False)
class RegionHits:
    """A timeline seen from one region. Arrays that come from it hold one value a trial.

    `area` is its share of each trial's image, and NaN where that image does not have it.
    """

    timeline: Timeline
    inside: NDArray[np.bool_]
    area: Floats
    in_any_region: Callable[[], NDArray[np.bool_]]

    def total(
        self, per_fixation: NDArray | float, where: NDArray[np.bool_] | None = None
    ) -> Floats:
        """The sum over the fixations in the region, or over those that `where` marks."""
        counted = self.inside if where is None else where
        sums = np.bincount(self.timeline.trial, counted * per_fixation, self.timeline.trial_count)
        return sums.astype(float)

    @cached_property
    def looked(self) -> NDArray[np.bool_]:
        return self.total(1) > 0

    @cached_property
    def entries(self) -> NDArray[np.bool_]:
        """Which fixations begin a visit."""
        continued = np.zeros_like(self.inside)
        continued[1:] = self.inside[:-1] & (np.diff(self.timeline.trial) == 0)
        return self.inside & ~continued

    def shares(self, edges: Floats) -> Floats:
        """Of the time on the image between each two edges (columns); NaN where there is none."""
        on_image = self.timeline.time_in(edges, self.timeline.on_image)
        return self.timeline.time_in(edges, self.inside) / np.where(on_image > 0, on_image, np.nan)

    def first(self, per_fixation: NDArray, where: NDArray[np.bool_] | None = None) -> Floats:
        """The value of the first fixation in the region, or that `where` marks; else NaN."""
        rows = np.flatnonzero(self.inside if where is None else where)
        rows = rows[np.diff(self.timeline.trial[rows], prepend=-1) > 0]
        values = np.full(self.timeline.trial_count, np.nan)
        values[self.timeline.trial[rows]] = per_fixation[rows]
        return values
