"""The Data page: correcting a saved study."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from heatdash.api.base import Selected
from heatdash.corrections import record
from heatdash.study.model import Applied

Names = str | Sequence[str] | None


class Corrections(Selected):
    """These change the whole study, here and in the dashboard, whatever is selected.

    Each returns what it did, with an `id` for `undo_correction`. The stored gaze stays raw.
    """

    def correct_screen(
        self, *, participants: Names = None, images: Names = None, **answers: Any
    ) -> Applied:
        """Give other answers than the import had, for everyone or only for those named.

        `answers` are `screen_px`, `placement`, `rectangle`, `flip_x`, `flip_y`, `distance_cm`, and
        `screen_width_cm` or `image_width_cm`.
        """
        scope = {"participants": _listed(participants), "images": _listed(images)}
        return self._correct("screen", **scope, **answers)

    def use_eye(self, eye: str, *, participants: Names = None) -> Applied:
        """`eye` is "left", "right" or "both"."""
        return self._correct("eye", eye=eye, participants=_listed(participants))

    def replace_image(self, image: str, file: str | Path, placement: str | None = None) -> Applied:
        """A file of another size may need a `placement`: "same", "actual", "fit" or "stretch"."""
        return self._correct(
            "image", image=image, file=Path(file).expanduser(), placement=placement
        )

    def replace_recording(
        self, participant: str, files: str | Path | Sequence[str | Path], **answers: Any
    ) -> Applied:
        """The exports are read as the study's own were, but for further import `answers`."""
        paths = [
            Path(f).expanduser() for f in ([files] if isinstance(files, str | Path) else files)
        ]
        return self._correct("recording", participant=participant, files=paths, answers=answers)

    def rename_levels(
        self, factor: str, names: Mapping[str, str | None], *, missing: str | None = None
    ) -> Applied:
        """Levels that get one name merge, and None empties one. `missing` names the empty cells."""
        return self._correct("levels", column=factor, levels=names, missing=missing)

    def order_levels(self, factor: str, order: Sequence[str]) -> Applied:
        return self._correct("levels", column=factor, order=order)

    def rename_column(self, column: str, name: str) -> Applied:
        return self._correct("levels", column=column, name=name)

    def recode(self, column: str, values: Mapping[str, str | float | None]) -> Applied:
        """Give some people, or some images, other values."""
        return self._correct("recode", column=column, values=values)

    def treat_as(self, column: str, type: str) -> Applied:
        """`type` is "number" or "group"."""
        return self._correct("type", column=column, type=type)

    def factor_from_name(self, name: str, names: str, **rule: Any) -> Applied:
        """From the `names` of each "participant" or "image".

        The rule is a `part` between each `separator`, of which to `keep` "all", the "letters" or
        the "digits"; or else a text that the name `contains`.
        """
        return self._correct("name", name=name, names=names, **rule)

    def cut_score(
        self, score: str, name: str, at: Sequence[float] = (), labels: Sequence[str] = ()
    ) -> Applied:
        """Make a factor by cutting a score, by default at its median."""
        return self._correct("cut", score=score, name=name, at=at, labels=labels)

    def add_trial_scores(self, file: str | Path, columns: Names = None) -> Applied:
        """From a table with a row for each person and image. Named `columns` may be text too."""
        return self._correct("trials", file=Path(file).expanduser(), columns=_listed(columns))

    def shift_gaze(
        self,
        participant: str,
        right: float = 0,
        down: float = 0,
        *,
        image: str | None = None,
        trial: str | None = None,
    ) -> Applied:
        """In the screen's pixels, or in the image's where the screen is unknown."""
        where = {"participant": participant, "image": image, "trial": trial}
        return self._correct("shift", **where, right=right, down=down)

    def correct_drift(self, *, participants: Names = None, **cross: Any) -> Applied:
        """From a fixation cross: `cross_px`, `image`, `window_ms`, `per` and `limit_deg`."""
        return self._correct("cross", participants=_listed(participants), **cross)

    def use_fixations(self, source: str = "heatdash", **limits: Any) -> Applied:
        """The "tracker"'s or "heatdash"'s.

        The limits are `detector`, `velocity_deg_s`, `dispersion_deg` and `shortest_ms`.
        """
        return self._correct("fixations", source=source, **limits)

    def corrections(self) -> pd.DataFrame:
        """Oldest first. One with a `problem` no longer fits the study, and has no effect."""
        rows = map(asdict, self.study.corrections)
        return pd.DataFrame(rows, columns=["id", "summary", "problem"])

    def undo_correction(self, correction_id: str) -> None:
        record.remove(self.study, correction_id)

    def _correct(self, kind: str, /, **answers: Any) -> Applied:
        from heatdash.corrections.making import made

        return record.add(self.study, made(self.study, kind, **answers))


def _listed(names: Names) -> list[str] | None:
    return [names] if isinstance(names, str) else None if names is None else list(names)
