"""Who takes part: what a questionnaire would record, and the habits that it would not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash.simulation import planted
from heatdash.simulation.design import PARTS

# Table 1 of Angeles et al. (2023): counts among the 74 people enrolled.
TABLE_1 = {
    "gender": {"Female": 36, "Male": 38},
    "race": {"White": 42, "African American": 18, "Other": 14},
    "country_of_birth": {"US": 65, "Non-US": 9},
    "socioeconomic_status": {
        "Working or lower-middle": 17,
        "Middle": 44,
        "Upper": 9,
        "Unknown or other": 4,
    },
    "age_group": {"18–20": 20, "21–23": 42, "24–29": 12},
}
AGE_GROUP_EDGES = np.array([18, 21, 24, 30])
TYPICAL_AGE = 22
RECALL_MEAN, RECALL_SD = 55, 15


@dataclass(frozen=True)
class Habits:
    """How each person looks at things, a row a person."""

    style: NDArray[np.intp]  # indices of `planted.STYLES`
    taste: NDArray[np.float64]  # (people, parts): multiplies the pull of each part of a pipe
    label_interest: NDArray[np.float64]  # added to the log odds of looking at the label
    restlessness: NDArray[np.float64]  # taken from the log odds of staying put
    pace_ms: NDArray[np.float64]  # mean time from one saccade to the next
    reach: NDArray[np.float64]  # multiplies the scatter of fixations around their target


def draw_attributes(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """People in the proportions of Table 1, each attribute independent of the others."""
    names = [f"P{number:0{max(2, len(str(count)))}}" for number in range(1, count + 1)]
    columns = {
        attribute: pd.Categorical.from_codes(
            _deal(list(levels.values()), count, rng), list(levels), ordered=True
        )
        for attribute, levels in TABLE_1.items()
    }
    group = columns["age_group"].codes
    age = rng.integers(AGE_GROUP_EDGES[group], AGE_GROUP_EDGES[group + 1])
    return pd.DataFrame({**columns, "age": age}, index=pd.Index(names, name="participant"))


def draw_habits(age: NDArray[np.int64], rng: np.random.Generator, *, effects: bool) -> Habits:
    count = len(age)
    taste = rng.lognormal(0, 0.3, (count, len(PARTS)))
    if effects:
        taste[:, PARTS.index(planted.AGE_PART)] *= planted.AGE_PULL_PER_YEAR ** (age - TYPICAL_AGE)
    return Habits(
        style=_deal([1] * len(planted.STYLES), count, rng),
        taste=taste,
        label_interest=rng.normal(0, 0.45, count),
        restlessness=rng.normal(0, 0.45, count),
        pace_ms=rng.lognormal(np.log(330), 0.14, count),
        reach=rng.lognormal(0, 0.25, count),
    )


def draw_recall(
    label_share: NDArray[np.float64], rng: np.random.Generator, *, effects: bool
) -> NDArray[np.int64]:
    """Scores from 0 to 100 on a test of what the warning said."""
    correlation = planted.RECALL_CORRELATION if effects else 0.0
    attention = (label_share - label_share.mean()) / (label_share.std() or 1.0)
    luck = rng.standard_normal(len(label_share))
    score = correlation * attention + np.sqrt(1 - correlation**2) * luck
    return np.rint(RECALL_MEAN + RECALL_SD * score).clip(0, 100).astype(np.int64)


def _deal(weights: Sequence[int], count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Shuffled level numbers, in the whole numbers nearest to the weights' proportions."""
    quotas = np.array(weights) * count / sum(weights)
    counts = quotas.astype(int)
    counts[np.argsort(counts - quotas, kind="stable")[: count - counts.sum()]] += 1
    return rng.permutation(np.repeat(np.arange(len(weights)), counts))
