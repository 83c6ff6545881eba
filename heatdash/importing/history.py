"""What a stored study remembers of its import, so that more can be added in the same way."""

from dataclasses import dataclass
from itertools import pairwise

from pydantic import BaseModel

from heatdash.importing.geometry import Setup
from heatdash.importing.plan import Plan
from heatdash.study import store
from heatdash.study.layout import Source
from heatdash.study.model import Study


class AwaitingImage(BaseModel):
    """Trials on a blank canvas, with what it takes to move them onto their image."""

    stimulus: str
    setup: Setup
    trials: list[int]


class Superseded(BaseModel):
    """The answers that the study had when it held this many trials, and that were then changed."""

    plan: Plan
    trials: int


class History(BaseModel):
    """Kept as the settings of the study's provenance."""

    plan: Plan = Plan()
    overruled: list[str] = []
    signatures: list[str] = []
    awaiting: list[AwaitingImage] = []
    superseded: list[Superseded] = []

    def batches(self, trials: int) -> list[tuple[Plan, range]]:
        """The rows of a study's trials that each plan was used for."""
        plans = [*(earlier.plan for earlier in self.superseded), self.plan]
        edges = [0, *(earlier.trials for earlier in self.superseded), trials]
        return [(plan, range(*rows)) for plan, rows in zip(plans, pairwise(edges), strict=True)]


@dataclass(frozen=True, eq=False)
class Earlier:
    """A stored study that is being added to."""

    study: Study
    stamp: str
    sources: list[Source]
    history: History

    @classmethod
    def load(cls, name: str) -> "Earlier":
        stamp = store.stamp(name)  # first, so that a change from here on stops the save
        study, provenance = store.load(name), store.manifest(name).provenance
        history = History.model_validate(provenance.settings)
        if not provenance.settings:  # it came whole, and further trials need its trial factors too
            history = History(plan=Plan(trial_factors=tuple(study.trial_factors)))
        return cls(study, stamp, provenance.sources, history)

    @property
    def hashes(self) -> set[str]:
        return {source.sha256 for source in self.sources}
