"""The map as a function of a number: least squares in the tangent space at the Karcher mean."""

from dataclasses import dataclass

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.core.mean import KarcherMean
from heatdash.core.sphere import exp_root, stretch, to_map, to_roots
from heatdash.core.stream import Maps, sum_of_roots


@dataclass(frozen=True, eq=False)
class Trend:
    """A geodesic: it passes through the root `mean` at `centre`, and moves `slope` per unit."""

    mean: Floats
    slope: Floats
    centre: float

    def at(self, value: float) -> Floats:
        """The fitted map."""
        root = exp_root(self.mean.ravel(), (value - self.centre) * self.slope.ravel())
        return to_map(root, self.mean.shape)

    @property
    def change(self) -> Floats:
        """The slope of the fitted map at the centre, in the units of a difference map."""
        return 2 * self.mean * self.slope * self.mean.size


def fit_trend(maps: Maps, mean: KarcherMean, weights: Floats, centre: float) -> Trend:
    """The trend whose slope is the `weights`' sum of the maps' tangent vectors at their mean."""
    (base,), pulls = to_roots([mean.density]), weights * stretch(mean.distances)
    slope = sum_of_roots(pulls[None], maps)[0] - (pulls @ np.cos(mean.distances)) * base
    return Trend(base.reshape(mean.density.shape), slope.reshape(mean.density.shape), centre)
