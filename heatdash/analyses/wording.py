"""Maps and selections in a researcher's words."""

import math
from collections.abc import Sequence

import numpy as np

from heatdash.analyses.selection import Selection
from heatdash.words import counted


def describe_maps(selection: Selection) -> list[str]:
    """Each map in a few words, such as "P07 · Brass · Mouth · Stem"."""
    columns = [
        np.array(selection.all_levels(name), object)[selection.levels(name).codes].tolist()
        for name in describing_columns(selection)
    ]
    return list(map(" · ".join, zip(*columns, strict=True)))


def describe_selection(selection: Selection) -> str:
    """The filters in a few words, such as "Brass · Mouth"."""
    parts = []
    for name, kept in selection.filters.items():
        levels = ", ".join(kept) if len(kept) <= 3 else f"{len(kept)} levels"
        speaks_for_itself = len(kept) <= 3 and all(
            len(level) > 2 and not level[0].isdigit() for level in kept
        )
        parts.append(levels if speaks_for_itself else f"{name.replace('_', ' ')} {levels}")
    if window := selection.settings.window_ms:
        parts.append(describe_window(*window))
    return " · ".join(parts) or "the whole study"


def describe_window(start_ms: float, end_ms: float) -> str:
    start, end = start_ms / 1000, end_ms / 1000
    return f"from {start:g} s" if math.isinf(end) else f"{start:g} to {end:g} s"


def people(number: int) -> str:
    return counted(number, "person", "people")


def joined(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def numeral(value: float, form: str) -> str:
    """A number with a true minus sign, which a zero never has. `form` is such as ",.2f"."""
    return format(value, f"z{form}").replace("-", "−")


def describing_columns(selection: Selection) -> list[str]:
    study = selection.study
    named = [name for name in study.design if name in selection.factors]
    several = "stimulus" in selection.factors and len(study.stimuli) > 1
    if several and (not named or study.design.duplicated().any()):
        named = ["stimulus"]
    return ["participant", *named, *study.trial_factors]


def heading(column: str) -> str:
    """A column's name as a heading: `age_group` is "Age group"."""
    words = column.replace("_", " ")
    return words[:1].upper() + words[1:]


def describe_size(selection: Selection) -> str:
    return f"{counted(len(selection), 'map')} of {_people(selection)}"


def describe_trials(selection: Selection) -> str:
    """A test's subtitle. It counts trials, since a test may take pooled maps apart."""
    size = f"{counted(len(selection.sources.trials), 'trial')} of {_people(selection)}"
    return f"{heading(describe_selection(selection))} · {size}"


def describe_sample(selection: Selection) -> str:
    """A figure's subtitle, such as "Brass · Mouth · 198 maps of 66 people"."""
    return f"{heading(describe_selection(selection))} · {describe_size(selection)}"


def groupings(selection: Selection) -> dict[str, str]:
    """What maps can be coloured or stratified by, with labels. The likeliest choice is first."""
    names = [*selection.factors, *selection.scores, "participant"]
    varying = selection.varying(names)
    study = selection.study
    design = {*study.design, *study.trial_factors} or {"stimulus"}
    first = sorted(
        design.intersection(varying),
        key=lambda name: (name in study.opening_filter, names.index(name)),
    )
    listed = [name for name in names if len(selection.all_levels(name)) > 1] or names
    return {name: heading(name) for name in [*first, *varying, *listed]}


def _people(selection: Selection) -> str:
    return people(len(np.unique(selection.levels("participant").codes)))
