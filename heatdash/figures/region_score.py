"""Each person's looking at a region, against their score."""

from dataclasses import replace
from functools import partial

from heatdash.analyses.conditions import sample_of
from heatdash.analyses.regions.score import AgainstScore
from heatdash.analyses.regions.wording import amount
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading
from heatdash.figures.figure import Figure, Json
from heatdash.figures.strategies.relations import correlation_figure
from heatdash.figures.table import Table


def score_figure(selection: Selection, found: AgainstScore) -> Figure:
    figure, sample = correlation_figure(found), sample_of(selection, len(found.values))
    figure.layout["xaxis"] |= {
        "tickformat": ".3~%" if found.measure.in_percent else ",",
        "ticksuffix": " ms" * (found.measure.unit == "ms"),
    }
    return replace(figure, subtitle=f"{sample} · the least-squares line and its 95% band")


def score_table(selection: Selection, found: AgainstScore, title: str) -> Table:
    looking, score = map(heading, found.values)
    frame = found.values.reset_index().set_axis(["Participant", looking, score], axis="columns")
    formats: Json = {looking: partial(amount, found.measure), score: "{:.4g}"}
    return Table(title, frame, sample_of(selection, len(frame)), formats)
