"""A group of maps picked by hand, as text short enough for a link.

The text is a stamp, then runs of trial numbers: `2376_9f2c1a.0-35.72`. The stamp holds while
trials are only added, and tells when a link was made on a study with other trials.
"""

import re
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from heatdash.cache import digest
from heatdash.core.arrays import Integers
from heatdash.errors import HeatdashError
from heatdash.study.model import TRIAL_KEYS, Study

COLUMN = "lasso"
LEVELS = ("lassoed", "the rest")

_GROUP = re.compile(r"(\d{1,9})_[0-9a-f]{6}(\.\d{1,9}(-\d{1,9})?)+")


# Not `lru_cache`, whose keys would keep the gaze of closed studies in memory.
@cached(LRUCache(16), lambda study, trials=None: (study.fingerprint, trials), Lock())
def stamp(study: Study, trials: int | None = None) -> str:
    keys = study.trials[list(TRIAL_KEYS)].iloc[:trials].astype("str")
    return f"{len(keys)}_{digest(keys)[:6]}"


def runs(trials: Integers) -> str:
    """One map's part of the text. A group is its stamp and its maps' parts, joined by dots."""
    if len(trials) == 1:
        return str(trials[0])
    breaks = np.flatnonzero(np.diff(trials) != 1)
    firsts, lasts = trials[np.append(0, breaks + 1)], trials[np.append(breaks, -1)]
    pairs = zip(firsts.tolist(), lasts.tolist(), strict=True)
    return ".".join(f"{first}-{last}" if last > first else str(first) for first, last in pairs)


def members(study: Study, group: str) -> NDArray[np.bool_]:
    """Whether each trial of the study is in the group."""
    match = _GROUP.fullmatch(group)
    its_stamp, *pieces = group.split(".")
    if not match or its_stamp != stamp(study, int(match[1])):
        raise HeatdashError(
            "The lassoed group was made when this study had other trials. Clear it and lasso again."
        )
    inside = np.zeros(len(study.trials), bool)
    for piece in pieces:
        first, _, last = piece.partition("-")
        inside[int(first) : int(last or first) + 1] = True
    return inside
