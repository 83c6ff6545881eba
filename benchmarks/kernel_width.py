"""Does the default kernel predict people who had no part in choosing it?

Each fifth of the people is taken out of the study's files in turn. The rest are opened as a study
of their own, and their average maps predict the gaze of those taken out.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import map_coordinates

import heatdash as hd
from benchmarks.displays import write_displays
from benchmarks.timing import SHARED, empty_home

KERNELS = {"Default": "auto", "Silverman": "silverman", "1°": "fixed"}


def bits_of_new_people(folder: Path, folds: int = 5) -> pd.DataFrame:
    """A row for each person and image: bits over an even spread, under each of `KERNELS`."""
    (file,) = (path for path in folder.iterdir() if path.stem in ("samples", "fixations"))
    gaze = pd.read_csv(file, dtype={"participant": str})
    fold_of_row, rows = gaze["participant"].factorize()[0] % folds, []
    for fold in range(folds):
        with tempfile.TemporaryDirectory() as rest:
            shutil.copytree(folder / "stimuli", Path(rest, "stimuli"))
            gaze[fold_of_row != fold].to_csv(Path(rest, file.name), index=False)
            study = hd.open_study(Path(rest))
            shown = study.table["stimulus"].to_numpy()
            maps = {
                name: study.with_settings(bandwidth=rule).maps for name, rule in KERNELS.items()
            }
            images = study.study.stimuli
        for (person, name), own in gaze[fold_of_row == fold].groupby(["participant", "stimulus"]):
            size = images[name].height, images[name].width
            bits = {key: _bits(its[shown == name].mean(0), own, size) for key, its in maps.items()}
            rows.append({"participant": person, **bits})
    return pd.DataFrame(rows).set_index("participant")


def _bits(density: np.ndarray, gaze: pd.DataFrame, size: tuple[int, int]) -> float:
    gaze = gaze[gaze["y"].between(0, size[0]) & gaze["x"].between(0, size[1])]
    cells = gaze[["y", "x"]].to_numpy() / size * density.shape - 0.5
    heights = map_coordinates(np.sqrt(density), cells.T, mode="reflect") ** 2
    return float(np.average(np.log2(0.99 * heights + 0.01), weights=gaze.get("duration_ms")))


def main() -> None:
    with empty_home() as home:
        folders = [write_displays(home / "simulated-displays", 75, 12, samples=True)]
        folders += [SHARED / "studies" / name for name in ("scenes", "lund")]
        for folder in folders:
            bits = bits_of_new_people(folder)
            gains = bits.rsub(bits["Default"], axis=0).groupby("participant").mean().sem()
            cells = [f"{name} {bits[name].mean():.3f} (± {gains[name]:.3f})" for name in KERNELS]
            print(f"{folder.name:<20} {hd.open_study(folder).smoothing().best:g} px  ", *cells)
        print("In brackets: the standard error, over people, of the gap to the default.")


if __name__ == "__main__":
    main()
