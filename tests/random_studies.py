"""Untidy studies: unequal groups, missing trials and values, and factors that go together."""

import numpy as np
import pandas as pd

from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.api.study import OpenStudy
from heatdash.cache import digest
from heatdash.study.model import Gaze, Stimulus, Study
from heatdash.study.records import Records
from tests.region_studies import LABEL

FIXATIONS = 5


def study_of(folder, trials, chances, rng, design=None, people=None, drawn_on=None):
    """`chances` is that of each trial's fixations to fall on the label, in the upper left."""
    on_label = rng.random((len(trials), FIXATIONS)) < np.reshape(chances, (-1, 1))
    x, y = rng.uniform(5, 45, (2, on_label.size)) + 50 * ~on_label.ravel()
    durations = rng.uniform(100, 300, on_label.shape)
    starts = durations.cumsum(axis=1) - durations
    images, names = (
        pd.Index(trials[key].unique(), name=key) for key in ("stimulus", "participant")
    )
    keyed = trials.reset_index(drop=True).astype("str")
    keyed.insert(2, "trial", keyed.index.astype("str"))
    drawn = {image: [LABEL.to_record()] for image in (images if drawn_on is None else drawn_on)}
    study = Study(
        name="untidy",
        fingerprint=digest(keyed, x, design, people),
        trials=keyed,
        stimuli={name: Stimulus(name, 100, 100) for name in images},
        design=pd.DataFrame(design).reindex(images),
        participants=pd.DataFrame(people).reindex(names),
        records=Records(folder, presets={"regions": drawn}),
        fixations=Gaze(
            np.arange(len(trials) + 1) * FIXATIONS, x, y, starts.ravel(), durations.ravel()
        ),
    )
    return OpenStudy(Selection(study, settings=Settings(grid=32)))


def everyone_sees(people, images, repeats=1):
    names = [[f"P{n}" for n in range(people)], [f"i{n}.png" for n in range(images)], range(repeats)]
    return (
        pd.MultiIndex.from_product(names, names=["participant", "stimulus", "n"])
        .to_frame(False)
        .drop(columns="n")
    )


def random_study(folder, seed):
    rng = np.random.default_rng(seed)
    people, images = int(rng.integers(10, 20)), int(rng.choice([1, 2, 4, 9, 12]))
    trials = everyone_sees(people, images, -(-4 // images))
    trials = trials[rng.random(len(trials)) > rng.choice([0, 0.25])]
    person, image = (trials[key].str.extract(r"(\d+)")[0].astype(int).to_numpy() for key in trials)

    def levels(words, codes, missing=0.0):
        return (
            pd.Series(np.array(words, object)[codes])
            .mask(rng.random(len(codes)) < missing)
            .astype("str")
        )

    task = rng.integers(2, size=len(trials))
    block = task ^ (rng.random(len(trials)) < 0.3)
    trials["task"] = levels(["free", "search"], task).array
    trials["block"] = levels(["early", "late"], block, rng.choice([0, 0.1])).array
    side, group = np.arange(images) % 2, rng.permutation(people) % rng.integers(2, 4)
    design = pd.DataFrame({"side": levels(["left", "right"], side)})
    if rng.random() < 0.5:
        design["advert"] = levels(list("abcdef"), np.arange(images) // 2)
    table = pd.DataFrame({"smoker": levels(["no", "yes", "once"], group, 0.15)})
    table["recall"] = pd.Series(rng.integers(20, size=people) + 3.0 * group).mask(
        rng.random(people) < 0.1
    )
    odds = (
        rng.normal(-1, 1) + rng.normal(0, 0.5, people)[person] + rng.normal(0, 0.4, images)[image]
    )
    odds += rng.choice([0, 1.5], 3) @ [task, side[image], group[person] == 1]
    design.index, table.index = (
        [f"{a}{n}{b}" for n in range(count)]
        for a, b, count in [("i", ".png", images), ("P", "", people)]
    )
    return study_of(folder, trials, 1 / (1 + np.exp(-odds)), rng, design, table)
