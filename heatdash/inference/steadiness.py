"""How far the mean map of so many people lies from the population's."""

from dataclasses import dataclass

import numpy as np

from heatdash import progress
from heatdash.core.arrays import Floats, Integers
from heatdash.core.mean import mean_weights
from heatdash.core.sphere import angles, stretch
from heatdash.inference.significance import Seed, UntestableError

FEWEST_PEOPLE = 4
STUDIES = 200
_ROUNDS = 8  # each gains about a digit


@dataclass(frozen=True, eq=False)
class Steadiness:
    """Distances in radians, one for each number of people: the median, and the middle 80%."""

    people: Integers
    median: Floats
    low: Floats
    high: Floats


def steadiness(gram: Floats, sizes: Integers, *, seed: Seed = 0) -> Steadiness:
    """Draw studies of each size from the pilot, whose roots, one a person, have products `gram`."""
    pilot = len(gram)
    if pilot < FEWEST_PEOPLE:
        raise UntestableError(
            f"A pilot needs {FEWEST_PEOPLE} people or more to show how people differ, not {pilot}."
        )
    rng = np.random.default_rng(seed)
    to_pilot_mean = gram @ mean_weights(gram)[0]
    errors = np.empty((len(sizes), STUDIES))
    for index, size in enumerate(sizes):
        progress.report(index / len(sizes), "Drawing studies from the pilot")
        counts = rng.multinomial(size, np.full(pilot, 1 / pilot), STUDIES)
        errors[index] = angles(_mean_weights_of_each(gram, counts) @ to_pilot_mean)
    # The pilot's people are nearer to their own mean than to the population's.
    errors *= np.sqrt(pilot / (pilot - 1))
    low, median, high = np.quantile(errors, [0.1, 0.5, 0.9], axis=1)
    return Steadiness(sizes, median, low, high)


def _mean_weights_of_each(gram: Floats, counts: Integers) -> Floats:
    """Karcher means of many resamples at once: at a mean, each weight is count × θ / sin θ."""
    pulls: Floats = np.ones(counts.shape)
    for _ in range(_ROUNDS):
        weights = counts * pulls
        cosines = weights @ gram
        lengths = np.sqrt(np.vecdot(weights, cosines))[:, None]
        pulls = stretch(angles(cosines / lengths))
    return weights / lengths
