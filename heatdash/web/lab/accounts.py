"""The lab's people, and one's own sign-in. `assets/js/lab.mjs` shows the one-time links."""

from typing import Any

from dash import html

from heatdash.cache import digest
from heatdash.errors import HeatdashError
from heatdash.lab import people, throttle
from heatdash.lab.people import Person
from heatdash.web import controls, login
from heatdash.web.actions import Outcome, action
from heatdash.web.lab.parts import by_name, listing, signed_in, text_field
from heatdash.web.panels import Content, panel
from heatdash.web.view import View


@action("lab.add", needs="people")
def add(view: View, values: dict[str, Any]) -> Outcome:
    name = str(values.get("name", "")).strip()
    return _link(name, people.add(name))


@action("lab.reset", needs="people")
def reset(view: View, values: dict[str, Any]) -> Outcome:
    name = _another(view, values)
    return _link(name, people.reset(name))


@action("lab.remove", needs="people")
def remove(view: View, values: dict[str, Any]) -> Outcome:
    people.remove(name := _another(view, values))
    return Outcome(f"Removed {name}.")


@action("lab.appoint", needs="people")
def appoint(view: View, values: dict[str, Any]) -> Outcome:
    people.appoint(_another(view, values), values.get("administrator") is True)
    return Outcome()


@action("lab.password", needs="account")
def change_password(view: View, values: dict[str, Any]) -> Outcome:
    name = signed_in(view).name
    if not throttle.verify(name, str(values.get("present")), login.client_address()):
        raise HeatdashError("The present password is wrong.")
    if values.get("new") != values.get("again"):
        raise HeatdashError("The two new passwords differ. Type them again.")
    people.set_password(name, str(values.get("new", "")), login.session_code())
    return Outcome("Your password is changed, and you are signed out everywhere else.")


@action("lab.sign-out", needs="account")
def sign_out(view: View, values: dict[str, Any]) -> Outcome:
    people.close_session(login.session_code())
    return Outcome()


@panel(
    "lab.people",
    "People",
    "Each person chooses a password at a link that works once. An administrator sees a study only "
    "if it is shared with them or has no owner.",
)
def people_list(view: View) -> Content:
    view.access.require("people")
    me = signed_in(view)
    rows = [
        (person.name, person.standing, [] if person.id == me.id else _buttons(person))
        for person in by_name(view.access.people.values())
    ]
    adding = controls.form(
        # A new id empties the field once someone is added.
        text_field("name", "Name or email address", id=f"lab-name-{len(rows)}"),
        controls.action_button("Add person", add, look="primary"),
    )
    return Content(body=[listing(rows), adding])


@panel("lab.account", "You")
def account(view: View) -> Content:
    me = signed_in(view)
    password = controls.form(
        text_field("present", "Present password", secret="current-password"),
        text_field("new", "New password", secret="new-password"),
        text_field("again", "The same again", secret="new-password"),
        controls.action_button("Save password", change_password),
    )
    version = f"lab-password-{digest(me.password_hash)[:8]}"  # a new id empties the form
    return Content(
        controls=[controls.action_button("Sign out", sign_out)],
        lead=f"Signed in as {me.name}.",
        body=[html.Details([html.Summary("Change your password"), password], id=version)],
    )


def _buttons(person: Person) -> list[Any]:
    name, who = person.name, {"name": person.name}
    change = "Make member" if person.administrator else "Make administrator"
    new_link = person.password_hash and f"End {name}’s password, and make a link for a new one?"
    removal = f"Remove {name}? Their studies will belong to the administrators."
    return [
        controls.action_button(
            change, appoint, who | {"administrator": not person.administrator}, "quiet"
        ),
        controls.action_button("New link", reset, who, "quiet", new_link or None),
        controls.action_button("Remove", remove, who, "quiet danger", removal),
    ]


def _another(view: View, values: dict[str, Any]) -> str:
    person = people.named(str(values.get("name")))
    if person.id == signed_in(view).id:
        raise HeatdashError("Another administrator has to do that for you.")
    return person.name


def _link(name: str, code: str) -> Outcome:
    """Not in the view, whose address people paste to each other."""
    return Outcome(data={"name": name, "link": f"join?code={code}", "days": people.LINK_DAYS})
