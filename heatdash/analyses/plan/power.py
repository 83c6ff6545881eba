"""How many people would a study like this one need, to find its effect?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.compare.question import Hold, pose
from heatdash.analyses.selection import Selection
from heatdash.cache import cached
from heatdash.errors import HeatdashError
from heatdash.inference.power import MOST_PEOPLE, RANGE, Pilot, pilot
from heatdash.inference.significance import ALPHA

_ROUND_NUMBERS = np.outer([1, 10, 100, 1000], [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]).ravel()


@dataclass(frozen=True, eq=False)
class PowerPlan:
    """`needed` is None where no study reaches `target`. `curve` is a finer `table`."""

    factor: str
    pilot: Pilot
    target: float
    needed: int | None
    sentence: str
    curve: pd.DataFrame
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


def power_plan(
    selection: Selection,
    factor: str,
    hold: Hold = None,
    *,
    target: float = 0.8,
    alpha: float = ALPHA,
    effect_share: float = 1.0,
) -> PowerPlan:
    """`effect_share` plans for an effect smaller than the pilot's: 0.5 moves half the attention."""
    if not 0 < alpha < target < 1:
        raise HeatdashError("The level of the test must lie above 0 and below the power, below 1.")
    if not 0 < effect_share < np.inf:
        raise HeatdashError(f"The share of the effect must be above zero, not {effect_share:g}.")
    found, name, notes = _pilot(selection, factor, hold)
    # Effects are sums of squares, so half the effect is a quarter of the sum.
    planned, low, high = (effect_share**2 * one for one in (found.effect, *found.effect_range))
    effects = {"Power": planned, "Low": low, "High": high}
    if planned:
        effects |= {"Half the effect": planned / 4, "A quarter": planned / 16}
    sizes = {key: found.people_needed(target, effect, alpha) for key, effect in effects.items()}
    needed, most = sizes["Power"], _longest_study(found, sizes)

    def powers(people: np.ndarray) -> pd.DataFrame:
        counts = np.unique(np.r_[found.fewest_people, people, needed or most, most].astype(int))
        counts = counts[(counts >= found.fewest_people) & (counts <= most)]
        values = {key: found.power(counts, effect, alpha) for key, effect in effects.items()}
        return pd.DataFrame({"People": counts, **values})

    assumed = (
        f"Low and high are for the {RANGE:.0%} range of effects that fit the pilot. The new study "
        "is taken to have the pilot’s images, trials per person and proportions of groups."
    )
    done = (
        f"Power for the PERMANOVA of {name} at α = {alpha:g} was estimated from {found.people} "
        "participants, by matching a scaled F distribution to the mean and variance of its sum of "
        "squares. The effect was corrected for sampling noise and shrunk towards zero"
        + ("." if effect_share == 1 else f", then scaled to {effect_share:.0%}.")
    )
    return PowerPlan(
        factor=factor,
        pilot=found,
        target=target,
        needed=needed,
        sentence=_sentence(found, name, sizes, target, alpha, effect_share),
        curve=powers(np.linspace(0, most, 121)),
        table=powers(_ROUND_NUMBERS[most <= 10 * _ROUND_NUMBERS]),
        notes=[assumed, *notes],
        methods=[done],
    )


def _longest_study(found: Pilot, sizes: dict[str, int | None]) -> int:
    """A round number of people at which a smaller effect is within reach too."""
    if needed := sizes["Power"]:
        half = sizes["Half the effect"] or 2 * needed
        reach = max(half, sizes["A quarter"] or 0) if half < 20 else half
    else:
        reach = max(3 * found.people, sizes["High"] or 0)
    wanted = np.clip(1.1 * reach, max(20, 2 * found.fewest_people), MOST_PEOPLE)
    return int(_ROUND_NUMBERS[np.searchsorted(_ROUND_NUMBERS, wanted)])


def _sentence(
    found: Pilot,
    name: str,
    sizes: dict[str, int | None],
    target: float,
    alpha: float,
    effect_share: float,
) -> str:
    needed, at_least, at_most = sizes["Power"], sizes["High"], sizes["Low"]
    goal = f"{target:.0%} power"
    scaled = "" if effect_share == 1 else f" {effect_share:.0%} as large as the pilot’s"
    effect = f"an effect of {name}{scaled} at the {100 * alpha:g}% level"
    if needed is not None:
        upper = f"to {at_most:,}" if at_most else "or more"
        span = f"plausibly {at_least:,} {upper}; " if at_least != at_most else ""
        floor = ", the fewest worth testing," if needed == found.fewest_people else ""
        source = f"from a pilot of {found.people}"
        return f"{needed:,} people{floor} give {goal} to find {effect} ({span}{source})."
    if found.effect:
        sentence = f"Even {MOST_PEOPLE:,} people would not give {goal} to find {effect}."
    else:
        sentence = (
            f"This pilot of {found.people} people shows no effect of {name} beyond its own noise, "
            f"so power stays at {100 * alpha:g}% however many take part."
        )
    if at_least:
        sentence += f" The largest plausible effect would take {at_least:,} people for {goal}."
    return sentence


@cached
def _pilot(selection: Selection, factor: str, hold: Hold) -> tuple[Pilot, str, list[str]]:
    question = pose(selection, factor, hold, continuous=factor in selection.scores)
    scheme = question.scheme()
    return pilot(question.products(), scheme), question.name, question.notes(scheme)
