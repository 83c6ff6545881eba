"""Text that was saved in a Windows code page, which no file names."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice, pairwise

# A few names often fit several equally well. The earlier is then taken.
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "gb18030": "Chinese, simplified",
    "cp949": "Korean",
    "cp950": "Chinese, traditional",
    "cp1257": "Baltic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
}
_MOST_WORDS = 100

Spellings = dict[bytes, str]  # words that were not Unicode, and how each was read

_decoding: ContextVar[tuple[str | None, Spellings] | None] = ContextVar("decoding", default=None)


@contextmanager
def decoding(chosen: str | None) -> Iterator[Spellings]:
    """Read such text in the chosen code page, or else in a guessed one, and collect its words."""
    spellings: Spellings = {}
    token = _decoding.set((chosen, spellings))
    try:
        yield spellings
    finally:
        _decoding.reset(token)


class Transcoder:
    """Gives one file's blocks as UTF-8. Its code page is settled at the first that is not."""

    def __init__(self) -> None:
        self._code_page, self._spellings = _decoding.get() or (None, {})

    def __call__(self, block: bytes) -> bytes:
        try:  # a file that was cut short may end within a letter
            return block if block.isascii() else block[: codecs.utf_8_decode(block)[1]]
        except UnicodeDecodeError:
            words = _words(block)
        page = self._code_page = self._code_page or likeliest(words)
        self._spellings.update({word: word.decode(page, "replace") for word in words})
        is_mixed = not block.decode(errors="ignore").isascii()  # as in files that were joined
        parts = block.splitlines(keepends=True) if is_mixed else [block]
        return b"".join(p if _is_utf8(p) else p.decode(page, "replace").encode() for p in parts)


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


def likeliest(words: Iterable[bytes]) -> str:
    from charset_normalizer import from_bytes

    pages = list(CODE_PAGES)
    ranked = [
        (round(match.chaos, 1), _symbols_in_words(str(match)), pages.index(page))
        for match in from_bytes(b" ".join(words), cp_isolation=pages)
        for page in match.could_be_from_charset
    ]
    return pages[min(ranked)[-1] if ranked else 0]


def is_beyond_doubt(word: bytes, text: str) -> bool:
    """As é and ü are, on which the code pages for Latin letters agree."""
    return all(word.decode(page, "replace") == text for page in ("cp1252", "cp1250"))


def _symbols_in_words(text: str) -> int:
    """As in £ukasz and Micha³."""
    kinds = (
        "L" if letter.isalpha() else "" if letter.isascii() else unicodedata.category(letter)
        for letter in text
    )
    return sum("L" in pair and bool({"Sc", "Sk", "No"} & set(pair)) for pair in pairwise(kinds))


def _words(block: bytes) -> list[bytes]:
    """Those with a letter beyond ASCII. Columns of numbers would drown them."""
    ends = dict.fromkeys(re.findall(rb"[\x80-\xff][^\x00-\x2f:-?|]{0,40}", block))
    places = ((block.find(end), end) for end in islice(ends, _MOST_WORDS))
    return [re.split(rb"[^A-Za-z]", block[max(at - 30, 0) : at])[-1] + end for at, end in places]
