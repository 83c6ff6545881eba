"""Small studies on images of any shape and number."""

import numpy as np
import pandas as pd
from PIL import Image

from tests.plain_study import write_study

SHAPES = {"wide": (1600, 900), "upright": (600, 900), "tall": (1280, 12000)}
PEOPLE = [f"P{number:02}" for number in range(1, 15)]


def image_name(number):
    return f"advert_{number + 1:03}.png"


def shaped(folder, shape, images):
    """Images of coloured squares. People scatter more from one image to the next, in tens."""
    size, random = np.array(SHAPES[shape]), np.random.default_rng(0)
    looks = []
    for image in range(images):
        spots = np.array([[0.3, 0.2], [0.7, 0.5], [0.4, 0.8]]) * size
        for place, person in enumerate(PEOPLE):
            own = spots + random.normal(0, 1 + 12 * (image % 10), spots.shape)
            points = own[[0, 1, 2, place % 2] * 2] + random.normal(0, 15, (8, 2))
            x, y = points.clip(1, size - 1).T
            keys = {"participant": person, "stimulus": image_name(image)}
            looks.append(pd.DataFrame(keys | {"x": x, "y": y, "duration_ms": 200}))
    people = {
        "participant": PEOPLE,
        "group": ["smoker", "non-smoker"] * 7,
        "site": [f"Clinic number {place // 2 + 1}" for place in range(14)],
    }
    write_study(folder, pd.concat(looks), "fixations", people)
    squares = Image.fromarray(random.integers(40, 255, (6, 6, 3), np.uint8))
    first, *others = sorted((folder / "stimuli").iterdir())
    squares.resize(SHAPES[shape], Image.Resampling.NEAREST).save(first)
    for path in others:
        path.write_bytes(first.read_bytes())
    return folder
