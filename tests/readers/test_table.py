import numpy as np
import openpyxl
import pandas as pd
import pytest

from heatdash import progress
from heatdash.errors import HeatdashError
from heatdash.readers import text
from heatdash.readers.attributes import read_design, read_participants
from heatdash.readers.exports import read_file
from heatdash.readers.input_file import open_table
from tests.readers.samples import PARTICIPANTS
from tests.readers.saving import ANY_FILE, TABLES


def numbers(tmp_path, content, column="x"):
    (path := tmp_path / "t.csv").write_bytes(content.encode())
    return open_table(path, column).read(numbers=[column])[column].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,5|2,25", [1.5, 2.25]),
        ("1,234|0,5", [1.234, 0.5]),
        ("1.234|7.000|512.300", [1.234, 7, 512.3]),
        ("1.234|7|2.5", [1.234, 7, 2.5]),
        ("1.200|850|0.250", [1.2, 850, 0.25]),
        ("1.200|850|1300", [1.2, 850, 1300]),
        ("512.300|0|-1|-999|NA", [512.3, 0, -1, -999, np.nan]),
        ("|".join(["1.234", "7"] * 200 + ["2.5"]), [1.234, 7] * 200 + [2.5]),
        ("1.234,5|2.000", [1234.5, 2000]),
        ("1,234.5|2,000", [1234.5, 2000]),
        ("1\u00a0234,5|−3", [1234.5, -3]),
        (" 1e3 |+.5", [1000, 0.5]),
        ("n/a|#N/A|-|inf|2", [np.nan] * 4 + [2]),
    ],
)
def test_spellings_of_numbers(tmp_path, cells, expected):
    content = "x\tname\n" + "".join(f"{cell}\ta\n" for cell in cells.split("|"))
    np.testing.assert_array_equal(numbers(tmp_path, content), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\nx,y\n1,2\n\nabout 3,4\n", "t.csv, row 6, column “x”: “about 3” is not a number"),
        ("x\ty\n1,200\t3\n", "“1,200” may have a decimal mark or a mark between thousands"),
        ("x;y\n1.200;3,5\n", "“1.200” may have"),
        ("x\ty\n850\t3\n1.200\t4\n", "row 3, column “x”: “1.200” may have"),
        ("x,y\n 850 ,3\n 1.234 ,4\n", "“1.234” may have"),
        ("x,y\n850,3.5\n1.234,4\n1.200,4\n", "“1.200” may have"),
        ("x,y\n1,2\n1,5,2,5\n3,4\n", "row 3: there are more cells than column names"),
        ("x,y\n1,5,2,5\n1,5,2,5\n", "row 2: there are more cells"),
        ("x,x\n1,2\n", "two columns “x”"),
        ("who,x\na,1\nb,2\nTotal,3\n", "row 4: this looks like a total"),
    ],
)
def test_doubt_is_never_settled_silently(tmp_path, content, message):
    with pytest.raises(HeatdashError, match=message):
        numbers(tmp_path, content)


def test_three_decimals_beside_whole_numbers_where_the_file_shows_its_mark(tmp_path):
    assert numbers(tmp_path, "x,y\n1.234,0.5\n7,3\n") == [1.234, 7]
    book = openpyxl.Workbook()
    for cell in ("x", 1.234, 7, "NA"):
        book.active.append([cell])
    book.save(tmp_path / "t.xlsx")
    found = open_table(tmp_path / "t.xlsx").read(numbers=["x"])["x"]
    np.testing.assert_array_equal(found, [1.234, 7, np.nan])


def test_row_numbers_and_progress_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    content, shares = "x,y\n" + "1.5,2\n" * 5000, []
    with progress.listening(lambda share, activity: shares.append(share)):
        assert numbers(tmp_path, content + "x,y\n3,4\n") == [1.5] * 5000 + [3]
    assert len(shares) > 20 and shares == sorted(shares) and shares[-1] == 1
    with pytest.raises(HeatdashError, match="row 5002,"):
        numbers(tmp_path, content + "oops,2\n")


