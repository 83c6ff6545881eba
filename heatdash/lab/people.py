"""The people who may sign in. Passwords, links and sessions are stored only as hashes."""

import hashlib
import hmac
import re
import secrets
import time
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from heatdash.errors import HeatdashError
from heatdash.study import journal
from heatdash.study.documents import Documents

SHORTEST_PASSWORD = 12
LINK_DAYS = 7
SESSION_DAYS = 14
RECORD = "people"

_LONGEST_PASSWORD = 1000
_MOST_SESSIONS = 20
_DAY = 24 * 3600
_NAME = re.compile(r"\w([\w .@+'’-]{0,58}[\w.])?")


@dataclass(frozen=True)
class Person:
    """`links` and `sessions` give the time at which each hashed code expires.

    Someone who was removed keeps an entry, so that restoring a backup does not let them back in.
    """

    name: str
    administrator: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    password_hash: str = ""
    links: dict[str, float] = field(default_factory=dict)
    sessions: dict[str, float] = field(default_factory=dict)
    removed: bool = False

    @property
    def actor(self) -> journal.Actor:
        return journal.Actor(self.id, self.name)

    @property
    def standing(self) -> str:
        role = "administrator" if self.administrator else "member"
        return role if self.password_hash else f"{role}, no password yet"


People = dict[str, Person]  # by id


def everyone() -> People:
    return _present(stored(_records()))


def stored(records: Documents) -> People:
    return _parse(records.read(RECORD, []))


def update(change: Callable[[People], list[Person]]) -> None:
    """Store the people that `change` returns. It is given all, the removed ones included."""

    def changed(record: list[dict]) -> list[dict]:
        people = _parse(record)
        had_one = _has_administrator(people)
        people |= {person.id: person for person in change(people)}
        if had_one and not _has_administrator(people):
            raise HeatdashError("The lab needs an administrator. Appoint another one first.")
        return [asdict(person) for person in people.values()]

    journal.lab_folder().mkdir(mode=0o700, exist_ok=True)
    _records().update(RECORD, changed, [])


def find(name: str, people: People | None = None) -> Person | None:
    among = everyone() if people is None else _present(people)
    return next((one for one in among.values() if name_key(one.name) == name_key(name)), None)


def named(name: str, people: People | None = None) -> Person:
    if person := find(name, people):
        return person
    raise HeatdashError(f"Nobody here is named “{name}”.")


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def add(name: str, *, administrator: bool = False) -> str:
    """Returns the code of the link at which they choose a password."""
    code, links = _new_code(LINK_DAYS)
    person = Person(_checked_name(name), administrator, links=links)

    def added(people: People) -> list[Person]:
        if find(name, people):
            raise HeatdashError(f"There is already someone named “{person.name}”.")
        return [person]

    update(added)
    journal.note("added an administrator" if administrator else "added a person", "", person.name)
    return code


def remove(name: str) -> None:
    """They are signed out at once, and their studies pass to the administrators."""
    _change(name, lambda one: Person(one.name, id=one.id, removed=True))
    journal.note("removed a person", detail=name)


def appoint(name: str, administrator: bool) -> None:
    _change(name, lambda one: replace(one, administrator=administrator))
    journal.note("appointed" if administrator else "dismissed", "", f"{name} as administrator")


def reset(name: str) -> str:
    """End someone's password and sessions. Returns the code of a new link."""
    code, links = _new_code(LINK_DAYS)
    _change(name, lambda one: replace(one, password_hash="", links=links, sessions={}))
    journal.note("reset a password", detail=name)
    return code


def founding_code() -> str | None:
    """The code that creates the first administrator, until there is one."""
    if _has_administrator(everyone()):
        return None
    return hmac.new(secret().encode(), b"first administrator", "sha256").hexdigest()[:32]


def is_founding(code: str) -> bool:
    return bool(expected := founding_code()) and _hash(code) == _hash(str(expected))


