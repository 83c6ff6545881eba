"""Gazepoint Analysis: all_gaze.csv and fixations.csv, which have the same columns."""

from dataclasses import replace
from itertools import pairwise

from heatdash.readers.format import stem_of
from heatdash.readers.recording import Event
from heatdash.readers.rules import is_true
from heatdash.readers.table import Table
from heatdash.readers.table_format import Messages, Position, TableFormat

# Only the flags reveal loss: the last position is repeated.
_FIXATION = Position("FPOGX", "FPOGY", (is_true("FPOGV", needed=True),))


def _has_a_row_per_fixation(table: Table) -> bool:
    numbers = table.examples(table.require("FPOGID"))
    return sum(first == second for first, second in pairwise(numbers)) < len(numbers) / 4


_SAMPLES = TableFormat(
    name="Gazepoint",
    signature=(("BPOGX", "LPOGX", "RPOGX", "FPOGX"),),
    eyes={
        "both": Position("BPOGX", "BPOGY", (is_true("BPOGV", needed=True),)),
        "left": Position("LPOGX", "LPOGY", (is_true("LPOGV", needed=True),)),
        "right": Position("RPOGX", "RPOGY", (is_true("RPOGV", needed=True),)),
    },
    unit="normalised",
    session="MEDIA_ID",  # each medium has its own clock
    stimulus="MEDIA_NAME",
    time=("TIME", "TIME(2*"),  # the name goes on with the date of the recording
    time_unit="s",
    duration="FPOGD",
    duration_unit="s",
    events=((Event.FIXATION, is_true("FPOGV")),),
    fixation_index="FPOGID",
    fixation=_FIXATION,
    messages=Messages(("USER",)),
    paired_by=lambda file: f"Gazepoint {stem_of(file)}",
    remedy="Export the data again with the best point of gaze.",
)
_FIXATIONS = replace(
    _SAMPLES,
    signature=("FPOGX", "FPOGID"),
    when=_has_a_row_per_fixation,
    kind="fixations",
    eyes={"both": _FIXATION},
    time="FPOGS",
    fixation_index=(),
    fixation=None,
    messages=None,
)

FORMATS = (_FIXATIONS, _SAMPLES)
