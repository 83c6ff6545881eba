"""The map as a function of a number: least squares in the tangent space at the Karcher mean."""

from dataclasses import dataclass

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.core.mean import mean_weights
from heatdash.core.sphere import exp_root, root_sums, stretch, to_map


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


def fit_trend(maps: Floats, gram: Floats, weights: Floats, centre: float) -> Trend:
    """The trend whose slope is the `weights`' sum of the maps' tangent vectors.

    `gram` holds the inner products of the maps' roots.
    """
    to_mean, distances = mean_weights(gram)
    pulls = weights * stretch(distances)
    mixes = np.array([to_mean, pulls - (pulls @ np.cos(distances)) * to_mean])
    mean, slope = root_sums(mixes, maps).reshape(2, *maps.shape[1:])
    return Trend(mean, slope, centre)
