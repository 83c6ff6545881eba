"""Small stored studies with owners."""

from dataclasses import replace
from uuid import uuid4

from heatdash import paths
from heatdash.catalog import Source
from heatdash.lab import people
from heatdash.lab.access import Access
from heatdash.study import journal, store
from tests.study.small_study import small_study

BOX = {"name": "box", "shape": "rectangle", "points": [[1.0, 1.0], [30.0, 30.0]]}


def add_study(name, owner=None, *, first_person="007", **shared):
    """Into the present home. `shared` gives other people's roles."""
    study = small_study(paths.home() / "sources" / uuid4().hex, name)
    study = replace(
        study,
        trials=study.trials.replace({"participant": {"007": first_person}}),
        participants=study.participants.rename({"007": first_person}),
    )
    with journal.acting_as(owner and people.named(owner).actor):
        store.save(study)
        for other, role in shared.items():
            Access(people.named(owner)).share(Source(name), other, role)
    return store.load(name)


def files_of(folder):
    """What is stored, without locks and files that were never finished."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("[!.]*")
        if path.is_file() and path.suffix != ".lock"
    }


def upload(client, name, content):
    """Send a file as the Data page does. Returns the upload's id."""
    ticket = client.done("data.expect", values={"files": 1, "bytes": len(content)})["data"]
    pieces = {"upload": ticket, "pieces": [{"name": name, "offset": 0}]}
    client.done("data.pieces", values=pieces, files={"piece0": content})
    client.done("data.finish", values={"upload": ticket})
    return ticket
