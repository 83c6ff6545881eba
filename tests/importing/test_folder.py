import numpy as np
import pandas as pd
import pytest
from PIL import Image

from heatdash.errors import HeatdashError
from heatdash.importing.folder import read_folder

GAZE = """participant,stimulus,task,x,y,pupil
007,a.png,find,1.5,2.5,3.1
7,a.png,find,5,6,3.2
007,a.png,find,3.5,,3.3
007,b.png,free,7,8,3.4
007,a.png,free,9,10,3.5
"""


@pytest.fixture
def folder(tmp_path, empty_home):
    def write(name="study", **tables):
        (tmp_path / name / "stimuli").mkdir(parents=True, exist_ok=True)
        for image in ("a.png", "b.png"):
            Image.new("RGB", (40, 30)).save(tmp_path / name / "stimuli" / image)
        for stem, content in ({"samples": GAZE} | tables).items():
            if content is not None:
                (tmp_path / name / f"{stem}.csv").write_text(content)
        return tmp_path / name

    return write


def test_viewings_are_trials_and_constant_columns_are_factors(folder):
    study = read_folder(folder())
    assert study.trials.to_numpy().tolist() == [
        ["007", "a.png", "1", "find"],
        ["7", "a.png", "1", "find"],
        ["007", "b.png", "2", "free"],
        ["007", "a.png", "3", "free"],
    ]
    assert list(study.samples.offsets) == [0, 2, 3, 4, 5]
    np.testing.assert_array_equal(study.samples.x, [1.5, np.nan, 5, 7, 9])
    assert (study.stimuli["a.png"].width, study.stimuli["a.png"].height) == (40, 30)


def test_tables_of_stimuli_participants_and_geometry(folder):
    study = read_folder(
        folder(
            stimuli="Stimulus;label;pixels per degree\nb.png;Lung;20,5\na.png;None;\n",
            participants="participant,age,gender\n7,41,F\n",
            geometry="screen_width_px,screen_width_mm,distance_mm\n1024,380,670\n",
        )
    )
    assert study.design.to_dict() == {"label": {"a.png": "None", "b.png": "Lung"}}
    assert study.participants.loc["7", "age"] == 41 and study.participants.loc["007"].isna().all()
    assert study.stimuli["a.png"].pixels_per_degree == pytest.approx(31.5, abs=0.05)
    assert study.stimuli["b.png"].pixels_per_degree == 20.5


def test_samples_and_fixations_share_their_trials(folder):
    study = read_folder(folder(fixations="participant,stimulus,x,y,duration_ms\n7,a.png,5,6,200\n"))
    assert list(study.fixations.offsets) == [0, 0, 1, 1, 1] and len(study.samples.x) == 5


@pytest.mark.parametrize(
    ("times", "expected"),
    [([40, 300, 20, 250], [40, 300, 20, 250]), ([40, 300, 900, 950], [0, 260, 0, 50])],
)
def test_only_a_clock_that_runs_on_is_reset(folder, times, expected):
    rows = "".join(f"1,{name}.png,1,1,{time}\n" for name, time in zip("aabb", times, strict=True))
    study = read_folder(folder(samples=None, fixations=f"participant,stimulus,x,y,time_ms\n{rows}"))
    assert list(study.fixations.time_ms) == expected


def test_names_stay_as_written_and_a_factor_may_be_called_session(folder):
    path = folder(samples="participant,stimulus,session,x,y\n1,set/c.png,pre,1,1\n1,A,post,2,2\n")
    (path / "stimuli/set").mkdir()
    for name in ("a.png", "c.png"):
        Image.new("RGB", (9, 9)).save(path / "stimuli/set" / name)
    study = read_folder(path)
    assert {name: image.width for name, image in study.stimuli.items()} == {"set/c.png": 9, "A": 40}
    assert study.trials["session"].tolist() == ["pre", "post"]


def test_what_a_folder_does_not_use_is_told(folder, caplog):
    typo = GAZE.replace("find,3.5", "fnid,3.5").replace("\n7,a.png", "\n007,a.png")
    study = read_folder(folder(samples=typo, survey="id,age\n7,1\n", samples_wave2=GAZE))
    assert study.notes[0].endswith("Not used: samples_wave2.csv, survey.csv")
    assert "row 4, column “task”: “fnid” differs from “find”" in study.notes[1]
    assert caplog.messages == list(study.notes)


def test_fingerprint_follows_content_and_records_follow_the_place(folder, empty_home):
    path = folder()
    files = set(path.rglob("*"))
    study, copy = read_folder(path), read_folder(folder("copy"))
    study.records.update("regions", lambda _: [1])
    assert set(path.rglob("*")) == files and study.records.folder.is_relative_to(empty_home)
    assert copy.fingerprint == study.fingerprint and copy.records.read("regions") is None
    Image.new("RGB", (41, 30)).save(path / "stimuli" / "b.png")
    changed = read_folder(path)
    assert changed.fingerprint != study.fingerprint and changed.records.read("regions") == [1]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"samples": None}, "no samples.csv or fixations.csv"),
        ({"samples": "participant,stimulus,x\n1,a.png,2\n"}, "samples.csv has no column “y”. Add"),
        ({"samples": "participant,stimulus,x,y\n"}, "no row with both x and y"),
        ({"samples": GAZE.replace("7,8", "7,eight")}, "samples.csv, row 5, column “y”: “eight”"),
        (
            {"samples": GAZE.replace("\n7,", "\n,")},
            "row 3, column “participant”: the cell is empty",
        ),
        ({"samples": GAZE.replace("b.png", "../samples.csv")}, "no image named “../samples.csv”"),
        (
            {"samples": GAZE.replace("pupil", "time_ms").replace("3.3", "1")},
            "runs back from 3.1 to 1",
        ),
        ({"samples": GAZE + "7,b.png,free,39"}, "samples.csv is cut short"),
        (
            {"samples": GAZE.replace("find,3.5", "Find,3.5").replace("\n7,a.png", "\n007,a.png")},
            "row 4, column “task”: “Find” differs from “find”",
        ),
        ({"stimuli": "stimulus,label\n"}, "stimuli.csv has a header but no rows"),
        ({"participants": "participant,age\n7,20\n07,30\n"}, "no row for participant “007”.*“07”"),
        ({"stimuli": "stimulus,task\na.png,other\n"}, "column “task” .* Rename"),
        (
            {"geometry": "screen_width_px,screen_width_mm,distance_mm\n1,0,1\n"},
            "geometry.csv needs",
        ),
    ],
)
def test_faults_name_the_place_and_the_remedy(folder, tables, message):
    with pytest.raises(HeatdashError, match=message):
        read_folder(folder(**tables))


@pytest.mark.parametrize(
    ("name", "table", "trials"),
    [("faces", "fixations", 1267), ("scenes", "fixations", 600), ("lund", "samples", 20)],
)
def test_real_studies_agree_with_pandas(shared, name, table, trials):
    study = read_folder(shared / "studies" / name)
    plain = pd.read_csv(shared / "studies" / name / f"{table}.csv")
    assert (len(study.participants), len(study.trials)) == (plain["participant"].nunique(), trials)
    np.testing.assert_allclose(getattr(study, table).x, plain["x"])
    assert study.trial_factors == (["response"] if name == "faces" else [])