def found(code: str, name: str, password: str) -> Person:
    person = Person(_checked_name(name), True, password_hash=_hash_password(password))

    def founded(people: People) -> list[Person]:
        if not is_founding(code):
            raise HeatdashError("This link has been used already.")
        if find(name, people):
            raise HeatdashError(f"There is already someone named “{person.name}”.")
        return [person]

    update(founded)
    with journal.acting_as(person.actor):
        journal.note("added an administrator", detail=person.name)
    return person


def invited(code: str) -> Person | None:
    return next((one for one in everyone().values() if _is_live(code, one.links)), None)


def accept(code: str, password: str) -> Person:
    """Use up a link."""
    hashed = _hash_password(password)

    def accepted(person: Person) -> Person:
        if not _is_live(code, person.links):
            raise HeatdashError("This link has been used already.")
        return replace(person, password_hash=hashed, links={}, sessions={})

    person = invited(code)
    if person is None:
        raise HeatdashError("This link has been used already.")
    _change(person.name, accepted)
    return named(person.name)


def verify(name: str, password: str) -> Person | None:
    """Takes as long for a name that is not known, so that names cannot be found by timing."""
    person = find(name)
    hashed = person.password_hash if person else ""
    matches = check_password_hash(hashed or _decoy(), unicodedata.normalize("NFKC", password))
    return person if matches and hashed else None


def set_password(name: str, password: str, session: str = "") -> None:
    """Also ends each of their sessions but the one given."""
    hashed = _hash_password(password)

    def changed(one: Person) -> Person:
        kept = {key: ends for key, ends in one.sessions.items() if key == _hash(session)}
        return replace(one, password_hash=hashed, links={}, sessions=kept)

    _change(name, changed)
    journal.note("changed their password")


def open_session(person: Person) -> str:
    code, new = _new_code(SESSION_DAYS)

    def opened(one: Person) -> Person:
        if one.password_hash != person.password_hash:
            raise HeatdashError("The password has just been changed. Sign in again.")
        return replace(one, sessions=dict(list((one.sessions | new).items())[-_MOST_SESSIONS:]))

    _change(person.name, opened)
    return code


def close_session(code: str) -> None:
    def closed(one: Person) -> Person:
        return replace(one, sessions={k: v for k, v in one.sessions.items() if k != _hash(code)})

    if person := in_session(code):
        _change(person.name, closed)


def in_session(code: str) -> Person | None:
    return next((one for one in everyone().values() if _is_live(code, one.sessions)), None)


def secret() -> str:
    """Signs this home's cookies. It is made on first use, and is left out of backups."""
    if (known := _records().read("secret")) is None:
        journal.lab_folder().mkdir(mode=0o700, exist_ok=True)
        _records().update("secret", lambda known: known or secrets.token_hex(32))
        known = _records().read("secret")
    return known


def _change(name: str, change: Callable[[Person], Person]) -> None:
    update(lambda people: [change(named(name, people))])


def _records() -> Documents:
    return Documents(journal.lab_folder())


def _parse(record: list[dict]) -> People:
    return {entry["id"]: Person(**entry) for entry in record}


def _present(people: People) -> People:
    return {key: person for key, person in people.items() if not person.removed}


def _has_administrator(people: People) -> bool:
    return any(person.administrator for person in people.values())


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not _NAME.fullmatch(name):
        raise HeatdashError("Give a name or an email address of up to 60 characters.")
    return name


def _hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise HeatdashError(
            f"Choose a password of {SHORTEST_PASSWORD} to {_LONGEST_PASSWORD:,} characters. "
            "A few unrelated words make a good one."
        )
    return generate_password_hash(unicodedata.normalize("NFKC", password), "scrypt")


@cache
def _decoy() -> str:
    return _hash_password(secrets.token_hex())


def _new_code(days: int) -> tuple[str, dict[str, float]]:
    code = secrets.token_hex(16)
    return code, {_hash(code): time.time() + days * _DAY}


def _is_live(code: str, expiries: dict[str, float]) -> bool:
    return expiries.get(_hash(code), 0) > time.time()


def _hash(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()
