"""What the simulator knows and a researcher would not, as tables to check analyses against."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.simulation import planted
from heatdash.simulation.design import TRIAL_MS
from heatdash.simulation.people import Habits
from heatdash.simulation.scanpaths import LABEL, TARGETS, Scanpaths
from heatdash.simulation.tracker import Tracking


@dataclass(frozen=True, eq=False)
class Truth:
    """Where people really looked, free of the tracker's error and gaps.

    Attributes
    ----------
    participants
        Indexed as the study's: `style`, `label_share` of all viewing time, and the tracker's
        `offset_x_degrees`, `offset_y_degrees`, `noise_degrees` and `dropout_share`.
    trials
        Indexed as the study's: `label_ms`, and `first_label_ms` (NaN if they never looked).
    looks
        A row for each saccade with the fixation after it: `trial_row`, `start_ms`, `end_ms`, `x`,
        `y`, and `target` (a part of the pipe, "warning label", "centre" or "away").
    """

    participants: pd.DataFrame
    trials: pd.DataFrame
    looks: pd.DataFrame


def tabulate_truth(
    names: pd.Index, habits: Habits, tracking: Tracking, scanpaths: Scanpaths
) -> Truth:
    shown = scanpaths.start_ms < TRIAL_MS
    looks = pd.DataFrame(
        {
            "trial_row": np.nonzero(shown)[0],
            "start_ms": scanpaths.start_ms[shown],
            "end_ms": scanpaths.end_ms[shown],
            "x": scanpaths.position[shown, 0],
            "y": scanpaths.position[shown, 1],
            "target": pd.Categorical.from_codes(scanpaths.target[shown], TARGETS),
        }
    )
    on_label = shown & (scanpaths.target == LABEL)
    label_ms = np.sum(scanpaths.end_ms - scanpaths.start_ms, axis=1, where=on_label)
    first_ms = np.fmin.reduce(np.where(on_label, scanpaths.start_ms, np.nan), axis=1)
    participants = pd.DataFrame(
        {
            "style": pd.Categorical.from_codes(habits.style, planted.STYLES),
            "label_share": label_ms.reshape(len(names), -1).mean(axis=1) / TRIAL_MS,
            "offset_x_degrees": tracking.offset_degrees[:, 0],
            "offset_y_degrees": tracking.offset_degrees[:, 1],
            "noise_degrees": tracking.noise_degrees,
            "dropout_share": tracking.dropout_share,
        },
        index=names,
    )
    trials = pd.DataFrame({"label_ms": label_ms, "first_label_ms": first_ms})
    return Truth(participants, trials, looks)
