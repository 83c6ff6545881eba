import json
import shutil

import numpy as np
import pandas as pd
import pytest

from heatdash.errors import HeatdashError
from heatdash.gaze.regions.shapes import Region
from heatdash.readers.gather import gather
from heatdash.study import exclusions, regions, store
from heatdash.study.importing.assembly import commit
from heatdash.study.importing.delivery import receive
from heatdash.study.importing.history import Earlier
from heatdash.study.importing.plan import FILE_NAME, MESSAGE, Plan
from heatdash.study.importing.preview import likely_size, preview
from heatdash.study.importing.review import Review
from heatdash.study.importing.summary import settings_used
from tests.study.importing import exports
from tests.study.importing.exports import PLACES

pytestmark = pytest.mark.usefixtures("empty_home")

LUNG, TEXT = PLACES
SCREEN = {"screen_px": (1280, 1024)}


@pytest.fixture
def files(tmp_path):
    return tmp_path / "files"


def reviewed(folder, into=None, **answers):
    earlier = Earlier.load(into) if into else None
    plan = (earlier.history.plan if earlier else Plan()).answered(answers)
    scratch = store.paths.home() / "scratch"
    scratch.mkdir(exist_ok=True)
    known = earlier.hashes if earlier else ()
    return Review(receive(gather([folder], scratch), plan, known), plan, earlier)


def imported(folder, name="study", into=None, **answers):
    return store.load(commit(reviewed(folder, into, **answers), name))


def places(study, trial=0):
    """The two places that a trial rests on."""
    rows = study.gaze.rows(trial)
    return np.c_[study.gaze.x[rows], study.gaze.y[rows]].reshape(2, -1, 2).mean(axis=1)


def open_topics(review):
    return [question.topic for question in review.questions if question.is_open]


def noticed(review, words):
    return [list(notice.names) for notice in review.notices if words in notice.text]


def test_only_what_the_files_leave_open_is_asked(files):
    exports.write_images(files, (800, 600))
    export = exports.begaze(files / "raw.txt", ["1"])
    assert open_topics(reviewed(files)) == ["screen_px"]
    assert open_topics(reviewed(files, **SCREEN)) == ["placement"]
    with pytest.raises(HeatdashError, match="Where did the image sit"):
        imported(files, **SCREEN)
    exports.write_images(files, (5333, 4266))
    assert open_topics(reviewed(files, **SCREEN)) == []
    exports.write_images(files, (800, 600))
    exports.tobii(export, "1")
    assert open_topics(reviewed(files)) == []


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"placement": "actual"}, (160, 88)),
        ({"placement": "fit"}, (250, 167.5)),
        ({"placement": "stretch"}, (250, 175.8)),
        ({"placement": "rectangle", "rectangle": (300, 100, 400, 300)}, (200, 400)),
        ({"placement": "actual", "flip_y": True}, (160, 512)),
        ({"placement": "actual", "flip_x": True}, (640, 88)),
    ],
)
def test_screen_pixels_become_image_pixels(files, answers, expected):
    exports.write_images(files, (800, 600))
    exports.begaze(files / "raw.txt", ["1"])
    np.testing.assert_allclose(places(imported(files, **SCREEN, **answers))[0], expected, atol=1)


def test_a_stated_rectangle_is_used_unless_corrected(files):
    exports.write_images(files, (400, 300))
    exports.tobii(files / "p1.tsv", "1")
    np.testing.assert_allclose(places(imported(files))[0], (80, 44), atol=1)
    corrected = imported(files, "other", placement="stretch")
    np.testing.assert_allclose(places(corrected)[0], (125, 87.9), atol=1)


@pytest.mark.parametrize(("eye", "x"), [("left", 395), ("both", 400), ("right", 405)])
def test_the_chosen_eye(files, eye, x):
    exports.smi_samples(files / "p1.txt", "1")
    assert places(imported(files, eye=eye))[0, 0] == pytest.approx(x, abs=1)


def test_degrees_follow_from_the_screen_and_the_image_scale(files):
    exports.write_images(files, (2560, 2048))
    exports.smi_samples(files / "p1.txt", "1")
    study = imported(files, screen_width_cm=32, distance_cm=57.3)  # a centimetre to the degree
    assert study.stimuli[LUNG].pixels_per_degree == pytest.approx(80, rel=1e-3)


