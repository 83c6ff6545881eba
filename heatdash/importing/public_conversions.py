"""From the MATLAB files of the public studies to plain study folders."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.readers import images

_WATERPIPE_SCREEN = (1280, 1024)
_WATERPIPE_RATE_HZ = 120
_WATERPIPE_COLUMNS = {
    "Participant": "participant",
    "Stimulus": "stimulus",
    "PointofRegardRightXpx": "x",
    "PointofRegardRightYpx": "y",
}


def write_folder(name: str, fetched: Path, folder: Path) -> None:
    convert = {"faces": _faces, "scenes": _scenes, "waterpipe-2023": _waterpipe}[name]
    for stem, table in convert(fetched, folder / "stimuli").items():
        table.to_parquet(folder / f"{stem}.parquet", index=False)


def _faces(fetched: Path, stimuli: Path) -> dict[str, pd.DataFrame]:
    from scipy.io import loadmat

    shutil.copyfile(fetched / "ave_face120.png", stimuli / "face.png")
    data = loadmat(fetched / "jov_data.mat")
    fixations = pd.DataFrame(
        [
            (person + 1, f"{response[0]}{trial}", "face.png", response, x, y)
            for response in ("correct", "wrong")
            for person in range(data["data_correct"].size)
            for trial, points in enumerate(data[f"data_{response}"].flat[person].flat, 1)
            for x, y in points.astype(float)
        ],
        columns=["participant", "trial", "stimulus", "response", "x", "y"],
    )
    trials = fixations.drop_duplicates(["participant", "trial"])
    accuracy = (trials["response"] == "correct").groupby(trials["participant"]).mean().round(3)
    return {"fixations": fixations, "participants": accuracy.reset_index(name="accuracy")}


def _scenes(fetched: Path, stimuli: Path) -> dict[str, pd.DataFrame]:
    from scipy.io import loadmat

    for picture in fetched.glob("*.jpg"):
        shutil.copyfile(picture, stimuli / picture.name)
    columns = ("fix_x", "fix_y", "fix_duration")
    rows = [
        (person, scene["img"], *map(float, fixation))
        for scene in loadmat(fetched / "fixations.mat", simplify_cells=True)["fixations"]
        if (stimuli / scene["img"]).exists()
        for person, looks in enumerate(scene["subjects"], 1)
        for fixation in zip(*(np.atleast_1d(looks[name]) for name in columns), strict=True)
    ]
    return {
        "fixations": pd.DataFrame(
            rows, columns=["participant", "stimulus", "x", "y", "duration_ms"]
        )
    }


def _waterpipe(fetched: Path, stimuli: Path) -> dict[str, pd.DataFrame]:
    """Only the images that the paper analyses are fetched; gaze on the others is left out."""
    from PIL import Image

    names = sorted(picture.name for picture in fetched.glob("*.jpg"))
    for name in names:
        images.image_size(fetched / name)
        with Image.open(fetched / name) as photograph:  # as people saw it: filling the screen
            photograph.draft("RGB", _WATERPIPE_SCREEN)
            shown = photograph.convert("RGB").resize(_WATERPIPE_SCREEN, Image.Resampling.LANCZOS)
            shown.save(stimuli / name, quality=95, subsampling=0)
    table = _raw_table(fetched / "RawData.mat")
    samples = pd.DataFrame({key: _as_text(table[key]) for key in ("participant", "stimulus")})
    points = table[["x", "y"]].astype(object).apply(pd.to_numeric, errors="coerce").astype(float)
    samples[["x", "y"]] = points.where((points.fillna(0) != 0).all(axis="columns"), axis="index")
    samples = samples[samples["stimulus"].isin(names) & samples["participant"].notna()]
    viewing = samples.groupby(["participant", "stimulus"], sort=False)
    samples = samples.assign(trial=1, time_ms=viewing.cumcount() * 1000 / _WATERPIPE_RATE_HZ)
    design = pd.DataFrame(
        [(name, *name.split("_")[:3]) for name in names],
        columns=["stimulus", "pipe", "label", "placement"],
    )
    return {"samples": samples, "stimuli": design}


def _raw_table(path: Path) -> pd.DataFrame:
    from matio import load_from_mat

    for table in load_from_mat(str(path)).values():
        if isinstance(table, pd.DataFrame) and set(_WATERPIPE_COLUMNS) <= set(table.columns):
            return table[list(_WATERPIPE_COLUMNS)].rename(columns=_WATERPIPE_COLUMNS)
    raise HeatdashError(
        f"{path.name} has no table with the columns {', '.join(_WATERPIPE_COLUMNS)} that can be "
        f"read here. Save it from MATLAB with writetable, and import that file. It is at {path}."
    )


def _as_text(column: pd.Series) -> pd.Series:
    """MATLAB keeps names as categories, strings, numbers or cells of characters."""
    if column.dtype == object:
        column = column.map(lambda cell: next(iter(np.ravel(cell)), None))
    names = column.astype("category")
    texts = [f"{name:g}" if isinstance(name, float) else str(name) for name in names.cat.categories]
    return pd.Series(np.array([*texts, None], object)[names.cat.codes], column.index, dtype="str")
