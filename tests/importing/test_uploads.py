import os
from io import BytesIO

import pytest

from heatdash.errors import HeatdashError
from heatdash.importing import uploads
from heatdash.importing.settings import ImportSettings
from heatdash.importing.uploads import Upload
from heatdash.study import store
from tests.importing import exports
from tests.importing.steps import drop


@pytest.fixture
def upload(empty_home):
    return Upload.begin()


def test_pieces_join_and_one_sent_twice_counts_once(upload):
    upload.expect(1, 6)
    for offset, piece in [(0, b"ab"), (2, b"cd"), (2, b"cd"), (4, b"ef")]:
        upload.write("lab/p1.txt", offset, BytesIO(piece))
    assert upload.entries() == []
    upload.finish_drop()
    assert (upload.entries()[0] / "p1.txt").read_bytes() == b"abcdef"


def test_a_drop_with_a_gap_or_a_missing_end_or_a_surplus_is_refused(upload):
    upload.expect(1, 6)
    upload.write("a", 0, BytesIO(b"ab"))
    with pytest.raises(HeatdashError, match="lost on the way"):
        upload.write("a", 4, BytesIO(b"ef"))
    with pytest.raises(HeatdashError, match="did not arrive"):
        upload.finish_drop()
    with pytest.raises(HeatdashError, match="changed while"):
        upload.write("a", 2, BytesIO(b"cdefg"))


def test_cancelling_a_drop_keeps_the_earlier_ones(upload):
    drop(upload, "a", b"1")
    upload.expect(1, 2)
    upload.write("b", 0, BytesIO(b"2"))
    upload.abandon_drop()
    with pytest.raises(HeatdashError, match="cancelled"):
        upload.write("b", 1, BytesIO(b"2"))
    assert [entry.name for entry in upload.entries()] == ["a"]
    assert drop(upload, "a", b"newer") == ["a"]


@pytest.mark.parametrize(
    "name", ["", "../a", "a/../../b", "/a", "a//b", ".", "a/" * 30 + "b", "é" * 200]
)
def test_a_name_cannot_leave_the_upload(upload, name):
    with pytest.raises(HeatdashError, match="cannot be a file’s name"):
        drop(upload, name, b"1")


def test_too_much_is_refused_before_it_is_sent(upload):
    with pytest.raises(HeatdashError, match="20 GB"):
        upload.expect(1, 21 * 10**9)


def test_an_id_names_only_an_upload(upload):
    with pytest.raises(HeatdashError, match="gone"):
        Upload("..").entries()


def test_a_forgotten_upload_is_erased(upload):
    os.utime(upload.folder, (0, 0))
    Upload.begin()
    assert not upload.exists


def test_an_export_is_read_once_and_erased_when_saved(upload, tmp_path):
    drop(upload, "p1.txt", exports.smi_samples(tmp_path / "p1.txt", "1").read_bytes())
    first = uploads.read(upload, upload.version, ImportSettings().reading, frozenset())
    rows = uploads.inputs_in(first).gaze[0].held
    written = rows.stat().st_mtime_ns
    drop(
        upload,
        "Pipe1_lung.png",
        next(exports.write_images(tmp_path).glob("*lung.png")).read_bytes(),
    )
    second = uploads.read(upload, upload.version, ImportSettings().reading, frozenset())
    assert (uploads.inputs_in(second).gaze[0].held, rows.stat().st_mtime_ns) == (
        rows,
        written,
    )
    study = store.load(uploads.save(upload, second, "{}", "study", add=False))
    assert study.stimuli["Pipe1_lung.png"].path.exists()
    assert len(study.gaze.x) == 200
    assert not upload.exists
