"""A correction from what a user gave, with its files read and kept."""

from typing import Any, get_args

from heatdash.corrections.applying import AnyCorrection, drafted
from heatdash.corrections.base import Correction
from heatdash.corrections.record import recorded
from heatdash.corrections.replacing import ReplaceImage, ReplaceRecording
from heatdash.corrections.trial_scores import from_table
from heatdash.errors import require_choice
from heatdash.study.model import Study

KINDS = {one.model_fields["kind"].default: one for one in get_args(AnyCorrection)}


def made(study: Study, kind: str, /, **given: Any) -> Correction:
    """`given` are the fields of the kind's class, and `file` or `files` for those that take any."""
    require_choice("kind of correction", kind, KINDS)
    if kind == "trials":
        return from_table(study, **given)
    if kind not in ("image", "recording"):
        return KINDS[kind].of(**given)
    draft = drafted(study, recorded(study))
    draft.is_new = True
    if kind == "image":
        file = given.pop("file")
        return ReplaceImage.of(**given).with_file(draft, file)
    files, answers = given.pop("files"), given.pop("answers", {})
    return ReplaceRecording.of(**given).with_files(draft, files, **answers)
