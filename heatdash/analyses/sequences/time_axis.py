"""The stretch of time that some trials are shown over."""

from dataclasses import dataclass

import numpy as np

from heatdash.core.arrays import Floats, Integers
from heatdash.gaze.regions.hits import Clock, Timeline


@dataclass(frozen=True)
class TimeAxis:
    """`start` and `end` are on the timeline's clock, and `left` and `right` on the axis: in
    seconds, or else with each fixation about its number."""

    by_order: bool
    start: float
    end: float
    cuts_trials: bool

    @classmethod
    def of(cls, timeline: Timeline, trials: Integers) -> "TimeAxis":
        """A few long trials would squeeze all the others, so they are cut."""
        ends = timeline.trial_end[trials]
        end = min(ends.max(), 1.5 * np.quantile(ends, 0.9))
        end = float(np.ceil(max(end, timeline.origin + 1)))
        return cls(timeline.clock is Clock.ORDER, timeline.origin, end, bool(ends.max() > end))

    def at(self, times: Floats | float) -> Floats:
        return np.add(times, 0.5) if self.by_order else np.divide(times, 1000)

    @property
    def left(self) -> float:
        return float(self.at(self.start))

    @property
    def right(self) -> float:
        return float(self.at(self.end))
