"""How much data does a model need? Draw trials from known models, fit them, and compare."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from heatdash.core.parallel import in_parallel
from heatdash.errors import HeatdashError
from heatdash.hmm.divergence import kld_rate, matched_l1
from heatdash.hmm.fitting import fit_hmm, state_counts
from heatdash.hmm.model import HMM, Floats, require_count

MEASURES = ("kld_rate", "l1_regions", "l1_transitions", "l1_prior", "true_count")
_RESTARTS = 16


@dataclass(frozen=True, eq=False)
class EstimationErrors:
    """`errors` is (designs, repeats, `MEASURES`), and a design is (trials, length).

    `true_count` is 1 where the fit had the true number of states.
    """

    designs: tuple[tuple[int, int], ...]
    errors: Floats

    def mean(self, measure: str) -> Floats:
        return self.errors[:, :, MEASURES.index(measure)].mean(axis=1)

    def standard_error(self, measure: str) -> Floats:
        values = self.errors[:, :, MEASURES.index(measure)]
        return values.std(axis=1, ddof=1) / np.sqrt(values.shape[1])


def simulate_errors(
    true_models: Sequence[HMM],
    designs: Iterable[tuple[int, int]],
    repeats: int = 500,
    seed: int = 0,
    *,
    states: Iterable[int] = range(1, 5),
) -> EstimationErrors:
    """The errors of tuned fits to so many trials of such a length, for each design.

    The true models take turns, in a seeded order that is the same for every design.
    """
    if not true_models:
        raise HeatdashError("The simulation needs at least one model to draw trials from.")
    require_count("The number of repeats", repeats, 2, 10_000)
    chosen = tuple(
        (require_count("Trials", trials, 1, 2000), require_count("Length", length, 1, 500))
        for trials, length in designs
    )
    counts = state_counts(states)
    turns = np.resize(np.random.default_rng(seed).permutation(len(true_models)), repeats)

    def errors_of(task: tuple[int, int, int]) -> list[float]:
        repeat, trials, length = task
        true, random = true_models[turns[repeat]], np.random.default_rng([seed, *task])
        fit = fit_hmm(true.sample(trials, length, random), counts, seed=repeat, restarts=_RESTARTS)
        divergence = kld_rate(true, fit, length, seed=random).value
        parts = astuple(matched_l1(true, fit, length, seed=random))
        return [divergence, *parts, fit.states == true.states]

    tasks = [(repeat, *design) for repeat in range(repeats) for design in chosen]
    errors = np.array(in_parallel(errors_of, tasks, "Fitting simulated people"))
    return EstimationErrors(chosen, errors.reshape(repeats, -1, len(MEASURES)).swapaxes(0, 1))
