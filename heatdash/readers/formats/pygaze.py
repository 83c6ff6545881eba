"""The logs that PyGaze and OpenSesame write for Tobii and EyeTribe trackers."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from heatdash.errors import require_choice
from heatdash.readers import timeline
from heatdash.readers.format import size_in, stated
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Recording
from heatdash.readers.rules import Filled, Is, IsNot, is_true
from heatdash.readers.table import Table
from heatdash.readers.table_format import Messages, Position, TableFormat
from heatdash.readers.variables import VARIABLE, as_candidates, values_of, written_ahead


class _Log(TableFormat):
    def read_table(self, file: InputFile, table: Table, keep: Sequence[str]) -> Recording:
        recording = super().read_table(file, table, [name for name in keep if table.find(name)])
        screen = size_in(stated(table.above, "display resolution"))
        recording = replace(recording, screen_px=screen, candidates={})
        return _with_trials(recording, [name for name in keep if not table.find(name)])


def _with_trials(recording: Recording, keep: Sequence[str]) -> Recording:
    """OpenSesame marks trials with start_trial and stop_trial; PyGaze, each recording."""
    messages = recording.messages
    texts = messages["text"].tolist()
    word = "trial" if any(text.lower().startswith("start_trial") for text in texts) else "recording"
    starts, stops = (
        [place for place, text in enumerate(texts) if re.match(rf"{edge}_{word}\b", text, re.I)]
        for edge in ("start", "stop")
    )
    found = [(place, match) for place, text in enumerate(texts) if (match := VARIABLE.match(text))]
    trials: list[dict[str, str]] = [{} for _ in starts]
    ahead = written_ahead(((place, m[1]) for place, m in found), starts) if starts else set()
    for place, match in found if starts else ():
        trials[max(bisect_right(starts, place) - (match[1] not in ahead), 0)][match[1]] = match[2]
    values = values_of(trials)
    for name in keep:
        require_choice("trial variable", name, as_candidates(values))
    if not starts:
        return recording
    image = timeline.image_column(values)
    labels = [
        {name: own.get(name) for name in keep}
        | {"trial": str(number), "stimulus": own.get(image or "")}
        for number, own in enumerate(trials, 1)
    ]
    moments = messages.loc[sorted(starts + stops), ["session", "time_ms"]]
    guessed = {**recording.guessed, "stimulus": image} if image else recording.guessed
    recording = replace(recording, candidates=as_candidates(values), guessed=guessed)
    return timeline.with_labels(recording, moments.join(pd.DataFrame(labels, starts, dtype="str")))


def _tobii_eye(side: str) -> Position:
    return Position(f"GazePointX{side}", f"GazePointY{side}", (is_true(f"Validity{side}"),))


FORMATS = (
    _Log(
        name="PyGaze log of a Tobii",
        signature=("TimeStamp", "Event", "GazePointXLeft", "PupilValidityLeft"),
        eyes={
            "both": Position("GazePointX", "GazePointY"),
            "left": _tobii_eye("Left"),
            "right": _tobii_eye("Right"),
        },
        only=(Filled("GazePointXLeft"),),
        lost_at=-1,
        time="TimeStamp",
        messages=Messages(("Event",)),
    ),
    _Log(
        name="PyGaze log of an EyeTribe",
        signature=("timestamp", "time", "state", "rawx", "avgx", "psize"),
        eyes={
            "both": Position("avgx", "avgy"),
            "left": Position("Lavgx", "Lavgy"),
            "right": Position("Ravgx", "Ravgy"),
        },
        only=(IsNot("timestamp", "MSG"),),
        lost_at=0,
        time="time",
        messages=Messages(("state",), where=Is("timestamp", "MSG"), timed=False),
    ),
)
