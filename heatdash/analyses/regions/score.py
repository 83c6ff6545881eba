"""Does looking at a region go with a score, such as recall?"""

from dataclasses import dataclass

from heatdash.analyses.regions.ranking import rank_conditions
from heatdash.analyses.selection import Selection
from heatdash.analyses.strategies.relations import Correlation, correlation, known_about_people
from heatdash.errors import require_choice
from heatdash.gaze.regions.measure import Measure


@dataclass(frozen=True, eq=False)
class AgainstScore(Correlation):
    """`values` has each person's mean of the measure over the selected trials, and their score."""

    measure: Measure


def varying_scores(selection: Selection) -> list[str]:
    return list(known_about_people(selection).select_dtypes("number"))


def against_score(
    selection: Selection, score: str, region: str | None, measure: str, overlap: str
) -> AgainstScore:
    require_choice("score", score, varying_scores(selection))
    pooled = rank_conditions(selection, region, None, measure, overlap)
    name = f"{pooled.measure.label.lower()} for “{pooled.region}”"
    means = pooled.people.set_index("person")["value"].rename(name)
    found = correlation(means, known_about_people(selection)[score])
    return AgainstScore(**vars(found), measure=pooled.measure)
