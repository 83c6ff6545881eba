"""Whether what was read is like gaze. What is not becomes a question, whatever the format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import median

import numpy as np

from heatdash.importing.contents import Contents, Presentation
from heatdash.importing.inputs import GazeFile
from heatdash.importing.positions import placed
from heatdash.importing.settings import Check
from heatdash.importing.trials import rows_of
from heatdash.readers.recording import Rows
from heatdash.words import listed

_FILES, _TRIALS_OF_A_FILE, _TRIALS = 100, 2, 24  # how much is looked at
_CORNER, _NEARLY_ALL = 0.05, 0.9
_FEWEST_FOR_A_PILE, _PILE = 50, 0.05
_REPEATS = 5
_SHORT = 0.5


@dataclass(frozen=True)
class Doubt:
    """It stops the saving until it is gone or confirmed. An answer on `topic` may mend it."""

    check: Check
    question: str
    text: str
    topic: str | None = None

    def __str__(self) -> str:
        return f"{self.question} {self.text}"


_Sample = Mapping[GazeFile, list[Presentation]]


def doubts_of(contents: Contents, *, is_placed: bool) -> list[Doubt]:
    """Positions are judged only once the gaze `is_placed` on its images."""
    by_file = defaultdict(list)
    for shown in contents.trials:
        by_file[shown.trial.file].append(shown)
    files = list(by_file)[:: 1 + len(by_file) // _FILES]
    each = max(_TRIALS_OF_A_FILE, _TRIALS // max(len(files), 1))
    sample = {file: by_file[file][:: 1 + len(by_file[file]) // each] for file in files}
    checks: list[Callable[[Contents, _Sample], Iterator[Doubt]]] = [
        *(_cut, _missing_columns, _overlap, _pile, _repeats, _short),
        *([_misplaced] if is_placed else []),
    ]
    return [doubt for check in checks for doubt in check(contents, sample)]


def _cut(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    endings = {file.name: file.metadata.ending for file in contents.segmentations}
    is_habit = len(endings) >= 3 and "complete" not in endings.values()
    cut = [name for name, ending in endings.items() if ending == "cut"]
    doubtful = [name for name, ending in endings.items() if ending == "doubtful" and not is_habit]
    told = {
        "Cut short, so any incomplete last row is left out": cut,
        "Perhaps cut short, since the last row has no line end and may lack digits": doubtful,
    }
    if text := " ".join(f"{what}: {listed(names, 5)}." for what, names in told.items() if names):
        yield Doubt(
            "cut", "Is this all that was recorded?", f"{text} Add a complete copy if there is one."
        )


def _missing_columns(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    lacking = [file for file in contents.segmentations if file.metadata.missing_columns]
    if lacking:
        columns = listed(f"“{column}”" for column in lacking[0].metadata.missing_columns)
        yield Doubt(
            "columns",
            "Were these columns left out on purpose?",
            f"{_names(lacking)} lacks {columns}, so lost gaze may count, or an eye go unread.",
            "mapping",
        )


def _rows(contents: Contents, file: GazeFile, trials: list[Presentation]) -> list[Rows]:
    rows = rows_of(file.recording, contents.kind, contents.settings)
    return [rows.take(shown.trial.rows) for shown in trials]


def _overlap(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    def overlaps(file: GazeFile) -> bool:
        early = [
            np.diff(rows.time_ms) < 0.8 * rows.duration_ms[:-1]
            for rows in _rows(contents, file, sample[file])
            if rows.time_ms is not None and rows.duration_ms is not None
        ]
        return sum(map(np.sum, early)) > max(1, 0.3 * sum(map(len, early)))

    if contents.kind == "fixations" and (files := list(filter(overlaps, sample))):
        yield Doubt(
            "overlap",
            "Are the times right?",
            f"In {_names(files)}, many fixations start before the last has ended. The column of "
            "times may count samples or be in another unit, or a fixation may have several rows.",
            "mapping",
        )


def _pile(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    """One value is a code if it is far more common than any other, and the rest vary."""
    for file, trials in sample.items():
        points = np.concatenate(
            [x + 1j * y for x, y in (r.points for r in _rows(contents, file, trials))]
        )
        values, counts = np.unique(points[np.isfinite(points)], return_counts=True)
        if counts.sum() < _FEWEST_FOR_A_PILE or len(values) < 20:
            continue
        second, most = np.sort(counts)[-2:]
        value = values[counts.argmax()]
        is_code = min(value.real, value.imag) <= 0 or max(value.real, value.imag) >= 9999
        if most >= max(10, 5 * second, (_PILE if is_code else 5 * _PILE) * counts.sum()):
            yield Doubt(
                "pile",
                f"Is {value.real:g}, {value.imag:g} a place that people looked at?",
                f"{most / counts.sum():.0%} of the gaze checked in {file.name} has exactly that "
                "value, as a code for lost gaze would.",
                "mapping",
            )
            return


def _misplaced(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    cornered, outside = [], []
    for file, trials in sample.items():
        parts = [rows for rows, _ in placed(contents, trials, contents.settings.eye)]
        counts = np.concatenate([np.diff(part.offsets) for part in parts])
        sizes = np.repeat([contents.size_of(shown.stimulus) for shown in trials], counts, axis=0)
        shares = np.concatenate([np.c_[part.x, part.y] for part in parts]) / sizes
        if len(shares := shares[np.isfinite(shares[:, 0])]) < 5:
            continue
        to_corner = np.abs(np.median(shares, axis=0).round().clip(0, 1) - shares).max(axis=1)
        if np.mean(to_corner < _CORNER) >= _NEARLY_ALL:
            cornered.append(file)
        elif np.mean(np.abs(shares - 0.5).max(axis=1) > 0.5) >= _NEARLY_ALL:
            is_stated = trials[0].trial.rectangle and not contents.overruled
            outside += [] if is_stated and not contents.settings.mapping else [file]
    for check, files, where in (
        ("corner", cornered, "into one corner of"),
        ("outside", outside, "away from"),
    ):
        if files:
            yield Doubt(
                check,  # type: ignore[arg-type]
                f"Did people really look {where} the image throughout?",
                f"Nearly all gaze in {_names(files)} lies there. Check its unit and origin, the "
                "screen’s size and the image’s place.",
                "mapping",
            )


def _repeats(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    if contents.settings.participant_from:
        return
    viewings: dict[str, Counter[str]] = defaultdict(Counter)
    for shown in contents.trials:
        if shown.trial.file.metadata.participant_from_name:
            viewings[shown.trial.participant][shown.stimulus] += 1
    repeats = {who: median(seen.values()) for who, seen in viewings.items() if len(seen) > 1}
    often = [who for who, times in repeats.items() if times >= _REPEATS]
    # A design may repeat its images, but then it does so for each of its many people.
    if often and (len(contents.people) <= 4 or 2 * len(often) < len(repeats)):
        yield Doubt(
            "repeats",
            f"Is “{often[0]}” one person?",
            f"They see each image {repeats[often[0]]:g} times, and no column names them.",
            "participant_from",
        )


def _short(contents: Contents, sample: _Sample) -> Iterator[Doubt]:
    """By trials and by time, since trackers' rates differ and people fixate at their own pace."""
    trials, seconds = Counter[str](), defaultdict[str, float](float)
    if contents.existing:
        trials.update(contents.existing.study.trials["participant"])
    for shown in contents.trials:
        trials[shown.trial.participant] += 1
        seconds[shown.trial.participant] += (shown.trial.length_ms or 0) / 1000
    short = {}
    if len(seconds) >= 3 and contents.kind == "samples" and (usual := median(seconds.values())):
        is_fixed = sum(abs(own / usual - 1) < 0.2 for own in seconds.values()) > len(seconds) / 2
        few = [who for who, own in seconds.items() if is_fixed and own < _SHORT * usual]
        short = {
            who: f"{who} has {seconds[who]:,.1f} s where most have {usual:,.1f}" for who in few
        }
    if len(trials) >= 3 and (count := median(trials.values())):
        few = [who for who in seconds if trials[who] < _SHORT * count]
        short |= {
            who: f"{who} has {trials[who]:,} where most have {count:,.0f} trials" for who in few
        }
    if short:
        yield Doubt(
            "short",
            "Are these recordings complete?",
            f"{listed(short.values(), 5, '; ')}. A file may be cut short, or missing.",
        )


def _names(files: list[GazeFile]) -> str:
    return listed((file.name for file in files), 3)
