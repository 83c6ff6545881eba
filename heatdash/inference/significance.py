"""What every permutation test shares: its level, its p-value, and its refusal."""

import numpy as np
from numpy.typing import NDArray

from heatdash.errors import HeatdashError

ALPHA = 0.05
MAX_PERMUTATIONS = 1_000_000
_BATCH_VALUES = 250_000  # a batch of shuffles fits the processor's cache
Seed = int | np.random.Generator | None


class UntestableError(HeatdashError):
    """The design cannot support a test. The message says why."""


def batch_sizes(permutations: int, values_each: int) -> list[int]:
    """Split the permutations into batches of bounded memory."""
    if not 1 <= permutations <= MAX_PERMUTATIONS:
        raise HeatdashError(f"Ask for 1 to {MAX_PERMUTATIONS:,} permutations, not {permutations}.")
    size = 128 * max(_BATCH_VALUES // values_each // 128, 1)
    return [min(size, permutations - done) for done in range(0, permutations, size)]


def critical_value(null: NDArray) -> float:
    """What a statistic must exceed for p ≤ 0.05; with too few shuffles for that, their largest."""
    allowed = int(ALPHA * (len(null) + 1) + 1e-9)
    return float(np.sort(null)[-max(allowed, 1)])


def p_value(observed: float, null: NDArray) -> float:
    """(b + 1) / (m + 1). Statistics that tie but for rounding count against the effect."""
    return float((np.count_nonzero(null >= observed - 1e-5 * abs(observed)) + 1) / (len(null) + 1))
