"""What the Strategies page reads from files, and adds to a study."""

from pathlib import Path

import pandas as pd

from heatdash.analyses.strategies import kept_groups, scores
from heatdash.analyses.strategies.d_prime import keep_d_prime
from heatdash.api.base import Selected
from heatdash.hmm.storage import load_models


class StrategyFiles(Selected):
    def scores_under(self, path: str | Path) -> pd.DataFrame:
        """Score these people against groups that were saved, perhaps from another study."""
        return kept_groups.from_file(self.selection, load_models(path)).table

    def load_strategies(self, path: str | Path, attribute: str = scores.GROUP) -> None:
        """Sort these people into saved groups and keep those. `strategies()` then gives them."""
        groups = kept_groups.from_file(self.selection, load_models(path))
        kept_groups.keep(groups.models.scanpaths.sample(self.selection), groups, attribute)

    def d_prime(self, hits: str, false_alarms: str, old: str | int, new: str | int) -> pd.DataFrame:
        """Work out d′ from columns of counts, and keep it as a score of the participants."""
        return keep_d_prime(self.study, hits, false_alarms, old, new)
