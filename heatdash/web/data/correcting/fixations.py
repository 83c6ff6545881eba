"""Whose fixations are used, the detector's limits, and exporting the fixations."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from heatdash.cache import digest
from heatdash.corrections.base import Correction
from heatdash.corrections.detection import ChooseFixations, has_trackers, why_undetectable
from heatdash.export.tables import to_csv
from heatdash.study.exclusions import excluded_trials
from heatdash.study.fixations import Method, fixation_table, fixations_of, methods_used
from heatdash.study.model import Detection, Gaze, Study
from heatdash.study.splicing import take_trials
from heatdash.web import controls
from heatdash.web.actions import Download, action
from heatdash.web.data import fields
from heatdash.web.data.correcting import drift, entries, preview
from heatdash.web.data.correcting.entries import PREFIX, number_field, section
from heatdash.web.panels import Content, panel
from heatdash.web.view import View
from heatdash.words import counted

_SOURCES = {"tracker": "The tracker’s", "heatdash": "Found by heatdash"}
_DETECTORS = {"auto": "By the sampling rate", "velocity": "Velocity", "dispersion": "Dispersion"}
_LIMITS = {
    Method.VELOCITY: ("velocity_deg_s", "Slower than", "°/s"),
    Method.DISPERSION: ("dispersion_deg", "Within", "°"),
}


def _wanted(view: View) -> Detection:
    study, now = view.study, view.study.detection
    choices: dict[str, Any] = {
        "source": view.choice(PREFIX + "source", _SOURCES, now.source),
        "detector": view.choice(PREFIX + "detector", _DETECTORS, now.detector),
    }
    used = methods_used(replace(study, detection=Detection(**choices)))
    names = [_LIMITS[method][0] for method in used if method in _LIMITS]
    names += ["shortest_ms"] if names else []
    choices |= {name: entries.number(view, name, getattr(now, name)) for name in names}
    return Detection(**choices)


def entered(view: View) -> list[Correction]:
    if why_undetectable(view.study) or (wanted := _wanted(view)) == view.study.detection:
        return []
    source = wanted.source if has_trackers(view.study) else "heatdash"
    return [ChooseFixations.of(**asdict(wanted) | {"source": source})]


@panel(
    "correct.fixations",
    "Fixations",
    "Regions, Time and Strategies count fixations. The velocity detector (I-VT) suits 50 Hz and "
    "more, and the dispersion detector (I-DT) slower trackers; on a noisy one their limits rise.",
)
def form(view: View) -> Content:
    study = view.study
    saving = section(
        "Export",
        controls.row(controls.action_button("Save the fixations", export)),
        fields.hint("A row a fixation, in image pixels, with the corrections that are saved."),
    )
    if obstacle := why_undetectable(study):
        return Content(lead=obstacle, body=[saving] if study.fixations else [])
    wanted = _wanted(view)
    source: Any = fields.hint("The tracker gave none, so heatdash finds them.")
    if has_trackers(study):
        source = entries.choices("source", _SOURCES, wanted.source)
    used = [one for one in methods_used(replace(study, detection=wanted)) if one in _LIMITS]
    limits = [
        number_field(view, name, label, getattr(wanted, name), suffix=unit)
        for name, label, unit in map(_LIMITS.__getitem__, used)
    ]
    detector = None
    if used:
        shortest = used[0].shortest_ms(wanted)
        limits += [number_field(view, "shortest_ms", "For at least", shortest, suffix=" ms")]
        kinds = entries.choices("detector", _DETECTORS, wanted.detector)
        detector = section("Detector", kinds, controls.row(*limits))
    return Content(body=[section("Use", source), detector, saving])


@panel(
    "correct.fixations-preview",
    "Preview",
    "Dots are one trial’s samples, and rings its fixations under what you have entered. A ring’s "
    "area is its duration.",
)
def shown(view: View) -> Content:
    row, tried = drift.trial_row(view), entries.attempt(view, entered)
    study = view.study
    found = _of_trial(study, row, tried.draft.study.detection)
    lead = f"This trial has {_counted(found)}."
    if tried.summary:
        lead += f" As saved, it has {_counted(_of_trial(study, row, study.detection))}."
    image = study.stimuli[study.trials["stimulus"].iloc[row]]
    points = np.array([study.gaze.x[study.gaze.rows(row)], study.gaze.y[study.gaze.rows(row)]])
    lengths = np.full(len(found.x), 250) if found.duration_ms is None else found.duration_ms
    rings = np.column_stack([found.x, found.y, np.nan_to_num(lengths, nan=250)])
    data = preview.drawing(
        view,
        tried.draft,
        row,
        points[:, np.isfinite(points).all(axis=0)],
        place=[0, 0, image.width, image.height],
        screen=None,
        rings=rings[np.isfinite(rings).all(axis=1)].round(1).tolist(),
    )
    return Content(drift.trial_steppers(view), lead, body=[preview.canvas()], data=data)


def _of_trial(study: Study, row: int, detection: Detection) -> Gaze:
    """Found among that person's trials alone, which is quick and gives the same."""
    people = study.trials["participant"]
    theirs = np.flatnonzero(people == people.iloc[row])
    key = digest(study, theirs, detection)
    found = fixations_of(replace(take_trials(study, theirs), detection=detection, fingerprint=key))
    rows = found.rows(int(np.searchsorted(theirs, row)))
    columns = {name: values[rows] for name, values in found.columns.items()}
    return Gaze(np.array([0, len(columns["x"])]), **columns)


def _counted(found: Gaze) -> str:
    count = counted(len(found.x), "fixation")
    if found.duration_ms is None or not np.isfinite(found.duration_ms).any():
        return count
    return f"{count}, with a median of {np.nanmedian(found.duration_ms):.0f} ms"


@action("correct.export-fixations", needs="view")
def export(view: View, values: dict[str, Any]) -> Download:
    study = view.study
    excluded = np.repeat(excluded_trials(study), np.diff(fixations_of(study).offsets))
    table = fixation_table(study).assign(excluded=excluded)
    return Download(f"{study.name} fixations.csv", to_csv(table, study))
