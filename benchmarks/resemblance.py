"""The simulated study beside the real one, by every measure that the authors' results allow."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

import heatdash as hd
from benchmarks.timing import SHARED, empty_home
from heatdash.core.arrays import Floats
from heatdash.core.density import PointSets, rule_bandwidths
from heatdash.simulation import simulate_waterpipe
from heatdash.study.model import Event, Study

PERCENTILES = (5, 25, 50, 75, 95)
SEEDS = range(1, 21)
GRID = 10_000  # so fine that its floor lifts no bandwidth, as none of the authors' was lifted


def fixation_samples(study: Study) -> list[Floats]:
    """Each trial's fixation samples that fell on the image, in the unit square."""
    gaze, image = study.gaze, next(iter(study.stimuli.values()))
    points = np.column_stack([gaze.x / image.width, gaze.y / image.height])
    usable = (gaze.event == Event.FIXATION) & ((points >= 0) & (points <= 1)).all(axis=1)
    return [points[rows][usable[rows]] for rows in map(gaze.rows, study.trials.index)]


def describe_simulated(study: Study) -> dict[str, Floats]:
    points = fixation_samples(study)
    sets = PointSets(np.concatenate(points).T, np.cumsum([0, *map(len, points)]))

    def matrices() -> Iterator[tuple[Floats, pd.Series]]:
        for _, trials in study.trials.join(study.design, on="stimulus").groupby(["pipe", "label"]):
            maps = hd.heat_maps([points[row] for row in trials.index])
            yield hd.distance_matrix(maps), trials["placement"]

    return _describe(rule_bandwidths(sets, "silverman", GRID), matrices())


def describe_real() -> dict[str, Floats]:
    folder = SHARED / "reference/waterpipe"
    frames = (pd.read_csv(path, index_col=0) for path in sorted(folder.glob("Pipe*.csv.gz")))
    matrices = ((frame.to_numpy(), frame.index.str.split("_").str[2]) for frame in frames)
    return _describe(pd.read_csv(folder / "bandwidths.csv")[["bw_x", "bw_y"]].to_numpy(), matrices)


def _describe(
    bandwidths: Floats, matrices: Iterable[tuple[Floats, pd.Series]]
) -> dict[str, Floats]:
    """All values of each measure. A matrix holds one pipe and label, in the three placements."""
    variances, within, between, explained, agreement = [], [], [], [], []
    for distances, placements in matrices:
        group = pd.factorize(placements)[0]
        blocks = [distances[np.ix_(group == level, group == level)] for level in range(3)]
        variances += [hd.karcher_variance(block) for block in blocks]
        same = group[:, None] == group
        within += distances[np.triu(same, 1)].tolist()
        between += distances[np.triu(~same)].tolist()
        residual = sum((block**2).sum() / len(block) for block in blocks)
        explained.append(1 - residual / ((distances**2).sum() / len(distances)))
        agreement.append(hd.agreement(hd.cluster(distances, 3).labels, group).adjusted_rand)
    return {
        "bandwidth in x": bandwidths[:, 0],
        "bandwidth in y": bandwidths[:, 1],
        "Karcher variance": np.array(variances),
        "distance, same placement": np.array(within),
        "distance, other placement": np.array(between),
        "R² of placement": np.array(explained),
        "adjusted Rand of k-means": np.array(agreement),
    }


def main() -> None:
    with empty_home():
        studies = {"simulated": describe_simulated(simulate_waterpipe())}
        others = [describe_simulated(simulate_waterpipe(seed=seed)) for seed in SEEDS]
    if SHARED.is_dir():
        studies["real"] = describe_real()
    table = {
        (measure, name): np.percentile(measures[measure], (0, *PERCENTILES, 100))
        for measure in studies["simulated"]
        for name, measures in studies.items()
    }
    percentiles = ["least", *(f"{percentile}%" for percentile in PERCENTILES), "most"]
    print(pd.DataFrame(table, index=percentiles).T.to_string(float_format="{:.4f}".format))
    medians = pd.DataFrame(others).map(np.median)
    print(f"\nMedians of {len(SEEDS)} other seeds")
    print(medians.agg(["min", "median", "max"]).T.to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    main()