@pytest.mark.parametrize("names_images", [True, False])
def test_messages_start_and_end_trials_and_clip_fixations(files, names_images):
    exports.eyelink(files / "p1.asc", names_images)
    answers = {"start_message": "showing *", "end_message": "BLANK_SCREEN"}
    study = imported(files, **answers, stimulus_from=None if names_images else MESSAGE)
    assert study.trials.to_numpy().tolist() == [["p1", LUNG, "1"], ["p1", TEXT, "2"]]
    np.testing.assert_allclose(places(study, 1), PLACES[TEXT], atol=1)
    assert study.samples.time_ms[[0, 99, 100]].tolist() == [0, 990, 0]
    assert study.fixations.time_ms.tolist() == [0, 500, 0, 500]
    assert study.fixations.duration_ms.tolist() == [500] * 4


def test_the_onset_is_asked_for_unless_a_message_names_the_image_then(files):
    exports.eyelink(files / "p1.txt")
    assert "start_message" in [question.topic for question in reviewed(files).questions]
    exports.smi_samples(files / "p1.txt", "1")
    assert "start_message" not in [question.topic for question in reviewed(files).questions]


def test_a_message_that_never_comes_is_reported(files):
    exports.eyelink(files / "p1.asc")
    review = reviewed(files, start_message="never")
    assert noticed(review, "no trial") == [["files/p1.asc"]]
    assert review.obstacle == "These settings leave no trial."


def test_factors_from_names_tables_and_columns(files):
    exports.begaze(files / "raw.txt", ["007", "7", "9"])
    exports.write(files / "a.csv", ["Picture,price", "pipe1_LUNG,low", "Pipe3_none,high"])
    exports.write(files / "b.csv", ["code,age,Task", "007,31,x", "7,45,y", "10,20,z"])
    answers = {**SCREEN, "name_factors": ["", "label"], "trial_factors": ["Task"]}
    review = reviewed(files, **answers)
    assert noticed(review, "no row") == [[TEXT], ["9"]]
    assert noticed(review, "match no gaze") == [["Pipe3_none"], ["10"]]
    study = imported(files, **answers)
    assert study.design.fillna("").to_dict("list") == {
        "label": ["lung", "text"],
        "price": ["low", ""],
    }
    assert study.participants["age"].dropna().to_dict() == {"007": 31, "7": 45}
    assert study.participants["participant Task"].tolist()[:2] == ["x", "y"]
    assert study.trials["Task"].tolist() == ["task 1", "task 2"] * 3


def test_no_personal_column_is_stored_unless_asked_for(files, empty_home):
    exports.begaze(files / "raw.txt", ["1", "2"])
    rows = ["participant,Full name,contact,country of birth", "1,Aa,a@example.org,UK", "2,Bb,,US"]
    exports.write(files / "people.csv", rows)
    assert noticed(reviewed(files, **SCREEN), "identify") == [["Full name", "contact"]]
    assert list(imported(files, **SCREEN).participants) == ["country of birth"]
    folder = empty_home / "studies/study"
    stored = [pd.read_parquet(file).to_csv() for file in folder.rglob("*.parquet")]
    assert "example.org" not in "".join(stored) + (folder / "manifest.json").read_text()
    asked = imported(files, "other", **SCREEN, attributes={"Full name": True})
    assert "Full name" in asked.participants


def test_people_added_later_give_the_same_study(files, tmp_path):
    exports.write_images(files, (800, 600))
    exports.begaze(files / "first.txt", ["1", "2"])
    answers = {**SCREEN, "placement": "actual", "name_factors": ["pipe", "label"]}
    exclusions.exclude(imported(files, **answers), "asleep", participants=["2"])
    later = exports.begaze(tmp_path / "later/second.txt", ["3"])
    grown = imported(later.parent, into="study")
    shutil.copy(later, files)
    whole = imported(files, "whole", **answers)
    assert grown.fingerprint == whole.fingerprint
    assert exclusions.excluded_trials(grown).tolist() == [0, 0, 1, 1, 0, 0]
    sources = store.manifest("study").provenance.sources
    assert [source.name for source in sources] == ["files/first.txt", "later/second.txt"]


def test_repeated_files_and_repeated_people_in_a_fuller_export_are_noticed(files, tmp_path):
    shutil.copy(exports.begaze(files / "a.txt", ["1"]), files / "copy of a.txt")
    assert noticed(reviewed(files, **SCREEN), "imported already") == [["files/copy of a.txt"]]
    assert len(imported(files, **SCREEN).trials) == 2
    assert reviewed(files, into="study").obstacle == "There is nothing new to add."
    fuller = exports.begaze(tmp_path / "later/all.txt", ["1", "2"]).parent
    assert noticed(reviewed(fuller, into="study"), "copies") == [["1"]]
    assert imported(fuller, into="study").trials["participant"].tolist() == ["1", "1", "2", "2"]


