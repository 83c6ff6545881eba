"""SMI: Events.txt, from the Event Detector or BeGaze. Rows of every kind of event are mixed."""

import re
from collections.abc import Sequence

import numpy as np

from heatdash.errors import HeatdashError, require_choice
from heatdash.readers import cells, text, timeline
from heatdash.readers.format import Format, stem_of
from heatdash.readers.formats.smi_samples import pair_of, subject_in, with_preamble_and_messages
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Ending, Eye, Points, Recording, Rows

# Some editors turn the tabs into spaces, so the separator is whatever follows the row's kind.
_FIXATION = re.compile(r'"?Fixation(?: ([LRB]))?"?([\t;,| ])(.*)', re.IGNORECASE)
_MESSAGE = re.compile(r'"?UserEvent(?:\W+\d+){2}\W+(\d+)["\s,;|]+(.*)', re.IGNORECASE)
_EYES: dict[str, Eye] = {"L": "left", "R": "right", "B": "both"}


class SmiEvents(Format):
    name = "SMI events"
    kind = "fixations"

    def recognises(self, file: InputFile) -> bool:
        return b"table header for " in file.head[:20_000].lower()

    def pairing(self, file: InputFile) -> str:
        return pair_of(file)

    def read(self, file: InputFile, keep: Sequence[str]) -> Recording:
        for name in keep:
            require_choice("column", name, ())
        sides, values, moments, texts = [], [], [], []
        ending: Ending = "complete"
        for number, raw in enumerate(text.lines(file.path), 1):
            if (line := raw.rstrip("\r\n")) == raw and line.strip():
                ending = _ending(line)
            if ending == "cut":
                break
            if fixation := _FIXATION.match(line):
                sides.append(_EYES[(fixation[1] or "B").upper()])
                values.append(_numbers(fixation, f"{file.path.name}, line {number}"))
            elif message := _MESSAGE.match(line):
                moments.append(float(message[1]) / 1000)
                texts.append(cells.tidy(message[2].strip('" \t,;|')))
        if not values:
            raise HeatdashError(
                f"{file.path.name} lists no fixations. Export the events again with “Fixations” "
                "ticked, or export the samples."
            )
        subject = subject_in(file.lines[:50])
        participant = subject or stem_of(file)
        recording = Recording(
            self.name,
            fixations=_fixations(np.array(sides), np.array(values), participant),
            messages=timeline.messages_from([participant] * len(texts), moments, texts),
            participant_from_name=not subject,
            ending=ending,
        )
        return with_preamble_and_messages(recording, file.lines[:50])


def _ending(last: str) -> Ending:
    """A fixation's place is complete if anything follows it."""
    if fixation := _FIXATION.match(last):
        return "unterminated" if len(_fields(fixation)) > 7 else "cut"
    return "doubtful" if _MESSAGE.match(last) else "unterminated"


def _fields(fixation: re.Match[str]) -> list[str]:
    return fixation[3].split(None if fixation[2] == " " else fixation[2])


def _numbers(fixation: re.Match[str], place: str) -> list[float]:
    """Trial, number, start, end, duration, x and y."""
    fields = _fields(fixation)
    try:
        numbers = [float(field.strip('" ').replace(",", ".")) for field in fields[:7]]
    except ValueError:
        numbers = []
    if len(numbers) < 7 or not all(abs(number) < 1e18 for number in numbers):
        raise HeatdashError(
            f"{place}: a fixation needs a trial, a number, a start, an end, a duration and a "
            "location. Export the events again with all of these."
        )
    return numbers


def _fixations(sides: np.ndarray, values: np.ndarray, participant: str) -> Rows:
    order = np.argsort(values[:, 2], kind="stable")
    trial, _, start, _, duration, x, y = values[order].T
    found = (x != 0) | (y != 0)
    eyes = {
        eye: Points(*(np.where(found & (sides[order] == eye), axis, np.nan) for axis in (x, y)))
        for eye in _EYES.values()
    }
    trials, codes = np.unique(trial, return_inverse=True)
    who = cells.same_label(participant, len(x))
    labels = {"trial": cells.labels_from(codes, [f"{number:g}" for number in trials])}
    labels |= {"participant": who, "session": who}
    return Rows(eyes, labels, start / 1000, duration / 1000, eye_per_row=True).without_spare_eyes()


FORMATS = (SmiEvents(),)
