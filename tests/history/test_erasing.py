"""After an erasure, no file of the home and no key of Redis holds a name or a coordinate."""

import io
import shutil
import struct
from contextlib import ExitStack
from urllib.parse import urlencode
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image
from redis import Redis

import heatdash as hd
from heatdash.analyses import lasso
from heatdash.analyses.references import reference
from heatdash.cache import cached, clear_cache, compartment, shared_cache
from heatdash.catalog import Source
from heatdash.errors import HeatdashError
from heatdash.export import checklist, methods
from heatdash.lab import backup, people
from heatdash.lab.access import Access
from heatdash.lab.restoring import restore
from heatdash.study import exclusions, regions, scores, store
from heatdash.web.report import pins
from tests.browser import free_port
from tests.command_line import printed, run
from tests.hosting import work
from tests.hosting.client import eventually
from tests.hosting.servers import celery_worker, enrol, gunicorn, redis
from tests.hosting.studies import upload
from tests.plain_study import look, write_study

NAME, X, Y = "Wilhelmina", 123.453125, 87.671875
MARKS = [NAME.encode(), *(struct.pack("<d", at) for at in (X, Y)), b"123.453", b"87.6718"]
EVERYONE = ["Ada", NAME, "Bo", "Cy", "Zed"]
VIEW = {"study": "trial"}


def fixations():
    rows = pd.concat(
        look(person, image, x, 100, samples=12, rate=4, seed=number + x, duration_ms=200)
        for number, person in enumerate(EVERYONE)
        for image, x in [("a.png", 100), ("b.png", 300)]
    ).round()
    rows.loc[(rows["participant"] == NAME) & (rows["stimulus"] == "a.png"), ["x", "y"]] = X, Y
    return rows


def contents(content):
    """The bytes as they lie, and what any compression hides."""
    yield content
    if content.startswith(b"PAR1"):
        table = pq.read_table(io.BytesIO(content)).to_pandas()
        levels = [list(table[name].cat.categories) for name in table.select_dtypes("category")]
        yield f"{table.to_csv()} {levels}".encode()
    elif is_zipfile(io.BytesIO(content)):
        with ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from contents(archive.read(name))


def traces(home, keys=None, marks=MARKS):
    held = {
        str(path.relative_to(home)): path.read_bytes() for path in home.rglob("*") if path.is_file()
    }
    for key in keys.keys() if keys else ():
        is_text = keys.type(key) == b"string"
        held[f"redis/{key.decode()}"] = keys.get(key) if is_text else keys.dump(key)
    return {
        place
        for place, content in held.items()
        if any(
            mark in part for part in [place.encode(), *contents(content or b"")] for mark in marks
        )
    }


def areas(places):
    return {place.partition("/")[0] for place in places}


def of(study, person):
    return np.flatnonzero(study.study.trials["participant"] == person).tolist()


def work_on(study):
    """Every kind of record comes to name them."""
    study.exclude(f"{NAME} dozed off", participants=[NAME])
    study.undo()
    study.exclude(f"Noisy, as {NAME} was", trials=[of(study, NAME)[0], of(study, "Bo")[0]])
    study.draw_region("box", "rectangle", [(50, 50), (150, 150)], on="a.png")
    study.shift_gaze(NAME, right=3)
    study.undo()
    study.recode("age", {NAME: "61", "Bo": "30"})
    scores.save_scores(
        study.study, "mine", pd.DataFrame({"recall": range(5)}, EVERYONE), method=f"Without {NAME}."
    )
    checklist.answer(study.study, next(iter(checklist.QUESTIONS)), f"Twice for {NAME}")
    group = ".".join([lasso.stamp(study.study), *map(str, [*of(study, NAME), *of(study, "Zed")])])
    query = f"f.participant=Ada&f.participant={NAME}&group={group}&map={NAME}%2Fa.png"
    alone = study.select(participant=NAME).selection
    ends = {"a": reference("mean", alone), "b": reference("person", alone, f"{NAME}/a.png")}
    query += f"&{urlencode(ends)}"
    pins.extend(study.study, [pins.Pin(id="pin", panel="overlay", query=query)])
    pins.reword(study.study, "pin", "caption", f"Where {NAME} looked", seen="")


