"""The power of the test of a factor against the number of people, from a pilot study."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from heatdash.core.arrays import Floats
from heatdash.core.coordinates import Coordinates, Products, as_matrix
from heatdash.core.strips import strips
from heatdash.inference.effect_size import cluster_products
from heatdash.inference.grouping import combine, group_sums
from heatdash.inference.image_sample import ImageSample
from heatdash.inference.permanova import reduced_products
from heatdash.inference.scheme_choice import log_arrangements
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import ALPHA, UntestableError

RANGE = 0.8  # the chance that the range of effects holds the true one
MOST_PEOPLE = 5000


@dataclass(frozen=True)
class Pilot:
    """The factor's sum of squares in a pilot study, and the noise in it.

    The sum is |effect + noise|², with noise of covariance S. Effects are in its units.

    Attributes
    ----------
    noise, dimensions
        tr S, and (tr S)² / tr S²: the number of equal, independent parts that it acts like.
    along_effect
        The variance of the noise in the direction of the effect.
    parts_per_person, people_spent
        The degrees of freedom in the estimate of `noise`: so many for each person, after some.
    log_shuffles
        The logarithm of the factor by which each person multiplies the possible shuffles.
    """

    people: int
    fewest_people: int
    observed: float
    noise: float
    dimensions: float
    along_effect: float
    parts_per_person: float
    people_spent: int
    log_shuffles: float

    @property
    def effect(self) -> float:
        """The effect without the noise: zero unless the pilot's sum stands out from noise.

        Taking off the expected noise is not enough. What is left is positive in half of the pilots
        that have no effect, and would promise high power to a large enough study. So it is shrunk,
        to nothing at the 5% threshold and hardly at all far above it (the non-negative garrote).
        """
        excess = self.observed - self.noise
        threshold = (self._critical(self.people, ALPHA) - 1) * self.noise
        return float(excess - threshold**2 / excess) if excess > threshold else 0.0

    @property
    def effect_range(self) -> tuple[float, float]:
        """The smallest and largest effects under which the pilot's result is no surprise."""
        candidates = np.linspace(0, np.sqrt(10 * (self.observed + self.noise)), 2000) ** 2
        chance = self._chance_above(self.observed / self.noise, self.people, candidates)
        low, high = np.interp([(1 - RANGE) / 2, (1 + RANGE) / 2], chance, candidates)
        return min(float(low), self.effect), max(float(high), self.effect)

    def power(self, people: ArrayLike, effect: float | None = None, alpha: float = ALPHA) -> Floats:
        """The chance that a study of so many people, otherwise like the pilot, gets p ≤ alpha."""
        counts = np.asarray(people, dtype=float)
        scaled = (self.effect if effect is None else effect) * counts / self.people
        power = self._chance_above(self._critical(counts, alpha), counts, scaled)
        # So few people may have too few shuffles for any p-value to be that small.
        return np.where(counts * self.log_shuffles >= np.log(2 / alpha), power, 0)

    def people_needed(
        self, power: float = 0.8, effect: float | None = None, alpha: float = ALPHA
    ) -> int | None:
        """The fewest people that reach the power, or None if `MOST_PEOPLE` do not."""
        counts = np.arange(self.fewest_people, MOST_PEOPLE + 1)
        enough = counts[self.power(counts, effect, alpha) >= power]
        return int(enough[0]) if len(enough) else None

    def _df(self, people: Floats | int) -> Floats:
        return self.parts_per_person * np.maximum(people - self.people_spent, 1)

    def _critical(self, people: Floats | int, alpha: float) -> Floats:
        from scipy.special import fdtri

        return fdtri(self.dimensions, self._df(people), 1 - alpha)

    def _chance_above(self, ratio: Floats | float, people: Floats | int, effect: Floats) -> Floats:
        """Patnaik's approximation: the sum is a scaled χ² with its mean and variance."""
        from scipy.special import fdtrc

        mean = self.noise + effect
        variance = 2 * self.noise**2 / self.dimensions + 4 * effect * self.along_effect
        return fdtrc(2 * mean**2 / variance, self._df(people), ratio * self.noise / mean)


def pilot(products: Products, scheme: Scheme) -> Pilot:
    """Measure effect and noise, given the `gower` products of a pilot study's maps.

    Where images are a sample, more people cannot make up for few images, so the result's `people`
    count images.
    """
    if scheme.of_images:
        return pilot(ImageSample(scheme).products(products), scheme.of_images)
    reduced, contrasts, df = reduced_products(products, scheme), scheme.contrasts, scheme.span.df
    fitted = (reduced @ contrasts.T).T
    observed = float(np.vdot(fitted, contrasts))
    across = fitted - (fitted @ contrasts.T) @ contrasts  # of fitted values with residuals
    if isinstance(reduced, Coordinates):
        reduced = reduced.transformed(lambda values: values - scheme.span.project(values))
    else:
        for rows in strips(*reduced.shape):
            reduced[rows] -= contrasts.T[rows] @ fitted + across.T[rows] @ contrasts
    if scheme.kind == "within":
        people = scheme.term.people[scheme.rows]
        residual = cluster_products(reduced, contrasts.T, people)
        with_effect: Floats = group_sums((contrasts * across).sum(axis=0), combine(people))
        spent, copies, scale = 1, 1, scheme.people
        fewest = 6
    else:
        residual, with_effect = as_matrix(reduced), across
        spent, copies, scale = scheme.blocks.max() + 1 + df, df, 1
        fewest = 4 * (df + 1)

    left = scheme.people - spent
    if left < 3 or np.trace(residual) <= 0:
        raise UntestableError("This pilot is too small to tell effect from noise.")
    covariance = residual * scale / left
    trace = np.trace(covariance)
    # The sample's own tr S² is far too large when people are few (Srivastava's correction).
    squares = left**2 / ((left - 1) * (left + 2)) * (np.square(covariance).sum() - trace**2 / left)
    squares = np.clip(squares, trace**2 / 1000, trace**2)
    noise, dimensions = copies * trace, copies * trace**2 / squares
    along = (np.square(with_effect).sum() * scale / left - copies * squares) / max(
        observed - noise, 1e-12
    )
    typical = noise / dimensions
    return Pilot(
        people=scheme.people,
        fewest_people=fewest,
        observed=observed,
        noise=float(noise),
        dimensions=float(dimensions),
        along_effect=float(np.clip(along, typical / 2, np.sqrt(squares))),
        parts_per_person=float(dimensions / copies),
        people_spent=int(spent),
        log_shuffles=(log_arrangements(scheme) + np.log(2)) / scheme.people,
    )
