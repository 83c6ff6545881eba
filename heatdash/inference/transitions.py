"""Do two conditions differ in where gaze goes next?"""

from dataclasses import dataclass

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.inference.clustered import Estimates
from heatdash.inference.grouping import Codes, group_sums
from heatdash.inference.schemes import Scheme
from heatdash.inference.significance import Seed
from heatdash.inference.slope import predictor, slope, slope_weights
from heatdash.inference.time_course import curve_test


@dataclass(frozen=True, eq=False)
class TransitionTest:
    """For each of the tested `cells`: how much likelier it is at the later level, and a p-value
    that is corrected over them all."""

    cells: Codes
    differences: Estimates
    p_values: Floats


def transition_test(
    made: Floats, leaving: Floats, scheme: Scheme, *, permutations: int, seed: Seed = 0
) -> TransitionTest:
    """Test a factor of two levels. Both arrays are (rows, transitions): how often each was `made`,
    out of how often gaze was `leaving` its source and could have made it.

    A row counts by what it did, less what its stratum's chances predict. So leaving a region more
    often is no effect, and a trial that never left it says nothing.
    """
    term, later = scheme.term, predictor(scheme)[:, None]
    used = np.isin(np.arange(len(made)), scheme.rows)[:, None]
    made, leaving = made * used, leaving * used
    totals = np.maximum(group_sums(leaving, term.strata), 1e-300)

    def beyond_expected(counts: Floats) -> Floats:
        return counts - leaving * (group_sums(counts, term.strata) / totals)[term.strata]

    # What the residuals would be, were the later level's chance higher by one.
    residuals, per_unit = beyond_expected(made), beyond_expected(leaving * later)
    step = slope_weights(scheme) @ per_unit
    cells = np.flatnonzero((step > 1e-9) & (np.abs(residuals).max(axis=0) > 1e-9))
    if not len(cells):
        return TransitionTest(cells, Estimates(*np.empty((3, 0))), np.empty(0))
    residuals, per_unit, step = residuals[:, cells], per_unit[:, cells], step[cells]
    difference = slope_weights(scheme) @ residuals / step
    left = slope(residuals - difference * per_unit, scheme)
    test, _ = curve_test(residuals, scheme, permutations=permutations, seed=seed)
    return TransitionTest(cells, Estimates(difference, left.error / step, left.df), test.p_values)
