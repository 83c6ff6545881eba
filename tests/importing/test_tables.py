"""Factors, attributes and regions that come with an import."""

import json

import pytest

from heatdash.importing import factors
from heatdash.importing.history import ExistingStudy
from heatdash.importing.preview import preview
from heatdash.study import regions, store
from tests.command_line import run
from tests.importing import exports
from tests.importing.exports import PLACES
from tests.importing.steps import SCREEN, imported, noticed, reviewed

pytestmark = pytest.mark.usefixtures("empty_home")

LUNG, TEXT = PLACES
SURVEY = ["participant,age,smokes,email", "1,20,yes,a@example.org", "2,30,no,b@example.org"]


def test_rows_of_a_survey_wait_for_their_people_without_personal_columns(files, tmp_path):
    exports.begaze(files / "raw.txt", ["1"])
    exports.write(files / "survey.csv", SURVEY)
    imported(files, **SCREEN)
    assert "example.org" not in store.manifest("study").model_dump_json()
    later = exports.begaze(tmp_path / "later.txt", ["2", "3"])
    assert noticed(reviewed(later, into="study"), "without attributes") == [["3"]]
    people = imported(later, into="study").participants
    assert people.loc["2"].to_dict() == {"age": 30, "smokes": "no"} and people["age"].dtype == float
    assert ExistingStudy.load("study").history.spare_rows == {}


def test_such_rows_can_be_left_out_or_erased_later(files):
    exports.begaze(files / "raw.txt", ["1"])
    exports.write(files / "survey.csv", SURVEY)
    imported(files, "without", **SCREEN, keep_spare_rows=False)
    imported(files, **SCREEN)
    assert ExistingStudy.load("study").history.spare_rows
    imported(files, into="study", keep_spare_rows=False)
    assert not any(ExistingStudy.load(name).history.spare_rows for name in ("study", "without"))


def test_cells_that_spoil_a_score_or_split_a_level_are_named(files):
    exports.begaze(files / "raw.txt", list("123456"))
    rows = ["1,0.5,Yes", "2,0.6,yes", "3,0.7,no", "4,0.8,no", "5,about 0.75,no"]
    exports.write(files / "survey.csv", ["participant,recall,smokes", *rows, "6,0.9,no"])
    assert noticed(reviewed(files, **SCREEN), "column “recall”") == [["“about 0.75” for 5"]]
    exports.write(files / "survey.csv", ["participant,recall,smokes", *rows, "6,high,no"])
    review = reviewed(files, **SCREEN)
    assert noticed(review, "not as a score") == [["“about 0.75” for 5", "“high” for 6"]]
    assert noticed(review, "letter case") == [["“Yes” for 1", "“yes” for 2"]]


def test_names_with_an_optional_first_word_are_aligned():
    names = [f"Array {n}.png" for n in (1, 2, 7)] + [f"Social Array {n}.png" for n in (1, 2)]
    parts = factors.split_names(names, " ").fillna("")
    assert parts.to_numpy().tolist()[2:4] == [["", "Array", "7"], ["Social", "Array", "1"]]


def test_factors_from_images_and_peoples_names_with_named_levels(files, tmp_path):
    names = ["Array 1.png", "Array 2.png", "Social Array 1.png", "Social Array 2.png"]
    shown = dict.fromkeys(names, PLACES[LUNG])
    exports.begaze(files / "raw.txt", ["s01_M1", "s02_F1"], shown)
    options = "--name-factors", "kind", "--name-separator", " ", "--participant-factors", ",,sex"
    levels = "--level", "kind:=Plain", "--level", "sex:M=Men", "--level", "sex:F=Women"
    assert run("import", files, "--name", "study", "--screen", "1280x1024", *options, *levels) == 0
    study = imported(exports.begaze(tmp_path / "later.txt", ["s03_F2"], shown), into="study")
    assert study.design["kind"].tolist() == ["Plain", "Plain", "Social", "Social"]
    assert study.participants["sex"].tolist() == ["Men", "Women", "Women"]


