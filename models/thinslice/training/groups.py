"""Errors for each group of clips, by any column of the table. No model reads those columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thinslice.core.errors import InputError
from thinslice.core.scored import Scored
from thinslice.core.traits import FAVOUR, TRAITS, Floats
from thinslice.training.metrics import bootstrap, known_mean, plain
from thinslice.training.rows import Row, column_name

FIGURES = ("accuracy", "coverage", "signed_error", "score_gap", "label_gap", "face_found")
MOST_GROUPS = 12  # a column with more values is reported only if it is asked for
LEAST_PUBLISHED = 5  # people

Columns = dict[str, NDArray[np.str_]]  # each clip's value; empty where it has none


def group_columns(rows: Sequence[Row], wanted: Sequence[str] = ()) -> Columns:
    """The `wanted` columns, or else each that sorts the people into a few groups."""
    found = {
        name: np.array([row.columns.get(name, "") for row in rows])
        for name in dict.fromkeys(name for row in rows for name in row.columns)
    }
    if not wanted:
        most = min(MOST_GROUPS, len({row.source for row in rows}) / 2)
        return {name: cells for name, cells in found.items() if 2 <= len({*cells} - {""}) <= most}
    found["subject"] = np.array([row.source for row in rows])
    found["split"] = np.array([row.split for row in rows])
    if unknown := [name for name in wanted if column_name(name) not in found]:
        raise InputError(
            "unknown_column",
            f"The table has no column {unknown[0]!r} with one value for each clip. "
            f"Use one of: {', '.join(found)}.",
        )
    return {name: found[name] for name in map(column_name, wanted)}


def audit(rows: Scored, columns: Columns, traits: Sequence[str]) -> dict[str, Any]:
    """For each group, figures averaged over the traits as [value, low, high].

    A gap is the group's mean less everyone's. Neuroticism is reverse-coded in the signed figures,
    so that above zero means a more favourable impression.
    """
    errors, signs = rows.scores - rows.labels, np.r_[FAVOUR, np.ones(len(traits) - len(TRAITS))]
    scores = np.where(np.isnan(errors), np.nan, rows.scores)
    by_trait = [
        1 - np.abs(errors),
        np.where(np.isnan(errors), np.nan, np.abs(errors) <= rows.half_widths),
        errors * signs,
        (scores - known_mean(scores)) * signs,
        (rows.labels - known_mean(rows.labels)) * signs,
    ]
    values = np.column_stack([*(known_mean(each.T) for each in by_trait), rows.used[:, 0], errors])
    pairs = [(name, str(v)) for name, cells in columns.items() for v in np.unique(cells) if v]
    uses = Counter(value for _, value in pairs)
    groups = {}
    for name, value in pairs:
        own = columns[name] == value
        key = value if uses[value] == 1 else f"{name}: {value}"
        groups[key] = {"column": name, **_group(values[own], rows.sources[own], traits)}
    return groups


def publishable(groups: dict[str, Any]) -> dict[str, Any]:
    """Those that a model's folder may hold. A small group's figures are its members' labels."""
    return {name: group for name, group in groups.items() if group["sources"] >= LEAST_PUBLISHED}


def _group(values: Floats, sources: NDArray[np.str_], traits: Sequence[str]) -> dict[str, Any]:
    means, bounds = bootstrap(lambda rows: known_mean(values[rows]), sources)
    figures = plain(np.vstack([means, bounds]).T)
    return {
        "clips": len(values),
        "sources": len(set(sources)),
        **dict(zip(FIGURES, figures, strict=False)),
        "signed_errors": dict(zip(traits, figures[len(FIGURES) :], strict=True)),
    }
