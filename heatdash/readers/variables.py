"""Trial variables, which experiments write as messages before or after each trial."""

import re
from collections.abc import Iterable, Mapping, Sequence

from heatdash.readers.recording import ROLES

VARIABLE = re.compile(r"(?:!V\s+TRIAL_VAR|var)\s+(\S+)\s+(.*)")  # the second is OpenSesame's


def written_ahead(named: Iterable[tuple[float, str]], starts: Sequence[float]) -> set[str]:
    """The names that a script writes before each trial: before the first, and not after the last.

    `named` gives the moment of each.
    """
    named = list(named)
    ahead = {name for moment, name in named if moment < starts[0]}
    return ahead - {name for moment, name in named if moment > starts[-1]}


def values_of(trials: Iterable[Mapping[str, str]]) -> dict[str, tuple[str, ...]]:
    """Each variable's distinct values."""
    found: dict[str, dict[str, None]] = {}
    for name, value in (item for variables in trials for item in variables.items()):
        found.setdefault(name, {})[value] = None
    return {name: tuple(values) for name, values in found.items()}


def as_candidates(values: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {name: own[:5] for name, own in values.items() if name not in ROLES}
