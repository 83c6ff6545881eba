"""What is unlike gaze is asked about, and what is left out is counted."""

import numpy as np
import pytest
from PIL import Image

import heatdash as hd
from heatdash.errors import HeatdashError
from heatdash.importing.settings import FILE_NAME, FOLDER_NAME, ONE_IMAGE
from heatdash.importing.summary import by_file, understood
from heatdash.study import exclusions, store
from tests.command_line import run
from tests.importing import exports
from tests.importing.exports import PLACES
from tests.importing.steps import SCREEN, imported, noticed, open_topics, reviewed
from tests.readers.saving import zipped

pytestmark = pytest.mark.usefixtures("empty_home")

LUNG, TEXT = PLACES


def table(path, header="subject,image,time,x,y", people=("a", "b"), row="{p},{i},{t},{x},{y}"):
    rows = [
        row.format(p=person, i=image, t=t, x=x, y=y)
        for person in people
        for _, image, samples in exports.trials(person)
        for t, x, y in samples
    ]
    return exports.write(path, [header, *rows])


def checks(folder, **answers):
    return [doubt.check for doubt in reviewed(folder, **SCREEN, **answers).open_doubts]


def cut(path, keep):
    """At so many characters of its last line but ten."""
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-10]) + lines[-10][:keep])
    return path


def test_sound_gaze_raises_no_doubt(files):
    table(files / "gaze.csv", people="abcd")
    assert checks(files) == []


def test_gaze_in_a_corner_is_asked_about_until_mended_or_confirmed(files):
    table(files / "gaze.csv", row="{p},{i},{t},0.{x},0.{y}")
    assert checks(files) == []
    pixels = {"mapping": {"unit": "px"}}
    assert checks(files, **pixels) == ["corner"]
    with pytest.raises(HeatdashError, match=r'one corner.*confirmed=\["corner"\]'):
        hd.import_study(files, "s", **SCREEN, **pixels)
    assert len(imported(files, **SCREEN, **pixels, confirmed=["corner"]).trials) == 4


def test_gaze_from_the_centre_is_asked_about(files):
    table(files / "gaze.csv", row="{p},{i},{t},-{x},{y}")
    assert checks(files) == ["outside"]
    exports.write(files / "gaze.csv", ["subject,x,y", *["a,-140,112"] * 5])
    gaze = imported(files, **SCREEN, mapping={"origin": "centre"}, stimulus_from=ONE_IMAGE).gaze
    assert (gaze.x[0], gaze.y[0]) == (500, 400)


def test_a_pile_at_one_value_is_asked_about_and_can_be_the_code_for_lost_gaze(files):
    lines = table(files / "gaze.csv").read_text().splitlines()
    lines[5::5] = [line.rsplit(",", 2)[0] + ",-7,-7" for line in lines[5::5]]
    exports.write(files / "gaze.csv", lines)
    assert "Is -7, -7 a place" in reviewed(files, **SCREEN).obstacle
    assert np.isnan(imported(files, **SCREEN, mapping={"lost": -7}).gaze.x).mean() == 0.2


def test_fixations_that_overlap_are_asked_about(files):
    rows = [f"a,a.png,{60 * n},{1000 * n},900,{400 + n},300" for n in range(5)]
    exports.write(files / "f.csv", ["subject,image,start,begin,duration,x,y", *rows])
    assert checks(files) == ["overlap"]
    assert checks(files, mapping={"time": "begin"}) == []


def test_people_in_a_column_of_an_unusual_name_are_not_taken_for_one(files):
    people = [f"p{n}" for n in range(15)]
    table(files / "gaze.csv", "observer,image,time,x,y", people)
    assert len(reviewed(files, **SCREEN).people) == 15
    table(files / "gaze.csv", "wer,image,time,x,y", people)
    assert open_topics(reviewed(files, **SCREEN)) == ["participant_from"]
    assert len(imported(files, **SCREEN, participant_from="wer").participants) == 15
    table(files / "more.csv", "wer,image,time,x,y", [f"q{n}" for n in range(15)])
    assert "each image 15 times" in reviewed(files, **SCREEN).obstacle


