import pytest

import heatdash as hd
from tests.importing import exports

pytestmark = pytest.mark.usefixtures("empty_home")

ROWS = [["Subject", "score", "group"], ["007", "1.5", "é"], ["7", "2.25", "b"]]


@pytest.fixture
def files(tmp_path):
    exports.begaze(tmp_path / "files/raw.txt", ["007", "7"])
    return exports.write_images(tmp_path / "files")


def test_import_then_exclude_and_undo(files):
    with pytest.raises(hd.HeatdashError, match="Give screen_px"):
        hd.import_study(files, "pipes")
    study = hd.open_study(hd.import_study(files, "pipes", screen_px=(1280, 1024)).name)
    assert study.quality().table["rate_hz"].tolist() == [100] * 4
    assert study.quality("precision_px").figure().data
    assert set(study.fixations()["participant"]) == {"007", "7"}
    exclusion = study.exclude("asleep", participants="007")
    assert study.selection.table["participant"].tolist() == ["7", "7"]
    study.undo_exclusion(exclusion)
    assert len(study.selection.table) == 4
    assert study.exclusions()["undone"].notna().tolist() == [True, True]


def joined(rows, separator=","):
    return "\n".join(separator.join(row) for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        joined(ROWS).encode(),
        joined(ROWS, ";").replace(".", ",").encode("cp1252"),
        joined(ROWS, "\t").replace("Subject", "SUBJECT").encode("utf-16"),
        joined([["Survey, wave 1"], [], ROWS[0], [], ROWS[1], [""] * 3, ROWS[2]], ";").encode(),
        joined([row[::-1] for row in ROWS]).replace("Subject", "code").encode(),
    ],
    ids=["clean", "continental", "utf-16", "title and empty rows", "unusual key, last"],
)
def test_a_participant_table_is_recognised_however_it_was_saved(files, content):
    (files / "people.csv").write_bytes(content)
    done = hd.import_study(files, "pipes", screen_px=(1280, 1024))
    assert done.notices == []
    assert hd.open_study("pipes").study.participants.to_dict("index") == {
        "007": {"score": 1.5, "group": "é"},
        "7": {"score": 2.25, "group": "b"},
    }


def test_tables_of_gaze_are_the_callers_to_change():
    study = hd.open_study()
    for table_of in (study.fixations, lambda: study.trial_gaze(0).table):
        mine, before = table_of(), table_of()["x"].iloc[0]
        mine.loc[mine.index[0], "x"] = -123
        assert table_of()["x"].iloc[0] == before != -123
