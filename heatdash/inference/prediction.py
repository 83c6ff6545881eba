"""Predict an outcome from maps, by regression on principal modes.

The mean, the modes and their weights all come from the training people of each fold, so the
accuracy is what new people should get.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from heatdash import progress
from heatdash.core.arrays import Floats
from heatdash.core.eigen import leading_eigenpairs
from heatdash.core.mean import mean_weights
from heatdash.core.sphere import tangent_products
from heatdash.core.strips import among, on_both_sides
from heatdash.errors import HeatdashError
from heatdash.inference.grouping import centre, combine, group_means, indicators
from heatdash.inference.resampling import percentile_interval, resample_people
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import Seed, UntestableError, p_value
from heatdash.inference.slope import predictor

FOLDS = 10
MOST_MODES = 20
FEWEST_PEOPLE = 10
MOST_PERMUTATIONS = 9999  # all are fitted at once


@dataclass(frozen=True, eq=False)
class Prediction:
    """Arrays have an entry for each unit of the scheme: a person, or a map if the outcome varies
    within people. An outcome of two levels is coded 0 and 1.

    Attributes
    ----------
    predicted
        From the fold that left the person out.
    r_squared
        The share by which the squared error is below that of guessing the training mean.
    accuracy
        For two levels, the mean of their hit rates, so that chance is a half. Otherwise NaN.
    modes
        The typical number of modes in a fold's model.
    weights
        On the maps: the sum of their tangent vectors that goes with one standard deviation more
        in the prediction.
    """

    observed: Floats
    predicted: Floats
    r_squared: float
    interval: tuple[float, float]
    error: float  # root mean square
    accuracy: float
    accuracy_interval: tuple[float, float]
    p_value: float
    people: int
    modes: int
    weights: Floats


def predict(gram: Floats, scheme: Scheme, *, permutations: int = 999, seed: Seed = 0) -> Prediction:
    """Cross-validate by person. `gram` holds the inner products of the maps' roots.

    The p-value repeats the whole fit on outcomes shuffled by the scheme.
    """
    term, rng = scheme.term, np.random.default_rng(seed)
    if not term.continuous and len(np.unique(term.codes[scheme.rows])) > 2:
        raise HeatdashError(
            f"An outcome is a number or has two levels, and {term.name} has more. "
            "Filter it down to two."
        )
    if permutations > MOST_PERMUTATIONS:
        raise HeatdashError(f"A prediction takes up to {MOST_PERMUTATIONS:,} permutations.")
    if scheme.people < FEWEST_PEOPLE:
        raise UntestableError(
            f"Prediction needs {FEWEST_PEOPLE} people or more, and there are {scheme.people}."
        )
    value_of_code = np.zeros(len(term.levels))
    value_of_code[term.codes[scheme.rows]] = predictor(scheme)[scheme.rows]
    shuffled = [batch[:, scheme.unit_rows] for batch in scheme.relabellings(permutations, rng)]
    outcomes = value_of_code[np.vstack([term.codes[scheme.unit_rows], *shuffled]).T]

    gram = among(gram, scheme.rows)
    person = scheme.person_of_unit
    fold_of_unit = (rng.permutation(scheme.people) % FOLDS)[person]
    baseline, gain = np.empty((2, *outcomes.shape))
    modes = []
    for fold in range(FOLDS):
        progress.report(fold / (FOLDS + 1), "Predicting people who were left out")
        training = fold_of_unit != fold
        baseline[~training] = outcomes[training].mean(axis=0)
        gains, chosen = _fit(_scores(gram, scheme, training), training, outcomes, ~training)
        gain[~training] = gains
        modes.append(chosen[0])

    misses, guesses = np.square(outcomes - baseline - gain), np.square(outcomes - baseline)
    skill = 1 - misses.sum(axis=0) / guesses.sum(axis=0)
    counts = resample_people(person, seed=rng)[0][:, person]
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = percentile_interval(
            1 - counts @ misses[:, 0] / (counts @ guesses[:, 0]), scheme.people
        )
    accuracy = (np.nan,) * 3
    if not term.continuous:
        accuracy = _accuracy(outcomes[:, 0], gain[:, 0], counts, scheme.people)
    return Prediction(
        observed=outcomes[:, 0],
        predicted=baseline[:, 0] + gain[:, 0],
        r_squared=float(skill[0]),
        interval=(float(low), float(high)),
        error=float(np.sqrt(misses[:, 0].mean())),
        accuracy=accuracy[0],
        accuracy_interval=(accuracy[1], accuracy[2]),
        p_value=p_value(skill[0], skill[1:]),
        people=scheme.people,
        modes=round(np.median(modes)),
        weights=_pattern(gram, scheme, outcomes[:, :1]),
    )


def _scores(gram: Floats, scheme: Scheme, training: np.ndarray) -> Floats:
    """Every unit's scores on the training units' modes, scaled to length one over those units."""
    known = np.flatnonzero(training[scheme.units])
    weights, _ = mean_weights(among(gram, known))
    cosines = gram @ np.bincount(known, weights, len(gram))
    departures = partial(_departures, scheme=scheme, training=training)
    products = on_both_sides(departures, tangent_products(gram, cosines))[:, training]
    squares, vectors = leading_eigenpairs(products[training], min(MOST_MODES, len(products.T) // 3))
    varies = squares > 1e-9
    return products @ (vectors[:, varies] / squares[varies])


def _departures(values: Floats, scheme: Scheme, training: np.ndarray) -> Floats:
    """Each unit's mean departure from the training units' rows with the same held factors."""
    strata = indicators(scheme.term.strata[scheme.rows])
    known = strata * training[scheme.units, None]
    values = values - strata @ ((known / np.maximum(known.sum(axis=0), 1)).T @ values)
    if scheme.kind == "between":
        values = group_means(values, scheme.units)
        values -= values[training].mean(axis=0)
    return values


def _fit(
    scores: Floats, training: np.ndarray, outcomes: Floats, wanted: np.ndarray
) -> tuple[Floats, Floats]:
    """Predictions less the training mean, and the number of modes, for each column of outcomes.

    Models with 0, 1, 2, … modes are averaged, each weighted by its leave-one-out error among the
    training units. That is steadier than picking the best one.
    """
    known = scores[training]
    residual = outcomes[training] - outcomes[training].mean(axis=0)
    slopes = known.T @ residual
    leverage = np.full(len(known), 1 / len(known))
    errors = [(1 - leverage) ** -2 @ np.square(residual)]
    for column, slope in zip(known.T, slopes, strict=True):
        residual -= np.outer(column, slope)
        leverage += column**2
        errors.append(np.maximum(1 - leverage, 1e-9) ** -2 @ np.square(residual))
    least = np.maximum(np.min(errors, axis=0), 1e-300)
    support = np.maximum(errors / least, 1) ** (-len(known) / 4)
    kept = np.cumsum(support[:0:-1], axis=0)[::-1] / support.sum(axis=0)
    return scores[wanted] @ (slopes * kept), kept.sum(axis=0)


def _accuracy(
    outcome: Floats, gain: Floats, counts: Floats, people: int
) -> tuple[float, float, float]:
    hits = (1 + np.sign(gain) * (2 * outcome - 1)) / 2  # no opinion is half a hit
    level = indicators(outcome.astype(np.intp))
    with np.errstate(invalid="ignore"):
        replicates = (counts @ (level * hits[:, None]) / (counts @ level)).mean(axis=1)
    low, high = percentile_interval(replicates, people)
    return float(group_means(hits, outcome.astype(np.intp)).mean()), float(low), float(high)


def _pattern(gram: Floats, scheme: Scheme, outcome: Floats) -> Floats:
    """How maps go with the prediction. Unlike the model's coefficients, which also cancel noise,
    this can be read as a place on the image (Haufe's transformation)."""
    everyone = np.ones(len(outcome), dtype=bool)
    scores = _scores(gram, scheme, everyone)
    if not scores.size:
        raise UntestableError("These maps are all the same, so they predict nothing.")
    fitted = _fit(scores, everyone, outcome, everyone)[0][:, 0]
    weights = np.zeros(len(scheme.term.codes))
    if fitted.any():
        per_row = fitted / fitted.std() / len(fitted) / np.bincount(scheme.units)
        weights[scheme.rows] = centre(
            per_row[scheme.units], combine(scheme.term.strata[scheme.rows])
        )
    return weights
