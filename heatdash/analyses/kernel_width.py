"""The kernel of a study: the one round width that best predicts left-out people."""

from dataclasses import dataclass
from threading import Lock

import cachetools
import numpy as np

from heatdash.analyses.estimation import bandwidths_for
from heatdash.analyses.grid import NARROWEST_DEGREES, degree_pixels, fixed_bandwidths, knows_degrees
from heatdash.analyses.settings import Settings
from heatdash.analyses.sources import MapSources, points_of
from heatdash.analyses.trial_table import TrialTable, trial_table
from heatdash.cache import cached
from heatdash.core.arrays import Floats, Integers
from heatdash.core.cross_validation import left_out_bits
from heatdash.core.parallel import in_parallel
from heatdash.inference.grouping import combine, rows_of_each
from heatdash.study.model import Study

FEWEST_PEOPLE, FEWEST_ON_AN_IMAGE = 5, 3
# The more people, the narrower the best kernel, until no two of their maps would overlap.
_MOST_ON_AN_IMAGE = 100
_MOST_MAPS = 2500
_MOST_PAIRS = 16_000_000
_WIDEST_DEGREES = 5
# Round steps, so that one more trial or exclusion seldom moves the choice.
_WIDTHS = np.outer([0.1, 1, 10, 100, 1000], [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]).ravel().round(2)
_PAPER = "10.1080/02664763.2023.2233143"
_SILVERMAN, _DEGREE = Settings(bandwidth="silverman"), Settings(bandwidth="fixed")


@dataclass(frozen=True, eq=False)
class WidthCurve:
    """How well each width predicts, in bits over an even spread, on the `trials` that were tried.

    `one_degree` and `silverman` are the bits of those kernels.
    """

    widths: Floats
    unit: str
    bits: Floats
    one_degree: float
    silverman: float
    trials: Integers

    @property
    def best(self) -> float:
        return float(self.widths[self.bits.argmax()])


def rule_of(study: Study, settings: Settings) -> str:
    """The bandwidth setting, with "auto" decided."""
    if settings.bandwidth != "auto":
        return settings.bandwidth
    if settings.width is not None:
        return "fixed"
    is_waterpipes = study.simulated and "pipe" in (study.uncorrected or study).design
    if is_waterpipes or _PAPER in study.credit:
        return "silverman" if study.samples else "fixed"
    return "predictive"


def resolved(study: Study, settings: Settings) -> Settings:
    """The same settings, with a rule for each map or a fixed width."""
    if (rule := rule_of(study, settings)) != "predictive":
        return settings.changed(bandwidth=rule)
    if curve := width_curve(study):
        return settings.changed(bandwidth="fixed", width=curve.best, width_unit=curve.unit)
    return settings.changed(bandwidth="fixed", width=None)


def width_curve(study: Study) -> WidthCurve | None:
    """None with too few people. It heeds exclusions, and no factor, filter or setting."""
    return _remembered(study, trial_table(study, Settings()))


@cachetools.cached(cachetools.LRUCache(32), lambda _study, table: table.fingerprint, Lock())
def _remembered(study: Study, table: TrialTable) -> WidthCurve | None:
    images = _tried(study, table)
    if not images:
        return None
    people = table.codes("participant")[np.concatenate([its.first_trials for its in images])]
    return _curve(study, images) if len(np.unique(people)) >= FEWEST_PEOPLE else None


def _tried(study: Study, table: TrialTable) -> list[MapSources]:
    """For each image a map a person. Of a large study, people and images are drawn by lot."""
    usable = np.flatnonzero(~table.excluded & ~table.too_lossy & (table.points > 0))
    person, image = (
        np.random.default_rng(0).permutation(len(table.level_names[name]))[table.codes(name)]
        for name in ("participant", "stimulus")
    )
    images: list[MapSources] = []
    for rows in rows_of_each(image[usable]):
        trials = usable[rows][np.argsort(person[usable[rows]], kind="stable")]
        offsets = np.r_[0, np.bincount(combine(person[trials])).cumsum()][: _MOST_ON_AN_IMAGE + 1]
        if len(offsets) > FEWEST_ON_AN_IMAGE:
            trials = trials[: offsets[-1]]
            images.append(
                MapSources(study, _SILVERMAN, trials, offsets, table.count_scales[trials])
            )
            if sum(map(len, images)) >= _MOST_MAPS:
                break
    return images


@cached
def _curve(study: Study, images: list[MapSources]) -> WidthCurve:
    unit = "deg" if knows_degrees(study) else "px"
    degrees = _WIDTHS / (1 if unit == "deg" else np.median(degree_pixels(study)))
    widths = _WIDTHS[(degrees >= NARROWEST_DEGREES) & (degrees <= _WIDEST_DEGREES)]
    one_unit = _DEGREE.changed(width=1, width_unit=unit)

    def bits_of(sources: MapSources) -> Floats:
        points, per_trial = points_of(sources)
        kernels = [
            *np.multiply.outer(widths, fixed_bandwidths(study, one_unit, sources.first_trials)),
            fixed_bandwidths(study, _DEGREE, sources.first_trials),
            bandwidths_for(sources, points, per_trial),
        ]
        return left_out_bits(points, np.array(kernels), _MOST_PAIRS // len(images))

    bits = np.hstack(in_parallel(bits_of, images, "Choosing the kernel’s width")).mean(axis=1)
    trials = np.concatenate([its.trials for its in images])
    return WidthCurve(widths, unit, bits[:-2], float(bits[-2]), float(bits[-1]), trials)
