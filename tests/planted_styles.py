"""People with planted styles of viewing, or with none, as scanpaths."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd

from heatdash.analyses.strategies.scanpaths import Scanpaths
from heatdash.hmm.model import HMM, Trials, normalised
from heatdash.simulation import planted, simulate_waterpipe
from heatdash.study.model import Stimulus
from tests.strategy_study import PLACES, going_round

# Going round three regions one way, the other way, and staying put.
CHAINS = [going_round(turn).transitions for turn in (1, -1, 0)]
_EVEN = (CHAINS[0] + CHAINS[1]) / 2
_BETWEEN_THE_ENDS = ((0.3, 0.1, 0.1, 4), (2, 0.2, 0.1, 2), (2, 0.1, 0.2, 2), (4, 0.1, 0.1, 0.6))


def viewer(kind, person, random):
    """`kind` is a number of styles, "alike", or the continuum on which people differ."""
    chain, shift, spread = _EVEN, random.normal(0, 5, 2), 18 * random.lognormal(0, 0.15)
    match kind:
        case "alike":
            return chain, 0, 18
        case "order":
            chain = CHAINS[0] + random.random() * (CHAINS[1] - CHAINS[0])
        case "taste":
            chain = np.tile(random.dirichlet([1, 1, 1]), (3, 1))
        case "spread":
            spread = 18 * random.lognormal(0, 0.6)
        case "place":
            shift[1] = random.normal(0, 18)
        case "place, widely":
            shift[1] = random.uniform(-60, 60)
        case styles:
            chain = CHAINS[person % styles]
    return normalised(chain * random.lognormal(0, 0.25, (3, 3))), shift, spread


def three_regions(kind, seed, *, people=40, images=1, trials=12, length=10, seen=None):
    """`seen(person, image)` is a person's number of trials there, if not `trials`."""
    random, rows, sequences = np.random.default_rng(seed), [], []
    places = PLACES + random.normal(0, 20, (images, 3, 2))
    for person in range(people):
        chain, shift, spread = viewer(kind, person, random)
        for image in range(images):
            if count := seen(person, image) if seen else trials:
                hmm = HMM(
                    [0.5, 0.3, 0.2], chain, places[image] + shift, [spread**2 * np.eye(2)] * 3
                )
                sequences += list(hmm.sample(count, length, random))
                rows += [(f"P{person}", f"{image}.png", f"{image}.png")] * count
    table = pd.DataFrame(rows, columns=["participant", "stimulus", "layout"])
    layouts = {name: (Stimulus(name, 340, 420),) for name in sorted(set(table["layout"]))}
    return Scanpaths(Trials.of(sequences), table, layouts, 0)


def waterpipes(styles, seed, people=66):
    """The simulated study with one of its styles, both, or a third that crosses head to hose."""
    names = [("Focused", "Roaming")[seed % 2]] if styles == 1 else ["Focused", "Roaming", "Ends"]
    with mock.patch.multiple(
        planted,
        STYLES=tuple(names[:styles]),
        LINGER_CHANCE=planted.LINGER_CHANCE | {"Ends": 0.15},
        MOVE_WEIGHTS=planted.MOVE_WEIGHTS | {"Ends": _BETWEEN_THE_ENDS},
    ):
        study = simulate_waterpipe(people, seed, rate_hz=60)
    return replace(study, fingerprint=f"{study.fingerprint}-{styles}")
