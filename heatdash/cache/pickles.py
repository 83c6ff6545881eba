"""Pickles that keep their arrays apart, so that neither writing nor reading copies one."""

import pickle
from typing import Any

_ALIGNMENT = 64
_OFFSET_BYTES = 8


def pieces(value: object) -> list[bytes | memoryview]:
    """To be written end to end: the arrays, all the rest, and where that rest starts."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, 5, buffer_callback=arrays.append)
    found: list[bytes | memoryview] = []
    places, end = [], 0
    for array in map(pickle.PickleBuffer.raw, arrays):
        padding = bytes(-len(array) % _ALIGNMENT)
        found += [array, padding]
        places.append(slice(end, end + len(array)))
        end += len(array) + len(padding)
    return [*found, pickle.dumps((rest, places)), end.to_bytes(_OFFSET_BYTES)]


def loads(content: memoryview) -> Any:
    """The value, whose arrays are views of `content`."""
    rest, places = pickle.loads(content[int.from_bytes(content[-_OFFSET_BYTES:]) :])
    return pickle.loads(rest, buffers=[content[place] for place in places])
