"""The record of a study's corrections, and the study with them applied.

Most studies have none, so the kinds of correction are imported only when there is one.
"""

from threading import Lock
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from heatdash.cache import file_digest
from heatdash.errors import HeatdashError, require_choice
from heatdash.study import erasures
from heatdash.study.model import Applied, Study

if TYPE_CHECKING:
    from heatdash.corrections.base import Correction

RECORD = "corrections"

Stored = list[dict[str, Any]]

_latest: WeakKeyDictionary[Study, tuple[str, Study]] = WeakKeyDictionary()
_correcting = Lock()


def corrected(study: Study) -> Study:
    """The study under the corrections that its record holds now."""
    study = erasures.applied(study)
    try:
        state = file_digest(study.records.folder / f"{RECORD}.json")
    except FileNotFoundError:
        return study.uncorrected or study
    with _correcting:
        if study not in _latest or _latest[study][0] != state:
            from heatdash.corrections.applying import applied

            _latest[study] = state, applied(study, recorded(study))
        return _latest[study][1]


def recorded(study: Study) -> list["Correction"]:
    """Oldest first."""
    from heatdash.corrections.applying import parsed

    return parsed(study.records.read(RECORD, []))


def add(study: Study, *new: "Correction") -> Applied:
    """Make corrections, as one change, or say why they cannot be made. Returns the last."""
    from heatdash.corrections.applying import tried

    with study.records.changing("") as change:
        made, draft = tried(study, recorded(study), new)
        change.what = change.what or ". ".join(one.summary for one in made)
        entries = [one.model_dump(mode="json") for one in made]
        study.records.update(RECORD, lambda stored: [*stored, *entries], [])
    return draft.study.corrections[-1]


def remove(study: Study, correction_id: str) -> None:
    """Unless a later correction builds on it."""
    from heatdash.corrections.applying import drafted

    present = {one.id: one for one in corrected(study).corrections}
    require_choice("correction", correction_id, present)
    others = [one for one in recorded(study) if one.id != correction_id]
    for one in drafted(study, others).study.corrections:
        if one.problem and not present[one.id].problem:
            raise HeatdashError(
                f"A later correction builds on this one. Undo that first: {one.summary}."
            )
    study.records.update(
        RECORD,
        lambda stored: [one for one in stored if one["id"] != correction_id],
        [],
        what=f"Took back a correction: {present[correction_id].summary}",
    )


def without_participant(stored: Stored, participant: str) -> Stored:
    """The record's content with nothing of a person who is erased."""
    from heatdash.corrections.applying import parsed

    left = [(one.without(participant), one) for one in parsed(stored)]
    return [
        new.model_dump(mode="json") | ({} if new == old else {"summary": "An earlier correction"})
        for new, old in left
        if new
    ]
