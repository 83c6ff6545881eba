"""The Data page: importing, quality and exclusions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from natsort import natsorted

from heatdash.analyses import left_out
from heatdash.api.base import Result, Selected
from heatdash.errors import HeatdashError, require_choice
from heatdash.figures import quality as figures
from heatdash.study import exclusions, quality, store
from heatdash.study.fixations import fixation_table
from heatdash.study.model import Gaze


class DataQuality(Selected):
    """These concern the whole study, whatever is selected."""

    def quality(
        self, measure: str = "off_image", *, participant: str | None = None
    ) -> Result[pd.DataFrame]:
        """Every measure for each trial, or for one person's. The figure shows `measure`."""
        require_choice("measure of quality", measure, quality.MEASURES)
        whole = quality.trial_quality(self.study)
        whole["excluded"] = exclusions.excluded_trials(self.study)
        whole["left_out"] = left_out.reasons(self.selection)
        unused = (whole["left_out"] != "").to_numpy()
        table = whole
        if participant is not None:
            require_choice("participant", participant, self.study.participants.index)
            table = whole[whole["participant"] == participant]
        return Result(
            table, table, self.study, lambda: figures.by_participant(whole, measure, unused)
        )

    def participant_quality(self) -> pd.DataFrame:
        table = quality.participant_quality(self.study)
        return table.loc[natsorted(table.index)]

    def trial_gaze(self, trial: int) -> Result[pd.DataFrame]:
        """The samples or fixations of one trial, by its row in `quality().table`."""
        require_choice("trial", trial, range(len(self.study.trials)))
        table = _as_table(self.study.gaze).iloc[self.study.gaze.rows(trial)].copy()
        return Result(table, table, self.study, lambda: figures.trial_gaze(self.study, trial))

    def fixations(self) -> pd.DataFrame:
        """A row for each fixation, in image pixels: the tracker's own, or else detected."""
        return fixation_table(self.study)

    def sources(self) -> pd.DataFrame:
        """The files that a stored study was imported from."""
        return store.manifest(self.study.name).provenance.table()

    def exclude(
        self, reason: str, *, participants: Sequence[str] = (), trials: Sequence[int] = ()
    ) -> str:
        """Leave these out of every analysis, here and in the dashboard. Returns an id to undo."""
        people = [participants] if isinstance(participants, str) else participants
        return exclusions.exclude(self.study, reason, participants=people, trials=trials).id

    def exclude_by_rule(self, measure: str, limit: float, level: exclusions.Level = "trial") -> str:
        """Leave out each "trial" or "participant" whose measure is worse than the limit."""
        require_choice("level", level, ("trial", "participant"))
        rule = exclusions.Rule(measure=measure, limit=limit, level=level)
        return exclusions.exclude_by_rule(self.study, rule).id

    def undo_exclusion(self, exclusion_id: str) -> None:
        exclusions.undo(self.study, exclusion_id)

    def exclusions(self) -> pd.DataFrame:
        """The log, with a row for each trial that an entry covers."""
        return exclusions.log_table(self.study)


@dataclass(frozen=True)
class Imported:
    """`name` is for `open_study`. `notices` list what was left out or found no match."""

    name: str
    understood: dict[str, str]
    notices: list[str]


def import_study(
    paths: str | Path | Sequence[str | Path], name: str, *, add: bool = False, **answers: Any
) -> Imported:
    """Store a study from exports, images and tables, or `add` them to one.

    `answers` are the fields of `ImportSettings`, such as `screen_px=(1280, 1024)`.
    """
    from heatdash.importing import assembly, complete, history, inputs, review, summary
    from heatdash.readers.gather import gather

    existing = history.ExistingStudy.load(name) if add else None
    settings = (existing.history if existing else history.History()).settings.answered(answers)
    listed = [paths] if isinstance(paths, str | Path) else paths
    files = [Path(path).expanduser() for path in listed]
    if not add and len(files) == 1 and complete.is_complete_study(files[0]):
        if answers:
            raise HeatdashError(f"{files[0]} is a complete study, which takes no answers.")
        return Imported(complete.store_complete(files[0], name), {}, [])
    with store.scratch_folder() as scratch:
        gathered = gather(files, scratch)
        read = inputs.read_inputs(gathered, settings, existing.hashes if existing else ())
        reviewed = review.Review(read, settings, existing)
        if asked := [f"{q.text} Give {q.topic}." for q in reviewed.questions if q.is_open]:
            raise HeatdashError(" ".join(asked))
        notices = [notice.in_full for notice in reviewed.notices]
        return Imported(assembly.commit(reviewed, name), summary.understood(reviewed), notices)


def _as_table(gaze: Gaze) -> pd.DataFrame:
    """A view of the study's own read-only columns."""
    columns = {name: getattr(gaze, name) for name in ("x", "y", "time_ms", "duration_ms")}
    return pd.DataFrame(
        {name: rows for name, rows in columns.items() if rows is not None}, copy=False
    )
