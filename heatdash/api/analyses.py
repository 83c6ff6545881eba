"""Every declared analysis, as a method."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any

from heatdash.analyses.analysis import all_analyses
from heatdash.analyses.finding import Finding
from heatdash.analyses.terms import IMAGES_ARE
from heatdash.api.base import Selected
from heatdash.errors import require_choice


class Analyses(Selected):
    """Each also takes `hold`, the factors to keep the same, and `images`: "sample" or "fixed".

    By default the study's design decides both.
    """

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Finding[Any]]: ...


def _as_method(analysis: Callable[..., Finding[Any]]) -> Callable[..., Finding[Any]]:
    @wraps(analysis)
    def method(
        self: Selected,
        *args: Any,
        hold: Sequence[str] | None = None,
        images: str = "auto",
        **options: Any,
    ) -> Finding[Any]:
        require_choice("role of the images", images, IMAGES_ARE)
        held = None if hold is None else (hold,) if isinstance(hold, str) else tuple(hold)
        return analysis(replace(self.selection, hold=held, images_are=images), *args, **options)

    own = inspect.signature(analysis)
    shared = inspect.signature(method, follow_wrapped=False).parameters
    parameters = [*own.parameters.values(), shared["hold"], shared["images"]]
    method.__signature__ = own.replace(parameters=sorted(parameters, key=lambda one: one.kind))  # type: ignore[attr-defined]
    return method


for _name, _analysis in all_analyses().items():
    setattr(Analyses, _name, _as_method(_analysis))