def test_files_of_one_name_in_several_folders_are_not_taken_for_one_person(files):
    for person in ("VP01", "VP02"):
        table(files / person / "gaze.csv", "image,time,x,y", [person], "{i},{t},{x},{y}")
    assert "Give --participant-from" in run("import", files, "--name", "s", "--screen", "1280x1024")
    assert reviewed(files, **SCREEN, participant_from=FOLDER_NAME).people == ["VP01", "VP02"]
    assert reviewed(files, **SCREEN, participant_from=FILE_NAME).obstacle is None


def test_a_recording_much_shorter_than_its_fellows_is_asked_about(files):
    for person in "abcd":
        path = exports.smi_samples(files / f"{person}.txt", person)
    exports.write(path, path.read_text().splitlines()[:60])
    review = reviewed(files)
    assert "d has 0.5 s where most have 2.0" in review.obstacle
    assert by_file(review)[0] == ("files/d.txt", 1, 1, 54)


def test_unknown_columns_of_gaze_are_asked_about_and_a_survey_is_not(files):
    table(files / "gaze.csv", "subject,image,time,GazeH,GazeV")
    exports.write(files / "survey.csv", ["subject,age,recall", "a,20,1", "b,30,2"])
    assert open_topics(reviewed(files)) == ["mapping"]
    study = imported(files, **SCREEN, mapping={"x": "GazeH", "y": "GazeV"})
    assert study.participants["age"].to_dict() == {"a": 20, "b": 30}
    assert noticed(
        reviewed(files, mapping={"x": "GazeH", "y": "GazeV"}), "participant is “subject”"
    )


def test_a_choice_of_columns_is_never_dropped_in_silence(files):
    exports.smi_samples(files / "p1.txt", "1")
    assert "No table of gaze has “mine”" in reviewed(files, mapping={"x": "mine"}).obstacle
    chosen = {"x": "R POR X [px]", "y": "R POR Y [px]"}
    assert imported(files, mapping=chosen).gaze.x[:50].mean() == pytest.approx(405, abs=1)


def test_chosen_columns_read_a_table_that_would_be_refused(files):
    header = "RECORDING_SESSION_LABEL,IA_LABEL,picture,h,v"
    exports.write(files / "report.csv", [header, "1,a,a.png,300,400"])
    assert noticed(reviewed(files), "without fixation positions")
    chosen = {"x": "h", "y": "v", "participant": "RECORDING_SESSION_LABEL"}
    assert imported(files, **SCREEN, mapping=chosen).gaze.y.tolist() == [400]


def test_messages_of_any_table_mark_trials(files):
    marks = {1: "show a.png", 3: "hide", 4: "show b.png", 7: "hide"}
    rows = [f"10:00:00.{n}00,{marks.get(n, '')},{100 * n},300" for n in range(9)]
    exports.write(files / "p.csv", ["time,marker,x,y", *rows])
    answers = {"start_message": "show *", "end_message": "hide", "stimulus_from": "(start message)"}
    study = imported(files, **SCREEN, **answers)
    assert study.trials["stimulus"].tolist() == ["a.png", "b.png"]
    assert study.gaze.x.tolist() == [100, 200, 400, 500, 600]
    assert study.gaze.time_ms.tolist() == [0, 100, 0, 100, 200]


@pytest.mark.parametrize("write", [exports.smi_samples, exports.tobii, None])
def test_a_cut_file_is_called_cut_and_the_complete_one_replaces_it(files, tmp_path, write):
    write = write or (lambda path, person: table(path, people=[person]))
    for person in "12":
        write(files / f"{person}.txt", person)
    whole = imported(files, "whole", **SCREEN)
    cut(files / "1.txt", 9)
    with pytest.raises(HeatdashError, match=r"Cut short.*files/1\.txt"):
        imported(files, **SCREEN)
    study = imported(files, **SCREEN, confirmed=["cut"])
    assert np.diff(study.gaze.offsets).tolist() == [100, 90, 100, 100]
    exclusions.exclude(study, "glare", trials=[1])
    later = write(tmp_path / "later/1.txt", "1")
    assert noticed(reviewed(later.parent, into="study"), "replaced") == [["1"]]
    mended = imported(later.parent, into="study")
    np.testing.assert_equal(vars(mended.gaze), vars(whole.gaze))
    assert mended.trials.equals(whole.trials)
    assert exclusions.excluded_trials(mended).tolist() == [0, 1, 0, 0]
    write(files / "complete 1.txt", "1")
    assert len(reviewed(files, **SCREEN).trials) == 4


