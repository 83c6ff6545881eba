"""Starts for hierarchical EM, and the best place that they lead to."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from heatdash.core.parallel import in_parallel
from heatdash.errors import HeatdashError
from heatdash.hmm.fitting import TOLERANCE
from heatdash.hmm.members import Bayes, Members, Outcome, Solutions
from heatdash.hmm.model import HMM, Floats, Integers, require_count
from heatdash.hmm.simd import WIDTH

_STARTS_IN_A_TASK = 24
_AFFORDABLE = 500_000  # steps of the inner loop in one iteration of one start from every task


def _from_regions(
    members: Members, count: int, groups: int, random: np.random.Generator
) -> Solutions:
    """Each representative takes states from anyone. Finds groups that differ in place."""
    starts = members.blank(count, groups)
    for image, viewers in enumerate(members.viewers):
        regions = members.moments[viewers].reshape(-1, members.moments.shape[2])
        regions = regions[regions[:, 0] > 0]
        wanted = groups * starts.statistics.shape[3]
        orders = random.random((count, len(regions))).argsort(axis=1)
        drawn = regions[orders[:, np.arange(wanted) % len(regions)]]
        drawn = drawn.reshape(count, groups, -1, regions.shape[1])
        starts.statistics[:, image, :, :, : regions.shape[1]] = drawn
    return starts


def _from_people(
    personal: Floats, count: int, groups: int, random: np.random.Generator
) -> Solutions:
    """Groups that begin with the same states. Finds groups that differ in transitions.

    A third each begin from one person a group, from a firm split of everyone, and from a split
    so faint that the first iterations draw out whatever divides people most.
    """
    people = len(personal)
    places = random.random((count, people)).argsort(axis=1)[:, :, None]
    kind = (np.arange(count) % 3)[:, None, None]
    chosen = np.where(kind == 0, places, places % groups) == np.arange(groups)
    weights = chosen + np.array([0.1 / people, 0.05, 5.0])[kind]
    weights *= people / groups / weights.sum(axis=1, keepdims=True)
    statistics = np.tensordot(weights, personal, (1, 0)).swapaxes(1, 2)
    return Solutions(statistics, weights.sum(axis=1))


def _best(outcomes: Sequence[Outcome], count: int) -> Solutions:
    objectives = np.concatenate([outcome.objectives for outcome in outcomes])
    ended = Solutions.join([outcome.solutions for outcome in outcomes])
    return ended.take(np.argsort(-objectives, kind="stable")[:count])


class Search:
    def __init__(self, members: Members, restarts: int | None, seed: int):
        self.members = members
        self.seed = require_count("The seed", seed, 0, 2**63 - 1)
        cost = members.length * (members.own_states * members.states[members.image] ** 2).sum()
        tasks = np.clip(_AFFORDABLE // cost, 4, 24) if len(members.images) == 1 else 2
        usual = int(tasks) * _STARTS_IN_A_TASK
        self.restarts = usual if restarts is None else restarts
        require_count("The number of restarts", self.restarts, 1, 100_000)

    def _summary(self, image: int, viewers: Integers, rival: HMM | None = None) -> HMM:
        """The best single representative of some viewers of an image: a new one, or the `rival`."""
        members = self.members
        models = [{"": members.models[viewer]} for viewer in viewers]
        alone = Members(models, int(members.states[image]), members.length)
        random = np.random.default_rng([self.seed, image, len(viewers)])
        starts = _from_regions(alone, min(self.restarts // 2 + 1, 96), 1, random)
        if rival is not None:
            starts = Solutions.join([alone.start_from({"": [rival]}, np.ones(1)), starts])
        return alone.representative(_best([alone.improve(starts)], 1).statistics[0, 0, 0], 0)

    @cached_property
    def _pooled(self) -> Solutions:
        """One group of everyone."""
        members = self.members
        summaries = in_parallel(lambda each: [self._summary(*each)], enumerate(members.viewers))
        return members.start_from(dict(zip(members.images, summaries, strict=True)), np.ones(1))

    @cached_property
    def _personal(self) -> Floats:
        """(people, images, S, …) Each person's statistics under the pooled model."""
        outcomes = (
            self.members.improve(self._pooled, iterations=1, only=person)
            for person in range(self.members.people)
        )
        return np.array([outcome.solutions.statistics[0, :, 0] for outcome in outcomes])

    def finalists(self, groups: int) -> Solutions:
        """The best few ends of plain hierarchical EM."""
        members, personal = self.members, self._personal

        def run(task: int) -> Outcome:
            random = np.random.default_rng([self.seed, groups, task])
            count = min(_STARTS_IN_A_TASK, self.restarts - task * _STARTS_IN_A_TASK)
            # Regions drawn image by image would give a group no common meaning over images.
            if len(members.images) == 1 and task % 2:
                return members.improve(_from_regions(members, count, groups, random))
            return members.improve(_from_people(personal, count, groups, random))

        if groups == 1:
            return members.improve(self._pooled).solutions
        tasks = range(-(-self.restarts // _STARTS_IN_A_TASK))
        return _best(in_parallel(run, tasks, "Grouping people"), WIDTH)

    def finish(self, finalists: Solutions, bayes: Bayes | None = None) -> Outcome:
        """The best of the finalists, at a finer tolerance, and its last E step."""
        polished = self.members.improve(finalists, bayes=bayes, tolerance=TOLERANCE / 100)
        outcome = self.members.improve(_best([polished], 1), bayes=bayes, iterations=1)
        if not np.isfinite(outcome.objectives[0]):
            raise HeatdashError("These models cannot be grouped. Check that their units agree.")
        return outcome

    def refitted(self, outcome: Outcome) -> Solutions:
        """The solution, and beside it the same groups with each representative fitted afresh.

        One start seldom puts every representative at its best, or makes use of all its states.
        """
        members, solution = self.members, outcome.solutions
        label_of_member = outcome.memberships.argmax(axis=1)[members.person]

        def refit(image: int) -> list[HMM]:
            found, viewers = [], members.viewers[image]
            for group, statistics in enumerate(solution.statistics[0, image]):
                rival = members.representative(statistics, image)
                inside = viewers[label_of_member[viewers] == group]
                found.append(self._summary(image, inside, rival) if len(inside) else rival)
            return found

        fresh = in_parallel(refit, range(len(members.images)), "Describing each group")
        start = members.start_from(dict(zip(members.images, fresh, strict=True)), solution.sizes[0])
        return Solutions.join([solution, start])
