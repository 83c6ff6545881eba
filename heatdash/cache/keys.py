"""Digests of content. Flask-Caching's own keys use `repr`, which abbreviates arrays."""

import dataclasses
import hashlib
from collections.abc import Mapping
from enum import Enum
from functools import cache
from importlib.metadata import version
from pathlib import Path, PurePath
from types import FunctionType

import numpy as np
import pandas as pd
from xxhash import xxh3_128

_LIBRARIES = ("numpy", "pandas", "plotly", "scipy")


def digest(*values: object) -> str:
    """A digest of every value in full. An object with a `fingerprint` is known by that."""
    hasher = xxh3_128()
    _feed(hasher, values)
    return hasher.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


@cache
def code_version() -> str:
    """Changes with any line of heatdash, and with the libraries whose objects are stored."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest([path.read_bytes() for path in sources], [version(name) for name in _LIBRARIES])


def _feed(hasher: xxh3_128, value: object) -> None:
    match value:
        case (
            None
            | str()
            | int()
            | float()
            | complex()
            | range()
            | Enum()
            | PurePath()
            | np.generic()
        ):
            hasher.update(f"{value!r};".encode())
        case bytes():
            hasher.update(b"%d bytes:" % len(value))
            hasher.update(value)
        case np.ndarray() if value.dtype != object:
            _feed(hasher, ("array", value.dtype.str, value.shape))
            hasher.update(np.ascontiguousarray(value).data)
        case np.ndarray():
            _feed(hasher, value.tolist())
        case pd.DataFrame():
            _feed(hasher, ("frame", value.index, list(value.items())))
        case pd.Series() | pd.Index():
            levels = getattr(value.dtype, "categories", None)
            rows = pd.util.hash_pandas_object(value, index=isinstance(value, pd.Series))
            _feed(hasher, (value.name, str(value.dtype), levels, rows.to_numpy()))
        case Mapping():
            _feed(hasher, ("mapping", list(value.items())))
        case set() | frozenset():
            _feed(hasher, ("set", sorted(map(digest, value))))
        case list() | tuple():
            hasher.update(b"%d items:" % len(value))
            for item in value:
                _feed(hasher, item)
        case FunctionType() if "<" not in value.__qualname__:  # a lambda's name does not say which
            _feed(hasher, ("function", value.__module__, value.__qualname__))
        case _ if hasattr(value, "fingerprint"):
            _feed(hasher, (type(value).__qualname__, value.fingerprint))
        case _ if dataclasses.is_dataclass(value):
            fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
            _feed(hasher, (type(value).__qualname__, fields))
        case _:
            raise TypeError(f"a {type(value).__qualname__} cannot be part of a cache key")