def test_a_cut_asc_file_is_called_cut(files):
    cut(exports.eyelink(files / "p.asc"), 9)
    assert checks(files) == ["cut"]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.bmp"])
def test_a_cut_image_is_called_cut_and_the_complete_one_takes_its_place(files, tmp_path, name):
    exports.begaze(files / "raw.txt", ["1"], {name: PLACES[LUNG]})
    noise = np.random.default_rng(0).integers(0, 255, (64, 80, 3), np.uint8)
    Image.fromarray(noise).save(whole := tmp_path / name)
    (files / name).write_bytes(start := whole.read_bytes()[:2000])
    assert noticed(reviewed(files, **SCREEN), f"{name} is cut short")
    study = imported(files, **SCREEN)
    assert study.stimuli[name].path is None
    study = imported(whole, into="study", placement="stretch")
    study.stimuli[name].path.write_bytes(start)  # as an earlier release would have stored it
    assert list(reviewed(whole, into="study").images) == [name]


def test_every_row_left_out_is_counted_with_its_reason(files):
    exports.eyelink(files / "p.asc")
    review = reviewed(files, start_message="showing *", included={TEXT: False})
    assert understood(review)["Left out"] == (
        "20 samples while no image was shown; 40 samples between trials; "
        "100 samples on stimuli that are not imported"
    )
    exports.smi_samples(files / "p.asc", "1")
    assert understood(reviewed(files))["Left out"] == "2 rows of messages, events or other sensors"


def test_a_word_file_is_called_one(files):
    exports.smi_samples(files / "p.txt", "1")
    (files / "notes.docx").write_bytes(zipped({"[Content_Types].xml": "", "word/document.xml": ""}))
    assert noticed(reviewed(files), "notes.docx is a text document")


@pytest.mark.parametrize(
    ("people", "page"),
    [
        (["Иванов", "Петров"], "cp1251"),
        (["Łukasz", "Michał"], "cp1250"),
        (["田中", "佐藤"], "cp932"),
        (["Muñoz", "Hélène"], "cp1252"),
    ],
)
def test_names_in_a_code_page_are_read_and_shown_as_a_guess(files, people, page):
    path = table(files / "gaze.csv", people=people)
    path.write_bytes(path.read_text("utf-8").encode(page))
    (files / "survey.csv").write_bytes(
        f"subject,age\n{people[0]},20\n{people[1]},30\n".encode(page)
    )
    review = reviewed(files, **SCREEN)
    assert review.tables.participants["age"].to_dict() == dict(zip(people, (20, 30), strict=True))
    assert noticed(review, "spelling is a guess") == [people]
    other = reviewed(files, **SCREEN, encoding="cp1253")
    assert other.people == [name.encode(page).decode("cp1253", "replace") for name in people]
    assert not noticed(other, "spelling")


def test_a_saved_study_beside_other_files_is_the_study(files, tmp_path, capsys):
    imported(exports.smi_samples(tmp_path / "p.txt", "1"))
    notes = exports.write(files / "notes.txt", ["Second wave"])
    store.pack("study", packed := files / "study.heatdash")
    assert run("import", packed, notes, "--name", "a") == 0
    assert "Add them to it afterwards: notes.txt" in capsys.readouterr().out
    assert "notes.txt" in hd.import_study(files, "b").notices[0]
    assert {store.load(name).fingerprint for name in "ab"} == {store.load("study").fingerprint}
    exports.smi_samples(files / "p2.txt", "2")
    assert noticed(reviewed(files), "study.heatdash is a saved study")
