"""Models that are unpacked one at a time, when asked for."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from heatdash.hmm.model import FittedHMM


@dataclass(frozen=True, eq=False, repr=False)
class PackedModels(Mapping[str, FittedHMM]):
    """Every request fetches all of a study's models from the cache, and shows a few at most."""

    pickles: dict[str, bytes]

    @classmethod
    def of(cls, hmms: Mapping[str, FittedHMM]) -> "PackedModels":
        return cls({name: pickle.dumps(hmm) for name, hmm in hmms.items()})

    def __getitem__(self, name: str) -> FittedHMM:
        return pickle.loads(self.pickles[name])

    def __contains__(self, name: object) -> bool:
        return name in self.pickles

    def __iter__(self) -> Iterator[str]:
        return iter(self.pickles)

    def __len__(self) -> int:
        return len(self.pickles)

    def __repr__(self) -> str:
        return repr(dict(self))
