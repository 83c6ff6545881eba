"""Images as a sample: an effect of their factor must stand out from the differences among them.

Each image is reduced to its mean over people, and the factor is tested among those means. They
say nothing of how people differ in the effect, which all images share. So that variance is
measured apart and added to the error, as in Clark's quasi-F (1973).
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.core.strips import on_both_sides
from heatdash.inference.grouping import centre, combine, group_means, group_sums
from heatdash.inference.schemes import Scheme

_NOISE_VALUES = 100_000
Squares = Callable[[Callable[[Floats], Floats]], Floats]


class ImageSample:
    """Takes the values of a scheme's rows to those of `scheme.of_images`."""

    def __init__(self, scheme: Scheme) -> None:
        assert scheme.of_images is not None and scheme.term.images is not None
        self._of_people, self.scheme = scheme, scheme.of_images
        term, rows = scheme.term, scheme.rows
        people, images = combine(term.people[rows]), combine(scheme.term.images[rows])
        self._viewing = combine(people, images)  # repeated trials are averaged first
        first = np.unique(self._viewing, return_index=True)[1]
        self._person, self._image = people[first], images[first]
        self._own_level = combine(self._person, term.codes[rows][first])
        self._contrasts = np.zeros((len(self.scheme.contrasts), images.max() + 1))
        self._contrasts[:, self.scheme.rows] = self.scheme.contrasts
        self.df = len(self._contrasts)
        self.error_df = self.scheme.error_df

    def means(self, values: Floats) -> Floats:
        """A row an image, free of people's own habits and of the held factors."""
        return group_means(self._viewings(values), self._image)

    def values(self, values: Floats, *, jointly: bool = False) -> Floats:
        """`means`, with the effect shrunk by as much as people add to its error.

        Columns are separate measures, or `jointly` the cells of one map.
        """
        squares = _by_column(values)
        kept = self._kept((lambda part: squares(part).sum()) if jointly else squares)
        return self._shrunk(values, kept)

    def products(self, products: Floats) -> Floats:
        """The inner products of `values`, from those of the maps."""
        kept = self._kept(lambda part: np.trace(part(part(products).T)))
        return on_both_sides(lambda values: self._shrunk(values, kept), products)

    def effect(self, values: Floats) -> Floats:
        """The factor's contrasts among the images: (degrees of freedom, columns)."""
        return self._contrasts @ self.means(values)

    def error(self, values: Floats) -> tuple[Floats, Floats]:
        """The variance of one contrast of each column, and its Satterthwaite degrees of freedom."""
        of_images, of_people, shared = self._variances(_by_column(values))
        total = of_images + np.maximum(of_people - shared, 0)
        people_df = self.df * max(self._of_people.people - 1, 1)
        doubt = of_images**2 / self.error_df + (of_people > shared) * of_people**2 / people_df
        return total / self.df, np.maximum(total**2 / np.maximum(doubt, 1e-300), 1)

    def _shrunk(self, values: Floats, kept: Floats) -> Floats:
        means = self.means(values)
        return means - (1 - kept) * (self._contrasts.T @ (self._contrasts @ means))

    def _kept(self, squares: Squares) -> Floats:
        of_images, of_people, shared = self._variances(squares)
        added = np.maximum(of_people - shared, 0)
        return np.sqrt(1 - added / np.maximum(of_images + added, 1e-300))

    def _variances(self, squares: Squares) -> tuple[Floats, Floats, Floats]:
        """What chance gives the factor's sum of squares: as images show it, as people do, and the
        trial-to-trial noise that is in both."""
        for_people, for_trials = self._scales
        return (
            squares(self._among_images) * self.df / self.error_df,
            squares(self._among_people) * for_people,
            squares(self._among_trials) * for_trials,
        )

    @cached_property
    def _scales(self) -> tuple[float, float]:
        """Set so that all three variances are alike for white noise, whatever trials are missing.

        Where nobody saw two images of a level, people's part is all in the images' variance.
        """
        rows = len(self._of_people.term.codes)
        columns = int(np.clip(_NOISE_VALUES // rows, 32, 256))
        squares = _by_column(np.random.default_rng(0).standard_normal((rows, columns)))
        parts = self._among_images, self._among_people, self._among_trials
        images, people, trials = (float(squares(part).mean()) for part in parts)
        if min(people, trials) < 1e-9:
            return 0, 0
        expected = images * self.df / self.error_df
        return expected / people, expected / trials

    def _viewings(self, values: Floats) -> Floats:
        scheme = self._of_people
        if scheme.kind == "within":
            return group_means(scheme.reduce(values), self._viewing)
        centred = centre(values[scheme.rows], scheme.term.strata[scheme.rows])
        return group_means(np.nan_to_num(centred), self._viewing)

    def _among_images(self, values: Floats) -> Floats:
        reduced, contrasts = self.scheme.reduce(self.means(values)), self.scheme.contrasts
        return reduced - contrasts.T @ (contrasts @ reduced)

    def _among_people(self, values: Floats) -> Floats:
        own = centre(self._viewings(values), self._image)
        weights = (self._contrasts / np.bincount(self._image))[:, self._image]
        return np.vstack([group_sums(own * row[:, None], self._person) for row in weights])

    def _among_trials(self, values: Floats) -> Floats:
        return centre(centre(self._viewings(values), self._image), self._own_level)


def _by_column(values: Floats) -> Squares:
    return lambda part: np.square(part(values)).sum(axis=0)
