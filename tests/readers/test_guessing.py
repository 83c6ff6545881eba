"""Tables of no known format, and formats that must not be claimed."""

import numpy as np
import pytest

from heatdash.errors import HeatdashError
from heatdash.readers.exports import read_file
from heatdash.readers.mapping import ColumnMapping
from heatdash.readers.summary import summarise
from tests.readers.samples import SAMPLES, asc, block, labels, read, tabs, xs
from tests.readers.saving import workbook


@pytest.mark.parametrize(
    "stamps",
    [
        ("2024-02-01T23:59:59.9900000+01:00", "2024-02-02T00:00:00.0060000+01:00"),
        ("2024-02-01 12:59:59.990", "2024-02-01 13:00:00.006"),
        ("01.02.2024 23:59:59,99", "02.02.2024 00:00:00,006"),
        ("2/1/2024 11:59:59.990 AM", "2/1/2024 12:00:00.006 PM"),
        ("1 Feb 2024 12:59:59.990 pm", "1 Feb 2024 1:00:00.006 pm"),
        ("20240201_235959990", "20240202_000000006"),
        ("45323.41666666667", "45323.41666685185"),
        ("9:59:59:990", "10:00:00:006"),
    ],
)
def test_dates_are_times_however_spelled(tmp_path, stamps):
    rows = "".join(f"{stamp}\t5\t6\n" for stamp in stamps)
    time = read(tmp_path, "t.tsv", f"timestamp\tx\ty\n{rows}").rows.time_ms
    assert np.diff(time) == pytest.approx([16], abs=0.01)


def test_a_cell_that_is_no_time_is_named(tmp_path):
    with pytest.raises(HeatdashError, match="row 4, column “time”: “noon” is not a time"):
        read(tmp_path, "t.csv", "time,x,y\n10:00:00.1,1,2\n10:00:00.2,1,2\nnoon,1,2\n")


@pytest.mark.parametrize("save", [str.encode, workbook, lambda t: t.replace("\t", "   ").encode()])
def test_a_table_without_a_header_keeps_its_first_row(tmp_path, save):
    (path := tmp_path / "t").write_bytes(save("0\t10.5\t6\n4\t20.5\t7\n8\t30.5\t7\n"))
    recording = read_file(path, mapping=ColumnMapping(x=2, y=3, time=1))
    assert (xs(recording.rows), recording.guessed["header"]) == ([10.5, 20.5, 30.5], False)
    numbered = read_file(path, mapping=ColumnMapping(x=2, y=3, header=True))
    assert xs(numbered.rows) == [20.5, 30.5]


def test_rows_of_gaze_lost_codes_and_validity_are_guessed_and_told(tmp_path):
    rows = ["sample,0,Valid,5,6", "sample,2,Invalid,5,6", "sample,4,Valid,-1,-1", "blink,5,,7,8"]
    content = "\n".join(["type,t,validity,x,y", *rows, "sample,6,Valid,-32768,-32768\n"])
    recording = read(tmp_path, "t.csv", content)
    assert xs(recording.rows) == [5, None, None, None]
    told = summarise(recording)["notes"][-1]
    assert "only rows of “sample”" in told and "-1, -1 is lost" in told and "“validity”" in told
    chosen = ColumnMapping(row_type=None, valid=None, lost=None)
    assert xs(read(tmp_path, "t.csv", content, mapping=chosen).rows) == [5, 5, -1, 7, None]


def test_a_script_with_the_column_names_of_tobii_studio_is_not_taken_for_it(tmp_path):
    header = "TimeStamp|GazePointXLeft|GazePointYLeft|ValidityLeft|GazePointX|GazePointY"
    recording = read(tmp_path, "t.tsv", tabs(f"{header}\n0|5|6|1|5|6\n8|-1|-1|0|-1|-1\n"))
    assert (recording.format, xs(recording.rows)) == ("Table", [5, None])


def test_chosen_columns_prevail_and_the_format_gives_the_rest(tmp_path):
    chosen = ColumnMapping(x="Gaze point X [MCS norm]", y="Gaze point Y [MCS norm]", frame="image")
    recording = read_file(SAMPLES["pro lab"].write(tmp_path), mapping=chosen)
    assert (recording.format, recording.unit) == ("Tobii Pro Lab", "normalised")
    assert xs(recording.samples) == [0.1, 0.2, None]
    assert xs(recording.fixations) == [pytest.approx(0.15)]


def test_a_chosen_column_of_times_leaves_the_formats_durations_as_they_are(tmp_path):
    header = "RECORDING_SESSION_LABEL|CURRENT_FIX_X|CURRENT_FIX_Y|CURRENT_FIX_DURATION|clock"
    content = tabs(f"{header}\n1|5|6|200|0.25\n1|5|6|300|0.75\n")
    rows = read(tmp_path, "t.xls", content, mapping=ColumnMapping(time="clock")).rows
    assert (rows.time_ms.tolist(), rows.duration_ms.tolist()) == ([250, 750], [200, 300])


@pytest.mark.parametrize("is_ahead", [True, False])
def test_variables_belong_to_their_trial_whether_written_before_or_after(tmp_path, is_ahead):
    parts = ["MSG\t2 var subject 7\n"]
    for start, image in ((1000, "a.png"), (3000, "b.png")):
        variable = f"MSG\t{start + (-10 if is_ahead else 910)} var picture {image}\n"
        recorded = block(start, f"{start}|5.0|6.0|900.0|...")
        parts += [variable, recorded] if is_ahead else [recorded, variable]
    assert labels(read(tmp_path, "p.asc", asc(*parts)).rows, "stimulus") == ["a.png", "b.png"]


def test_gorilla_pixels_are_turned_over_only_where_they_grow_upwards(tmp_path):
    upwards = SAMPLES["gorilla 2"].text.replace("0.8", "0.95")
    assert read(tmp_path, "t.csv", upwards).rows.points.y.tolist() == [301.25, 291.25]


def test_glasses_fixations_that_were_never_mapped_are_refused(tmp_path):
    header = "Recording timestamp|Sensor|Eye movement type index|Fixation point X|Fixation point Y"
    with pytest.raises(HeatdashError, match="scene camera"):
        read(tmp_path, "t.tsv", tabs(f"{header}\n0|Eye Tracker|1|9|5\n5|Gyroscope|1|9|5\n"))
