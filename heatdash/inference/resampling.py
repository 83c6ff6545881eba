"""Intervals from resampling people: a person's rows are drawn together or not at all."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heatdash.core.arrays import Floats
from heatdash.inference.grouping import Codes, combine, constant_within, encode
from heatdash.inference.significance import ALPHA, Seed

RESAMPLES = 2000


def resample_people(
    participants: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    resamples: int = RESAMPLES,
    seed: Seed = 0,
) -> tuple[Floats, Codes]:
    """How often each person is drawn (resamples, people), and the person of each row.

    `counts[:, person]` weighs the rows. Where `groups` divides the people, each group keeps
    its size; where it varies within people it is ignored.
    """
    person = encode(participants)[0]
    people = person.max() + 1
    group_of_person = np.zeros(people, dtype=np.intp)
    if groups is not None:
        codes = combine(encode(groups)[0])
        if constant_within(codes, person):
            group_of_person[person] = codes

    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(group_of_person == group) for group in np.unique(group_of_person)]
    drawn = np.hstack([rng.choice(its, (resamples, len(its))) for its in members])
    drawn += people * np.arange(resamples)[:, None]
    counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return counts.astype(float), person


def percentile_interval(replicates: NDArray, people: int) -> tuple[Floats, Floats]:
    """The 95% interval over the first axis, skipping NaN.

    Plain percentiles are too narrow for few people, so the tails are moved out to where
    Student's t would put them (Hesterberg's expanded interval).
    """
    from scipy.special import ndtr, stdtrit

    df = max(people - 1, 1)
    tail = ndtr(np.sqrt(people / df) * stdtrit(df, ALPHA / 2))
    low, high = np.nanquantile(replicates, [tail, 1 - tail], axis=0)
    return low, high
