"""Two people with stale pages change, undo, restore and restart. Nothing confirmed is lost.

What the server should hold is kept beside it, as a plain mapping from each thing to its value.
"""

import json
import re
from copy import deepcopy
from itertools import count
from unittest import mock

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from heatdash import catalog
from heatdash.lab import backup
from heatdash.lab.restoring import restore
from heatdash.study import exclusions, history, regions, store
from heatdash.study.records import Records
from heatdash.web.app import create_app
from heatdash.web.report import pins
from tests.hosting.client import PASSWORD
from tests.hosting.servers import enrol
from tests.hosting.studies import add_study

PEOPLE = st.sampled_from(["ana", "ben"])
PINS = ("one", "two")
SHAPES = ("s1", "s2", "s3")


class Lab:
    def __init__(self):
        enrol("ana", "ben")
        self.cookies, self.seen = {}, set()
        self.start()

    def start(self):
        catalog._opened.clear()
        server = create_app(login=True).server
        self.clients = {name: server.test_client() for name in ("ana", "ben")}
        cookie = server.config["SESSION_COOKIE_NAME"]
        for name, client in self.clients.items():
            if name not in self.cookies:
                [token] = re.findall(r'name="token" value="(\w+)"', client.get("/login").text)
                client.post("/login", data={"token": token, "name": name, "password": PASSWORD})
                self.cookies[name] = client.get_cookie(cookie).value
            client.set_cookie(cookie, self.cookies[name])


def shape(key, name):
    return {"id": key, "name": name, "shape": "rectangle", "points": [[1, 1], [30, 30]]}


def held_by(name):
    study = store.load(name)
    return (
        {("shape", key): one.name for key, one in regions.shapes_on(study, "a.png").items()}
        | {("caption", pin.id): pin.caption for pin in pins.pinned(study)}
        | {("excluded", one.reason): True for one in exclusions.log(study) if not one.undone}
    )