def test_parquet_keeps_names_as_text(tmp_path):
    frame = pd.DataFrame({"a": ["007", None], "b": [7.0, 8.0], "x": [1, 2], "c": [[1], [2]]})
    frame.astype({"a": "category"}).to_parquet(path := tmp_path / "t.bin")
    table = open_table(path)
    columns = table.read(labels=["a", "b"], numbers=["x"])
    assert table.columns == ("a", "b", "x") and table.sample[0] == [
        "007",
        "7",
        "1",
    ]
    assert (columns["a"][0], list(columns["b"]), list(columns["x"])) == ("007", ["7", "8"], [1, 2])


def test_rows_on_a_second_sheet_are_not_lost_silently(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("More")):
        sheet.append(["x", "y"])
        sheet.append([1, 2])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(HeatdashError, match="same columns on the sheets “Sheet” and “More”"):
        open_table(tmp_path / "t.xlsx").read(numbers=["x"])


def test_a_workbook_with_one_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(HeatdashError, match="spans more than"):
        open_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("way", [*ANY_FILE, *TABLES])
def test_design_and_participant_tables_however_saved(way, tmp_path):
    save, path = (ANY_FILE | TABLES)[way], tmp_path / "t.csv"
    path.write_bytes(save(PARTICIPANTS))
    expected = pd.DataFrame(
        {
            "town": ["Zürich", "Genève", None],
            "code": ["010", "020", "030"],
            "recall": [0.5, 12.25, np.nan],
            "use": ["None", "daily", "daily"],
        },
        index=pd.Index(["007", "7", "8"], name="participant"),
    )
    pd.testing.assert_frame_equal(read_participants(path).rename(columns=str.lower), expected)
    path.write_bytes(save(PARTICIPANTS.replace("Participant", "stimulus")))
    design = read_design(path).rename(columns=str.lower)
    assert design["recall"].tolist()[:2] == ["0.5", "12.25"] and design.index[0] == "007"


def test_dates_with_points_are_not_faulty_numbers(tmp_path):
    rows = "".join(f"{day};{day}.03.2024\n" for day in range(10, 25))
    (path := tmp_path / "t.csv").write_text(f"id;tested\n{rows}")
    assert read_participants(path).loc["10", "tested"] == "10.03.2024"


def test_free_answers_may_hold_line_breaks(tmp_path):
    (path := tmp_path / "t.csv").write_text('id,"what you\nsaw"\n1,"a pipe,\nand a label"\n2,no\n')
    assert read_participants(path)["what you saw"].tolist() == ["a pipe,\nand a label", "no"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,age\n1,20\n1,21\n", "“1” has two rows that differ"),
        ("id,age\n1,20\n,21\n", "row 3, column “id”: the name is missing"),
        ('id,note\n1,"open\n2,b\n', "quotation mark"),
        (
            "id,age\n" + "".join(f"{n},{20 + n}\n" for n in range(20)) + "x,2o\n",
            "“2o” is not a number",
        ),
        ("id\tincome\n1\t1,200\n", "decimal mark or a mark between thousands"),
        ("id,income\n1,850\n2,1.200\n", "decimal mark or a mark between thousands"),
        ("id,recall\n1,3\n2,#DIV/0!\n", "“#DIV/0!” is not a number"),
        ("name,age\na,1\n", "no column “participant”"),
    ],
)
def test_faults_in_a_participant_table(tmp_path, content, message):
    (path := tmp_path / "t.csv").write_text(content)
    with pytest.raises(HeatdashError, match=message):
        read_participants(path)


@pytest.mark.parametrize(
    ("header", "cells", "outcome"),
    [
        ("time", ("10 000", "10 008"), [10_000, 10_008]),
        ("time", ("1,010,000.5", "1,010,008.5"), [1_010_000.5, 1_010_008.5]),
        ("time", ("10.000", "10.008"), [10_000, 10_008]),
        ("time_ms", ("10.000", "10.008"), "125,000 samples a second.*marks between thousands"),
        ("time_ms", ("10 ms", "18 ms"), "“10 ms” is not a number"),
    ],
)
def test_times_are_read_rightly_or_refused(tmp_path, header, cells, outcome):
    rows = "".join(f"{cell}\t5\t6\n" for cell in cells)
    (path := tmp_path / "t.tsv").write_text(f"{header}\tx\ty\n{rows}")
    if isinstance(outcome, str):
        with pytest.raises(HeatdashError, match=outcome):
            read_file(path)
    else:
        np.testing.assert_allclose(read_file(path).rows.time_ms, outcome)
