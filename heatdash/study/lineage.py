"""The folders that hold one study: itself, and versions in the trash. They share its id.

What was taken away from one of them must not come back with another, or with a backup. So a home
keeps, under each id, who had access last and who was erased. Neither says anything about the data.
"""

from contextlib import suppress
from pathlib import Path

from heatdash import paths
from heatdash.errors import HeatdashError
from heatdash.study import layout, sharing
from heatdash.study.documents import Documents

AREA = "lineage"


def id_of(folder: Path) -> str:
    """Empty for a study that is too damaged to tell."""
    with suppress(HeatdashError, FileNotFoundError):
        return layout.read_manifest(folder).id
    return ""


def folders(study_id: str, area: str) -> list[Path]:
    """Those in "studies" or in "trash". The one that was deleted last comes last."""
    found = sorted(paths.home().glob(f"{area}/*/{layout.MANIFEST}"))
    return [file.parent for file in found if study_id and id_of(file.parent) == study_id]


def remains(study_id: str) -> Path:
    """The folder of what is kept under an id, also once its study is erased."""
    return paths.home() / AREA / study_id


def note_erased(folder: Path) -> None:
    """Before the last that is known of a study goes."""
    if study_id := id_of(folder):
        with suppress(HeatdashError):  # damaged sharing lets nobody in
            latest = latest_sharing(study_id)
            sharing.update(remains(study_id), lambda old: latest or old)
        Documents(remains(study_id)).update("erased", lambda _: True)


def was_erased(study_id: str) -> bool:
    return Documents(remains(study_id)).read("erased", False)


def spread_sharing(folder: Path) -> None:
    """Give the study's other versions, here and in backups, the sharing that this one has."""
    if study_id := id_of(folder):
        present = sharing.read(folder)
        for other in [remains(study_id), *folders(study_id, "trash")]:
            sharing.update(other, lambda _: present)


def latest_sharing(study_id: str) -> sharing.Sharing | None:
    """None if this home does not know the study."""
    kept = [remains(study_id)] if sharing.is_set(remains(study_id)) else []
    known = [*folders(study_id, "studies"), *kept, *reversed(folders(study_id, "trash"))]
    return sharing.read(known[0]) if known else None
