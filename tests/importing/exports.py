"""Small exports in the vendors' formats, with gaze planted at known places on the screen.

The screen is 1280×1024. Every trial lasts a second at 100 Hz: half on one place, half on another.
"""

import numpy as np
from PIL import Image

PLACES = {"Pipe1_lung.png": [(400, 300), (800, 600)], "Pipe2_text.png": [(640, 512), (900, 400)]}


def write_images(folder, size=(1280, 1024), names=PLACES):
    folder.mkdir(parents=True, exist_ok=True)
    for shade, name in enumerate(names):
        (folder / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", size, (200, 90 * shade % 255, 120)).save(folder / name)
    return folder


def trials(person, places=PLACES):
    """Number, image, and rows of milliseconds, x and y. The noise differs between people."""
    random = np.random.default_rng(list(person.encode()))
    for number, (image, targets) in enumerate(places.items(), 1):
        points = np.repeat(targets, 50, axis=0) + random.integers(-3, 4, (100, 2))
        yield number, image, [(5000 * number + 10 * i, *point) for i, point in enumerate(points)]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def tabbed(*cells):
    return "\t".join(map(str, cells))


def begaze(path, people, places=PLACES):
    """Says neither the screen's size nor where the image sat."""
    lines = [
        tabbed(
            *("RecordingTime [ms]", "Trial", "Stimulus", "Participant", "Email", "Task"),
            *("Category Group", "Category Right"),
            *("Point of Regard Right X [px]", "Point of Regard Right Y [px]"),
        )
    ]
    for person in people:
        for number, image, rows in trials(person, places):
            labels = f"Trial00{number}", image, person, f"{person}@example.org", f"task {number}"
            lines += [tabbed(t, *labels, "Eye", "Fixation", x, y) for t, x, y in rows]
    return write(path, lines)


def smi_samples(path, person):
    """Says the screen's size. The left eye looks 10 px to the left of the right one."""
    lines = ["## [iView]", f"## Subject:\t{person}", "## Sample Rate:\t100"]
    lines += ["## Calibration Area:\t1280\t1024"]
    eyes = (f"{eye} POR {axis} [px]" for eye in "LR" for axis in "XY")
    lines += [tabbed("Time", "Type", "Trial", *eyes)]
    for _, image, rows in trials(person):
        lines += [tabbed(1000 * rows[0][0] - 1, "MSG", 1, f"# Message: {image}")]
        lines += [tabbed(1000 * t, "SMP", 1, x - 5, y, x + 5, y) for t, x, y in rows]
    return write(path, lines)


def tobii(path, person, rectangle=(240, 212, 800, 600)):
    """Says where the image sat."""
    lines = [
        tabbed(
            *("Recording timestamp [ms]", "Sensor", "Participant name", "Recording name"),
            *("Recording resolution height", "Recording resolution width"),
            *("Gaze point X [DACS px]", "Gaze point Y [DACS px]"),
            *("Presented Stimulus name", "Presented Media name"),
            *("Presented Media position X [DACS px]", "Presented Media position Y [DACS px]"),
            *("Presented Media width [px]", "Presented Media height [px]"),
        )
    ]
    for _, image, rows in trials(person):
        who, what = (person, f"Recording {person}", 1024, 1280), (image[:-4], image, *rectangle)
        lines += [tabbed(t, "Eye Tracker", *who, x, y, *what) for t, x, y in rows]
    return write(path, lines)


def eyelink(path, names_images=True):
    """Each block opens with 200 ms on a cross at (10, 10), and closes with 100 ms there."""
    lines = ["** CONVERTED FROM test.edf", "MSG\t1 DISPLAY_COORDS 0 0 1279 1023"]
    for number, image, rows in trials(path.stem):
        onset = rows[0][0]
        lines += [
            f"MSG\t{onset - 210} TRIALID {number}",
            f"START\t{onset - 200} \tRIGHT\tSAMPLES\tEVENTS",
        ]
        lines += [
            f"{kind}\tGAZE\tRIGHT\tRATE\t 100.00\tTRACKING\tCR\tFILTER\t2"
            for kind in ("EVENTS", "SAMPLES")
        ]
        lines += [tabbed(t, 10.0, 10.0, 900.0, "...") for t in range(onset - 200, onset, 10)]
        lines += [f"MSG\t{onset} showing {image if not names_images else 'image'}"]
        lines += [tabbed(t, f"{x}.0", f"{y}.0", 900.0, "...") for t, x, y in rows]
        for half, (x, y) in enumerate(PLACES[image]):
            start = onset + 500 * half - 50 * (1 - half)
            end = onset + 500 * half + 490
            lines += [tabbed(f"EFIX R   {start}", end, end - start + 10, x, y, 900)]
        lines += [f"MSG\t{onset + 1000} blank_screen"]
        lines += [
            tabbed(t, 10.0, 10.0, 900.0, "...") for t in range(onset + 1000, onset + 1100, 10)
        ]
        lines += [f"END\t{onset + 1100} \tSAMPLES\tEVENTS"]
        if names_images:
            lines += [f"MSG\t{onset + 1110} !V TRIAL_VAR image {image}"]
    return write(path, lines)
