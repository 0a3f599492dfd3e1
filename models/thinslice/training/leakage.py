"""How well a perceived group can be told from all of a model's numbers at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from thinslice.core.bundle import Bundle
from thinslice.core.head import SCORES, Head
from thinslice.core.population import Distribution
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats
from thinslice.core.vector import VectorSpace
from thinslice.training.groups import Columns
from thinslice.training.metrics import plain
from thinslice.training.rows import ETHNICITY, GENDER

LEAST_PEOPLE = 10  # the mean of a smaller group is mostly noise, and says too much of each member
FOLDS = 5


def group_gaps(values: Floats, groups: NDArray[np.str_], sources: NDArray[np.str_]) -> Floats:
    """Each group's mean less the largest group's, as rows. Small groups are left out."""
    members = [groups == name for name in _large_groups(groups, sources, LEAST_PEOPLE)]
    means = np.reshape([values[own].mean(0) for own in members], (-1, values.shape[1]))
    return means[1:] - means[:1]


def leakage(space: VectorSpace, rows: Scored, columns: Columns) -> dict[str, Any]:
    """For each perceived group, the AUC with which a logistic regression tells it from everyone
    else, on people that the regression was not fitted on. 0.5 is chance."""
    scores, labels = rows.scores[:, : len(TRAITS)], rows.labels[:, : len(TRAITS)]
    outputs = {
        "labels": labels,
        "scores": scores,
        "vector": space.vectors(scores),
        "embedding": rows.embeddings,
    }
    found = {}
    for cells in (columns[name] for name in (GENDER, ETHNICITY) if name in columns):
        known = cells != ""
        names = _large_groups(cells, rows.sources, FOLDS)
        for name in names if len(names) > 2 else names[1:]:  # of two, each has the other's AUC
            member, sources = cells[known] == name, rows.sources[known]
            figures = {
                kind: group_auc(each[known], member, sources) for kind, each in outputs.items()
            }
            found[name] = {"sources": len(set(sources[member])), **figures}
    return found


def vector_fidelity(space: VectorSpace, rows: Scored) -> dict[str, Any] | None:
    """Each number's r with the same number of the labels' vector, made the same way: from
    whitening alone, and with the line between the perceived genders removed."""
    rows = rows.take(np.flatnonzero(~np.isnan(rows.labels[:, : len(TRAITS)]).any(1)))
    scores, labels = rows.scores[:, : len(TRAITS)], rows.labels[:, : len(TRAITS)]
    gaps = group_gaps(labels, rows.genders, rows.sources)
    if not len(gaps):
        return None
    ours, theirs = (
        VectorSpace.whitening(v.mean(0), v.std(0), np.cov(v.T)) for v in (scores, labels)
    )
    spaces = {"whitened": (ours, theirs), "neutral": (space, theirs.without(gaps))}
    return {
        name: plain(np.corrcoef(a.vectors(scores).T, b.vectors(labels).T).diagonal(len(TRAITS)))
        for name, (a, b) in spaces.items()
    }


def vector_space(bundle: Bundle, head: Head) -> VectorSpace:
    covariance = head.score_covariance
    if covariance is None:
        covariance = Distribution.typical(bundle).covariance[SCORES, SCORES]
    return VectorSpace.of(bundle, head.quantiles, covariance, head.weights)


def _large_groups(groups: NDArray[np.str_], sources: NDArray[np.str_], least: int) -> list[str]:
    """Those with at least so many people, the largest first."""
    people = {str(name): len(set(sources[groups == name])) for name in np.unique(groups) if name}
    return sorted((name for name in people if people[name] >= least), key=lambda n: -people[n])


def group_auc(values: Floats, member: NDArray[np.bool_], sources: NDArray[np.str_]) -> float | None:
    whole = ~np.isnan(values).any(1)
    values, member, sources = values[whole], member[whole], sources[whole]
    if min(len(set(sources[member])), len(set(sources[~member]))) < FOLDS:
        return None
    model = make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=500)
    )
    folds = StratifiedGroupKFold(FOLDS).split(values, member, sources)
    odds = cross_val_predict(model, values, member, cv=folds, method="decision_function")
    return round(float(roc_auc_score(member, odds)), 3)
