"""Slowing down guesses at passwords, across all processes of a home."""

import hashlib
import math
import time

from heatdash.errors import HeatdashError
from heatdash.lab import people
from heatdash.study import journal
from heatdash.study.documents import Documents

MINUTES = 15
# A stranger who guesses at a name must not lock its owner out from every other address.
MOST_FOR_A_NAME_AT_AN_ADDRESS = 5
MOST_FOR_A_NAME = 30
MOST_AT_AN_ADDRESS = 50

Attempts = list[tuple[float, str, str]]  # when, name, address


class Throttled(HeatdashError):
    """The password was not looked at."""


def verify(name: str, password: str, address: str) -> people.Person | None:
    """An attempt counts before it is checked, so guesses made at once gain nothing."""
    known = people.find(name)
    # The guesses were at one password, so they do not count against the next.
    who = _key(people.name_key(name) + (known.password_hash if known else ""))
    where = _key(address)

    def counted(attempts: Attempts) -> Attempts:
        now = time.time()
        recent = [attempt for attempt in attempts if attempt[0] > now - 60 * MINUTES]
        for times, most in [
            ([t for t, n, a in recent if (n, a) == (who, where)], MOST_FOR_A_NAME_AT_AN_ADDRESS),
            ([t for t, n, _ in recent if n == who], MOST_FOR_A_NAME),
            ([t for t, _, a in recent if a == where], MOST_AT_AN_ADDRESS),
        ]:
            if len(times) >= most:
                wait = math.ceil(MINUTES - (now - times[-most]) / 60)
                raise Throttled(f"Too many wrong passwords. Try again in {wait} min.")
        return [*recent, (now, who, where)]

    records = Documents(journal.lab_folder())
    records.update("attempts", counted, [])
    if person := people.verify(name, password):
        records.update("attempts", lambda old: [a for a in old if a[1:] != [who, where]], [])
    else:  # a name that nobody has may be a password in the wrong field
        with journal.acting_as(known.actor if known else journal.Actor("", "(an unknown name)")):
            journal.note("gave a wrong password", detail=f"from {address}")
    return person


def _key(text: str) -> str:
    """People type passwords into the field for the name."""
    return hashlib.sha256(f"{people.secret()}{text}".encode(errors="replace")).hexdigest()[:16]