@pytest.fixture
def sources(tmp_path):
    """An export for each person, named after them."""
    (folder := tmp_path / "exports").mkdir()
    for person, rows in fixations().groupby("participant"):
        rows.to_csv(folder / f"{person}_run1.csv", index=False)
    for image in ("a.png", "b.png"):
        Image.new("RGB", (400, 200)).save(folder / image)
    pd.DataFrame({"participant": EVERYONE, "age": range(20, 25)}).to_csv(
        folder / "people.csv", index=False
    )
    return folder


@pytest.fixture
def study(empty_home, sources):
    enrol("ana", "ben")
    with Access(people.named("ben")).in_force():
        hd.import_study(sources, "trial", screen_px=(400, 200))
    work_on(opened := hd.open_study("trial"))
    return opened


@pytest.mark.parametrize("with_redis", [False, True], ids=["disk", "redis"])
def test_a_participant_and_then_the_study_leave_no_trace(
    study, sources, empty_home, tmp_path, with_redis
):
    study.replace_recording(NAME, sources / f"{NAME}_run1.csv")
    backup.save(tmp_path / "backup.zip")
    study.exclude("late", trials=[0])
    restore(tmp_path / "backup.zip")  # which leaves a version in the trash
    (empty_home / "drafts/killed").mkdir()
    shutil.copy(sources / f"{NAME}_run1.csv", empty_home / "drafts/killed")
    with ExitStack() as stack:
        keys, settings = None, {}
        if with_redis:
            port = stack.enter_context(redis(free_port())).port
            keys, url = Redis("127.0.0.1", port), f"redis://127.0.0.1:{port}/0"
            settings = {"HEATDASH_REDIS_URL": url}
            stack.enter_context(celery_worker(empty_home, url))
        ben = stack.enter_context(gunicorn(empty_home, work.APP, **settings)).client("ben")
        for panel in ("explore.mds", "means.grid", "regions.ranking", "data.quality"):
            ben.panel(panel, VIEW)
        ben.done("log.export", VIEW, {"name": f"trial {NAME} a.png"})
        upload(ben, "export.csv", (sources / f"{NAME}_run1.csv").read_bytes())
        unrelated = upload(ben, "other.csv", b"participant,stimulus,x,y\nEve,z.png,1,2\n")
        cache = "redis" if with_redis else "cache"
        expected = {"studies", "trash", "lab", "uploads", "drafts", cache}
        assert expected <= areas(traces(empty_home, keys)), "or the search would prove nothing"

        values = {"participant": NAME}
        asked = ben.done("data.erase-participant", VIEW, values)
        assert "cannot be undone" in asked["question"] and traces(empty_home, keys)
        said = ben.done("data.erase-participant", VIEW, values, accepted=asked["token"])["message"]
        assert "earlier backups" in said
        assert ben.panel("data.people", VIEW)["table"]["rows"] == 4
        assert ben.panel("explore.mds", VIEW)["figure"]
        assert traces(empty_home, keys) == set()
        assert list(empty_home.glob(f"uploads/*/{unrelated}/files/other.csv"))

        marks = [b"Ada", b"Noisy", b'"trial"']
        assert {"studies", "trash", "lab", cache} <= areas(traces(empty_home, keys, marks))
        ben.done("data.delete", VIEW)
        for deleted in store.deleted():
            ben.done("data.erase", values={"key": deleted.key})
        assert traces(empty_home, keys, marks) == set()


def test_everyone_else_and_all_work_stay(study):
    before = study.fixations()
    study.erase_participant(NAME)
    for opened in (study, hd.open_study("trial")):
        others = before[before["participant"] != NAME].reset_index(drop=True)
        pd.testing.assert_frame_equal(opened.fixations(), others)
    stored = study.study
    assert stored.participants["age"].to_dict() == {"Ada": 20, "Bo": 30, "Cy": 23, "Zed": 24}
    [entry] = exclusions.log(stored)
    assert (entry.reason, [trial[0] for trial in entry.trials]) == (
        "Noisy, as [erased] was",
        ["Bo"],
    )
    [pin] = pins.pinned(stored)
    view = pin.view(pins.View("", {"trial": Source("trial")}))
    assert pin.caption == "Where [erased] looked" and view.values("f.participant") == ["Ada"]
    lassoed = stored.trials["participant"][lasso.members(stored, view.text("group"))]
    assert lassoed.tolist() == ["Zed", "Zed"]
    assert "1 further participant were erased" in methods._data(stored)
    while len(regions.regions_of(stored)):
        study.undo()
    assert NAME not in study.history().to_csv() and pins.pinned(stored) == []
    with pytest.raises(HeatdashError, match="cannot be undone"):
        study.undo(study.history().query("what == 'Erased a participant'").index[0])


