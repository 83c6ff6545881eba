"""A recording in a few numbers, in the file's own units."""

from typing import Any

import numpy as np

from heatdash.readers.recording import Recording

ENDINGS = {
    "unterminated": "Without a line end after the last row, so perhaps cut short",
    "doubtful": "Without a line end after the last row, whose last value may lack digits",
    "cut": "Cut short, so any incomplete last row is left out",
}
_GUESSES = {
    **{role: f"{role} is “{{}}”" for role in ("x", "y", "time", "duration", "trial")},
    "participant": "the participant is “{}”",
    "stimulus": "the image is “{}”",
    "message": "messages are “{}”",
    "valid": "“{}” marks valid gaze",
    "gaze_type": "only rows of “{}” are gaze",
    "lost": "{0:g}, {0:g} is lost gaze",
    "header": "there is no header",
    "kind": "rows are {}",
    "time_unit": "time is in {}",
    "unit": "positions are in {}",
    "frame": "they count from the top left of the {}",
}


def worded_guesses(recording: Recording) -> str:
    words: dict[object, str] = {"px": "pixels", "normalised": "fractions", "us": "µs"}
    return "; ".join(
        text.format(words.get(value, value) if "unit" in name else value)
        for name, text in _GUESSES.items()
        if (value := recording.guessed.get(name)) is not None
    )


def summarise(recording: Recording) -> dict[str, Any]:
    """Valid rows have usable gaze, on or off the screen. A fixation listed per eye counts twice."""
    rows = recording.rows
    x, y = rows.points
    valid = np.isfinite(x)

    def names(role: str) -> list[str]:
        labels = rows.labels.get(role)
        return [] if labels is None else labels.unique().dropna().tolist()

    guesses = worded_guesses(recording)
    told = guesses and f"Guessed: {guesses}.", ENDINGS.get(recording.ending)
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
        "guessed": dict(recording.guessed),
        "rows_left_out": {reason: rows for reason, rows in recording.left_out.items() if rows},
        "ending": recording.ending,
        "notes": [*recording.notes, *filter(None, told)],
    }
