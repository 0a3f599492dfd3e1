"""Label tables as people save them: CSV, TSV, XLSX or JSON."""

from thinslice.labels.problems import LabelError, Problem
from thinslice.labels.table import MAX_TABLE_BYTES, LabelRow, LabelTable, read_labels
from thinslice.labels.values import Scale, parse_scale

__all__ = [
    "MAX_TABLE_BYTES",
    "LabelError",
    "LabelRow",
    "LabelTable",
    "Problem",
    "Scale",
    "parse_scale",
    "read_labels",
]
