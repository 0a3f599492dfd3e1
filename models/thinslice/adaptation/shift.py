"""Whether two sets of rows come from one distribution: a t-test and a KS test on each column."""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Indices
from thinslice.traits import Floats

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

        t_test, ks_test = np.ones((2, source.shape[1]))
        varies = np.ptp(source, axis=0) > 0
        source, target = source[:, varies], target[:, varies]
        # The spread is pooled: a few target rows estimate their own too roughly for the tails.
        t_test[varies] = stats.ttest_ind_from_stats(
            source.mean(0), source.std(0, ddof=1), len(source),
            target.mean(0), target.std(0, ddof=1), len(target),
        ).pvalue  # fmt: skip
        size = len(source) * len(target) / (len(source) + len(target))
        for column, ours, theirs in zip(np.flatnonzero(varies), source.T, target.T, strict=True):
            ks_test[column] = stats.kstwobign.sf(_largest_gap(ours, theirs) * np.sqrt(size))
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


def _largest_gap(a: Floats, b: Floats) -> float:
    """Kolmogorov and Smirnov's statistic."""
    both = np.concatenate([a, b])
    below = [np.searchsorted(np.sort(side), both, side="right") / len(side) for side in (a, b)]
    return float(np.abs(below[0] - below[1]).max())
