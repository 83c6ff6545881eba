"""A restore never overwrites another study, ends at a taken name, or gives back access."""

import shutil

import pytest

from heatdash.catalog import Source
from heatdash.lab import backup, people
from heatdash.lab.access import Access
from heatdash.lab.restoring import restore
from heatdash.study import exclusions, store
from tests.hosting.studies import add_study


def access(name):
    return Access(people.named(name))


def reasons(name):
    return [entry.reason for entry in exclusions.log(store.load(name))]


@pytest.fixture
def saved(lab, tmp_path):
    add_study("a", "ben", cy="edit")
    backup.save(tmp_path / "backup.zip")
    exclusions.exclude(store.load("a"), "since the backup", trials=[0])
    return tmp_path / "backup.zip"


@pytest.mark.parametrize(("role", "after"), [(None, ("own", None)), ("own", ("edit", "own"))])
def test_an_erased_study_comes_back_with_its_last_sharing(saved, role, after):
    access("ben").share(Source("a"), "cy", role)
    store.delete("a")
    store.erase(store.deleted()[0].key)
    restore(saved)
    assert tuple(access(name).role(Source("a")) for name in ("ben", "cy")) == after


def test_a_version_in_the_trash_loses_access_with_its_study(saved):
    restore(saved)
    access("ben").share(Source("a"), "cy", None)
    access("ben").share(Source("a"), "ana", "own")
    assert access("ben").deleted() == []
    assert access("cy").role(Source(store.restore(access("ana").deleted()[0].key))) is None


def test_a_replaced_version_comes_back_beside_its_study_as_another(saved, tmp_path):
    restore(saved)
    assert store.restore(store.deleted()[0].key) == "a 2"
    assert store.manifest("a").id != store.manifest("a 2").id
    backup.save(tmp_path / "both.zip")
    store.delete("a 2")
    restore(tmp_path / "both.zip", ["a 2"])
    assert (reasons("a"), reasons("a 2")) == ([], ["since the backup"])


def test_twins_that_the_first_release_made_are_told_apart(saved, lab, tmp_path):
    shutil.copytree(lab / "studies/a", lab / "studies/twin")
    exclusions.exclude(store.load("twin"), "only here", trials=[1])
    backup.save(tmp_path / "both.zip")
    store.delete("twin")
    restore(tmp_path / "both.zip", ["twin"])
    assert (len(reasons("a")), len(reasons("twin"))) == (1, 2)
    assert store.manifest("a").id != store.manifest("twin").id


def test_the_longest_name_is_restored_with_a_number(lab):
    add_study(name := "n" * 60, "ben")
    store.delete(name)
    add_study(name, "cy")
    assert store.restore(store.deleted()[0].key) == "n" * 55 + " 2"
