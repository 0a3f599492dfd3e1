"""Whether two sets of rows come from one distribution: a t-test and a KS test on each column."""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Indices
from thinslice.core.traits import Floats

LEVEL = 0.05  # for a single test, as the paper counts them
STRICT_LEVEL = 0.01  # for all the tests together


@dataclass(frozen=True)
class Shift:
    t_test: Floats  # p-values, one for each column
    ks_test: Floats

    @classmethod
    def between(cls, source: Floats, target: Floats) -> "Shift":
        """Rows must be independent: give one for each person."""
        from scipy import stats

        # A column that the source never varies, such as a small model's padding, has no test.
        varies = np.ptp(source, axis=0) > 0
        source, target = source[:, varies], target[:, varies]
        t_test, ks_test = np.ones((2, len(varies)))
        # The spread is pooled: a few target rows estimate their own too roughly for the tails.
        t_test[varies] = stats.ttest_ind(source, target, equal_var=True).pvalue
        ks_test[varies] = stats.ks_2samp(source, target, method="asymp").pvalue
        return cls(t_test, ks_test)

    @property
    def p_values(self) -> Floats:
        """For each column, with Bonferroni's correction for both tests on every column."""
        return np.minimum(np.minimum(self.t_test, self.ks_test) * 2 * len(self.t_test), 1)

    @property
    def shifted(self) -> Indices:
        """The columns that differ, the clearest first."""
        order = np.argsort(self.p_values, kind="stable")
        return order[self.p_values[order] < STRICT_LEVEL]
