"""The likeliest ways through a model's states."""

import heapq

import numpy as np

from heatdash.hmm.model import HMM, Integers, Sequences, Trials


def likeliest_regions(hmm: HMM, sequences: Sequences) -> Integers:
    """The state of each fixation on its trial's likeliest path (Viterbi), trials end to end."""
    trials = Trials.of(sequences)
    chain, best = np.log(hmm.chain), hmm.log_densities(trials.points)
    first = trials.offsets[:-1]
    later = [first[trials.lengths > step] + step for step in range(1, trials.lengths.max())]
    best[first] += chain[-1]
    for rows in later:
        best[rows] += (best[rows - 1, :, None] + chain[:-1]).max(axis=1)
    regions = best.argmax(axis=1)
    for rows in reversed(later):
        regions[rows - 1] = (best[rows - 1] + chain[:-1, regions[rows]].T).argmax(axis=1)
    return regions


def likeliest_paths(hmm: HMM, length: int, count: int = 5) -> list[tuple[tuple[int, ...], float]]:
    """The likeliest orders of states over the first `length` fixations, with their probability."""
    ending: list[list[tuple[float, tuple[int, ...]]]]
    ending = [[(float(chance), (state,))] for state, chance in enumerate(hmm.prior)]
    for _ in range(length - 1):
        ending = [
            heapq.nlargest(
                count,
                (
                    (chance * float(hmm.transitions[path[-1], state]), (*path, state))
                    for paths in ending
                    for chance, path in paths
                ),
            )
            for state in range(hmm.states)
        ]
    best = heapq.nlargest(count, (each for paths in ending for each in paths))
    return [(path, chance) for chance, path in best if chance > 0]
