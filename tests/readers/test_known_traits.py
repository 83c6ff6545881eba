"""Traits of real files that have broken other tools, each in a small file of our own."""

import pytest

from heatdash.errors import HeatdashError
from heatdash.readers.exports import read_file
from tests.readers.samples import (
    SMI_EVENTS_HEADER,
    SMI_HEADER,
    asc,
    block,
    labels,
    read,
    tabs,
    xs,
)

ONE = "100|10.0|11.0|900.0|..."


def test_empty_date_and_head_target_announced_but_absent(tmp_path):
    recording = read(tmp_path, "p.asc", asc(block(100, ONE, extra="HTARGET\t")))
    assert xs(recording.samples) == [10]


def test_first_block_has_only_lost_samples(tmp_path):
    practice = block(100, "100|.|.|0.0|...", "102|.|.|0.0|...")
    rows = read(tmp_path, "p.asc", asc(practice, block(2000, "2000|10.0|11.0|900.0|..."))).samples
    assert xs(rows) == [None, None, 10]
    assert labels(rows, "trial") == ["1", "1", "2"]


def test_short_block_then_one_that_opens_with_loss(tmp_path):
    later = block(
        2000,
        "2000|.|.|0.0|.|.|0.0|.....",
        "2002|20.0|2.0|9.0|30.0|3.0|9.0|.....",
        eyes="LEFT RIGHT",
    )
    assert xs(read(tmp_path, "p.asc", asc(block(100, ONE), later)).samples) == [10, None, 25]


def test_message_that_is_not_ascii(tmp_path):
    path = tmp_path / "p.asc"
    content = asc(block(100, "MSG|100 \ufeffgrüß", "MSG|101 BAD", ONE)).encode()
    path.write_bytes(content.replace(b"BAD", b"tecnolog\xeda \x81"))
    assert list(read_file(path).messages["text"])[1:] == ["\ufeffgrüß", "tecnología \ufffd"]


def test_head_referenced_events_are_not_taken_for_pixels(tmp_path):
    fixation = "EFIX R   100|300|202|-2400.0|1800.0|10.0|11.0|900"
    recording = read(tmp_path, "p.asc", asc(block(100, ONE, fixation, events="HREF")))
    assert recording.fixations is None and xs(recording.samples) == [10]
    assert "Head-referenced" in recording.notes[0]
    with pytest.raises(HeatdashError, match=r"head-referenced.*edf2asc"):
        read(tmp_path, "p.asc", asc(block(100, ONE, fixation, events="HREF", samples="HREF")))


@pytest.mark.parametrize(
    ("messages", "screen"),
    [
        ("MSG\t1 GAZE_COORDS 0.00 0.00 1920.00 1080.00\n", (1920, 1080)),
        ("MSG\t1 DISPLAY_COORDS = 0 0 639 479\n", (640, 480)),
        ("MSG\t1 GAZE_COORDS 0 0 799 599\nMSG\t2 DISPLAY_COORDS 0 0 639 479\n", (800, 600)),
        ("", None),
    ],
)
def test_either_message_of_the_screen_size_can_be_missing(tmp_path, messages, screen):
    recording = read(tmp_path, "p.asc", asc(block(100, ONE), screen=messages))
    assert recording.screen_px == screen
    assert ("screen" in recording.not_stated) == (screen is None)


def test_tracked_eye_changes(tmp_path):
    left = block(2000, "2000|20.0|2.0|9.0|...", "EFIX L 2000|2100|100|20.0|2.0|9", eyes="LEFT")
    recording = read(
        tmp_path, "p.asc", asc(block(100, ONE, "EFIX R 100|200|100|10.0|11.0|9"), left)
    )
    assert (
        xs(recording.samples.of_eye("both")) == xs(recording.fixations.of_eye("both")) == [10, 20]
    )
    assert xs(recording.samples.of_eye("left")) == [None, 20]


def test_samples_line_prevails_over_the_recording_configuration(tmp_path):
    with_resolution = block(100, "100|10.0|11.0|900.0|42.9|47.4|...", extra="RES\t")
    both_started = with_resolution.replace("START\t100 \tRIGHT", "START\t100 \tLEFT\tRIGHT")
    rows = read(tmp_path, "p.asc", asc("MSG\t99 RECCFG CR 500 2 1 LR\n", both_started)).samples
    assert list(rows.eyes) == ["right"] and xs(rows) == [10]


def test_one_eye_returns_from_a_blink_first(tmp_path):
    lines = (
        "100|.|.|0.0|.|.|0.0|.....",
        "102|.|.|0.0|30.0|3.0|9.0|.....",
        "104|20.0|2.0|9.0|30.0|3.0|9.0|.....",
    )
    rows = read(tmp_path, "p.asc", asc(block(100, *lines, eyes="LEFT RIGHT"))).samples
    assert xs(rows) == [None, 30, 25]