@pytest.mark.parametrize(
    ("write", "answers"),
    [
        (exports.smi_samples, {"placement": "fit"}),
        (exports.smi_samples, {"placement": "rectangle", "rectangle": (9, 20, 900, 800)}),
        (exports.tobii, {}),
    ],
)
def test_an_image_added_later_gives_the_same_gaze_and_regions_follow(
    files, tmp_path, write, answers
):
    write(files / "p1.txt", "1")
    geometry = {"screen_width_cm": 32, "distance_cm": 60}
    blank = imported(files, **geometry)
    assert blank.stimuli[LUNG].path is None
    x, y = places(blank)[0]
    regions.set_regions(blank, LUNG, [Region("a", "rectangle", ((x - 9, y - 9), (x + 9, y + 9)))])
    images = exports.write_images(tmp_path / "images", (400, 300))
    assert open_topics(reviewed(images, into="study")) == (["placement"] if answers else [])
    late = imported(images, into="study", **answers)
    exports.write_images(files, (400, 300))
    early = imported(files, "early", **answers, **geometry)
    np.testing.assert_allclose(np.c_[late.gaze.x, late.gaze.y], np.c_[early.gaze.x, early.gaze.y])
    assert late.stimuli[LUNG].pixels_per_degree == early.stimuli[LUNG].pixels_per_degree
    region = regions.regions_of(late)[LUNG][0]
    assert region.contains(late.gaze.x[:100], late.gaze.y[:100]).tolist() == [1] * 50 + [0] * 50


def test_images_of_one_name_in_different_folders_stay_apart(files):
    shown = {"C:\\lab\\happy\\01.png": PLACES[LUNG], "C:\\lab\\sad\\01.png": PLACES[TEXT]}
    exports.begaze(files / "raw.txt", ["1"], shown)
    exports.write_images(files, names=["happy/01.png", "sad/01.png"])
    study = imported(files, **SCREEN)
    for name in ("happy/01.png", "sad/01.png"):
        assert study.stimuli[name].path.read_bytes() == (files / name).read_bytes()


def test_videos_spare_images_and_unreadable_files_are_listed(files):
    exports.begaze(files / "raw.txt", ["1"], {LUNG: PLACES[LUNG], "ad.avi": PLACES[TEXT]})
    exports.write_images(files)
    (files / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    review = reviewed(files, **SCREEN)
    assert noticed(review, "Stimuli left out") == [["ad.avi"]]
    assert noticed(review, "no trial names") == [[f"files/{TEXT}"]]
    assert noticed(review, "broken.png")
    assert len(reviewed(files, **SCREEN, included={"ad.avi": True}).trials) == 2


def test_participants_from_a_part_of_the_file_name(files):
    for name in ("study_P1_run1", "study_P1_run2"):
        exports.eyelink(files / f"{name}.asc")
    assert noticed(reviewed(files, participant_part=2), "several files") == [["P1"]]
    trials = imported(files, participant_from=FILE_NAME, participant_part=2).trials
    assert trials["participant"].tolist() == ["P1"] * 4
    assert not trials.duplicated().any()


def test_the_preview_shows_a_wrong_placement(files):
    exports.write_images(files, (800, 600))
    exports.begaze(files / "raw.txt", ["1"])
    assert likely_size(reviewed(files)) == (1024, 768)
    right = preview(reviewed(files, **SCREEN, placement="actual"), LUNG)
    assert (right.share_on_image, right.place) == (1, (240, 212, 800, 600))
    wrong = reviewed(files, **SCREEN, placement="rectangle", rectangle=(0, 0, 600, 450))
    assert preview(wrong, LUNG).share_on_image == 0.5


def test_an_impossible_answer_is_explained():
    with pytest.raises(HeatdashError, match="screen size cannot be “0”"):
        Plan().answered({"screen_px": (0, 100)})


def test_real_exports_keep_their_rows_on_the_way_into_the_store(shared):
    truth = json.loads((shared / "exports/truth.json").read_text())
    for file in (
        "smi_idf/conv3016_bino_images_crlf_Samples.txt",
        "smi_idf/conv3020_bino_emip_rawdata.tsv",
    ):
        study = imported(shared / "exports" / file, name=file[-12:-4])
        stimulus = np.repeat(study.trials["stimulus"].to_numpy(), np.diff(study.gaze.offsets))
        for name, group in truth[file]["groups"].items():
            if name.endswith(".jpg") and group["valid"]:
                points = np.c_[study.gaze.x, study.gaze.y][stimulus == name]
                assert np.isfinite(points[:, 0]).sum() == group["valid"]
                np.testing.assert_allclose(np.nanmean(points, axis=0), group["mean_xy"], atol=1e-3)


def test_a_missing_image_is_laid_out_like_the_others_until_it_comes(files, tmp_path):
    exports.smi_samples(files / "p1.txt", "1")
    imported(files)
    first = exports.write_images(tmp_path / "first", (800, 600), [LUNG])
    half = imported(first, into="study", placement="actual")
    assert (half.stimuli[TEXT].path, half.stimuli[TEXT].width) == (None, 800)
    np.testing.assert_allclose(places(half, 1)[0], (400, 300), atol=1)
    whole = imported(exports.write_images(tmp_path / "second", (1000, 500), [TEXT]), into="study")
    np.testing.assert_allclose(places(whole, 1)[0], (500, 250), atol=1)


@pytest.fixture
def later(files, tmp_path):
    """A third person, for a study of two."""
    exports.write_images(files, (800, 600))
    exports.begaze(files / "first.txt", ["1", "2"])
    imported(files, **SCREEN, placement="actual", name_factors=["pipe", "label"])
    return exports.begaze(tmp_path / "later/second.txt", ["3"]).parent


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ({"screen_px": (1920, 1080)}, "screen: 1920 × 1080 px, was 1280 × 1024 px"),
        ({"placement": "fit"}, "Scaled to fit, centred, was Actual size"),
        ({"flip_y": True}, "top–bottom: Yes, was none"),
        ({"eye": "left"}, "eye: Left, was Both"),
        ({"distance_cm": 60}, "distance: 60 cm"),
        ({"trial_factors": ["Task"]}, "columns kept: Task"),
        ({"included": {TEXT: False}}, f"not imported: {TEXT}"),
    ],
)
def test_a_changed_answer_stops_an_addition(later, answers, words):
    with pytest.raises(HeatdashError, match=f"keep their earlier answers.*{words}"):
        imported(later, into="study", **answers)
    assert len(store.load("study").trials) == 4


