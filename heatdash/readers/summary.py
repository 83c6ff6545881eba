"""A recording in a few numbers, in the file's own units."""

from typing import Any

import numpy as np

from heatdash.readers.recording import Recording


def summarise(recording: Recording) -> dict[str, Any]:
    """Valid rows have usable gaze, on or off the screen. A fixation listed per eye counts twice."""
    rows = recording.rows
    x, y = rows.points
    valid = np.isfinite(x)

    def names(role: str) -> list[str]:
        labels = rows.labels.get(role)
        return [] if labels is None else labels.unique().dropna().tolist()

    return {
        "format": recording.format,
        "kind": recording.kind,
        "data_rows": len(rows),
        "valid_rows": int(valid.sum()),
        "mean_xy": [round(float(v.mean(where=valid)), 4) for v in (x, y)] if valid.any() else None,
        "unit": recording.unit,
        "origin": recording.origin,
        "frame": recording.frame,
        "eyes": sorted(rows.eyes),
        "screen_px": recording.screen_px,
        "screen_mm": recording.screen_mm,
        "distance_mm": recording.distance_mm,
        "rate_hz": recording.rate_hz,
        "fixations": 0 if recording.fixations is None else len(recording.fixations.of_eye("both")),
        "messages": len(recording.messages),
        "participants": names("participant"),
        "stimuli": names("stimulus"),
        "rectangles": [list(rectangle) for rectangle in recording.rectangles],
        "other_columns": list(recording.candidates),
        "not_stated": list(recording.not_stated),
        "notes": list(recording.notes),
    }