def test_neither_a_backup_nor_their_export_brings_them_back(study, sources, empty_home, tmp_path):
    backup.save(tmp_path / "backup.zip")
    study.erase_participant(NAME)
    with pytest.raises(HeatdashError):
        hd.import_study(sources / f"{NAME}_run1.csv", "trial", add=True)
    store.delete("trial")
    store.erase(store.deleted()[0].key)
    assert restore(tmp_path / "backup.zip") == [
        "Restored “trial”, without 1 participant erased since."
    ]
    assert traces(empty_home) == set()
    assert len(hd.open_study("trial").study.participants) == 4


def test_a_plain_folder_is_left_as_it_is_and_says_so(empty_home, tmp_path, capsys):
    ages = {"participant": EVERYONE, "age": range(20, 25)}
    folder = write_study(tmp_path / "plain", fixations(), "fixations", ages)
    work_on(study := hd.open_study(folder))
    study.means()
    assert "records" in areas(traces(empty_home))
    said = printed(capsys, "studies", "erase-participant", folder, NAME, "--yes")
    assert (
        "still in the folder’s own files" in said and NAME in (folder / "fixations.csv").read_text()
    )
    fixations().iloc[::-1].drop(columns="time_ms").to_csv(folder / "fixations.csv", index=False)
    hd.import_study(folder, "copy")
    for opened in (study, hd.open_study(folder), hd.open_study("copy")):
        assert sorted(opened.study.participants.index) == ["Ada", "Bo", "Cy", "Zed"]
        opened.means()
    assert traces(empty_home) == set()


def test_someone_who_has_a_row_and_no_gaze_yet_is_erased_too(empty_home, sources):
    (sources / f"{NAME}_run1.csv").unlink()
    hd.import_study(sources, "trial", screen_px=(400, 200))
    assert areas(traces(empty_home)) == {"studies"}
    hd.open_study("trial").erase_participant(NAME)
    assert traces(empty_home) == set() and len(store.load("trial").participants) == 4


def test_a_number_for_a_name_spares_other_numbers(shared, empty_home):
    hd.import_study(shared / "studies/faces", "faces")
    study = hd.open_study("faces")
    name, trials = study.study.participants.index[6], study.study.trials
    study.exclude(f"{name} of 10 were off, as for participant {name}", trials=[0])
    study.erase_participant(name)
    left = hd.open_study("faces").study
    assert len(left.trials) == np.sum(trials["participant"] != name) < len(trials)
    reason = exclusions.log(left)[0].reason
    assert name.isdecimal() and reason == f"{name} of 10 were off, as for participant [erased]"


def test_work_that_began_before_an_erasure_keeps_no_result(empty_home):
    @cached
    def slow():
        clear_cache()
        return NAME

    @cached
    def later():
        return NAME

    with compartment(""):
        assert slow() == later() == NAME
    assert traces(empty_home) == set()
    assert later() and traces(empty_home)


def test_nothing_is_called_erased_while_redis_is_away(study, monkeypatch):
    with redis(free_port()) as server:
        monkeypatch.setenv("HEATDASH_REDIS_URL", f"redis://127.0.0.1:{server.port}/0")
        eventually(lambda: shared_cache().set("key", NAME))
    with pytest.raises(HeatdashError, match="Redis cannot be reached"):
        study.erase_participant(NAME)
    assert NAME in store.load("trial").participants.index


def test_the_terminal_erases_only_what_is_deleted(study, empty_home, capsys):
    assert "Delete it first" in run("studies", "erase", "trial", "--yes")
    assert "no real person" in run("studies", "erase-participant", store.SIMULATED, "P01", "--yes")
    printed(capsys, "studies", "delete", "trial", "--yes")
    assert "earlier backups" in printed(capsys, "studies", "erase", "trial", "--yes")
    assert traces(empty_home) == set()