def test_an_answer_for_the_new_trials_only_is_used_and_recorded(later, tmp_path):
    study = imported(later, into="study", placement="stretch", new_trials_only=True)
    np.testing.assert_allclose(places(study, 0)[0], (160, 88), atol=1)
    np.testing.assert_allclose(places(study, 4)[0], (250, 175.8), atol=1)
    assert settings_used(Earlier.load("study").history, 6) == {
        "Screen": "1280 × 1024 px",
        "Image on screen": "Actual size, centred for the first 4 trials; "
        "Stretched over the screen for the next 2 trials",
    }
    fourth = exports.begaze(tmp_path / "last/third.txt", ["4"]).parent
    assert reviewed(fourth, into="study").obstacle is None
    assert "earlier answers" in reviewed(fourth, into="study", flip_x=True).obstacle


def test_a_changed_answer_without_new_trials_is_never_stored(later, files):
    exports.write(files / "people.csv", ["participant,age", "1,20", "2,30"])
    with pytest.raises(HeatdashError, match="import the study again"):
        imported(files, into="study", flip_y=True, new_trials_only=True)


def test_an_answer_that_only_the_new_files_need_is_no_change(files, tmp_path):
    exports.write_images(files, (800, 600))
    exports.tobii(files / "p1.tsv", "1")
    imported(files)
    later = exports.begaze(tmp_path / "later/raw.txt", ["2"]).parent
    study = imported(later, into="study", **SCREEN, placement="actual")
    np.testing.assert_allclose(places(study, 2), places(study, 0), atol=1)


def test_trials_cut_in_another_way_cannot_come_twice(files, tmp_path):
    export = exports.eyelink(files / "p1.asc")
    imported(files)
    again = exports.write(tmp_path / "again/p1.asc", [export.read_text(), "** saved again"]).parent
    with pytest.raises(HeatdashError, match=r"may be the same ones.*: p1"):
        imported(again, into="study", start_message="showing *", new_trials_only=True)


def test_adding_people_keeps_levels_that_a_table_corrected(later, tmp_path):
    table = exports.write(tmp_path / "table/a.csv", ["stimulus,label", f"{LUNG},Graphic"])
    imported(table.parent, into="study")
    assert imported(later, into="study").design["label"].tolist() == ["Graphic", "text"]


def test_factors_named_anew_and_columns_taken_back_change_the_whole_study(later):
    exports.write(later / "people.csv", ["participant,age,town", "1,20,A", "2,30,B", "3,40,A"])
    assert list(imported(later, into="study").participants) == ["age", "town"]
    answers = {"name_factors": ["label", "pipe"], "attributes": {"town": False}}
    study = imported(later, into="study", **answers)
    assert list(study.participants) == ["age"]
    assert study.design.loc[LUNG].to_dict() == {"label": "Pipe1", "pipe": "lung"}
