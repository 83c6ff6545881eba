import numpy as np
from numba import njit
from scipy.special import digamma, gammaln

from heatdash.hmm import simd


@njit
def _functions(x):
    logs = simd.gammas(simd.spread(x))
    values = simd.exp(simd.spread(-x)), simd.log(simd.spread(x)), logs[0], logs[1]
    return [simd.in_lane(value, 5) for value in values]


def test_functions_agree_with_scipy_over_eighteen_orders_of_magnitude():
    x = np.geomspace(1e-9, 1e9, 2001)
    exp, log, log_gamma, slope = np.array([_functions(each) for each in x]).T
    np.testing.assert_allclose(exp, np.exp(-np.minimum(x, 345)), rtol=1e-13)
    np.testing.assert_allclose(log, np.log(x), rtol=1e-14, atol=1e-15)
    np.testing.assert_allclose(log_gamma, gammaln(x), rtol=1e-13, atol=1e-13)
    np.testing.assert_allclose(slope, digamma(x), rtol=1e-13, atol=1e-13)