def test_an_image_added_later_has_a_preview_of_the_stored_gaze(files, tmp_path):
    imported(exports.smi_samples(files / "p1.txt", "1"))
    images = exports.write_images(tmp_path / "images", (800, 600))
    right = preview(reviewed(images, into="study", placement="actual"), LUNG)
    assert (right.share_on_image, right.place) == (1, (240, 212, 800, 600))
    assert right.x[:50].mean() == pytest.approx(400, abs=1)
    wrong = reviewed(images, into="study", placement="rectangle", rectangle=(0, 0, 600, 450))
    assert preview(wrong, LUNG).share_on_image == 0.5


def drawn(study, image):
    return [(r.name, r.shape, r.points) for r in regions.regions_of(study).get(image, ())]


def test_eyelink_interest_areas_become_regions_in_image_pixels(files):
    exports.write_images(files, (800, 600))
    text = exports.eyelink(files / "p.asc").read_text()
    first = ["RECTANGLE 1 340 262 440 362 left lung", "FREEHAND 2 240,212 340,212 290, 312"]
    marks = "".join(f"MSG\t5000 !V IAREA {area}\n" for area in first)
    text = text.replace("MSG\t5000 showing", f"{marks}MSG\t5000 showing")
    text = text.replace("MSG\t10000 show", "MSG\t10000 !V IAREA FILE aoi\\2.ias\nMSG\t10000 show")
    (files / "p.asc").write_text(text)
    exports.write(files / "aoi/2.ias", ["# areas", "ELLIPSE\t1\t240\t212\t440\t312\twarning"])
    exports.write(files / "aoi/other.ias", ["RECTANGLE 1 0 0 9 9 x"])
    assert noticed(reviewed(files, placement="actual"), "fit no image") == [["files/aoi/other.ias"]]
    study = imported(files, placement="actual")
    assert drawn(study, LUNG) == [
        ("left lung", "rectangle", ((100, 50), (200, 150))),
        ("Area 2", "polygon", ((0, 0), (100, 0), (50, 100))),
    ]
    assert drawn(study, TEXT) == [("warning", "ellipse", ((0, 0), (200, 100)))]


def test_begaze_and_pro_lab_areas_can_be_added_later(files, tmp_path):
    exports.write_images(files)
    imported(exports.smi_samples(files / "p.txt", "1").parent)

    def points(*corners):
        inner = "".join(f"<Point><X>{x}</X><Y>{y}</Y></Point>" for x, y in corners)
        return f"<Points>{inner}</Points>"

    def area(name, *frames):
        keys = "".join(f"<KeyFrame>{points(*frame)}</KeyFrame>" for frame in frames)
        head = f"<Type>Rectangle</Type><Name>{name}</Name>"
        return f"<DynamicAOI>{head}<KeyFrames>{keys}</KeyFrames></DynamicAOI>"

    still, moved = [(1, 2), (30, 40)], [(5, 2), (35, 40)]
    xml = f"<ArrayOfDynamicAOI>{area('bowl', still)}{area('car', still, moved)}</ArrayOfDynamicAOI>"
    exports.write(tmp_path / "later/Pipe1_lung.xml", ['<?xml version="1.0"?>', xml])
    corners = [{"X": x, "Y": y} for x, y in [(0, 0), (9, 0), (9, 9)]]
    tobii = {"Aois": [{"Name": "text", "KeyFrames": [{"Vertices": corners}]}]}
    exports.write(tmp_path / "later/Pipe2_text.aois", [json.dumps(tobii)])
    assert noticed(reviewed(tmp_path / "later", into="study"), "they move") == [["car"]]
    study = imported(tmp_path / "later", into="study")
    assert drawn(study, LUNG) == [("bowl", "rectangle", ((1, 2), (30, 40)))]
    assert drawn(study, TEXT) == [("text", "polygon", ((0, 0), (9, 0), (9, 9)))]
