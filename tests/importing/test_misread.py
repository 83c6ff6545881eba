"""Small files that each carry one trait of a real export, against their right values."""

import shlex

import numpy as np
import pytest

from heatdash.study import store
from tests.command_line import run

pytestmark = pytest.mark.usefixtures("empty_home")

S, HD, N = "--screen 1024x768", "--screen 1920x1080", "--stimulus-from none"


def columns(x, y):
    return f"--column x={x} --column y={y}"


def facts(study):
    gaze = study.gaze
    seen = np.isfinite(gaze.x)
    trial = np.repeat(np.arange(len(study.trials)), np.diff(gaze.offsets))
    return {
        "people": len(study.participants),
        "trials": len(study.trials),
        "rows": len(seen),
        "valid": seen.sum(),
        "mean": [gaze.x[seen].mean(), gaze.y[seen].mean()],
        "mean y": gaze.y[seen].mean(),
        "x of trials": (np.bincount(trial[seen], gaze.x[seen]) / np.bincount(trial[seen])).tolist(),
        "images of trials": study.trials["stimulus"].tolist(),
        "images found": sum(bool(image.path) for image in study.stimuli.values()),
        "times": None if gaze.time_ms is None else gaze.time_ms.tolist(),
        "fixations": study.fixations and np.c_[study.fixations.x, study.fixations.y].tolist(),
    }


def near(*values):
    return pytest.approx(values if len(values) > 1 else values[0], abs=0.2)


EYETRIBE = f"{S} {N} {columns('avgx', 'avgy')}", {"trials": 2, "rows": 20, "valid": 20}
RIGHT = {
    "pygaze-tobii-lost-as-valid": (f"{HD} {N}", {"rows": 20, "valid": 10, "mean": [800, 400]}),
    "glasses-mapped-fixations": (
        f"{HD} {N}",
        {"rows": 2, "mean": [250, 150], "images of trials": ["shelf"]},
    ),
    "column-option-ignored": (f"{S} {columns('x_corrected', 'y_corrected')}", {"mean": [300, 100]}),
    "dataviewer-renamed-xy": (
        f"{S} {N} {columns('x', 'y')}",
        {"trials": 2, "rows": 4, "mean": [350, 200]},
    ),
    "dataviewer-subject-column": (S, {"people": 3, "trials": 6}),
    "asc-vars-before-start-no-trialid": (
        "",
        {"images of trials": ["a.png", "b.png", "c.png"], "x of trials": [200, 400, 600]},
    ),
    "asc-imgload-top-left": ("", {"mean": near(400, 300), "images found": 1}),
    "asc-imgload-late": ("", {"trials": 2, "rows": 5500}),
    "asc-samples-only": (f"--screen 1280x1024 {N}", {"rows": 20, "mean": [410, 300]}),
    "headerless-samples": (
        f"{S} {N} {columns(2, 3)} --column time=1 --column trial=4",
        {"trials": 2, "rows": 10, "mean": [600.5, 400.5]},
    ),
    "i2mc-start-is-sample-index": (
        f"{S} {columns('xpos', 'ypos')} --column stimulus=trial",
        {"times": [0, 1000, 2000, 3000]},
    ),
    "chosen-columns-fractions-as-pixels": (
        f"--screen 1000x1000 {N} {columns('LeftGazePoint2DX', 'LeftGazePoint2DY')}",
        {"mean": [250, 500], "times": near(*range(0, 160, 16))},
    ),
    "eyetribe-messages-as-loss": EYETRIBE,
    "stimulus-none-still-splits": EYETRIBE,
    "table-event-rows-as-samples": (
        f"{S} {N} {columns('left_x', 'left_y')}",
        {"rows": 10, "mean": [500, 400]},
    ),
    "imotions-date-timestamp": (HD, {"mean": [800, 400], "times": near(*range(0, 200, 20))}),
    "tobii-studio-media-position": ("", {"fixations": [[200, 300], [600, 300], [610, 340]]}),
    "bids-with-cardiac": ("", {"people": 2, "images found": 1}),
    "pupil-cloud-two-pictures": (
        "",
        {"images found": 2, "x of trials": near(*[100] * 3, *[700] * 3)},
    ),
    "pupil-cloud-png-and-blinks": (
        "",
        {"images found": 1, "rows": 1200, "valid": 960, "mean y": near(200)},
    ),
    "gorilla-task-builder-2": ("", {"people": 1, "rows": 60, "images found": 1}),
}


@pytest.mark.parametrize("name", RIGHT)
def test_reads_to_its_right_value(shared, name):
    options, right = RIGHT[name]
    assert (
        run("import", shared / "exports/misread" / name, "--name", "s", *shlex.split(options)) == 0
    )
    found = facts(store.load("s"))
    assert {fact: found[fact] for fact in right} == right


def test_every_file_is_tried(shared):
    assert {path.parent.name for path in (shared / "exports/misread").glob("*/*")} == set(RIGHT)


def test_a_table_without_a_header_is_asked_about(shared):
    folder = shared / "exports/misread/headerless-samples"
    told = run("import", folder, "--name", "s", *shlex.split(f"{S} {N}"))
    assert "Which column holds what?" in told and "“Column 2” (600.5, 600.5)" in told
