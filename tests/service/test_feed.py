import time
from types import SimpleNamespace

import pytest
from harness.cheap import clip
from harness.copying import Churn
from harness.server import code_of, shots, unique

from thinslice_app.feed import record
from thinslice_app.feed import service as feed
from thinslice_app.infra.problems import Problem
from thinslice_app.infra.settings import Settings
from thinslice_app.store import changes


def test_the_feed_tells_each_change_in_order_and_forgets_an_erased_name(service):
    subject, name = unique(), unique()
    start = service.get("/v1/changes", cursor="latest")
    assert (start["items"], start["has_more"]) == ([], False)

    def since_start():
        items = service.get("/v1/changes", cursor=start["next_cursor"])["items"]
        return [x for x in items if x["uid"] == uid or x["domain"] == name]

    for person in (1, 1, 2):  # the second changes nothing
        service.predict(clip(person), subject=subject)
    uid = service.get(f"/v1/subjects/{subject}")["uid"]
    service.fit(name, **shots(range(3)))
    service.predict(clip(3), subject=subject, domain=name)
    service.delete(f"/v1/domains/{name}")
    assert [(x["type"], x["subject"], x["version"]) for x in since_start()] == [
        *[("subject.updated", subject, None)] * 2,
        ("domain.activated", None, 1),
        ("subject.updated", subject, None),
        ("domain.deleted", None, None),  # which leaves the clip in the subject's base profile
    ]

    service.delete(f"/v1/subjects/{subject}")
    *_, erased = told = since_start()
    assert (erased["type"], len(told)) == ("subject.erased", 6)
    assert subject not in str(told)
    first = service.get("/v1/changes", cursor=told[0]["id"], limit=1)
    assert first == {"items": [told[1]], "next_cursor": told[1]["id"], "has_more": True}
    assert code_of(service.http.get("/v1/changes?cursor=x")) == (422, "invalid_request")
    assert code_of(service.http.get("/v1/changes?cursor=1-abc")) == (410, "cursor_expired")


def test_a_cursor_expires_only_once_an_entry_after_it_is_gone(db):
    ctx = SimpleNamespace(db=db, settings=Settings())

    def add(subject):
        with db.write() as conn:
            record.subject_updated(ctx, conn, subject)
        return feed.page(ctx, "latest", 1).next_cursor

    def after(cursor):
        return [change.subject for change in feed.page(ctx, cursor, 10).items]

    behind, up_to_date = add("ann"), add("bob")
    with db.write() as conn:
        assert changes.delete_before(conn, time.time(), 10) == 2
    add("cat")
    feed.forget_old(ctx)
    assert after(up_to_date) == after(None) == ["cat"]
    with pytest.raises(Problem, match="no longer reaches back"):
        after(behind)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_copy_from_the_feed_equals_an_export_after_writers_and_a_kill(
    request, new_server, tmp_path, database
):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    (videos := tmp_path / "videos").mkdir()
    server = new_server(database_url=url, sources=videos.as_uri()).start()
    assert Churn(server, videos).run(seed=0, requests=80) == []
    assert "subject.erased" in server.http.get("/v1/changes?limit=1000").text
