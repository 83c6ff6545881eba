import json

from tests.command_line import printed, run
from tests.readers.samples import SAMPLES


def test_json(tmp_path, capsys):
    out = printed(capsys, "inspect", SAMPLES["smi samples"].write(tmp_path), "--json")
    summary = json.loads(out)
    assert (summary["format"], summary["kind"]) == ("SMI samples", "samples")
    assert (summary["valid_rows"], summary["mean_xy"]) == (2, [15.5, 15.75])
    assert summary["not_stated"] == ["rectangle", "eye"]


def test_a_folder_lists_what_is_read_and_what_is_left_out(tmp_path, capsys):
    SAMPLES["asc"].write(tmp_path, SAMPLES["asc"].text.replace("café", "\x1b[2J").encode())
    (tmp_path / "p.edf").write_bytes(b"SR_RESEARCH\0")
    out = printed(capsys, "inspect", tmp_path)
    assert "2 of 3 samples usable" in out and "Left out: p.edf" in out
    assert "\x1b" not in out


def test_a_refusal_is_the_exit_message(tmp_path):
    (tmp_path / "p.edf").write_bytes(b"SR_RESEARCH\0")
    assert "edf2asc" in run("inspect", tmp_path / "p.edf", "--json")
    assert "There is no file" in run("inspect", tmp_path / "absent")
