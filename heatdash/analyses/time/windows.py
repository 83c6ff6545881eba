"""Stretches of the viewing time, and the heat maps of the fixations in one."""

from dataclasses import dataclass

import numpy as np

from heatdash.analyses.grid import Shape, fixed_bandwidths, grid_shape
from heatdash.analyses.regions.trials import selected_timeline
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_window
from heatdash.core.arrays import Floats
from heatdash.core.density import PointSets, estimate
from heatdash.errors import HeatdashError
from heatdash.gaze.regions.hits import Clock, Timeline
from heatdash.inference.grouping import Codes
from heatdash.study.timeline import image_sizes
from heatdash.words import counted

MOMENTS = 25
MOST_CONDITIONS = 6
_ROUND_STEPS = np.outer(10.0 ** np.arange(9), [1, 2, 2.5, 5]).ravel()


def viewing_span(timeline: Timeline) -> tuple[float, float]:
    """From the start until half of the trials have ended. Later, the few that remain would
    stand in for all."""
    running = timeline.trial_end[timeline.trial_end > timeline.origin]
    if not len(running):
        raise HeatdashError("The selected fixations take no time, so there is nothing to follow.")
    return timeline.origin, float(np.quantile(running, 0.5, method="higher"))


def round_step(timeline: Timeline, parts: int) -> float:
    """A round length that cuts the viewing span into about this many parts."""
    start, end = viewing_span(timeline)
    steps = _ROUND_STEPS[_ROUND_STEPS % 1 == 0]
    return float(steps[np.argmin(np.abs(np.log(steps * parts / (end - start))))])


def moment_edges(timeline: Timeline) -> Floats:
    """The edges of the moments at which curves are measured and tested."""
    (start, end), step = viewing_span(timeline), round_step(timeline, MOMENTS)
    return start + step * np.arange(max(round((end - start) / step), 1) + 1)


def stretch(clock: Clock, start: float, end: float) -> str:
    """Such as "1.4 to 3.6 s" or "fixation 2"."""
    if clock is not Clock.ORDER:
        return describe_window(round(start), round(end))
    return f"fixation {end:g}" if end - start <= 1 else f"fixations {start + 1:g} to {end:g}"


def window_length(clock: Clock, width: float) -> str:
    return counted(round(width), "fixation") if clock is Clock.ORDER else f"{width:,g} ms"


@dataclass(frozen=True, eq=False)
class WindowMaps:
    """Makes maps of any stretch. A short one holds too little gaze for a bandwidth rule, so the
    kernel has a fixed width. `sizes` and `bandwidths` have a row a trial."""

    timeline: Timeline
    sizes: Floats
    bandwidths: Floats
    shape: Shape

    @classmethod
    def of(cls, selection: Selection, grid: int) -> "WindowMaps":
        study, trials = selection.study, selection.trials.index.to_numpy()
        settings = selection.map_settings.changed(bandwidth="fixed", grid=grid)
        bandwidths, shape = fixed_bandwidths(study, settings, trials), grid_shape(study, settings)
        return cls(selected_timeline(selection), image_sizes(study, trials), bandwidths, shape)

    def between(self, start: float, end: float, pools: Codes) -> tuple[Codes, Floats]:
        """The pools with gaze on the image in this stretch, and a map for each.

        `pools` numbers the trials that share a map; a negative one is left out.
        """
        window = self.timeline.between(start, end)
        rows = np.flatnonzero(
            window.on_image & (window.duration > 1e-6) & (pools[window.trial] >= 0)
        )
        rows = rows[np.argsort(pools[window.trial[rows]], kind="stable")]
        trials = window.trial[rows]
        present, firsts = np.unique(pools[trials], return_index=True)
        xy = np.array([window.x[rows], window.y[rows]]) / self.sizes[trials].T
        points = PointSets(xy, np.append(firsts, len(rows)), window.duration[rows])
        maps = np.empty((len(points), *self.shape), np.float32)
        return present, estimate(points, self.bandwidths[trials[firsts]], maps)
