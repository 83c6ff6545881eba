"""Predict an outcome from maps, by regression on principal modes.

The mean, the modes and their weights all come from the training people of each fold, so the
accuracy is what new people should get.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from heatdash import progress
from heatdash.core.arrays import Floats
from heatdash.core.coordinates import Coordinates, Products, transformed
from heatdash.core.eigen import leading_eigenpairs
from heatdash.core.mean import mean_weights
from heatdash.core.parallel import in_parallel
from heatdash.core.sphere import stretch
from heatdash.core.strips import strips
from heatdash.errors import HeatdashError
from heatdash.inference.grouping import Codes, centre, combine, group_means, group_sums, indicators
from heatdash.inference.resampling import percentile_interval, resample_people
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import Seed, UntestableError, p_value
from heatdash.inference.slope import predictor
from heatdash.inference.span import sparse_indicators

FOLDS = 10
MOST_MODES = 20
FEWEST_PEOPLE = 10
MOST_PERMUTATIONS = 9999  # all are held at once
_OUTCOMES_AT_A_TIME = 4_000_000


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


def predict(
    gram: Products, scheme: Scheme, *, permutations: int = 999, seed: Seed = 0
) -> Prediction:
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
    kind = np.min_scalar_type(len(term.levels))
    shuffled = [
        batch[:, scheme.unit_rows].astype(kind) for batch in scheme.relabellings(permutations, rng)
    ]
    codes = np.vstack([term.codes[scheme.unit_rows].astype(kind), *shuffled])
    del shuffled
    observed = value_of_code[codes[0]]

    if len(scheme.rows) < len(gram):
        gram = transformed(lambda values: values[scheme.rows], gram)
    person = scheme.person_of_unit
    fold_of_unit = (rng.permutation(scheme.people) % FOLDS)[person]
    baseline, gain = np.empty((2, len(observed)))
    squares, modes = np.zeros((2, len(codes))), []
    for fold in range(FOLDS):
        progress.report(fold / (FOLDS + 1), "Predicting people who were left out")
        training = fold_of_unit != fold
        model = _Model(_scores(gram, scheme, training), training)
        baseline[~training] = observed[training].mean()
        gains, chosen = model.gains(observed[None, training], ~training)
        gain[~training] = gains[0]
        modes.append(chosen[0])
        squares += model.squared_errors(value_of_code, codes)

    skill = 1 - squares[0] / squares[1]
    counts = resample_people(person, seed=rng)[0]
    misses, guesses = (
        counts @ np.bincount(person, np.square(observed - guess))
        for guess in (baseline + gain, baseline)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = percentile_interval(1 - misses / guesses, scheme.people)
    accuracy = (np.nan,) * 3
    if not term.continuous:
        accuracy = _accuracy(observed, gain, counts, person)
    return Prediction(
        observed=observed,
        predicted=baseline + gain,
        r_squared=float(skill[0]),
        interval=(float(low), float(high)),
        error=float(np.sqrt(squares[0, 0] / len(observed))),
        accuracy=accuracy[0],
        accuracy_interval=(accuracy[1], accuracy[2]),
        p_value=p_value(skill[0], skill[1:]),
        people=scheme.people,
        modes=round(np.median(modes)),
        weights=_pattern(gram, scheme, observed),
    )


def _scores(gram: Products, scheme: Scheme, training: np.ndarray) -> Floats:
    """Every unit's scores on the training units' modes, scaled to length one over those units."""
    weights, distances = mean_weights(gram, training[scheme.units])
    departures = _departures(scheme, training, stretch(distances))
    along_mean = departures(np.cos(distances)[:, None])[:, 0]
    found, most = transformed(departures, gram), min(MOST_MODES, int(training.sum()) // 3)
    if isinstance(found, Coordinates):
        assert isinstance(gram, Coordinates)
        tangents, mean = found.values, weights.astype(np.float32) @ gram.values
        for rows in strips(*tangents.shape):
            tangents[rows] -= np.outer(along_mean[rows].astype(np.float32), mean)
        left_out = tangents[~training]
        scatter = (tangents.T @ tangents).astype(float) - left_out.T @ left_out
        squares, axes = leading_eigenpairs(scatter, most)
        varies = squares > max(1e-9, 1e-6 * squares[0])
        return (tangents @ axes[:, varies].astype(np.float32)) / np.sqrt(squares[varies])
    products = found[:, training] - np.outer(along_mean, along_mean[training])
    squares, vectors = leading_eigenpairs(products[training], most)
    varies = squares > 1e-9
    return products @ (vectors[:, varies] / squares[varies])


def _departures(
    scheme: Scheme, training: np.ndarray, stretches: Floats
) -> Callable[[Floats], Floats]:
    """From stretched values to each unit's mean departure from the training units' rows with the
    same held factors."""
    strata, known = combine(scheme.term.strata[scheme.rows]), training[scheme.units]
    counts = np.maximum(np.bincount(strata, known), 1)
    of_strata = sparse_indicators(strata, stretches * known / counts[strata]).T
    shares = 1 / np.bincount(scheme.units)[scheme.units]
    of_units = sparse_indicators(scheme.units, stretches * shares).T
    seen = sparse_indicators(scheme.units, shares).T @ sparse_indicators(strata)

    def departures(values: Floats) -> Floats:
        values = np.ascontiguousarray(values)
        found = of_units @ values - seen @ (of_strata @ values)
        return found - found[training].mean(axis=0) if scheme.kind == "between" else found

    return departures


class _Model:
    """Models with 0, 1, 2, … modes are averaged, each weighted by its leave-one-out error among the
    training units. That is steadier than picking the best one. Outcomes are (shuffles, units)."""

    def __init__(self, scores: Floats, training: np.ndarray) -> None:
        self._scores, self._training = scores, training
        known = self._known = scores[training]
        leverage = np.cumsum(np.c_[np.full(len(known), 1 / len(known)), known**2], axis=1)
        self._weights = np.maximum(1 - leverage, 1e-9) ** -2
        # A model's weighted squares of y − Zb come from sums over the units, with no residuals.
        weighted = [
            known[:, :count] * self._weights[:, [count]] for count in range(leverage.shape[1])
        ]
        self._moments = [its.T @ known[:, : its.shape[1]] for its in weighted]
        self._weighted = np.hstack(weighted)

    def gains(self, outcomes: Floats, wanted: np.ndarray) -> tuple[Floats, Floats]:
        """From the training units' outcomes: predictions less their mean, and the modes used."""
        centred = outcomes - outcomes.mean(axis=1, keepdims=True)
        slopes, crossed = centred @ self._known, centred @ self._weighted
        errors = np.square(centred) @ self._weights
        for count, moments in enumerate(self._moments):
            own, first = slopes[:, :count], count * (count - 1) // 2
            errors[:, count] += np.vecdot(
                own, own @ moments - 2 * crossed[:, first : first + count]
            )
        least = np.maximum(errors.min(axis=1, keepdims=True), 1e-12 * errors[:, :1] + 1e-300)
        support = np.maximum(errors / least, 1) ** (-len(self._known) / 4)
        kept = np.cumsum(support[:, :0:-1], axis=1)[:, ::-1] / support.sum(axis=1, keepdims=True)
        return (slopes * kept) @ self._scores[wanted].T, kept.sum(axis=1)

    def squared_errors(self, value_of_code: Floats, codes: np.ndarray) -> Floats:
        """Over the left-out units, for each shuffle: of the model, and of the training mean."""

        def of_shuffles(some: slice) -> Floats:
            known, wanted = (
                value_of_code[codes[some].compress(units, axis=1)]
                for units in (self._training, ~self._training)
            )
            wanted -= known.mean(axis=1, keepdims=True)
            misses = wanted - self.gains(known, ~self._training)[0]
            return np.array([np.vecdot(misses, misses), np.vecdot(wanted, wanted)])

        starts = range(0, len(codes), step := max(_OUTCOMES_AT_A_TIME // codes.shape[1], 1))
        return np.hstack(in_parallel(of_shuffles, [slice(at, at + step) for at in starts]))


def _accuracy(
    outcome: Floats, gain: Floats, counts: Floats, person: Codes
) -> tuple[float, float, float]:
    hits = (1 + np.sign(gain) * (2 * outcome - 1)) / 2  # no opinion is half a hit
    level = indicators(outcome.astype(np.intp))
    with np.errstate(invalid="ignore"):
        right, tried = (counts @ group_sums(its, person) for its in (level * hits[:, None], level))
        replicates = (right / tried).mean(axis=1)
    low, high = percentile_interval(replicates, counts.shape[1])
    return float(group_means(hits, outcome.astype(np.intp)).mean()), float(low), float(high)


def _pattern(gram: Products, scheme: Scheme, outcome: Floats) -> Floats:
    """How maps go with the prediction. Unlike the model's coefficients, which also cancel noise,
    this can be read as a place on the image (Haufe's transformation)."""
    everyone = np.ones(len(outcome), dtype=bool)
    scores = _scores(gram, scheme, everyone)
    if not scores.size:
        raise UntestableError("These maps are all the same, so they predict nothing.")
    fitted = _Model(scores, everyone).gains(outcome[None], everyone)[0][0]
    weights = np.zeros(len(scheme.term.codes))
    if fitted.any():
        per_row = fitted / fitted.std() / len(fitted) / np.bincount(scheme.units)
        weights[scheme.rows] = centre(
            per_row[scheme.units], combine(scheme.term.strata[scheme.rows])
        )
    return weights
