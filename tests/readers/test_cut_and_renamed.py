"""A sound file that is cut, or whose columns are renamed, never gives other numbers in silence."""

import re

import numpy as np
import pytest

from heatdash.errors import HeatdashError
from heatdash.readers.exports import read_file
from heatdash.readers.summary import summarise
from tests.readers.samples import SAMPLES, Sample

_MIXED = "subject,image,x,y,duration\n" + "".join(
    f"4,1002.jpg,{x},{y},{duration}\n"
    for x, y, duration in [(392.4, 265.7, 246), (12, 8.25, 98), (7.5, 300, 924), (80, 41.5, 310)]
)
FILES = SAMPLES | {"fixations": Sample("mine.csv", _MIXED, "Table", (), "4")}


def numbers(recording):
    rows = recording.rows
    return {"x": rows.points.x, "y": rows.points.y, "time": rows.time_ms, "for": rows.duration_ms}


def agree(found, right):
    """Each row of gaze found is one of the right ones, in whatever both have."""
    names = [name for name in right if right[name] is not None and found[name] is not None]
    rows = [
        {repr(row) for row in np.transpose([one[n] for n in names])[np.isfinite(one["x"])].tolist()}
        for one in (found, right)
    ]
    return rows[0] <= rows[1]


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_at_any_byte_inside_a_row(name, tmp_path):
    sample, outcomes = FILES[name], set()
    content = sample.text.encode()
    right = numbers(read_file(sample.write(tmp_path)))
    for end in range(len(b"".join(content.splitlines(True)[:-4])) + 1, len(content)):
        if b"\n" in content[end - 1 : end + 1]:
            continue
        try:
            recording = read_file(sample.write(tmp_path, content[:end]))
        except HeatdashError:
            outcomes.add("refused")
            continue
        outcomes.add(recording.ending)
        lost = content[end:].split(b"\n")[0]
        assert recording.ending != "complete" or not re.search(rb"\w", lost), content[:end]
        is_asked = recording.ending == "doubtful" or "upside down" in "".join(recording.notes)
        assert is_asked or agree(numbers(recording), right), content[:end]
    assert "cut" in outcomes or name == "jspsych"


@pytest.mark.parametrize("rows", ["4,a.jpg,1,2,102", "4,a.jpg,1,2,20\n" * 3 + "4,a.jpg,1,2,20"])
def test_a_last_value_that_looks_like_those_before_it_is_still_asked_about(rows, tmp_path):
    recording = read_file(FILES["fixations"].write(tmp_path, f"{_MIXED}{rows}".encode()))
    assert recording.ending == "doubtful"


@pytest.mark.parametrize("name", [name for name, sample in SAMPLES.items() if sample.is_table])
def test_a_file_with_one_or_all_columns_renamed(name, tmp_path):
    sample = SAMPLES[name]
    sound = read_file(sample.write(tmp_path))
    lines = sample.text.split("\n")
    header = max(range(len(lines)), key=lambda number: (lines[number].count("\t"), -number))
    names = lines[header].split("\t")
    for renamed in [*([place] for place in range(len(names))), range(len(names))]:
        lines[header] = "\t".join(f"v{p}" if p in renamed else n for p, n in enumerate(names))
        try:
            recording = read_file(sample.write(tmp_path, "\n".join(lines).encode()))
        except HeatdashError:
            continue
        has_stand_in = recording.frame != sound.frame or list(renamed) == [1] * (
            name == "pupil core"
        )
        if recording.missing_columns or has_stand_in:  # media fractions; the video's clock
            continue
        found, right = numbers(recording), numbers(sound)
        is_told = summarise(recording)["notes"] != summarise(sound)["notes"]
        assert agree(found, right), lines[header]
        has_all = all(len(found[n]) == len(right[n]) for n in right if found[n] is not None)
        lacks = [n for n in right if found[n] is None and right[n] is not None]
        assert is_told or (has_all and not lacks), lines[header]
