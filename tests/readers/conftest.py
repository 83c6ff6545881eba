import gzip
import json

import pytest

from tests.readers.samples import tabs


@pytest.fixture
def bids(tmp_path):
    folder = tmp_path / "set" / "sub-007" / "beh"
    folder.mkdir(parents=True)
    screen = {"ScreenResolution": [800, 600], "ScreenSize": [0.4, 0.3], "ScreenDistance": 0.6}
    columns = ["timestamp", "x_coordinate", "y_coordinate"]
    for name, content in {
        "task-look_physio.json": {"Columns": columns, "SamplingFrequency": 10},
        "task-look_events.json": {"StimulusPresentation": screen},
        "sub-007/beh/sub-007_task-look_recording-eye1_physio.json": {"RecordedEye": "right"},
        "sub-007/beh/sub-007_task-look_recording-eye2_physio.json": {"RecordedEye": "left"},
    }.items():
        (tmp_path / "set" / name).write_text(json.dumps(content))
    for eye in (1, 2):
        rows = "".join(f"{50 + n / 10}\t{'n/a' if n == 3 else 10 * eye}\t5\n" for n in range(4))
        name = f"sub-007_task-look_recording-eye{eye}_physio.tsv.gz"
        (folder / name).write_bytes(gzip.compress(rows.encode()))
    events = "onset|duration|trial_type|stim_file\n0.05|0.1|old|a.png\n0.25|n/a|new|b.png\n"
    (folder / "sub-007_task-look_events.tsv").write_text(tabs(events))
    return tmp_path / "set"
