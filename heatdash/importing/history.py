"""What a stored study remembers of its import, so that more can be added in the same way."""

from dataclasses import dataclass
from itertools import pairwise

from pydantic import AliasChoices, BaseModel, Field

from heatdash.importing.geometry import Setup
from heatdash.importing.settings import ImportSettings, TableRole
from heatdash.study import store
from heatdash.study.layout import SourceFile
from heatdash.study.model import Study

SpareRows = dict[TableRole, dict[str, dict[str, str | float]]]  # by role, name and column
_SETTINGS = AliasChoices("settings", "plan")  # the second in studies of release 0.1


class AwaitingImage(BaseModel):
    """Trials on a blank canvas, with what it takes to move them onto their image."""

    stimulus: str
    setup: Setup
    trials: list[int]


class Superseded(BaseModel):
    """The answers that the study had when it held this many trials, and that were then changed."""

    settings: ImportSettings = Field(validation_alias=_SETTINGS)
    trials: int


class History(BaseModel):
    """Kept as the settings of the study's provenance."""

    settings: ImportSettings = Field(default=ImportSettings(), validation_alias=_SETTINGS)
    overruled: list[str] = []
    signatures: list[str] = []
    awaiting: list[AwaitingImage] = []
    superseded: list[Superseded] = []
    spare_rows: SpareRows = {}

    def batches(self, trials: int) -> list[tuple[ImportSettings, range]]:
        """The rows of a study's trials that each set of answers was used for."""
        used = [*(old.settings for old in self.superseded), self.settings]
        edges = [0, *(old.trials for old in self.superseded), trials]
        return [
            (settings, range(*rows)) for settings, rows in zip(used, pairwise(edges), strict=True)
        ]


@dataclass(frozen=True, eq=False)
class ExistingStudy:
    """A stored study that is being added to."""

    study: Study
    stamp: str
    sources: list[SourceFile]
    history: History

    @classmethod
    def load(cls, name: str) -> "ExistingStudy":
        stamp = store.stamp(name)  # first, so that a change from here on stops the save
        study, provenance = store.load(name), store.manifest(name).provenance
        history = History.model_validate(provenance.settings)
        if not provenance.settings:  # it came complete, and further trials need its factors too
            history = History(settings=ImportSettings(trial_factors=tuple(study.trial_factors)))
        return cls(study, stamp, provenance.sources, history)

    @property
    def hashes(self) -> set[str]:
        return {source.sha256 for source in self.sources}
