"""A function call that travels to another process."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from heatdash.cache.memo import key_of
from heatdash.catalog import Source
from heatdash.errors import HeatdashError
from heatdash.study.aligned import AlignedStudy, Alignment
from heatdash.study.aligning import aligned
from heatdash.study.model import Study


@dataclass(frozen=True)
class Call:
    """The study of `source` travels by name, and the other process opens it for itself."""

    function: Callable[..., Any]
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    source: Source | None = None

    @property
    def key(self) -> str:
        return key_of(self.function, ("job", self.args, self.kwargs))

    def pack(self) -> bytes:
        source, study = self.source, self.source and self.source.open()

        class Packer(pickle.Pickler):
            def reducer_override(self, value: object) -> Any:
                if study and value is study:
                    return _reopen, (source, study.fingerprint)
                if isinstance(value, AlignedStudy):
                    return _realign, (value.original, value.alignment, value.fingerprint)
                return NotImplemented

        packed = BytesIO()
        Packer(packed, pickle.HIGHEST_PROTOCOL).dump((self.function, self.args, self.kwargs))
        return packed.getvalue()


def run_packed(packed: bytes) -> Any:
    function, args, kwargs = pickle.loads(packed)
    return function(*args, **kwargs)


def _reopen(source: Source, fingerprint: str) -> Study:
    return _unchanged(source.open(), fingerprint)


def _realign(study: Study, alignment: Alignment, fingerprint: str) -> Study:
    return _unchanged(aligned(study, alignment), fingerprint)


def _unchanged(study: Study, fingerprint: str) -> Study:
    if study.fingerprint != fingerprint:
        raise HeatdashError("The study changed while this was waiting. Run it again.")
    return study
