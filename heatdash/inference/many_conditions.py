"""The linear model of `repeated` for hundreds of conditions, where CR2 would take hours.

The estimates are the same. Each residual is scaled for its condition's people alone, which on
complete data gives CR2's errors and degrees of freedom too.
"""

from collections.abc import Mapping

import numpy as np

from heatdash.core.arrays import Floats
from heatdash.inference.clustered import WEIGHT_BETWEEN_PEOPLE, Estimates, OverallTest
from heatdash.inference.grouping import Codes, distinct_per_group
from heatdash.inference.span import Span, group_basis, sparse_indicators


class SparseFit:
    """Each block of trials has a term of its own, and lies within one person."""

    def __init__(
        self,
        values: Floats,
        conditions: Codes,
        weights: Floats,
        people: Codes,
        blocks: Codes,
        background: Mapping[str, Codes],
    ) -> None:
        from scipy.sparse import hstack

        count, columns = conditions.max() + 1, [sparse_indicators(conditions)]
        self.adjusted_for: tuple[str, ...] = ()
        self.confounded_with: tuple[str, ...] = ()
        of_conditions = group_basis(conditions)
        for name, codes in background.items():
            own = sparse_indicators(codes)[:, 1:]
            together = hstack([*columns[1:], own], format="csr")
            if Span(own, of_conditions).df < own.shape[1]:
                self.confounded_with += (name,)
            elif own.shape[1] and Span(together, of_conditions).df == together.shape[1]:
                self.adjusted_for += (name,)
                columns.append(own)
        design = hstack(columns, format="csr")
        totals = np.bincount(blocks, weights)
        to_means = sparse_indicators(blocks, weights / totals[blocks]).T
        means, removed = to_means @ design, 1 - WEIGHT_BETWEEN_PEOPLE
        information = (design.T * weights) @ design - (means.T * (removed * totals)) @ means
        inverse = np.linalg.inv(information.toarray())

        def within_blocks(rows: Floats) -> Floats:
            return weights * (rows - removed * (to_means @ rows)[blocks])

        coefficients = inverse @ (design.T @ within_blocks(values))
        self.residuals = values - design @ coefficients
        self._people, self._everyone = distinct_per_group(people, conditions), people.max() + 1
        widening = np.sqrt(self._people / np.maximum(self._people - 1, 1))[conditions]
        parts = sparse_indicators(people, widening * within_blocks(self.residuals))
        # A condition's mean is taken at the average of the other factors.
        average = (weights @ design / weights.sum())[count:]
        influence = (parts.T @ design) @ (
            inverse[:, :count] + (inverse[:, count:] @ average)[:, None]
        )
        self._means = coefficients[:count] + coefficients[count:] @ average
        self._errors = np.linalg.norm(influence, axis=0)
        influence -= influence.mean(axis=1, keepdims=True)
        self._covariance = influence.T @ influence
        self._rounding = 1e-6 * np.abs(values).max()

    def means(self) -> Estimates:
        errors = np.where(self._people > 1, self._errors, np.nan)
        return Estimates(self._means, errors, np.maximum(self._people - 1.0, 1))

    def differences(self, pairs: Codes, *, within: bool) -> Estimates:
        first, second = pairs.T
        own, df = self._covariance.diagonal(), self._people[pairs] - 1.0
        variances = own[first] + own[second] - 2 * self._covariance[first, second]
        value, error = self._means[first] - self._means[second], np.sqrt(variances.clip(0))
        for numbers in (value, error):
            numbers[np.abs(numbers) < self._rounding] = 0
        error[df.min(axis=1) < 1] = np.nan
        df = np.maximum(df, 1)
        if within:
            return Estimates(value, error, df.min(axis=1))
        shares = 1 / self._people[pairs]
        return Estimates(value, error, shares.sum(axis=1) ** 2 / (shares**2 / df).sum(axis=1))

    def test_equal(self, *, within: bool) -> OverallTest:
        count, df = len(self._means), self._people - 1.0
        f = np.sum((self._means - self._means.mean()) ** 2) / np.trace(self._covariance)
        if not within:
            return OverallTest.by_box(float(f), self._covariance, df.sum() / (count - 1), count)
        # The covariance rests on everyone, and each mean only on those who saw its condition.
        spread = OverallTest.by_box(float(f), self._covariance, self._everyone - 1, count).df[0]
        return OverallTest.of(float(f), (spread, spread * float(df.mean())))
