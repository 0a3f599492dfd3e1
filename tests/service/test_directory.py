"""Profiles across base models, from the records alone."""

from types import SimpleNamespace

import numpy as np
import pytest
from harness import world
from harness.cheap import PEOPLE

from thinslice.core.bundle import Bundle
from thinslice.core.errors import SetupError
from thinslice.profiles import ProfileClip
from thinslice_app.infra.paging import PageRequest
from thinslice_app.infra.release import EARLIER_BUNDLED
from thinslice_app.infra.settings import Settings
from thinslice_app.models import fleet
from thinslice_app.store import models, profiles, properties
from thinslice_app.store.versions import HeadId
from thinslice_app.subjects.directory import Profilers
from thinslice_app.subjects.schemas import ProfileQuery
from thinslice_app.subjects.service import Subjects

LABEL_SETS = {"old": "shared", "new": "shared", "foreign": "its own"}


def activate(db, model_id, state=fleet.ACTIVE):
    with db.write() as conn:
        properties.put(conn, state, model_id)


def test_models_pool_only_if_they_share_their_labels_and_an_export_keeps_to_one(db, tmp_path):
    clips = [("ann", "old"), ("ann", "old"), ("ann", "new"), ("ann", "foreign"), ("bob", "foreign")]
    bundles = {name: world.make_bundle(tmp_path, PEOPLE, name, x) for name, x in LABEL_SETS.items()}
    with db.write() as conn:
        for bundle in bundles.values():
            models.put(conn, models.ModelRow(bundle.id, bundle.manifest, {}))
        for number, (subject, model) in enumerate(clips):
            clip = ProfileClip.of(world.features(PEOPLE, number, model_id=model), bundles[model])
            profiles.count(conn, subject, str(number), HeadId(model), clip)
            profiles.touch_subject(conn, subject, 1.0)
        assert tuple(vars(fleet.coverage(conn, "new")).values()) == (1, 1, 4)
    activate(db, "new")
    subjects = Subjects(SimpleNamespace(db=db), Profilers())
    query, unavailable = subjects.plan_export(ProfileQuery(), None)
    activate(db, "foreign")
    page = subjects.page(query, None, PageRequest(10, None))

    [ann] = page.items
    assert unavailable == page.unavailable == 1
    assert (ann.model.id, ann.current, ann.clips, ann.other_model_clips) == ("new", False, 3, 2)
    np.testing.assert_allclose(ann.traits.openness.score, PEOPLE.scores[:3, 0].mean(), atol=1e-4)


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_start_that_names_no_model_follows_only_a_model_that_nobody_chose(db, tmp_path):
    def start(model=None):
        fleet.refuse_accidental_switch(SimpleNamespace(db=db, settings=Settings(model=model)))

    earlier = world.make_bundle(tmp_path, PEOPLE, EARLIER_BUNDLED[0])
    activate(db, earlier.id)
    start()  # as after an upgrade
    start(earlier.folder)
    with pytest.raises(SetupError, match="no model was named"):
        start()
    activate(db, Bundle.open().id)
    start()
    activate(
        db, "own", fleet.SERVING
    )  # it is staged, and takes the jobs while domains are refitted
    with pytest.raises(SetupError, match="no model was named"):
        start()
