"""Random edits of a snapshot, against a plain dictionary of cells."""

import random

import pytest

from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS
from thinslice_app.store.edits import Cells, Edit
from thinslice_app.store.snapshots import Snapshot, SnapshotClip


def rating(clip, trait, value):
    ratings = [] if value is None else [Rating(clip, trait, value)]
    return Edit(cells={clip: Cells(traits=[trait])}, ratings=ratings)


@pytest.mark.parametrize("seed", range(10))
def test_an_edit_changes_its_own_cells_once_and_an_erasure_can_come_at_any_point(seed):
    draw, snapshot, cells = random.Random(seed), Snapshot(), {}
    for step in range(30):
        new, held = f"{step:02}", sorted(snapshot.clips)
        removed = draw.sample(held, draw.random() < 0.3 and len(held) > 0)
        names = sorted({*held, new} - {*removed})
        clip, trait = draw.choice(names), draw.choice(TRAITS)
        cells[clip, trait] = value = draw.choice([None, 0, 0.5, 1])
        edit = rating(clip, trait, 0.25).followed_by(rating(clip, trait, value))
        if clip != new:
            choice = Comparison(clip, new, trait, draw.choice([clip, new, None]))
            pair = Edit(cells={clip: Cells(), new: Cells()}, comparisons=[choice])
            edit = edit.followed_by(pair)
        edit = edit.bound_to(snapshot, {new: new}, removed)

        before, snapshot = snapshot, edit.applied_to(snapshot)
        expected = {key: x for key, x in cells.items() if key[0] in names and x is not None}
        assert {(each.clip, each.trait): each.value for each in snapshot.ratings} == expected
        assert snapshot.labelled <= set(names) == snapshot.clips.keys()
        assert edit.applied_to(snapshot) == snapshot
        assert Snapshot.model_validate_json(snapshot.model_dump_json()) == snapshot
        erased = draw.sample(names, 1)
        assert edit.without(erased).applied_to(before.without(erased)) == snapshot.without(erased)


def test_an_edit_that_is_applied_again_leaves_a_namesake_of_its_clip_alone():
    meant = Snapshot(clips={"a": SnapshotClip(id="1")})
    other = Snapshot(
        clips={"a": SnapshotClip(id="2", subject="ann")}, ratings=[Rating("a", "openness", 1)]
    )
    assert rating("a", "openness", 0).bound_to(meant, {}, []).applied_to(other) == other
    upload = Edit().bound_to(meant, {"a": "3"}, [])
    assert upload.applied_to(other) == Snapshot(clips={"a": SnapshotClip(id="3")})
