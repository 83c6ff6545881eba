"""The analyses of the Compare and Plan pages."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from heatdash.analyses.compare.agreement import SpreadTest, spread_test
from heatdash.analyses.compare.contrast import Contrast, contrast
from heatdash.analyses.compare.factor import FactorTest, JointTest, factor_test, joint_test
from heatdash.analyses.compare.question import PERMUTATIONS, Hold
from heatdash.analyses.compare.regression import (
    PREDICTION_PERMUTATIONS,
    OutcomePrediction,
    ScoreTrend,
    outcome_prediction,
    score_trend,
)
from heatdash.analyses.plan.power import PowerPlan, power_plan
from heatdash.analyses.plan.steadiness import (
    TOLERANCE,
    GrowingMean,
    MeanSteadiness,
    growing_mean,
    mean_steadiness,
)
from heatdash.api.base import Result, Selected
from heatdash.figures import plan as plan_figures
from heatdash.figures.compare import differences, intervals, predictions
from heatdash.figures.figure import Figure
from heatdash.inference.significance import ALPHA


class Comparisons(Selected):
    """`hold` names the factors to keep the same: by default, those of the images and trials."""

    def compare(
        self,
        factors: str | Sequence[str],
        *,
        hold: Hold = None,
        permutations: int = PERMUTATIONS,
        seed: int = 0,
    ) -> Result[FactorTest | JointTest]:
        """Test a factor, overall and in pairs, or several factors and their interactions."""
        selection = self.selection
        names = (factors,) if isinstance(factors, str) else tuple(factors)
        found: FactorTest | JointTest
        if len(names) == 1:
            found = factor_test(selection, names[0], hold, permutations, seed)
        else:
            found = joint_test(selection, names, hold, permutations, seed)
        return self._told(
            found,
            lambda: (
                intervals.effects_figure(selection, found)
                or intervals.effects_table(selection, found).figure()
            ),
        )

    def spread(
        self, factor: str, *, hold: Hold = None, permutations: int = PERMUTATIONS, seed: int = 0
    ) -> Result[SpreadTest]:
        """Each level's Karcher variance with its interval, and a test that they are equal."""
        selection = self.selection
        found = spread_test(selection, factor, hold, permutations, seed)
        return self._told(found, lambda: intervals.spread_figure(selection, found))

    def difference(
        self,
        factor: str,
        first: str,
        second: str,
        *,
        hold: Hold = None,
        permutations: int = PERMUTATIONS,
        seed: int = 0,
    ) -> Result[Contrast]:
        """The first level less the second. The table has the areas that survive correction."""
        selection = self.selection
        found = contrast(selection, factor, str(first), str(second), hold, permutations, seed)
        return self._told(found, lambda: differences.contrast_figure(selection, found))

    def trend(
        self,
        score: str,
        *,
        at: float | None = None,
        hold: Hold = None,
        permutations: int = PERMUTATIONS,
        seed: int = 0,
    ) -> Result[ScoreTrend]:
        """Regress the maps on a score. The figure shows the fit `at` a value, or at the mean."""
        selection = self.selection
        found = score_trend(selection, score, hold, permutations, seed)
        return self._told(found, lambda: differences.trend_figure(selection, found, at))

    def predict(
        self,
        outcome: str,
        *,
        pattern: bool = False,
        permutations: int = PREDICTION_PERMUTATIONS,
        seed: int = 0,
    ) -> Result[OutcomePrediction]:
        """Predict a score, or one of two levels. `pattern` draws the map of what predicts it."""
        selection = self.selection
        found = outcome_prediction(selection, outcome, permutations, seed)
        draw = differences.pattern_figure if pattern else predictions.prediction_figure
        return self._told(found, lambda: draw(selection, found))

    def power(
        self,
        factor: str,
        *,
        target: float = 0.8,
        alpha: float = ALPHA,
        effect_share: float = 1.0,
        hold: Hold = None,
    ) -> Result[PowerPlan]:
        """Power against the number of people, with the selection as the pilot."""
        selection = self.selection
        found = power_plan(
            selection, factor, hold, target=target, alpha=alpha, effect_share=effect_share
        )
        return self._told(found, lambda: plan_figures.power_figure(selection, found))

    def steadiness(
        self, by: str | None = None, *, tolerance: float = TOLERANCE, seed: int = 0
    ) -> Result[MeanSteadiness]:
        """How far the mean map of so many people typically lies from the population's."""
        selection = self.selection
        found = mean_steadiness(selection, by, tolerance=tolerance, seed=seed)
        return self._told(found, lambda: plan_figures.steadiness_figure(selection, found))

    def growing_mean(self, seed: int = 0) -> Result[GrowingMean]:
        """The mean map of one person, then of more and more, in a random order."""
        selection = self.selection
        found = growing_mean(selection, seed)
        table = pd.DataFrame({"People": found.people})
        return Result(
            found, table, self.study, lambda: plan_figures.growing_figure(selection, found)
        )

    def _told(self, found: Any, draw: Callable[[], Figure]) -> Result[Any]:
        """Of an analysis that has its own table and sentence."""
        return Result(found, found.table, self.study, draw, found.sentence)
