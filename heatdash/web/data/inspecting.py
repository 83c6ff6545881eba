"""The measure of quality, the trial and the rule that the view is on."""

import numpy as np

from heatdash.analyses.quality import measures_of
from heatdash.study.exclusions import Rule
from heatdash.study.quality import MEASURES, trial_quality
from heatdash.web.view import View

LEVELS = {"trial": "Trials", "participant": "Participants"}


def chosen_measure(view: View) -> str:
    return view.choice("data.quality", measures_of(view.study))


def tried_rule(view: View) -> Rule | None:
    """The rule that is being tried."""
    limit, level = view.number("data.limit", -1), view.choice("data.level", LEVELS)
    rule = {"measure": chosen_measure(view), "limit": limit, "level": level}
    return Rule.model_validate(rule) if limit >= 0 else None


def chosen_trial(view: View) -> int:
    """The row of the chosen trial: by default the worst of the chosen person, or of all."""
    study, measure = view.study, chosen_measure(view)
    if 0 <= (row := view.integer("data.row", -1, -1, len(study.trials))) < len(study.trials):
        return row
    badness = trial_quality(study)[measure] * (1 if MEASURES[measure].higher_is_worse else -1)
    theirs = study.trials["participant"] == view.text("data.person")
    return int((badness[theirs] if theirs.any() else badness).fillna(-np.inf).idxmax())
