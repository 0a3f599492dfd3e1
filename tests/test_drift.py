from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from harness.world import make_rows

from thinslice.drift import Observation, Sample, compare, repeats, telling_clips


def clips(count, seed, centre=0.0, **about):
    rows = make_rows(count, seed=seed, centre=centre)
    return [Observation(*each, **about) for each in zip(rows.scores, rows.embeddings, strict=True)]


def compared(recent, earlier):
    return compare(Sample.of(recent), Sample.of(earlier))


@pytest.mark.parametrize("sizes", [(20, 20), (200, 5), (200, 500)])
def test_clips_drawn_alike_are_seldom_flagged(sizes):
    found = [compared(clips(sizes[0], n), clips(sizes[1], 1000 + n)) for n in range(100)]
    assert sum(each.drifted for each in found) <= 5
    assert 0.35 < np.mean([each.embedding.p_value for each in found]) < 0.65


def test_several_clips_of_each_person_raise_no_alarm_once_the_repeats_are_left_out():
    def flagged(seed, thin):
        sides = []
        for rows in (make_rows(70, 3, seed), make_rows(100, 3, 1000 + seed)):
            side = [*map(Observation, rows.scores, rows.embeddings)]
            sides.append([*compress(side, ~repeats(side))] if thin else side)
        return compared(*sides).drifted

    assert sum(flagged(seed, thin=False) for seed in range(40)) > 20
    assert sum(flagged(seed, thin=True) for seed in range(40)) <= 2


def test_a_change_in_a_part_of_the_clips_is_flagged_and_those_are_suggested():
    recent, earlier = clips(60, 1, centre=4.0) + clips(140, 2), clips(300, 3)
    assert compared(recent, earlier).embedding.drifted
    chosen = telling_clips(recent, Sample.of(earlier))
    assert len(set(chosen)) == 10
    assert sum(position < 60 for position in chosen) >= 8


def test_a_new_language_is_named_with_no_embedding_to_go_by():
    recent = clips(40, 1, language="de") + clips(160, 2, language="en")
    recent, earlier = [replace(c, embedding=None) for c in recent], clips(200, 3, language="en")
    found = compared(recent, earlier)
    assert found.embedding is None
    assert [(each.name, each.recent, each.drifted) for each in found.languages[:1]] == [
        ("de", 0.2, True)
    ]
    assert sum(position < 40 for position in telling_clips(recent, Sample.of(earlier))) >= 6


def test_a_difference_too_small_to_matter_is_not_flagged_however_sure_it_is():
    found = compared(clips(20_000, 1, centre=0.15), clips(20_000, 2))
    assert found.embedding.p_value < 1e-6
    assert not found.drifted
