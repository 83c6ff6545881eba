"""Recognition performance by signal detection theory."""

import pandas as pd

from heatdash.errors import HeatdashError, require_choice
from heatdash.study.model import Study
from heatdash.study.scores import save_scores

SOURCE, D_PRIME = "recognition", "d_prime"


def d_prime(
    people: pd.DataFrame, hits: str, false_alarms: str, old: str | float, new: str | float
) -> pd.DataFrame:
    """d′ = z(hit rate) − z(false-alarm rate), with the two rates.

    `hits` and `false_alarms` name columns of counts. `old` and `new` are the numbers of trials on
    which each could happen: a number for everyone, or a column. For d′, a count of none or of all
    is moved in by half a trial.
    """
    from scipy.special import ndtri

    rates, deviates = {}, []
    for name, counted, trials in ("hit_rate", hits, old), ("false_alarm_rate", false_alarms, new):
        for column in [counted, trials] if isinstance(trials, str) else [counted]:
            require_choice("score", column, people.select_dtypes("number").columns)
        count = people[counted]
        total = people[trials] if isinstance(trials, str) else pd.Series(trials, people.index)
        wrong = (count < 0) | (count > total) | (count % 1 > 0) | (total < 1) | (total % 1 > 0)
        if wrong.any():
            person = wrong.idxmax()
            raise HeatdashError(
                f"{person} has {count[person]:g} in “{counted}”, out of {total[person]:g} trials. "
                "d′ needs whole counts, from none up to the number of trials."
            )
        rates[name] = count / total
        deviates.append(ndtri(count.clip(0.5, total - 0.5) / total))
    return pd.DataFrame({D_PRIME: deviates[0] - deviates[1], **rates})


def keep_d_prime(
    study: Study, hits: str, false_alarms: str, old: str | float, new: str | float
) -> pd.DataFrame:
    """Add d′ to the participants' scores, and the rates unless the study has its own."""
    table = d_prime(study.participants, hits, false_alarms, old, new)
    fresh = [name for name in table if name == D_PRIME or name not in study.participants]
    save_scores(study, SOURCE, table[fresh], from_gaze=False)
    return table
