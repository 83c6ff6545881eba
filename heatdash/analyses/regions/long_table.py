"""Every measure of every region in every trial, for other statistics programs."""

import re
import unicodedata

import numpy as np
import pandas as pd

from heatdash.analyses.analysis import analysis
from heatdash.analyses.finding import Finding
from heatdash.analyses.regions.trials import (
    counting_methods,
    locate,
    required_regions,
    selected_timeline,
)
from heatdash.analyses.sample import Sample
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.figures.table import Table
from heatdash.gaze.regions.measure import measures_for
from heatdash.study.fixations import fixation_source
from heatdash.study.region_rules import Margin, margin_of
from heatdash.study.regions import Regions
from heatdash.study.timeline import clock_of
from heatdash.words import counted

_LONGEST_VARIABLE = 32  # in SAS
_RESERVED_IN_SPSS = "all and by eq ge gt le lt ne not or to with"
_RULES = [
    ("window_start_ms", "ms", "Where the time window opens."),
    ("window_end_ms", "ms", "Where it closes; empty if it runs to the end of the trial."),
    ("overlap", "", "Whether a fixation counts for every region that holds it, or the smallest."),
]


def long_table(selection: Selection, overlap: str = "every") -> pd.DataFrame:
    """A row for each trial and each region on its image, with names that R, SPSS and SAS take."""
    return _long_table(selection, required_regions(selection), overlap, margin_of(selection.study))


@cached
def _long_table(
    selection: Selection, regions: Regions, overlap: str, margin: Margin
) -> pd.DataFrame:
    timeline = selected_timeline(selection)
    measures = measures_for(timeline.clock)
    trials = selection.trials.set_axis(list(variable_names(selection)), axis="columns")
    parts = []
    for region in locate(selection, regions, timeline, overlap).values():
        values = {name: region.values(measure) for name, measure in measures.items()}
        part = trials.assign(region=region.name, region_area=region.area, **values)
        if any(shape.group for shapes in regions.values() for shape in shapes):
            part = part.assign(group_of=" + ".join(region.members) or None)
        parts.append(part[region.drawn])
    table = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True).round(6)
    start, end = selection.settings.window_ms or (0, np.inf)
    end = end if np.isfinite(end) else np.nan
    table = table.assign(window_start_ms=start, window_end_ms=end, overlap=overlap)
    if margin:
        table = table.assign(**{f"margin_{margin.unit}": margin.width})
    return table.assign(simulated=1) if selection.study.simulated else table


@analysis("Regions")
def region_columns(selection: Selection, overlap: str = "every") -> Finding[pd.DataFrame]:
    """What each column of `region_table` holds, the measures first."""
    table, book = long_table(selection, overlap), codebook(selection)
    drawn = selection.trials["stimulus"].isin(list(required_regions(selection))).to_numpy()
    size = f"{counted(len(table), 'row')} (trials × regions)"
    return Finding(
        book,
        Sample.of_trials(selection, np.flatnonzero(drawn)),
        f"The long table has {size} and these columns.",
        summary_table=Table("Columns of the long table", book, size),
        notes=[
            "A trial without any fixation has empty measures.",
            fixation_source(selection.study),
        ],
        methods=counting_methods(selection, overlap),
    )


def codebook(selection: Selection) -> pd.DataFrame:
    rows = []
    for measure in measures_for(clock_of(selection.study)).values():
        unit = {"share": "0 to 1", "yes or no": "0 or 1"}.get(measure.kind, measure.unit)
        rows.append((measure.name, unit, f"{measure.explanation} {measure.missing}"))
    rows += [
        ("region", "", "Its name. A trial has rows only for the regions on its image."),
        ("region_area", "0 to 1", "The share of the image that counts for it."),
        *_RULES,
        *_added_rules(selection),
        *((name, "", f"The study’s “{own}”.") for name, own in variable_names(selection).items()),
    ]
    if selection.study.simulated:
        rows.append(("simulated", "", "These data are not from real people."))
    return pd.DataFrame(rows, columns=["Column", "Unit", "Meaning"])


def _added_rules(selection: Selection) -> list[tuple[str, str, str]]:
    margin, shapes = margin_of(selection.study), required_regions(selection).values()
    groups = ("group_of", "", "For a group, its regions. These have rows of their own too.")
    wider = (f"margin_{margin.unit}", margin.unit, "How far outside a region a fixation counts.")
    return [groups] * any(one.group for its in shapes for one in its) + [wider] * bool(margin)


def variable_names(selection: Selection) -> dict[str, str]:
    """A variable name for each column of the trials, unlike any other in the long table."""
    measures = measures_for(clock_of(selection.study))
    taken = {
        "region",
        "region_area",
        "simulated",
        *("group_of", "margin_deg", "margin_px"),
        *(name for name, *_ in _RULES),
        *measures,
        *_RESERVED_IN_SPSS.split(),
    }
    variables = {}
    for column in selection.trials:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode().lower()
        stem = "_".join(re.findall(r"[a-z0-9]+", plain))
        variable = stem = (stem if stem[:1].isalpha() else f"v{stem}")[:_LONGEST_VARIABLE]
        copy = 1
        while variable in taken:
            copy += 1
            variable = f"{stem[: _LONGEST_VARIABLE - 5].rstrip('_')}_{copy}"
        taken.add(variable)
        variables[variable] = column
    return variables
