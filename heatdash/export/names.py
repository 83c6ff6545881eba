"""Names of files."""

import re

_LONGEST_NAME = 120


def file_name(*words: object, extension: str) -> str:
    """A name that every system takes."""
    plain = re.sub(r'[\s\x00-\x1f<>:"/\\|?*·]+', " ", " ".join(map(str, words)))
    short = plain.encode(errors="ignore")[:_LONGEST_NAME].decode(errors="ignore")
    return f"{short.strip(' .')}.{extension}"
