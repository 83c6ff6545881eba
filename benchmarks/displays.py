"""Simulated gaze on cluttered displays, as a plain study folder of any size."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

SIZE = (1024, 768)
_OBJECTS, _SCATTER_PX, _SAMPLES_A_FIXATION = 14, 16, 15


def write_displays(
    folder: Path,
    people: int,
    images: int,
    *,
    fixations: int = 12,
    samples: bool = False,
    effect: float = 0.3,
    seed: int = 0,
) -> Path:
    """Everyone sees every display, and looks at its objects by their appeal.

    The first object is always at the top left. By `effect`, it appeals more to group B, to older
    people, on the displays of kind "bold", and in the task "search", which is counterbalanced.
    """
    rng = np.random.default_rng(seed)
    places = rng.uniform(0.06, 0.94, (images, _OBJECTS, 2)) * SIZE
    places[:, 0] = 200, 150
    person, image = np.indices((people, images)).reshape(2, -1)
    age, searching = rng.integers(18, 70, people), (person // 2 + image // 2) % 2
    appeal = rng.normal(0, 0.6, (images, _OBJECTS))[image]
    appeal[:, 0] += effect * (person % 2 + image % 2 + searching + (age[person] - 44) / 26)
    appeal[:, 0] += rng.normal(0, 0.3, people)[person]
    chances = np.exp(appeal).cumsum(axis=1)
    drawn = rng.random((len(person), fixations, 1)) * chances[:, None, -1:]
    xy = places[image[:, None], (drawn > chances[:, None]).sum(axis=2)]
    xy += rng.normal(0, _SCATTER_PX, xy.shape) + rng.normal(0, 6, (people, 1, 2))[person]
    if samples:
        xy = xy.repeat(_SAMPLES_A_FIXATION, axis=1)
        xy += rng.normal(0, 3, xy.shape)
    trial, step = np.indices(xy.shape[:2]).reshape(2, -1)
    names = np.array([f"P{number:04}" for number in range(people)])
    files = np.array([f"display-{number:04}.png" for number in range(images)])
    gaze = pd.DataFrame(
        {
            "participant": names[person[trial]],
            "stimulus": files[image[trial]],
            "task": np.array(["browse", "search"])[searching[trial]],
            "time_ms": step * (20 if samples else 300),
            "x": xy[..., 0].ravel().round(1),
            "y": xy[..., 1].ravel().round(1),
        }
    )
    if not samples:
        gaze["duration_ms"] = rng.integers(120, 280, len(gaze))

    (folder / "stimuli").mkdir(parents=True)
    gaze.to_csv(folder / ("samples.csv" if samples else "fixations.csv"), index=False)
    blank = Image.new("1", SIZE, 1)
    for file in files:
        blank.save(folder / "stimuli" / file)
    kinds = {"stimulus": files, "kind": np.resize(["plain", "bold"], images)}
    attributes = {
        "participant": names,
        "group": np.resize(["A", "B"], people),
        "site": np.resize(["east", "east", "west", "west", "north", "north"], people),
        "age": age,
    }
    pd.DataFrame(kinds).to_csv(folder / "stimuli.csv", index=False)
    pd.DataFrame(attributes).to_csv(folder / "participants.csv", index=False)
    return folder
