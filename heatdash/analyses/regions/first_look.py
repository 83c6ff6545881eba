"""How soon a region is seen, as a survival curve for each condition."""

from dataclasses import dataclass

from heatdash.analyses.conditions import conditions_of
from heatdash.analyses.regions.ranking import Ranking, measured, rank
from heatdash.analyses.regions.trials import Target, region_trials, target_of
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.gaze.regions.hits import Clock
from heatdash.gaze.regions.measures import fixations_to_first_look, time_to_first_fixation
from heatdash.inference.survival import SurvivalCurve, survival_curve


@dataclass(frozen=True, eq=False)
class FirstLook:
    """Times count from `origin`, the start of the time window. `ranking` is by the mean wait."""

    clock: Clock
    origin: float
    curves: dict[str, SurvivalCurve]
    ranking: Ranking

    @property
    def medians(self) -> list[float]:
        """In the order of the ranking."""
        return [self.curves[level].median for level in self.ranking.conditions["level"]]


def first_look(
    selection: Selection, region: str | None = None, by: str | None = None, overlap: str = "every"
) -> FirstLook:
    return _first_look(selection, target_of(selection, region, overlap), by)


@cached
def _first_look(selection: Selection, target: Target, by: str | None) -> FirstLook:
    trials, everyone = region_trials(selection, target), conditions_of(selection, by)
    timeline = trials.hits.timeline
    counted = timeline.clock is Clock.ORDER
    measure = (fixations_to_first_look if counted else time_to_first_fixation).MEASURE
    ranking = rank(trials, everyone, measure)
    times, conditions, kept = measured(trials, everyone, measure)
    seen = trials.hits.looked[kept]
    curves = {}
    for code, level in enumerate(conditions.levels):
        rows = conditions.rows(code)
        curves[level] = survival_curve(times[rows], seen[rows], conditions.people[rows])
    return FirstLook(timeline.clock, timeline.origin, curves, ranking)