def machine(lab, folder):
    serial = count()

    class TwoPeople(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.name = f"study {next(serial)}"
            study = add_study(self.name, "ana", ben="edit")
            pins.extend(study, [pins.Pin(id=key, panel="overlay", query=key) for key in PINS])
            self.things = {("caption", key): "" for key in PINS}
            self.pages = {name: dict(self.things) for name in lab.clients}
            self.changes, self.backed_up = [], None

        def teardown(self):
            store.delete(self.name)
            for deleted in store.deleted():
                store.erase(deleted.key)

        def send(self, who, action, values, accepted=()):
            form = {"view": f"study={self.name}", "values": json.dumps(values)}
            return lab.clients[who].post(
                f"/action/{action}",
                data=form | {"accepted": list(accepted)},
                headers={"X-Heatdash": "1"},
            )

        def attempt(self, who, action, values, thing, seen, wanted, insist):
            """A change goes through unless its own thing has changed, or else on a second word."""
            present, answer = self.things.get(thing), self.send(who, action, values).json
            if present not in (seen, wanted):
                lab.seen.add("refused")
                [shown] = answer["versions"]["things"]
                for value, words in [(present, shown["theirs"]), (wanted, shown["ours"])]:
                    assert not isinstance(value, str) or value in words
                if not insist:
                    return None
                assert held_by(self.name) == self.things
                answer = self.send(who, action, values, [answer["token"]]).json
            if present == wanted:
                assert "change" not in answer
                return None
            self.confirm(who, answer, thing, wanted)
            return True

        def confirm(self, who, answer, thing, value):
            made = {"id": answer["change"]["id"], "who": who, "thing": thing, "after": value}
            self.changes.append(made | {"before": self.things.get(thing)})
            for things in (self.things, self.pages[who]):
                things.pop(thing, None)
                things.update({} if value is None else {thing: value})

        @rule(who=PEOPLE)
        def look(self, who):
            self.pages[who] = dict(self.things)

        @rule(who=PEOPLE, key=st.sampled_from(SHAPES), remove=st.booleans(), insist=st.booleans())
        def draw(self, who, key, remove, insist):
            seen = {its: name for (kind, its), name in self.pages[who].items() if kind == "shape"}
            name = None if remove and key in seen else f"name {next(serial)}"
            wanted = {its: one for its, one in (seen | {key: name}).items() if one}
            values = {
                "image": "a.png",
                "seen": [shape(*one) for one in seen.items()],
                "shapes": [shape(*one) for one in wanted.items()],
            }
            if self.pages[who] != self.things:
                lab.seen.add("stale")
            self.attempt(who, "regions.save", values, ("shape", key), seen.get(key), name, insist)

        @rule(who=PEOPLE, key=st.sampled_from(PINS), insist=st.booleans())
        def caption(self, who, key, insist):
            seen, text = self.pages[who]["caption", key], f"caption {next(serial)}"
            values = {"pin": key, "field": "caption", "text": text, "seen": seen}
            self.attempt(who, "report.reword", values, ("caption", key), seen, text, insist)

        @rule(who=PEOPLE, trial=st.integers(0, 3))
        def exclude(self, who, trial):
            reason = f"reason {next(serial)}"
            answer = self.send(who, "data.exclude", {"trial": trial, "reason": reason}).json
            self.confirm(who, answer, ("excluded", reason), True)

        @precondition(lambda self: self.changes)
        @rule(who=PEOPLE, data=st.data(), insist=st.booleans())
        def undo(self, who, data, insist):
            change = self.changes[data.draw(st.integers(0, len(self.changes) - 1))]
            values = {"change": change["id"]}
            if self.is_undone(change):
                assert "undone already" in self.send(who, "history.undo", values).json["problem"]
                return
            if change["thing"][0] == "excluded" and self.is_superseded(change):
                return  # its entry has since been given another time of undoing
            steps = change["thing"], change["after"], change["before"]
            if self.attempt(who, "history.undo", values, *steps, insist):
                self.changes[-1]["undoes"] = change["id"]
                lab.seen.add("undone")

        def is_undone(self, change):
            undoing = [one for one in self.changes if one.get("undoes") == change["id"]]
            return not all(map(self.is_undone, undoing))

        def is_superseded(self, change):
            later = self.changes[self.changes.index(change) + 1 :]
            return any(one["thing"] == change["thing"] for one in later)

        @rule(who=PEOPLE, is_logged=st.booleans())
        def crash_while_saving(self, who, is_logged):
            """Nothing is tidied up. The change holds if, and only if, its line was written."""
            reason, append = f"reason {next(serial)}", history.append

            def dying(*arguments):
                if is_logged:
                    append(*arguments)
                raise KeyboardInterrupt

            records = store.load(self.name).records
            with (
                mock.patch.object(history, "append", dying),
                mock.patch.object(Records, "_settle"),
                pytest.raises(KeyboardInterrupt),
            ):
                self.send(who, "data.exclude", {"trial": 0, "reason": reason})
            latest = next(records.changes())
            if is_logged:
                self.confirm(who, {"change": {"id": latest.id}}, ("excluded", reason), True)

        @rule()
        def restart(self):
            lab.start()

        @rule()
        def delete_and_restore(self):
            assert self.send("ana", "data.delete", {}).status_code == 200
            assert self.send("ben", "data.exclude", {"trial": 0, "reason": "late"}).json["problem"]
            assert self.send("ana", "data.restore", {"key": store.deleted()[0].key}).json["changed"]

        @rule()
        def back_up(self):
            backup.save(file := folder / f"{next(serial)}.zip")
            self.backed_up = file, deepcopy((self.things, self.changes))

        @precondition(lambda self: self.backed_up)
        @rule()
        def restore_the_backup(self):
            file, then = self.backed_up
            if restore(file, [self.name]):
                lab.seen.add("restored")
                replaced = store.restore(store.deleted()[0].key)
                assert held_by(replaced) == self.things
                store.delete(replaced)
            self.things, self.changes = deepcopy(then)

        @invariant()
        def holds_all_that_was_confirmed(self):
            assert held_by(self.name) == self.things
            told = [(one.id, one.who) for one in store.load(self.name).records.changes()]
            assert told[-2::-1] == [(one["id"], one["who"]) for one in self.changes]

    return TwoPeople


def test_nothing_that_was_confirmed_is_lost(empty_home, tmp_path):
    lab = Lab()
    run_state_machine_as_test(
        machine(lab, tmp_path),
        settings=settings(max_examples=8, stateful_step_count=50, phases=[Phase.generate]),
    )
    assert lab.seen == {"stale", "refused", "undone", "restored"}
