"""From a BeGaze export to a stored study: python -m benchmarks.importing [TIMES ...]

The export holds the simulated study, 1.4 million samples, or that many times over with other
participants. Each import is a `heatdash import` of its own, so that start-up counts and the peak
memory is the command's.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.timing import empty_home, run_python, seconds, show
from heatdash.simulation import simulate_waterpipe
from heatdash.study import store
from heatdash.study.fixations import fixations_of
from heatdash.study.model import Study
from heatdash.study.quality import trial_quality

# The least that a script would do: no trials, no images, no checks.
PANDAS = """
import sys, pandas
pandas.read_csv(sys.argv[1], sep="\\t", na_values="-").to_parquet(sys.argv[2])
"""


def write_export(study: Study, path: Path, times: int) -> int:
    gaze = study.gaze
    assert gaze.time_ms is not None and gaze.event is not None
    trial = np.repeat(np.arange(len(study.trials)), np.diff(gaze.offsets))
    x, y = np.nan_to_num(gaze.x).round(1), np.nan_to_num(gaze.y).round(1)
    category = pa.array(["-", "Fixation", "Saccade", "Blink"]).take(gaze.event)

    def of_trial(values: pd.Series) -> pa.Array:
        return pa.array(values.astype("str").tolist()).take(trial)

    with path.open("wb") as file:
        for copy in range(times):
            columns = {
                "RecordingTime [ms]": (10_000.0 * trial + gaze.time_ms).round(3),
                "Trial": of_trial("Trial" + study.trials["trial"].astype("str")),
                "Stimulus": of_trial(study.trials["stimulus"]),
                "Participant": of_trial(study.trials["participant"].astype("str") + f"-{copy}"),
                "Category Group": pa.repeat("Eye", len(x)),
            }
            for eye, shift in (("Right", 1), ("Left", -1)):
                columns[f"Category {eye}"] = category
                columns[f"Pupil Diameter {eye} [mm]"] = np.full(len(x), 3.41)
                columns[f"Point of Regard {eye} X [px]"] = (x + shift * (x != 0)).round(1)
                columns[f"Point of Regard {eye} Y [px]"] = y
            if copy == 0:
                file.write("\t".join(columns).encode() + b"\n")
            options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
            csv.write_csv(pa.table(columns), file, options)
    return times * len(x)


def main() -> None:
    study = simulate_waterpipe()
    images = [stimulus.path for stimulus in study.stimuli.values()]
    screen = "{0.width}x{0.height}".format(next(iter(study.stimuli.values())))
    for times in [int(argument) for argument in sys.argv[1:]] or [1]:
        with empty_home() as home:
            export = home / "Raw Data.txt"
            rows = write_export(study, export, times)
            command = "-m", "heatdash", "import", export, *images, "--screen", screen
            ours = run_python(*command, "--name", "imported")
            peer = run_python("-c", PANDAS, export, home / "peer.parquet")
            size = export.stat().st_size / 1e6
            show(
                f"import {rows:,} BeGaze rows, {size:,.0f} MB",
                ours.seconds,
                {"pandas": peer.seconds},
            )
            show("  processor time", ours.processor_seconds, {"pandas": peer.processor_seconds})
            print(f"  peak memory {ours.peak_gb:.2f} GB; pandas {peer.peak_gb:.2f} GB")
            stored = store.load("imported")
            assert len(stored.gaze.x) == rows and all(s.path for s in stored.stimuli.values())
            unlabelled = replace(stored, fixations=None, samples=replace(stored.gaze, event=None))
            show("  open the study", seconds(lambda: store.load("imported"), 3))
            for name, work in (("find fixations", fixations_of), ("quality", trial_quality)):
                uncached = (replace(unlabelled, fingerprint=str(run)) for run in range(4))
                show(f"  {name}", seconds(lambda work=work, s=uncached: work(next(s)), 3))


if __name__ == "__main__":
    main()
