"""The import that the view is on."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

from heatdash.errors import HeatdashError
from heatdash.importing import uploads
from heatdash.importing.history import Earlier
from heatdash.importing.plan import Plan
from heatdash.importing.review import Review
from heatdash.importing.uploads import Upload
from heatdash.study import store
from heatdash.web.data import answers
from heatdash.web.view import View

_reviewing = Lock()  # the page's panels ask at once, and one should do the work


@dataclass(frozen=True)
class Session:
    """`problems` are with answers that could not be used."""

    upload: Upload
    delivery_file: Path
    review: Review
    problems: list[str]

    @property
    def obstacle(self) -> str | None:
        return self.problems[0] if self.problems else self.review.obstacle


def upload_of(view: View) -> Upload:
    return Upload(view.text("data.upload"))


def is_stored(view: View) -> bool:
    return view.source.folder is None and view.source.name not in store.BUILT_IN


def stored_name(view: View) -> str:
    if not is_stored(view):
        raise HeatdashError("Only a study that was imported or downloaded can be changed.")
    return view.source.name


def session_of(view: View) -> Session:
    """Raises `jobs.Unfinished` while the files are being read."""
    upload = upload_of(view)
    earlier = None
    if view.flag("data.adding"):
        view.access.require("edit", view.source)
        name = stored_name(view)
        earlier = _earlier(name, store.stamp(name))
    base = earlier.history.plan if earlier else Plan()
    known = frozenset(earlier.hashes if earlier else ())

    def read(plan: Plan) -> Path:
        return view.in_background(uploads.read, upload, upload.version, plan.reading, known)

    guess = None
    if any(key.startswith(answers.key("mapping", "")) for key in answers.given(view)):
        tables = uploads.delivery_in(read(base)).tables
        guess = next((table.guess for table in tables if table.guess), None)
    plan, problems = answers.plan_of(view, base, guess)
    file = read(plan)
    if not earlier and answers.key("name_separator") not in answers.given(view):
        plan = plan.answered({"name_separator": _separator(file)})
    with _reviewing:
        return Session(upload, file, _review(file, plan.model_dump_json(), earlier), problems)


@lru_cache(maxsize=1)
def _earlier(name: str, stamp: str) -> Earlier:
    return Earlier.load(name)


@lru_cache(maxsize=4)
def _separator(file: Path) -> str:
    return answers.likely_separator([image.name for image in uploads.delivery_in(file).images])


@lru_cache(maxsize=4)
def _review(file: Path, plan: str, earlier: Earlier | None) -> Review:
    review = Review(uploads.delivery_in(file), Plan.model_validate_json(plan), earlier)
    _ = review.trials
    return review
