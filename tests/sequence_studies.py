"""Studies written as letters: each is a fixation in a region of that name, and "-" is elsewhere."""

from itertools import pairwise

import numpy as np
import pandas as pd

from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.api.study import OpenStudy
from heatdash.cache import digest
from heatdash.gaze.regions.shapes import Region
from heatdash.study.model import Gaze, Stimulus, Study
from heatdash.study.records import Records

SPOTS = {"A": (10, 10), "B": (90, 10), "C": (10, 90), "-": (50, 50), "!": (500, 50)}
STEP, DURATION = 250, 200


def lettered(folder, rows, *, drawn=None, timed=True, design=None, people=None):
    """`rows` have participant, stimulus, letters and any trial factors. `drawn` has the regions of
    the images that lack some."""
    trials = pd.DataFrame(rows).astype("str")
    letters = trials.pop("letters")
    trials.insert(2, "trial", trials.index.astype("str"))
    x, y = np.array([SPOTS[letter] for letter in "".join(letters)], float).T
    starts = np.concatenate([STEP * np.arange(len(its), dtype=float) for its in letters])
    times = (starts, np.full(len(x), float(DURATION))) if timed else (None, None)
    images, names = (
        pd.Index(trials[key].unique(), name=key) for key in ("stimulus", "participant")
    )
    regions = {
        image: [
            Region(
                name, "rectangle", tuple(tuple(np.add(SPOTS[name], by).tolist()) for by in (-9, 9))
            ).to_record()
            for name in (drawn or {}).get(image, "ABC")
        ]
        for image in images
    }
    study = Study(
        name="lettered",
        fingerprint=digest(trials, letters, timed, design, people),
        trials=trials,
        stimuli={name: Stimulus(name, 100, 100) for name in images},
        design=pd.DataFrame(design).reindex(images),
        participants=pd.DataFrame(people).reindex(names),
        records=Records(folder, presets={"regions": {k: v for k, v in regions.items() if v}}),
        fixations=Gaze(np.cumsum([0, *letters.str.len()]), x, y, *times),
    )
    return OpenStudy(Selection(study, settings=Settings(grid=32)))


def trial(participant, letters, stimulus="a.png", **factors):
    return {"participant": participant, "stimulus": stimulus, "letters": letters, **factors}


def walk(rng, forwards, length=12):
    """Round A, B and C, one way with this chance. Each gets a third of the gaze in any case."""
    steps = np.where(rng.random(length) < forwards, 1, -1)
    return "".join("ABC"[place % 3] for place in rng.integers(3) + steps.cumsum())


def counted_by_hand(letters):
    visits = [now for before, now in pairwise([None, *letters]) if now != before]
    return list(pairwise(["Start", *visits]))
