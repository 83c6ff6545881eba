"""The overall and pairwise tests of one factor, and the tests of several together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from heatdash import progress
from heatdash.analyses.compare import methods
from heatdash.analyses.compare.question import PERMUTATIONS, Hold, Question, pose, usual_hold
from heatdash.analyses.evidence import evidence, percent, spoken
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import heading
from heatdash.cache import cached
from heatdash.core.mean import centre_weights
from heatdash.core.sphere import angles
from heatdash.errors import HeatdashError
from heatdash.inference.interaction import interaction
from heatdash.inference.permanova import Comparison, pairwise, permanova
from heatdash.inference.significance import ALPHA, UntestableError

MOST_PAIRED_LEVELS = 12
MOST_FACTORS = 4
_SMALL_PRINT = (
    "R² includes the sample’s chance differences and its interval does not, so the interval can "
    "sit low. The conclusion holds for the images shown, not for images in general."
)


@dataclass(frozen=True, eq=False)
class FactorTest:
    """`table` has a row for all levels, then one for each pair if there are more than two.

    Without a test, `test` is None, `sentence` says why, and the table has distances only.
    """

    factor: str
    test: Comparison | None
    sentence: str
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


@dataclass(frozen=True, eq=False)
class JointTest:
    """`table` has a row for each factor, with the others held, then one for each interaction."""

    factors: tuple[str, ...]
    sentence: str
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


@cached
def factor_test(
    selection: Selection,
    factor: str,
    hold: Hold = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> FactorTest:
    question = pose(selection, factor, hold)
    levels = question.design.levels
    paired = 2 <= len(levels) <= MOST_PAIRED_LEVELS
    apart = _distances_between_means(question) if paired else {}
    try:
        scheme, products = question.scheme(), question.products()
        with progress.part(0, 0.4):
            test = permanova(products, scheme, permutations=permutations, seed=seed)
    except UntestableError as refusal:
        if not apart:
            raise
        table = pd.DataFrame({"Comparison": list(apart), "Distance": list(apart.values())})
        return FactorTest(factor, None, str(refusal), table, question.notes(), [])

    notes = question.notes(scheme)
    done = [
        methods.permanova(question.name, permutations, seed),
        *methods.shuffling(question, scheme),
        methods.INTERVALS,
    ]
    if len(levels) == 2:
        ((name, distance),) = apart.items()
        rows = [{"Comparison": name, "Distance": distance, **_cells(test)}]
    else:
        rows = [{"Comparison": f"All {len(levels)} levels", "Distance": np.nan, **_cells(test)}]
    if paired and len(levels) > 2:
        with progress.part(0.4, 1):
            pairs = pairwise(products, question.design, permutations=permutations, seed=seed)
        rows += [
            {"Comparison": name, "Distance": distance, **_cells(pair.test), "p": pair.p_holm}
            for (name, distance), pair in zip(apart.items(), pairs, strict=True)
        ]
        notes += dict.fromkeys(pair.refusal for pair in pairs if pair.refusal)
        notes.append("The pairs’ p-values are Holm-adjusted.")
        done.append(methods.PAIRS)
    elif not paired:
        notes.append(f"Filter down to {MOST_PAIRED_LEVELS} levels or fewer to see them in pairs.")
    sentence = _sentence(question.name, test)
    return FactorTest(factor, test, sentence, _frame(rows), [*notes, _SMALL_PRINT], done)


@cached
def joint_test(
    selection: Selection,
    factors: Sequence[str],
    hold: Hold = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> JointTest:
    if not 2 <= len(set(factors)) == len(factors) <= MOST_FACTORS:
        raise HeatdashError(f"Choose from 2 to {MOST_FACTORS} different factors to test together.")
    terms = [*combinations(factors, 1), *combinations(factors, 2)]
    tests: dict[tuple[str, ...], Comparison | None] = {}
    refusals = {}
    for done, term in enumerate(terms):
        held = _held_beside(selection, term, factors, hold)
        one, *other = (pose(selection, name, held, beside=factors) for name in term)
        selection = one.selection  # the same for every term
        if not done:
            products, notes = one.products(), one.notes()
        try:
            with progress.part(done / len(terms), (done + 1) / len(terms)):
                if other:
                    one.require_independent()
                    other[0].require_independent()
                    designs = one.design, other[0].design
                    test = interaction(products, *designs, permutations=permutations, seed=seed)
                else:
                    test = permanova(products, one.scheme(), permutations=permutations, seed=seed)
            tests[term] = test
        except UntestableError as refusal:
            tests[term], refusals[term] = None, str(refusal)

    rows = [
        {
            "Effect": " × ".join(map(heading, term)),
            "Varies": test.varies if test else None,
            **_cells(test),
        }
        for term, test in tests.items()
    ]
    first_pair = tuple(factors[:2])
    sentence = refusals.get(first_pair) or _interaction_sentence(first_pair, tests[first_pair])
    notes += [text for text in dict.fromkeys(refusals.values()) if text != sentence]
    notes.append("Each factor is tested with the others held. The p-values are not adjusted.")
    overall = methods.permanova(" and ".join(map(spoken, factors)), permutations, seed)
    schemes = [test.scheme for term, test in tests.items() if test and len(term) == 1]
    how = [overall, *schemes, methods.INTERACTIONS, methods.INTERVALS] if schemes else []
    return JointTest(tuple(factors), sentence, _frame(rows), notes, how)


def _held_beside(
    selection: Selection, term: tuple[str, ...], factors: Sequence[str], hold: Hold
) -> list[str]:
    if hold is None:
        # The images cannot be held while one of their own factors is tested.
        of_images = [name for name in term if name in (*selection.study.design, "stimulus")]
        hold = usual_hold(selection, (of_images or term)[0])
    return [name for name in dict.fromkeys([*hold, *factors]) if name not in term]


def _distances_between_means(question: Question) -> dict[str, float]:
    """In radians, between the Karcher means of every two levels."""
    gram, levels = np.cos(question.selection.distances), question.design.levels
    weights = centre_weights(gram, question.design.codes)
    apart = angles(weights.T @ gram @ weights)
    return {
        f"{levels[a]} vs {levels[b]}": float(apart[a, b])
        for a, b in combinations(range(len(levels)), 2)
    }


def _cells(test: Comparison | None) -> dict[str, float]:
    names = ["R²", "95% from", "95% to", "Pseudo-F", "p", "People"]
    if test is None:
        return dict.fromkeys(names, np.nan)
    values = [test.r_squared, *test.interval, test.pseudo_f, test.p_value, test.people]
    return dict(zip(names, values, strict=True))


def _frame(rows: list[dict]) -> pd.DataFrame:
    return pd.DataFrame(rows).astype({"People": "Int64"})


def effect_sentence(claim: str, subject: str, test: Comparison) -> str:
    details = evidence(test.interval, percent, test.p_value, test.people)
    return (
        f"{claim}: {subject} accounts for {percent(test.r_squared)} of the variation between maps "
        f"{details}."
    )


def _sentence(name: str, test: Comparison) -> str:
    claim = (
        "Where people look depends on" if test.p_value <= ALPHA else "There is no clear effect of"
    )
    return effect_sentence(f"{claim} {name}", "it", test)


def _interaction_sentence(pair: tuple[str, ...], test: Comparison | None) -> str:
    assert test is not None
    first, second = map(spoken, pair)
    depends = "depends" if test.p_value <= ALPHA else "does not clearly depend"
    return effect_sentence(
        f"The effect of {first} {depends} on {second}", "their interaction", test
    )
