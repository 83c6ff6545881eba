"""The choice between the tracker's fixations and heatdash's, and the detector's limits."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from heatdash.corrections.base import Correction, Draft
from heatdash.errors import HeatdashError
from heatdash.study.fixations import Method, methods_used
from heatdash.study.model import Detection, Study

_USUAL = Detection()


class ChooseFixations(Correction):
    """The fields of `Detection`. The latest choice holds."""

    kind: Literal["fixations"] = "fixations"

    source: Literal["tracker", "heatdash"] = "heatdash"
    detector: Literal["auto", "velocity", "dispersion"] = "auto"
    velocity_deg_s: Annotated[float, Field(ge=5, le=500)] = _USUAL.velocity_deg_s
    dispersion_deg: Annotated[float, Field(ge=0.1, le=10)] = _USUAL.dispersion_deg
    shortest_ms: Annotated[float, Field(ge=10, le=1000)] | None = None

    def apply(self, draft: Draft) -> str:
        if obstacle := why_undetectable(draft.study):
            raise HeatdashError(obstacle)
        if self.source == "tracker" and not has_trackers(draft.study):
            raise HeatdashError("The tracker gave no fixations, so heatdash has to find them.")
        detection = Detection(**self.model_dump(include=set(vars(_USUAL))))
        study = replace(draft.study, detection=detection)
        used = methods_used(study)
        for limit, method in (
            ("velocity_deg_s", Method.VELOCITY),
            ("dispersion_deg", Method.DISPERSION),
        ):
            if (
                draft.is_new
                and getattr(self, limit) != getattr(_USUAL, limit)
                and method not in used
            ):
                name = method.name.lower()
                raise HeatdashError(
                    f"A {name} limit has no effect unless the detector is “{name}”."
                )
        draft.study = study
        worded = " or from ".join(method.worded(detection) for method in used)
        return f"Took fixations from {worded.replace('; Salvucci and Goldberg, 2000', '')}"


def why_undetectable(study: Study) -> str:
    if study.samples is None:
        return "This study holds only the tracker’s fixations, and no samples to find others in."
    if study.samples.time_ms is None:
        return "This study’s samples have no times, so fixations cannot be found in them."
    return ""


def has_trackers(study: Study) -> bool:
    return bool(
        {Method.TRACKER, Method.LABELS} & set(methods_used(replace(study, detection=_USUAL)))
    )
