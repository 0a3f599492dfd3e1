"""How much each source row resembles an unlabelled target: local importance weights.

The formulas are rebuilt from the prose of the local regression transfer learning paper. Every
function takes any two sets of rows, and returns one weight for each source row, with mean one.
"""

from collections.abc import Callable

import numpy as np

from thinslice.core.traits import Floats

NEIGHBOURS = 25  # the paper finds 20 to 30 best
SHARPER = 4.0  # the fixed bandwidth, as a multiple of the one that the variance gives
KERNEL_FLOOR = 0.1  # adaptive forms drop a neighbour whose kernel is under this share of the first
ROWS_PER_CLUSTER = 10  # of the smaller set


def variance_gamma(source: Floats, target: Floats) -> float:
    """The γ of exp(-γ d²) whose width is the rows' own variance."""  # noqa: RUF002
    return 1 / (2 * float(np.concatenate([source, target]).var(0).sum()) or 1.0)


def knn(source: Floats, target: Floats, k: int = NEIGHBOURS, gamma: float | None = None) -> Floats:
    """The kernel summed over a row's k nearest target rows."""
    gamma = gamma or SHARPER * variance_gamma(source, target)
    distances, _ = _nearest(source, target, k)
    return _mean_one(np.exp(-gamma * (distances - distances.min())).sum(1))


def global_knn(source: Floats, target: Floats, gamma: float | None = None) -> Floats:
    """The kernel summed over every target row."""
    return knn(source, target, len(target), gamma)


def training_test_knn(
    source: Floats,
    target: Floats,
    k: int = NEIGHBOURS,
    gamma: float | None = None,
    floor: float = 0.0,
) -> Floats:
    """Among a row's k nearest of both sets, itself included: target kernels over source kernels."""
    gamma = gamma or SHARPER * variance_gamma(source, target)
    distances, rows = _nearest(source, np.concatenate([source, target]), max(k, 2))
    kernels = np.exp(-gamma * distances)
    kernels[kernels < floor * kernels[:, 1:2]] = 0
    in_target = rows >= len(source)
    return _mean_one((kernels * in_target).sum(1) / np.maximum((kernels * ~in_target).sum(1), 1))


def adaptive_knn_1(source: Floats, target: Floats, gamma: float | None = None) -> Floats:
    """Training-test k-NN from k = n^(3/8), less the neighbours whose kernel has died away."""
    k = round((len(source) + len(target)) ** (3 / 8))
    return training_test_knn(source, target, k, gamma, KERNEL_FLOOR)


def adaptive_knn_2(source: Floats, target: Floats) -> Floats:
    """The same with the bandwidth from the variance too, so nothing is left to set."""
    return adaptive_knn_1(source, target, variance_gamma(source, target))


def clustering(source: Floats, target: Floats, clusters: int | None = None) -> Floats:
    """Target rows over source rows in a row's k-means cluster of both sets."""
    from sklearn.cluster import KMeans

    both = np.concatenate([source, target])
    clusters = clusters or int(np.clip(min(len(source), len(target)) // ROWS_PER_CLUSTER, 2, 30))
    clusters = min(clusters, len(np.unique(both, axis=0)))
    found = KMeans(clusters, n_init=1, random_state=0).fit_predict(both)
    ours, theirs = found[: len(source)], found[len(source) :]
    return _mean_one(np.bincount(theirs, minlength=clusters)[ours] / np.bincount(ours)[ours])


REWEIGHTINGS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "knn": knn,
    "global_knn": global_knn,
    "training_test_knn": training_test_knn,
    "adaptive_knn_1": adaptive_knn_1,
    "adaptive_knn_2": adaptive_knn_2,
    "clustering": clustering,
}


def _nearest(rows: Floats, among: Floats, k: int) -> tuple[Floats, Floats]:
    """Squared distances to the k nearest, nearest first, and their row numbers."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(k, len(among)), algorithm="brute").fit(among)
    distances, found = search.kneighbors(rows)
    return distances**2, found


def _mean_one(weights: Floats) -> Floats:
    """Equal weights where no source row is near the target at all."""
    return weights / weights.mean() if weights.any() else np.ones(len(weights))
