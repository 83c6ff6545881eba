"""Unpacking zip files, within limits and never outside their folder."""

import re
import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from heatdash import progress
from heatdash.errors import HeatdashError
from heatdash.readers import text

MAX_FILES = 100_000
MAX_FOLDER_DEPTH = 30
_SPARE_DISK_BYTES = 200 << 20
_DOCUMENT_PARTS = ("[Content_Types].xml", "mimetype")  # workbooks are zip files too


def is_archive(path: Path) -> bool:
    if path.suffix.lower() == ".heatdash":  # a saved study is not taken apart
        return False
    with text.reading(path), path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return False
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(part in archive.NameToInfo for part in _DOCUMENT_PARTS)
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        return path.suffix.lower() == ".zip"


def unpack(path: Path, folder: Path, *, packed_bytes: int, unpacked_before: int = 0) -> int:
    """Unpack into a new folder, after checking every entry. Returns the bytes written.

    An archive inside another counts against the outer one's size, `packed_bytes`.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if len(members) > MAX_FILES:
                raise HeatdashError(f"{path.name} holds over {MAX_FILES:,} files. Split it.")
            targets = [folder / _inner_path(member, path.name) for member in members]
            # zipfile yields no more than an entry declares, so the declared sizes are binding.
            total = sum(member.file_size for member in members)
            text.require_modest_unpacking(path.name, packed_bytes, unpacked_before + total)
            if total + _SPARE_DISK_BYTES > shutil.disk_usage(folder).free:
                raise HeatdashError(
                    f"{path.name} needs {total / 2**30:.1f} GB to unpack, and the disk lacks the "
                    "room. Free some space."
                )
            written = 0
            for member, target in zip(members, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("xb") as file:
                    while block := packed.read(text.BLOCK_BYTES):
                        written += file.write(block)
                        progress.report(written / total, f"Unpacking {path.name}")
            return total
    except HeatdashError:
        raise
    except (RuntimeError, NotImplementedError) as error:
        raise HeatdashError(
            f"{path.name} has a password or an unusual packing. Unpack it and add the files."
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError) as error:
        raise HeatdashError(
            f"{path.name} could not be unpacked: it is damaged, or names a file twice. Pack or "
            "copy it again."
        ) from error


def _inner_path(member: zipfile.ZipInfo, archive: str) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    inner = PurePosixPath(name.replace("\\", "/"))
    leaves = inner.is_absolute() or any(
        re.fullmatch(r"\.\.[. ]*|[A-Za-z]:.*", p) for p in inner.parts
    )
    if leaves or stat.S_ISLNK(member.external_attr >> 16) or len(inner.parts) > MAX_FOLDER_DEPTH:
        raise HeatdashError(
            f"{archive} has an entry that leads outside it or lies too deep ({name[:80]}). Pack "
            "the files again from their own folder."
        )
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError  # zipfile unpacks the other methods without a bound on memory
    return inner
