"""Curves over time, in a researcher's words."""

import numpy as np
import pandas as pd

from heatdash.analyses.time.curves import TimeCurves
from heatdash.analyses.time.playback import Playback
from heatdash.analyses.time.windows import stretch
from heatdash.analyses.wording import numeral
from heatdash.gaze.regions.hits import Clock
from heatdash.words import counted


def window_length(clock: Clock, width: float) -> str:
    return counted(round(width), "fixation") if clock is Clock.ORDER else f"{width:,g} ms"


def curves_sentence(result: TimeCurves) -> str:
    people = counted(result.people, "person", "people")
    if len(result.periods):
        periods = result.periods
        main = periods.loc[((periods["end"] - periods["start"]) * periods["effect"]).idxmax()]
        first, second, when = main["first"], main["second"], _when(result.clock, main)
        if result.region is None:
            return (
                f"{first} and {second} are viewed differently {when}, by up to "
                f"{main['effect']:.2f} rad ({_interval(main, '.2f')}{people})."
            )
        points = main[["effect", "low", "high"]] * 100
        return (
            f"“{result.region}” drew more attention with {first} than with {second} {when}: "
            f"{points['effect']:.1f} points more ({_interval(points, '.1f')}{people})."
        )

    if not result.curves["value"].max() > 0:
        nothing = f"“{result.region}” drew no attention" if result.region else "No distance shows"
        return f"{nothing} at any moment ({people})."
    peak = result.curves.loc[result.curves["value"].idxmax()]
    when = _when(result.clock, peak)
    if result.region is None:
        facts = f"{peak['value']:.2f} rad for {peak['curve']} {when} ({_interval(peak, '.2f')}"
        finding = f"the largest distance is {facts}{people})."
    else:
        where = f" with {peak['curve']}" * (len(result.levels) > 1)
        facts = f"{peak['value']:.0%}{where} {when} ({_interval(peak, '.0%')}"
        finding = f"attention to “{result.region}” peaks at {facts}{people})."
    if result.tested_pairs:
        return f"At no moment do the conditions clearly differ; {finding}"
    return finding[0].upper() + finding[1:]


def curves_notes(result: TimeCurves) -> list[str]:
    notes = list(result.refusals)
    if result.tested_pairs:
        moments = counted(result.curves["start"].nunique(), "moment")
        pairs = f" and {result.tested_pairs} pairs" * (result.tested_pairs > 1)
        notes.append(
            f"Marked periods survive correction over {moments}{pairs}; the bands hold for one "
            f"moment at a time. {result.design}"
            + " An effect is measured where it stood out, which flatters it."
            * (len(result.periods) > 0)
        )
    return notes


def curves_methods(result: TimeCurves, permutations: int) -> list[str]:
    first, curves = result.curves.iloc[0], result.curves
    moments = (
        f"{counted(curves['start'].nunique(), 'consecutive window')} of "
        f"{window_length(result.clock, first['end'] - first['start'])}"
    )
    methods = [
        f"The share of fixation time in “{result.region}” was averaged over participants in "
        f"{moments}, with pointwise t intervals."
        if result.region
        else f"The Fisher–Rao distance between conditions’ mean root maps was estimated in "
        f"{moments} from inner products between different participants, with pointwise bootstrap "
        "intervals."
    ]
    if result.tested_pairs:
        methods.append(
            f"Each pair of conditions was tested with {permutations:,} permutations (seed 0), "
            "corrected over windows by the maximum statistic and over pairs by Bonferroni’s method."
        )
    return methods


def playback_methods(played: Playback) -> list[str]:
    return [
        f"Maps of the fixations in a sliding window of {window_length(played.clock, played.width)} "
        "were made with a kernel of fixed width, and summarised by their Karcher mean over "
        "participants."
    ]


def playback_sentence(played: Playback, person: str | None = None) -> str:
    people = counted(int(played.people.max()), "person", "people")
    each = " a condition" * (len(played.levels) > 1)
    whose = f"Where {person} looked" if person else f"The mean map of up to {people}{each}"
    span = stretch(played.clock, played.starts[0], played.starts[-1] + played.width)
    return f"{whose}, {window_length(played.clock, played.width)} at a time, through {span}."


def playback_notes(played: Playback) -> list[str]:
    notes = []
    if played.left_out:
        more = counted(len(played.left_out), "more level")
        notes.append(f"{more} did not fit. Choose the ones to see in the filter.")
    if (most := max(map(len, played.images))) > 1:
        notes.append(f"Up to {most:,} images are blended under a map. Filter to see just one.")
    return notes


def _when(clock: Clock, row: pd.Series) -> str:
    return f"{'in' if clock is Clock.ORDER else 'from'} {stretch(clock, row['start'], row['end'])}"


def _interval(row: pd.Series, form: str) -> str:
    if np.isnan(row["low"]):
        return ""
    return f"95% interval {numeral(row['low'], form)} to {numeral(row['high'], form)}; "
