import gzip
import zipfile

import pytest
from PIL import Image

from heatdash.errors import HeatdashError
from heatdash.readers import archives
from heatdash.readers.exports import read_file
from heatdash.readers.gather import gather
from heatdash.readers.images import image_size
from tests.readers.samples import SAMPLES, labels, xs
from tests.readers.saving import png, workbook, zipped


def gathered(tmp_path, members):
    (tmp_path / "study.zip").write_bytes(zipped(members))
    return gather([tmp_path / "study.zip"], tmp_path / "scratch")


def test_a_zip_is_sorted_into_exports_images_and_tables(tmp_path):
    found = gathered(
        tmp_path,
        {
            "gaze/p Events.txt": SAMPLES["smi events"].text,
            "gaze/p Samples.txt": SAMPLES["smi samples"].text,
            "gaze/q.asc.gz": gzip.compress(SAMPLES["asc"].text.encode()),
            "gaze/q.edf": b"SR_RESEARCH\0",
            "more.zip": zipped({"café.png": png()}),
            "design.xlsx": workbook("stimulus\tlabel\na\tb"),
            "__MACOSX/._design.xlsx": b"\0",
            ".DS_Store": b"\0",
            "talk.pdf": b"%PDF-1.4",
        },
    )
    assert [(e.name, e.format) for e in found.exports] == [
        ("study/gaze/p Samples.txt", "SMI samples"),
        ("study/gaze/q.asc.gz", "EyeLink ASC"),
    ]
    assert [image.name for image in found.images] == ["study/more/café.png"]
    assert [table.name for table in found.tables] == ["study/design.xlsx"]
    assert [refused.name for refused in found.refused] == ["study/gaze/q.edf", "study/talk.pdf"]
    smi, eyelink = (export.read() for export in found.exports)
    assert len(smi.samples) == 3 and xs(smi.fixations) == [10.5, 20.5]
    assert labels(smi.fixations, "stimulus") == [None, "café.png"]
    assert labels(eyelink.samples, "participant")[0] == "q"


def test_pupil_participants_are_named_by_their_folders(tmp_path):
    pupil = SAMPLES["pupil core"]
    folders = ("ann/000/exports/001/surfaces", "bo/exports/000/surfaces")
    found = gathered(tmp_path, {f"{folder}/{pupil.name}": pupil.text for folder in folders})
    assert [labels(e.read().rows, "participant")[0] for e in found.exports] == ["ann/000", "bo"]


def _link():
    member = zipfile.ZipInfo("link")
    member.external_attr = 0o120777 << 16
    return member


@pytest.mark.parametrize(
    "name",
    [
        "../out.csv",
        "a/../../out.csv",
        "/out.csv",
        r"..\out.csv",
        "C:/out.csv",
        "a/" * 40 + "b",
        _link(),
    ],
)
def test_entries_that_leave_the_archive_are_refused_before_anything_is_written(tmp_path, name):
    found = gathered(tmp_path, {"fine.csv": "a,b\n1,2", name: "x"})
    assert "leads outside" in found.refused[0].reason
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["study.zip"]


def test_archives_that_unpack_to_too_much(tmp_path):
    zeros = b"0,0\n" * (20 << 20)
    for members in ({"a.csv": zeros}, {"in.zip": zipped({"a.csv": zeros})}):
        assert "unpacks to more than" in gathered(tmp_path, members).refused[0].reason
    assert not list(tmp_path.rglob("a.csv"))
    (tmp_path / "a.gz").write_bytes(
        gzip.compress(b"x,y,note\n" + (b"1,1," + b"a" * 5000 + b"\n") * 20_000)
    )
    with pytest.raises(HeatdashError, match="unpacks to more than"):
        read_file(tmp_path / "a.gz")


def test_archives_too_deep_too_many_or_damaged(tmp_path, monkeypatch):
    nested = {"b.zip": zipped({"c.zip": zipped({"a.csv": "a,b\n1,2"})})}
    assert "inside two other archives" in gathered(tmp_path, nested).refused[0].reason
    (tmp_path / "cut.zip").write_bytes(zipped(nested)[:60])
    assert "damaged" in gather([tmp_path / "cut.zip"], tmp_path / "scratch").refused[0].reason
    monkeypatch.setattr(archives, "MAX_FILES", 2)
    assert "over 2 files" in gathered(tmp_path, dict.fromkeys("abc", "")).refused[0].reason


@pytest.mark.parametrize("side", [10_000, 100_000])
def test_oversized_images_are_refused_from_their_header(tmp_path, side):
    assert "megapixels" in gathered(tmp_path, {"a.png": png(side, side)}).refused[0].reason


def test_image_size_follows_the_camera_and_refuses_other_content(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 30)).save(path := tmp_path / "a.jpg", exif=exif)
    assert image_size(path) == (30, 40)
    path.write_text("<svg/>")
    with pytest.raises(HeatdashError, match="not an image"):
        image_size(path)
