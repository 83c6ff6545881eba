"""Corrections of an imported study of 1.4 million binocular rows: python -m benchmarks.correcting

Each time covers checking the correction, saving it, and opening the corrected study. They are made
one on top of another, so the last one applies them all.
"""

import time

import numpy as np

import heatdash as hd
from benchmarks.importing import write_export
from benchmarks.timing import empty_home
from heatdash.simulation import simulate_waterpipe
from heatdash.study.splicing import take_trials


def main() -> None:
    simulated = simulate_waterpipe()
    image = next(iter(simulated.stimuli.values()))
    with empty_home() as home:
        rows = write_export(simulated, home / "Raw Data.txt", 1)
        first = np.flatnonzero(simulated.trials["participant"] == "P01")
        write_export(take_trials(simulated, first), home / "again.txt", 1)
        files = [home / "Raw Data.txt", *(one.path for one in simulated.stimuli.values())]
        hd.import_study(files, "large", screen_px=(1920, 1080), placement="fit")
        study = hd.open_study("large")
        trials = study.study.trials[["participant", "stimulus"]]
        trials.assign(fear=trials.index % 7).to_csv(home / "ratings.csv", index=False)
        corrections = {
            "the screen": lambda: study.correct_screen(screen_px=(image.width, image.height)),
            "the geometry": lambda: study.correct_screen(screen_width_cm=34, distance_cm=60),
            "the eye": lambda: study.use_eye("left"),
            "one person's eye": lambda: study.use_eye("right", participants="P02-0"),
            "an image": lambda: study.replace_image(image.name, image.path),
            "a factor": lambda: study.factor_from_name("label", "image", separator="-", part=2),
            "levels": lambda: study.rename_levels("label", {"lung": "picture", "mouth": "picture"}),
            "scores of trials": lambda: study.add_trial_scores(home / "ratings.csv"),
            "a shift": lambda: study.shift_gaze("P03-0", 10, 5),
            "drift from a cross": lambda: study.correct_drift(per="trial"),
            "the fixations": lambda: study.use_fixations(velocity_deg_s=40),
            "a recording": lambda: study.replace_recording("P01-0", home / "again.txt"),
        }
        print(f"{rows:,} rows")
        for name, correct in corrections.items():
            began, processor = time.perf_counter(), time.process_time()
            correct()
            assert not any(one.problem for one in study.study.corrections)
            wall, used = time.perf_counter() - began, time.process_time() - processor
            print(f"  {name:20} {wall:5.2f} s; processor {used:5.2f} s")


if __name__ == "__main__":
    main()
