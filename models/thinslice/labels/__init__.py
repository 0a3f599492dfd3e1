"""Label tables as people and rating tools save them: CSV, TSV, XLSX or JSON."""

from thinslice.core.agreement import Agreement, measure_agreement
from thinslice.core.ratings import Comparison, Rating
from thinslice.labels.layout import ColumnUse, TableLayout
from thinslice.labels.mapping import COLUMN_TARGETS
from thinslice.labels.problems import Answer, LabelError, LabelProblem
from thinslice.labels.table import (
    MAX_TABLE_BYTES,
    LabelRow,
    LabelTable,
    preview_labels,
    read_labels,
)
from thinslice.labels.values import Scale, parse_scale

__all__ = [
    "COLUMN_TARGETS",
    "MAX_TABLE_BYTES",
    "Agreement",
    "Answer",
    "ColumnUse",
    "Comparison",
    "LabelError",
    "LabelProblem",
    "LabelRow",
    "LabelTable",
    "Rating",
    "Scale",
    "TableLayout",
    "measure_agreement",
    "parse_scale",
    "preview_labels",
    "read_labels",
]
