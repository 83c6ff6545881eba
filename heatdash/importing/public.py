"""Public studies: fetched from pinned commits, checked, converted and stored."""

import hashlib
import io
import os
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, ConfigDict, TypeAdapter

from heatdash import paths, progress
from heatdash.errors import HeatdashError, require_choice
from heatdash.study import layout, store
from heatdash.study.disk import write_atomically

HOST = "https://raw.githubusercontent.com"
MAX_FILE_BYTES = 200 << 20  # GitHub itself takes no file over 100 MB
_TIMEOUT_S = 30


class PublicStudy(BaseModel):
    """`files` maps each path in the repository to its git blob id, a checksum of its content."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str
    summary: str
    citation: str
    licence: str
    repository: str
    commit: str
    files: dict[str, str]
    opening_filter: dict[str, tuple[str, ...]] = {}

    @property
    def credit(self) -> str:
        return f"{self.citation}. From github.com/{self.repository}. {self.licence}."


@cache
def public_studies() -> dict[str, PublicStudy]:
    listed = (paths.DATA / "public-studies.json").read_bytes()
    return TypeAdapter(dict[str, PublicStudy]).validate_json(listed)


def download(name: str, save_as: str | None = None) -> str:
    """Fetch a public study into the store, and return the name that it has there.

    Files that arrived whole are kept until the study is stored, so a second try goes on from them.
    """
    from heatdash.importing import public_conversions
    from heatdash.importing.folder import read_folder

    require_choice("public study", name, public_studies())
    public, stored_name = public_studies()[name], store.check_new_name(save_as or name)
    fetched, sources = paths.home() / "downloads" / name, []
    with store.scratch_folder() as folder:
        (folder / "stimuli").mkdir()
        fetched.mkdir(parents=True, exist_ok=True)
        for done, path in enumerate(public.files):
            content = _fetch(public, path, fetched, 0.85 * done / len(public.files))
            digest = hashlib.sha256(content).hexdigest()
            sources.append(layout.SourceFile(name=path, sha256=digest, size=len(content)))
        progress.report(0.85, f"Converting {name}")
        public_conversions.write_folder(name, fetched, folder)
        with progress.part(0.9, 0.95):
            study = read_folder(folder)
        study = replace(
            study, name=stored_name, credit=public.credit, opening_filter=public.opening_filter
        )
        stored_name = store.save(study, layout.Provenance(sources=sources))
    shutil.rmtree(fetched, ignore_errors=True)
    return stored_name


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _fetch(public: PublicStudy, path: str, folder: Path, share_done: float) -> bytes:
    import pooch

    file = folder / PurePosixPath(path).name
    if file.is_file() and blob_id(content := file.read_bytes()) == public.files[path]:
        return content
    host = os.environ.get("HEATDASH_DOWNLOAD_HOST", HOST).rstrip("/")
    url = f"{host}/{public.repository}/{public.commit}/{quote(path)}"
    received = _Received(file.name, share_done)
    try:
        pooch.HTTPDownloader(chunk_size=1 << 17, timeout=_TIMEOUT_S)(url, received, None)
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"the answer was {status}" if status else "there was no answer"
        raise HeatdashError(
            f"{file.name} could not be fetched from {urlsplit(host).hostname}: {reason}. Check "
            "the internet connection and try again."
        ) from error
    if blob_id(content := received.getvalue()) != public.files[path]:
        raise HeatdashError(
            f"{file.name} differs from the published file, so it was not used. Try again, on "
            "another network if this one asks for a login."
        )
    write_atomically(file, content)
    return content


class _Received(io.BytesIO):
    """A download that reports as it grows, and so can be cancelled."""

    def __init__(self, name: str, share_done: float) -> None:
        self._name, self._share_done = name, share_done

    def write(self, chunk: bytes) -> int:  # type: ignore[override]
        if self.tell() > MAX_FILE_BYTES:
            raise HeatdashError(f"{self._name} is larger than the published file. Try again later.")
        progress.report(self._share_done, f"Fetching {self._name} ({self.tell() >> 20} MB)")
        return super().write(chunk)
