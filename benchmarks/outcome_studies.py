"""Real gaze from `scenes`, with made-up outcomes whose true paths are known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from benchmarks import trial_pools
from benchmarks.null_studies import CENTRE
from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.api.study import OpenStudy
from heatdash.cache import digest
from heatdash.study.model import Gaze
from heatdash.study.records import Records


@cache
def _pool():
    pool = trial_pools.real("scenes", CENTRE)
    share = next(values for measure, values in pool.values.items() if measure.name == "share")
    return pool, share.reshape(2, -1)


def study_with_outcomes(folder, rng, a=False, b=0.0, images=16):
    """`group` divides the people and `shown` is counterbalanced; with `a`, both draw gaze to the
    region. `b` is the slope of the outcomes on attention, in standard deviations.

    `recall` and `knew` are of people, and `rating` and `liked` of trials. Whatever `b`, people and
    images that get more attention get higher ratings, and people differ in their own slope.
    """
    pool, shares = _pool()
    plain, planted = (one.study for one in pool.selections)
    person, people = plain.trials["participant"].factorize()
    image = rng.permutation(len(plain.stimuli))[plain.trials["stimulus"].factorize()[0]]
    group = (rng.permutation(len(people)) % 2)[person]
    shown = (rng.permutation(len(people))[person] + image) % 2
    which = {"group": group, "shown": shown}.get(a, 0 * group)
    share = pd.Series(shares[which, np.arange(len(which))]).where(image < images)
    share = (share - share.mean()) / share.std()
    of_person, of_image = (share.groupby(codes).transform("mean") for codes in (person, image))

    def noise(codes, sd):
        return rng.normal(0, sd, codes.max() + 1)[codes]

    latent = (b + noise(person, 0.2)) * (share - of_person) + of_person + of_image
    latent += noise(person, 0.5) + noise(image, 0.5) + noise(image, 0.2) * (shown - 0.5)
    recall = b * of_person / of_person.std() + noise(person, 1)
    trials = plain.trials.assign(
        shown=np.where(shown, "with", "without"),
        rating=latent + rng.normal(size=len(latent)),
        liked=np.where(latent + rng.logistic(size=len(latent)) > 0, "yes", "no"),
    )
    table = (
        pd.DataFrame({"group": np.where(group, "two", "one"), "recall": recall})
        .groupby(people[person])
        .first()
    )
    table["knew"] = np.where(table["recall"] > 0, "yes", "no")

    kept, gaze = image < images, plain.fixations
    lengths = np.diff(gaze.offsets)
    rows, moved = kept.repeat(lengths), which.repeat(lengths) == 1
    x, y = (np.where(moved, getattr(planted.fixations, n), getattr(gaze, n))[rows] for n in "xy")
    drawn = {name: [one.to_record() for one in shapes] for name, shapes in pool.regions.items()}
    study = replace(
        plain,
        fingerprint=digest(trials, table, x),
        trials=trials[kept].reset_index(drop=True),
        participants=table.rename_axis("participant"),
        records=Records(folder, presets={"regions": drawn}),
        fixations=Gaze(np.r_[0, lengths[kept].cumsum()], x, y, None, gaze.duration_ms[rows]),
    )
    return OpenStudy(Selection(study, settings=Settings(bandwidth="silverman")))
