import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.core.cells import as_text, from_text


@settings(derandomize=True, max_examples=500)
@given(st.text() | st.text("'=-+@ \t019e./:marM"))
def test_a_cell_never_starts_a_formula_and_gives_its_text_back(text):
    cell = as_text(text)
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert from_text(cell) == text


@pytest.mark.parametrize(
    "text", ["04oq2yrBwMg", "001.mp4", "/data/a.mp4", "17", "_x", "'q", "名前", "mary1", "0.3.0"]
)
def test_what_a_spreadsheet_leaves_alone_is_not_marked(text):
    assert as_text(text) == text


@pytest.mark.parametrize(
    "text",
    "-a 007 1e5 1.50 1,000 50% $5 123456789012 TRUE 1/2 2024-01-05 Mar-1 SEPT2 1dec 12:30".split(),  # noqa: SIM905
)
def test_what_a_spreadsheet_would_change_is_marked(text):
    assert as_text(text) == f"'{text}"
