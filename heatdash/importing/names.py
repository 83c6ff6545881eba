"""Names of stimuli and people, as files, logs and tables each spell them."""

import filecmp
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from heatdash.importing.inputs import Image
from heatdash.readers.media import is_medium, without_extension


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


@lru_cache(maxsize=50_000)
def path_parts(label: str) -> tuple[str, ...]:
    """Folders and file name. A label that names no media file, such as `A/B test`, stays whole."""
    if not is_medium(label):
        return (label,)
    return tuple(filter(None, re.split(r"[/\\]", unquote(label) if "://" in label else label)))


def stimulus_names(labels: Iterable[str], known: Iterable[str] = ()) -> dict[str, str]:
    """One name for all spellings of a stimulus: its file name, with the folder only if needed.

    `happy/01.jpg` and `sad/01.jpg` stay apart. Names that a study already has are kept.
    """
    labels, spelling = list(labels), {folded(name): name for name in known}
    folders = defaultdict(set)
    for label in [*labels, *spelling]:
        *folder, file = path_parts(label)
        if folder:
            folders[folded(file)].add(folded(folder[-1]))
    names = {}
    for label in labels:
        parts = path_parts(label)
        rivals = folders[folded(parts[-1])]
        name = "/".join(parts[-2:])
        is_generic = without_extension(parts[-1]) == "reference_image"  # Pupil Cloud's, for all
        if len(rivals) < 2 and folded(name) not in spelling and not is_generic:
            name = parts[-1]
        names[label] = spelling.setdefault(folded(name), name)
    return names


class NameIndex:
    """Finds a name as it is, else in any letter case, else without folders or extension."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[tuple[int, str], list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            for key in _keys(name):
                self._names[key].append(name)

    def candidates(self, name: str) -> list[str]:
        """The closest matches. Files in differently named folders are never taken for one."""
        parts = path_parts(name)
        for key in _keys(name):
            found = [
                other
                for other in self._names.get(key, ())
                if len(parts) == 1 or key[0] < 3 or not self._has_rival_folder(other, parts)
            ]
            if found:
                return found
        return []

    def find(self, name: str) -> str | None:
        found = self.candidates(name)
        return found[0] if len(found) == 1 else None

    @staticmethod
    def _has_rival_folder(other: str, parts: tuple[str, ...]) -> bool:
        return len(path_parts(other)) > 1 and folded(path_parts(other)[-2]) != folded(parts[-2])


def _keys(name: str) -> list[tuple[int, str]]:
    parts = [folded(part) for part in path_parts(name)]
    bare = without_extension(folded(name)), without_extension(parts[-1])
    return list(enumerate((name, folded(name), "/".join(parts[-2:]), parts[-1], *bare)))


def match_images(
    stimuli: Iterable[str], images: Sequence[Image], chosen: Mapping[str, str]
) -> dict[str, Image]:
    """The image of each stimulus that has just one. Copies of one file count as one."""
    by_name = {image.name: image for image in images}
    index = NameIndex(by_name)
    matched = {}
    for stimulus in stimuli:
        found = [by_name[name] for name in index.candidates(chosen.get(stimulus, stimulus))]
        if found and all(filecmp.cmp(found[0].path, other.path, False) for other in found[1:]):
            matched[stimulus] = found[0]
    # `happy/01.jpg` and `sad/01.jpg`, or `a.png` and `a.jpg`, cannot both be one file.
    claims = Counter(image.name for image in matched.values())
    return {
        stimulus: image
        for stimulus, image in matched.items()
        if claims[image.name] == 1
        or stimulus in chosen
        or stimulus == without_extension(stimulus)
        or folded(image.name).endswith(folded(stimulus))
    }


def part_of(name: str, part: int | None) -> str:
    """A part of a name such as `study_P07_run1`, counted from 1; the whole if it has no such."""
    return "".join(re.split(r"[_\s]+", name)[part - 1 : part]) or name if part else name
