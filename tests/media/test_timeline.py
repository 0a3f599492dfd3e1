from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.media.timeline import moments, windows


@pytest.mark.parametrize(("duration", "count"), [(0.1, 1), (15.3, 1), (22, 1), (23, 2), (600, 40)])
def test_windows_are_about_fifteen_seconds(duration, count):
    assert len(windows(duration)) == count


@settings(derandomize=True, deadline=None)
@given(st.floats(0.01, 3600), st.integers(1, 70))
def test_windows_tile_the_clip_and_each_holds_its_moments(duration, count):
    spans, times = windows(duration), moments(duration, count)
    assert (spans[0][0], spans[-1][1]) == (0, pytest.approx(duration))
    assert all(before[1] == after[0] for before, after in pairwise(spans))
    assert times == sorted(times)
    assert all(sum(start < time < end for time in times) == count for start, end in spans)
