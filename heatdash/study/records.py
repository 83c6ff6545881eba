"""What users add to a study: small JSON documents, each changed whole or not at all."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from heatdash.errors import HeatdashError
from heatdash.study.disk import write_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Records:
    """The documents in one folder. A preset stands in for a document that was never written."""

    folder: Path
    presets: Mapping[str, Any] = field(default_factory=dict)

    def read(self, name: str, default: Any = None) -> Any:
        path = self.folder / f"{name}.json"
        try:
            document = json.loads(path.read_bytes())
        except FileNotFoundError:
            return self.presets.get(name, default)
        except ValueError as error:
            raise HeatdashError(f"{path} is damaged. Restore it from a backup.") from error
        if document["format"] > FORMAT_VERSION:
            raise HeatdashError(f"{path} was saved by a newer heatdash. Upgrade to open it.")
        return document["content"]

    def update(self, name: str, change: Callable[[Any], Any], default: Any = None) -> None:
        """Store `change(content)`, which must not alter its argument.

        The lock spans reading and writing, so that two changes at once both take effect.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / f"{name}.lock"):
            document = {"format": FORMAT_VERSION, "content": change(self.read(name, default))}
            text = json.dumps(document, indent=1, allow_nan=False)
            write_atomically(self.folder / f"{name}.json", text.encode())
