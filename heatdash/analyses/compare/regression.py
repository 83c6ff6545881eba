"""Regression both ways: the map on a score, and an outcome on the map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash import progress
from heatdash.analyses.compare import methods
from heatdash.analyses.compare.contrast import AREA_NOTE
from heatdash.analyses.compare.factor import effect_sentence
from heatdash.analyses.compare.places import area_table, part_of_image, points, region_at
from heatdash.analyses.compare.question import PERMUTATIONS, Hold, pose
from heatdash.analyses.evidence import evidence, percent, spoken
from heatdash.analyses.references import NamedMap, map_kind
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import describe_selection
from heatdash.cache import cached
from heatdash.core.arrays import Floats
from heatdash.core.strips import among
from heatdash.inference.difference import Difference, difference_map
from heatdash.inference.permanova import Comparison, permanova
from heatdash.inference.prediction import FOLDS, Prediction, predict
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import ALPHA
from heatdash.inference.slope import predictor, slope_weights
from heatdash.inference.trend import Trend, fit_trend
from heatdash.study.model import Stimulus
from heatdash.study.regions import Regions, regions_of
from heatdash.words import counted

PREDICTION_PERMUTATIONS = 999


@dataclass(frozen=True, eq=False)
class ScoreTrend:
    """`trend.at(value)` is the fitted map. `difference` is the change over the whole `span`."""

    score: str
    span: tuple[float, float]
    trend: Trend
    test: Comparison
    difference: Difference
    images: list[Stimulus]
    sentence: str
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


@dataclass(frozen=True, eq=False)
class OutcomePrediction:
    """`table` has what was observed and predicted. `levels` are those coded 0 and 1, if any.

    `pattern` is the change in attention for one standard deviation more in the prediction.
    `works` says that the prediction is better than chance.
    """

    outcome: str
    levels: tuple[str, ...]
    prediction: Prediction
    works: bool
    pattern: Floats
    images: list[Stimulus]
    sentence: str
    table: pd.DataFrame
    notes: list[str]
    methods: list[str]


def score_trend(
    selection: Selection,
    score: str,
    hold: Hold = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> ScoreTrend:
    return _score_trend(selection, score, hold, regions_of(selection.study), permutations, seed)


@cached
def _score_trend(
    selection: Selection, score: str, hold: Hold, regions: Regions, permutations: int, seed: int
) -> ScoreTrend:
    question = pose(selection, score, hold, continuous=True)
    scheme, selection = question.scheme(), question.selection
    with progress.part(0, 0.4):
        test = permanova(question.products(), scheme, permutations=permutations, seed=seed)
    values = predictor(scheme)[scheme.rows]
    trend = _fitted(selection, scheme, float(values.mean()))
    low, high = float(values.min()), float(values.max())
    with progress.part(0.4, 1):
        per_unit = difference_map(selection.maps, scheme, permutations=permutations, seed=seed)
    found = per_unit.times(high - low)

    images = selection.images(scheme.rows)
    names = [
        region_at(found.labels == number, selection, scheme.rows, regions)
        or part_of_image(area.peak)
        for number, area in enumerate(found.areas, start=1)
    ]
    table = area_table(found, names)
    claim = (
        "Where people look changes with"
        if test.p_value <= ALPHA
        else "There is no clear trend with"
    )
    sentence = effect_sentence(f"{claim} {question.name}", "it", test)
    if found.areas:
        change = found.areas[0].change
        sentence += (
            f" From {low:g} to {high:g}, the {names[0]} "
            f"{'gains' if change > 0 else 'loses'} {points(abs(change))} percentage points of "
            "attention."
        )
    notes = [AREA_NOTE, *question.notes(scheme)]
    done = [
        methods.permanova(question.name, permutations, seed),
        *methods.shuffling(question, scheme),
        methods.TREND,
        methods.cells(permutations, seed),
        methods.INTERVALS,
    ]
    return ScoreTrend(score, (low, high), trend, test, found, images, sentence, table, notes, done)


def _fitted(selection: Selection, scheme: Scheme, centre: float) -> Trend:
    gram = np.cos(among(selection.distances, scheme.rows))
    maps = selection.maps if len(gram) == len(selection) else selection.maps[scheme.rows]
    return fit_trend(maps, gram, slope_weights(scheme)[scheme.rows], centre)


@map_kind("fitted")
def fitted_map(selection: Selection, score: str, value: float) -> NamedMap:
    found = score_trend(selection, score)
    value = float(np.clip(np.nan_to_num(value), *found.span))
    return NamedMap(
        title=f"{describe_selection(selection)} · fitted at {spoken(score)} {value:.4g}",
        detail=f"From {counted(found.test.people, 'person', 'people')}",
        density=found.trend.at(value),
        images=found.images,
    )


def outcomes(selection: Selection) -> list[str]:
    """What can be predicted: scores, then what has two levels, other than the images' factors."""
    own = [name for name in selection.factors if name not in (*selection.study.design, "stimulus")]
    two_levels = [name for name in own if selection.table[name].nunique() == 2]
    return [
        name
        for name in selection.varying([*selection.scores, *two_levels])
        if name not in selection.from_gaze
    ]


@cached
def outcome_prediction(
    selection: Selection, outcome: str, permutations: int = PREDICTION_PERMUTATIONS, seed: int = 0
) -> OutcomePrediction:
    # Only the image is held: another fact about the trial could give the outcome away.
    hold = ["stimulus"] if "stimulus" in selection.factors and outcome != "stimulus" else []
    question = pose(selection, outcome, hold, continuous=outcome in selection.scores)
    scheme, selection, design = question.scheme(), question.selection, question.design
    gram = np.cos(selection.distances)
    found = predict(gram, scheme, permutations=permutations, seed=seed)

    people = selection.table["participant"].to_numpy()[scheme.unit_rows]
    table = pd.DataFrame(
        {"Participant": people, "Observed": found.observed, "Predicted": found.predicted}
    )
    levels: tuple[str, ...] = ()
    if design.continuous:
        size = f"they explain {percent(found.r_squared)} of its variance"
        details = evidence(found.interval, percent, found.p_value, found.people)
    else:
        levels = tuple(design.levels[code] for code in np.unique(design.codes[scheme.rows]))
        size = f"they are right {percent(found.accuracy)} of the time, where guessing gets 50%"
        details = evidence(found.accuracy_interval, percent, found.p_value, found.people)
    works = found.p_value <= ALPHA and found.r_squared > 0
    sentence = (
        f"The maps {'predict' if works else 'do not clearly predict'} {question.name}: "
        f"in people left out of the fit, {size} {details}."
    )
    notes = [
        f"{FOLDS} folds by person; each fold finds its own mean and modes, and typically used "
        f"{found.modes}.",
        f"“{levels[0]}” is coded 0 and “{levels[1]}” 1; both count equally in the accuracy."
        if levels
        else f"A typical prediction is off by {found.error:.2g}. Below 0%, the maps do worse than "
        "guessing the mean.",
        *question.notes(scheme),
    ]
    pattern = fit_trend(selection.maps, gram, found.weights, 0).change
    images = selection.images(scheme.rows)
    done = [
        methods.prediction(question.name, permutations, seed),
        *methods.shuffling(question, scheme),
    ]
    return OutcomePrediction(
        outcome, levels, found, works, pattern, images, sentence, table, notes, done
    )
