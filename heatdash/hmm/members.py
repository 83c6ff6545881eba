"""People's models, one for each image that they saw, laid out for hierarchical EM."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from heatdash.errors import HeatdashError
from heatdash.hmm.fitting import ITERATIONS, TOLERANCE
from heatdash.hmm.model import HMM, MOST_STATES, FittedHMM, Floats, Integers, require_count
from heatdash.hmm.priors import Priors
from heatdash.hmm.simd import WIDTH
from heatdash.hmm.statistics import likeliest_model, moment_count, moments_of, statistics_of
from heatdash.hmm.vhem import run_vhem

People = Sequence[Mapping[str, HMM]]

_RIDGE = 1e-6  # of the variance of all gaze on the image: about 0.001 px² on a face
_USUAL_LENGTH = 10
_LONGEST = 1000


@dataclass(frozen=True, eq=False)
class Bayes:
    """What makes hierarchical EM Bayesian: virtual sequences a person, and priors an image."""

    sequences: float
    priors: Mapping[str, Priors]


@dataclass(frozen=True, eq=False)
class Solutions:
    """Starts, or where they ended: (starts, images, groups, S, …) statistics and group sizes."""

    statistics: Floats
    sizes: Floats

    def take(self, chosen: Integers | Sequence[int]) -> "Solutions":
        return Solutions(self.statistics[chosen], self.sizes[chosen])

    @staticmethod
    def join(parts: Sequence["Solutions"]) -> "Solutions":
        return Solutions(
            np.concatenate([part.statistics for part in parts]),
            np.concatenate([part.sizes for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    """The end of a run. `likelihoods` and `memberships` mean something after a run of one start."""

    solutions: Solutions
    objectives: Floats
    likelihoods: Floats
    memberships: Floats


class Members:
    """Each person's models, with the size of the representatives and of the virtual trials."""

    def __init__(self, people: People, states: int | None = None, length: int | None = None):
        if not people or not all(people):
            raise HeatdashError("Grouping needs at least one model of each person.")
        self.people = len(people)
        self.images = list(dict.fromkeys(image for person in people for image in person))
        number = {image: index for index, image in enumerate(self.images)}
        self.models = [hmm for person in people for hmm in person.values()]
        if not all(isinstance(hmm, HMM) for hmm in self.models):
            raise HeatdashError("Grouping takes models, such as those from fit_hmm.")
        if len({hmm.dimensions for hmm in self.models}) > 1:
            raise HeatdashError("Some models include duration and some do not. Fit them alike.")
        self.dimensions = self.models[0].dimensions
        self.image = np.array([number[image] for person in people for image in person], np.int64)
        self.offsets = np.cumsum([0, *map(len, people)], dtype=np.int64)
        self.person = np.repeat(np.arange(self.people), np.diff(self.offsets))
        self.own_states = np.array([hmm.states for hmm in self.models], np.int64)
        self.viewers = [np.flatnonzero(self.image == index) for index in number.values()]

        if length is None:
            known = [hmm.median_length for hmm in self.models if isinstance(hmm, FittedHMM)]
            length = int(np.clip(math.ceil(np.median(known or [_USUAL_LENGTH])), 2, _LONGEST))
        self.length = require_count("The length of a virtual trial", length, 1, _LONGEST)
        self.states = np.array([math.ceil(np.median(self.own_states[v])) for v in self.viewers])
        if states is not None:
            self.states[:] = require_count("The number of states", states, 1, MOST_STATES)
        viewers = np.bincount(self.image)[self.image]
        # An image that few people saw counts for as much as any other.
        self.shares = self.people / viewers / len(self.images)
        self._lay_out()

    def _lay_out(self) -> None:
        self.origins = np.empty((len(self.images), self.dimensions))
        self.variances = np.empty_like(self.origins)
        for image, viewers in enumerate(self.viewers):
            means = np.concatenate([self.models[viewer].means for viewer in viewers])
            spreads = np.concatenate([self.models[viewer].covariances for viewer in viewers])
            self.origins[image] = np.median(means, axis=0)
            squares = (means - self.origins[image]) ** 2 + np.einsum("kii->ki", spreads)
            self.variances[image] = np.median(squares, axis=0)
        most = self.own_states.max()
        self.moments = np.zeros((len(self.models), most, moment_count(self.dimensions)))
        self.chains = np.zeros((len(self.models), most + 1, most))
        for member, hmm in enumerate(self.models):
            own, origin = hmm.states, self.origins[self.image[member]]
            self.moments[member, :own] = moments_of(hmm.means - origin, hmm.covariances)
            self.chains[member, :own, :own] = hmm.transitions
            self.chains[member, own, :own] = hmm.prior

    @property
    def ridges(self) -> Floats:
        return _RIDGE * self.variances

    def weights(self, bayes: Bayes | None = None) -> Floats:
        """How many virtual trials each member gives."""
        return self.shares * (bayes.sequences if bayes else self.people / self.length)

    def blank(self, count: int, groups: int) -> Solutions:
        """Starts of equal groups, with even chains and no moments yet."""
        most = self.states.max()
        row = self.moments.shape[2] + 1 + most
        sizes = np.full((count, groups), self.people / groups)
        return Solutions(np.ones((count, len(self.images), groups, most, row)), sizes)

    def improve(
        self,
        starts: Solutions,
        *,
        bayes: Bayes | None = None,
        iterations: int = ITERATIONS,
        tolerance: float = TOLERANCE,
        only: int | None = None,
        ridge: bool = True,
    ) -> Outcome:
        """Run EM from each start, on everyone or `only` one person."""
        count, groups = starts.sizes.shape
        rows = np.hstack([starts.statistics.reshape(count, -1), starts.sizes])
        offsets = self.offsets if only is None else self.offsets[only : only + 2]
        weights = self.weights(bayes)
        priors = np.zeros((len(self.images), 4 + 2 * self.dimensions))
        for image, name in enumerate(self.images if bayes else ()):
            assert bayes is not None
            priors[image] = bayes.priors[name].packed(self.origins[image])
        objectives = np.empty(count)
        likelihoods = np.empty((len(self.models), groups))
        memberships = np.empty((len(offsets) - 1, groups))
        run_vhem(
            self.moments,
            self.chains,
            self.own_states,
            self.image,
            weights,
            offsets,
            self.states,
            self.ridges * ridge,
            priors,
            float(bayes.sequences) if bayes else 0.0,
            (groups, int(self.states.max()), self.length),
            rows,
            np.full(count, iterations),
            tolerance * self.length * float(weights.sum()),
            objectives,
            np.zeros(2 * WIDTH + 1, np.int64),
            likelihoods,
            memberships,
        )
        ended = Solutions(rows[:, :-groups].reshape(starts.statistics.shape), rows[:, -groups:])
        objectives[~np.isfinite(objectives)] = -np.inf
        return Outcome(ended, objectives, likelihoods, memberships)

    def start_from(
        self, representatives: Mapping[str, Sequence[HMM]], weights: Floats
    ) -> Solutions:
        start = self.blank(1, len(weights))
        start.sizes[0] = weights
        for image, name in enumerate(self.images):
            for group, hmm in enumerate(representatives[name]):
                statistics = statistics_of(hmm, self.origins[image])
                start.statistics[0, image, group, : hmm.states, : statistics.shape[1]] = statistics
        return start

    def evaluate(self, representatives: Mapping[str, Sequence[HMM]], weights: Floats) -> Outcome:
        """One E step under exactly these representatives and group weights."""
        return self.improve(self.start_from(representatives, weights), iterations=1, ridge=False)

    def representative(self, statistics: Floats, image: int) -> HMM:
        """The model of one group's statistics on one image, in viewing order."""
        used = statistics[: self.states[image]]
        hmm = likeliest_model(used, self.ridges[image], self.origins[image])
        return hmm.reordered(hmm.viewing_order())
