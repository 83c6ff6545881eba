import shutil
from zipfile import ZipFile

import pytest

from heatdash.catalog import DEFAULT, Source
from heatdash.errors import HeatdashError
from heatdash.lab import backup, people
from heatdash.lab.access import Access
from heatdash.lab.restoring import restore
from heatdash.study import exclusions, journal, store
from heatdash.study.records import Records
from heatdash.study.undoing import undo
from tests.hosting.client import PASSWORD
from tests.hosting.servers import enrol
from tests.hosting.studies import add_study, files_of


@pytest.fixture
def saved(lab, tmp_path):
    exclusions.exclude(add_study("a", "ben", cy="view"), "asleep", trials=[0])
    add_study("b", "ana")
    add_study("gone", "ben")
    store.delete("gone")
    Records(lab / "records" / DEFAULT).update("notes", lambda _: "then")
    people.open_session(people.named("ben"))
    assert backup.save(tmp_path / "backup.zip") == ["a", "b"]
    return tmp_path / "backup.zip"


def role(name, study):
    return Access(people.named(name)).role(Source(study))


def test_a_new_home_gets_everything_but_sessions_and_the_secret(saved, lab, tmp_path, monkeypatch):
    secret, log = people.secret(), journal.entries()[:-1]
    monkeypatch.setenv("HEATDASH_HOME", str(new := tmp_path / "new"))
    restore(saved)
    for area in ("studies", "trash", "records"):
        assert files_of(new / area) == files_of(lab / area) != {}
    assert people.verify("ben", PASSWORD).sessions == {} and people.secret() != secret
    assert journal.entries()[: len(log)] == log
    assert restore(saved) == []
    assert saved.stat().st_mode & 0o077 == 0


def test_an_administrator_made_anew_gets_their_studies(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("HEATDASH_HOME", str(tmp_path / "new"))
    enrol("dee", "ben")
    restore(saved)
    assert (role("ben", "a"), role("cy", "a"), role("dee", "a")) == ("own", "view", None)


def test_restoring_loses_nothing_and_lets_nobody_back_in(saved, lab):
    exclusions.exclude(store.load("a"), "since the backup", trials=[1])
    Access(people.named("ben")).share(Source("a"), "cy", None)
    store.rename("a", "renamed")
    store.delete("b")
    add_study("b", "cy")
    store.erase(next(study.key for study in store.deleted() if study.name == "gone"))
    Records(lab / "records" / DEFAULT).update("notes", lambda _: "now")
    people.remove("ben")
    restore(saved)
    assert store.names() == ["b", "b (2)", "renamed"]
    assert len(exclusions.log(store.load("renamed"))) == 1
    assert (role("cy", "renamed"), role("cy", "b"), role("cy", "b (2)")) == (None, "own", None)
    assert people.find("ben") is None
    assert [study.name for study in store.deleted()] == ["renamed", "b"]
    store.rename("renamed", "earlier")
    assert len(exclusions.log(store.load(store.restore(store.deleted()[0].key)))) == 2
    records = Records(lab / "records" / DEFAULT)
    assert records.read("notes") == "then"
    undo(records, next(records.changes()).id)
    assert records.read("notes") == "now"


def test_one_damaged_study_can_be_restored_alone(saved, lab):
    whole = files_of(lab / "studies/a")
    next((lab / "studies/a/files").glob("*.parquet")).write_bytes(b"damaged")
    shutil.rmtree(lab / "studies/b")
    restore(saved, ["a"])
    assert store.names() == ["a"] and files_of(lab / "studies/a") == whole


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-500], lambda whole: whole.replace(b"PAR1", b"PAR2", 1), lambda _: b""],
)
def test_a_damaged_backup_changes_nothing(saved, tmp_path, monkeypatch, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    monkeypatch.setenv("HEATDASH_HOME", str(tmp_path / "new"))
    with pytest.raises(HeatdashError, match="damaged"):
        restore(saved)
    assert files_of(tmp_path / "new") == {}


def test_a_newer_backup_and_an_existing_file_are_refused(saved, tmp_path):
    with ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.writestr(backup.LABEL, '{"format": 2}')
    with pytest.raises(HeatdashError, match="newer heatdash"):
        restore(tmp_path / "newer.zip")
    with pytest.raises(HeatdashError, match="exists already"):
        backup.save(saved)