def test_remote_mode_with_an_input_column(tmp_path):
    line = "100|10.0|11.0|900.0|127.0|... |-5420.0|3467.0|765.0 ....F............"
    assert xs(read(tmp_path, "p.asc", asc(block(100, line, extra="HTARGET\tINPUT\t"))).samples) == [
        10
    ]


def test_free_text_markers_and_repeated_timestamps(tmp_path):
    lines = (
        ONE,
        "100|12.0|11.0|900.0|...",
        "MSG|101 go, now",
        "MSG|110 -4 shown",
        "MSG|120 21",
        "MSG|130 3 4",
    )
    recording = read(tmp_path, "p.asc", asc(block(100, *lines), screen=""))
    assert xs(recording.samples) == [10, 12]
    assert recording.messages[["time_ms", "text"]].to_numpy().tolist() == [
        [101, "go, now"],
        [114, "shown"],
        [120, "21"],
        [130, "3 4"],
    ]


def test_trials_need_no_companion_log(tmp_path):
    recording = read(tmp_path, "p.asc", asc(block(100, ONE), block(2000, "2000|20.0|2.0|9.0|...")))
    assert labels(recording.samples, "trial") == ["1", "2"]
    assert "stimulus" in recording.not_stated


def test_numeric_messages_in_smi_samples_and_events(tmp_path):
    samples = SMI_HEADER + "1000|MSG|1|# Message: 9999\n2000|SMP|1|10.0|1.0|10.0|1.0|-1\n"
    events = (
        SMI_EVENTS_HEADER
        + "UserEvent|1|1|1000|# Message: 9999\nFixation R|1|1|2000|9000|7000|10|1|4\n"
    )
    for content, kind in ((tabs(samples), "samples"), (events.replace("|", " " * 8), "fixations")):
        recording = read(tmp_path, "p.txt", content)
        assert (recording.kind, xs(recording.rows)) == (kind, [10])
        assert list(recording.messages["text"]) == ["9999"]


@pytest.mark.parametrize(
    ("header", "step"),
    [
        ("Recording timestamp|Gaze point X|Gaze point Y", 8000),
        ("Recording timestamp|Gaze point X|Gaze point Y", 8),
        ("Recording timestamp [ms]|Gaze point X [DACS px]|Gaze point Y [DACS px]", 8),
        ("Recording timestamp [μs]|Gaze point X [DACS px]|Gaze point Y [DACS px]", 8000),
    ],
)
def test_pro_lab_headers_and_units_of_time(tmp_path, header, step):
    recording = read(
        tmp_path, "p.tsv", tabs(header + "".join(f"\n{n * step}|5|6" for n in range(3)))
    )
    assert list(recording.samples.time_ms) == [0, 8, 16]
    assert (recording.format, recording.rate_hz) == ("Tobii Pro Lab", 125)


def test_pro_lab_needs_one_time_column_and_names_what_is_missing(tmp_path):
    content = tabs("Computer timestamp [ms]|Gaze point X|Gaze point Y\n1|5|6")
    assert xs(read(tmp_path, "p.tsv", content).samples) == [5]
    with pytest.raises(HeatdashError, match="no column “Gaze point Y"):
        read(tmp_path, "p.tsv", tabs("Recording timestamp|Sensor|Gaze point X\n1|Eye Tracker|5"))


def test_continuous_sample_report_keeps_the_messages_to_split_by(tmp_path):
    content = """
RECORDING_SESSION_LABEL|TRIAL_INDEX|TIMESTAMP|RIGHT_GAZE_X|RIGHT_GAZE_Y|SAMPLE_MESSAGE
p|1|10|5.5|6|onset
p|1|12|5.5|6|.
p|1|14|5.5|6|onset
"""
    recording = read(tmp_path, "p.xls", tabs(content))
    assert len(recording.samples) == 3 and list(recording.messages["time_ms"]) == [10, 14]
    assert set(recording.messages["session"]) == set(recording.samples.labels["session"])


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("gaze_timestamp,world_index,confidence,norm_pos_x,norm_pos_y\n1,1,1,0.5,0.5", "Surface"),
        ("recording id,timestamp [ns],gaze x [px],gaze y [px]\nr,1,5,6", "Marker Mapper"),
    ],
)
def test_scene_camera_positions_are_not_taken_for_the_screen(tmp_path, content, remedy):
    with pytest.raises(HeatdashError, match=f"scene camera.*{remedy}"):
        read(tmp_path, "gaze.csv", content)
