"""Lab: sharing, people and the log. It exists only where there are logins."""

from typing import Any

from heatdash.web import controls
from heatdash.web.data.managing import trash
from heatdash.web.lab.accounts import account, people_list
from heatdash.web.lab.log import log
from heatdash.web.lab.sharing import sharing, studies
from heatdash.web.pages import Page
from heatdash.web.view import View


def _layout(view: View) -> list[Any]:
    people = [people_list.card()] if view.access.may("people") else []
    return [
        controls.column(6, sharing.card(), studies.card(), trash.card()),
        controls.column(6, account.card(), *people),
        log.card(),
    ]


PAGE = Page("Lab", "Who can see what?", order=110, layout=_layout, filtered=False, needs_login=True)
