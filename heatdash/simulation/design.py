"""The 36 images: their factors, where the label sits, and what else draws the gaze."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatdash import paths
from heatdash.study.model import Stimulus

FOLDER = paths.DATA / "waterpipe"
TRIAL_MS = 5000.0
PARTS = ("head", "stem", "bowl", "hose")
LABEL_REGION = "warning label"

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class Landmarks:
    """The spots of a pipe that draw the gaze. Every pipe has the same ones, in its own places."""

    part: NDArray[np.intp]  # (landmarks,), indices of `PARTS`
    centre: NDArray[np.float64]  # (images, landmarks, 2)
    spread: NDArray[np.float64]  # (images, landmarks, 2), standard deviations in pixels
    pull: NDArray[np.float64]  # (images, landmarks), nil where the label hides the spot


@dataclass(frozen=True)
class Design:
    """The design file, which the artwork and the simulator both follow."""

    content: dict[str, Any]
    factors: pd.DataFrame  # indexed by stimulus: pipe, label, placement

    @property
    def size(self) -> tuple[int, int]:
        return self.content["width"], self.content["height"]

    @property
    def pixels_per_degree(self) -> float:
        return self.content["pixels_per_degree"]

    def image_path(self, stimulus: str) -> Path:
        return FOLDER / f"{stimulus}.webp"

    def label_box(self, pipe: str, placement: str) -> Box:
        x, y = self.content["pipes"][pipe]["label_centres"][placement]
        width, height = self.content["label_size"]
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2

    def label_boxes(self) -> NDArray[np.float64]:
        """A `Box` for each image."""
        pairs = zip(self.factors["pipe"], self.factors["placement"], strict=True)
        return np.array([self.label_box(pipe, placement) for pipe, placement in pairs])

    def stimuli(self) -> dict[str, Stimulus]:
        return {
            name: Stimulus(name, *self.size, self.image_path(name), self.pixels_per_degree)
            for name in self.factors.index
        }

    def regions(self) -> dict[str, list[dict[str, Any]]]:
        """The label and the pipe's main parts on each image, as the "regions" record."""
        images = zip(self.factors.index, self.factors["pipe"], self.label_boxes(), strict=True)
        return {
            name: [
                {"name": LABEL_REGION, "shape": "rectangle", "points": box.reshape(2, 2).tolist()},
                *self.content["pipes"][pipe]["regions"],
            ]
            for name, pipe, box in images
        }

    def landmarks(self) -> Landmarks:
        spots = [self.content["pipes"][pipe]["landmarks"] for pipe in self.factors["pipe"]]
        centre, spread, pull = (
            np.array([[spot[key] for spot in image] for image in spots], dtype=float)
            for key in ("centre", "spread", "pull")
        )
        boxes = self.label_boxes()[:, None]
        hidden = ((boxes[..., :2] <= centre) & (centre <= boxes[..., 2:])).all(axis=-1)
        part = np.array([PARTS.index(spot["part"]) for spot in spots[0]])
        return Landmarks(part, centre, spread, np.where(hidden, 0.0, pull))


def load_design() -> Design:
    content = json.loads((FOLDER / "design.json").read_bytes())
    levels = {
        "pipe": list(content["pipes"]),
        "label": content["labels"],
        "placement": content["placements"],
    }
    images = list(product(*levels.values()))
    names = pd.Index(["-".join(image).lower() for image in images], name="stimulus")
    factors = pd.DataFrame(images, index=names, columns=list(levels))
    ordered = {name: pd.CategoricalDtype(order, ordered=True) for name, order in levels.items()}
    return Design(content, factors.astype(ordered))
