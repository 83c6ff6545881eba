"""Changes that would replace work: they wait until the person at the page has seen that work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from heatdash.cache import digest
from heatdash.errors import HeatdashError
from heatdash.study.edits import Edit
from heatdash.study.history import Change


@dataclass
class Page:
    """What is known of the page that asks for a change.

    Attributes
    ----------
    seen
        The id of the latest change that it shows: "" for none, and None if it does not say.
    accepted
        The tokens of the questions that its person has said yes to.
    made
        The changes that it has made in this request.
    """

    seen: str | None = None
    accepted: Sequence[str] = ()
    made: list[Change] = field(default_factory=list)


class Question(HeatdashError):
    """Nothing was saved. The same request goes through once it carries `token`.

    The token stands for the work that would be replaced, so a yes does not reach later work.
    """

    def __init__(self, message: str, token: str) -> None:
        super().__init__(message)
        self.token = token


class Conflict(Question):
    """Things have changed meanwhile. In each edit, `before` is theirs and `after` is ours."""

    def __init__(self, edits: Sequence[Edit], cause: Change | None) -> None:
        self.edits, self.cause = edits, cause
        by = f" by {cause.who}" if cause and cause.who else " elsewhere"
        how = f": {cause.what}" if cause else ""
        token = digest([(edit.record, edit.path, edit.before) for edit in edits])
        super().__init__(f"Not saved. This was changed{by} in the meantime{how}.", token)


_page: ContextVar[Page | None] = ContextVar("page", default=None)


def page() -> Page | None:
    """None in the terminal and in Python."""
    return _page.get()


@contextmanager
def coming_from(source: Page) -> Iterator[Page]:
    token = _page.set(source)
    try:
        yield source
    finally:
        _page.reset(token)


def is_accepted(question: Question) -> bool:
    return (source := page()) is not None and question.token in source.accepted


def ask_first(message: str, replaced: object) -> None:
    """On a page, say what a change will replace before it is made. A program is not asked."""
    question = Question(message, digest(message, replaced))
    if page() and not is_accepted(question):
        raise question
