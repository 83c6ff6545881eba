"""The analyses of the Regions page."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from heatdash.analyses.regions import trials, wording
from heatdash.analyses.regions.first_look import FirstLook, first_look
from heatdash.analyses.regions.long_table import long_table
from heatdash.analyses.regions.ranking import Ranking, rank_conditions
from heatdash.analyses.regions.score import AgainstScore, against_score
from heatdash.analyses.strategies.sentences import of_correlation
from heatdash.api.base import Result, Selected
from heatdash.figures import regions as figures
from heatdash.figures.region_score import score_figure
from heatdash.gaze.regions.shapes import Region
from heatdash.study import region_files
from heatdash.study import regions as stored


class RegionAnalyses(Selected):
    """`region` defaults to the first that was drawn. `overlap` is "every" or "smallest"."""

    @property
    def regions(self) -> pd.DataFrame:
        """A row for each shape on the selected images: stimulus, name, shape and points."""
        rows = [
            {"stimulus": image, **shape.to_record()}
            for image, shapes in trials.selected_regions(self.selection).items()
            for shape in shapes
        ]
        return pd.DataFrame(rows, columns=["stimulus", "name", "shape", "points"])

    def show_regions(self, image: str, *, gaze: bool = False) -> Result[pd.DataFrame]:
        """One image's regions, with a figure of them."""
        selection, rows = self.selection, self.select(stimulus=image).regions
        return Result(
            rows, rows, self.study, lambda: figures.regions_figure(selection, image, gaze=gaze)
        )

    def draw_region(
        self,
        name: str,
        shape: str,
        points: Iterable[Sequence[float]],
        on: str | Iterable[str] | None = None,
    ) -> None:
        """Store a region on these images, by default the selected ones, in place of its namesake.

        `points` are image pixels: a polygon's corners, or two opposite ones of a "rectangle" or of
        an "ellipse"'s box.
        """
        region = Region.from_record({"name": name, "shape": shape, "points": points})
        if on is None:
            on = self.selection.trials["stimulus"].unique()
        images = [on] if isinstance(on, str) else on
        stored.merge_regions(self.study, {image: [region] for image in images})

    def copy_regions(
        self, source: str, to: str | Iterable[str], names: Sequence[str] | None = None
    ) -> None:
        stored.copy_regions(self.study, source, [to] if isinstance(to, str) else to, names)

    def rename_region(self, name: str, new_name: str) -> None:
        """On every image of the study."""
        stored.rename_region(self.study, name, new_name)

    def delete_region(self, name: str) -> None:
        """From every image of the study."""
        stored.delete_region(self.study, name)

    def import_regions(self, path: str | Path) -> region_files.RegionImport:
        return region_files.import_regions(self.study, Path(path))

    def export_regions(self, path: str | Path) -> None:
        Path(path).write_text(region_files.export_regions(self.study), encoding="utf-8")

    def region_table(self, overlap: str = "every") -> pd.DataFrame:
        """The long table: a row for each trial and region, with every measure."""
        return long_table(self.selection, overlap)

    def rank(
        self,
        region: str | None = None,
        by: str | None = None,
        measure: str = "looked",
        overlap: str = "every",
    ) -> Result[Ranking]:
        """The levels of `by`, ranked by a column of `region_table`. See also `.pairs`."""
        selection = self.selection
        found = rank_conditions(selection, region, by, measure, overlap)
        summary = " ".join([wording.ranking_sentence(found), *wording.ranking_notes(found)])
        return Result(
            found,
            found.conditions,
            self.study,
            lambda: figures.ranking_figure(selection, found),
            summary,
        )

    def first_look(
        self, region: str | None = None, by: str | None = None, overlap: str = "every"
    ) -> Result[FirstLook]:
        """Survival curves of the time to first fixation, and the levels ranked by the mean wait."""
        selection = self.selection
        found = first_look(selection, region, by, overlap)
        table = found.ranking.conditions.assign(median=found.medians)
        summary = " ".join(
            [wording.ranking_sentence(found.ranking), *wording.first_look_notes(found)]
        )
        return Result(
            found, table, self.study, lambda: figures.first_look_figure(selection, found), summary
        )

    def against_score(
        self, score: str, region: str | None = None, measure: str = "share", overlap: str = "every"
    ) -> Result[AgainstScore]:
        """Each person's mean of a measure against their score: `.r`, `.low`, `.high` and `.p`."""
        selection = self.selection
        found = against_score(selection, score, region, measure, overlap)
        draw = partial(score_figure, selection, found)
        return Result(found, found.values, self.study, draw, of_correlation(found))
