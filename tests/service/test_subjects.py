import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from urllib.parse import quote

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip
from harness.server import code_of, scores_of, shots, unique, until

from thinslice.core.cells import from_text


def width(reply):
    return reply["traits"]["openness"]["high"] - reply["traits"]["openness"]["low"]


def test_a_profile_pools_clips_by_their_evidence_and_counts_a_file_once(service):
    subject = unique()
    path = f"/v1/subjects/{subject}"
    first = service.predict(clip(1), subject=subject)
    again = service.predict(clip(1), subject=subject, filename="copy.mp4")
    alone = service.get(path)
    assert (alone["clips"], alone["traits"], alone["current"]) == (1, first["traits"], True)

    service.predict(clip(2, widening=2.0), subject=subject)
    both = service.get(path)
    assert both["clips"] == 2
    np.testing.assert_allclose(scores_of(both), [0.8, 0.2] @ PEOPLE.scores[1:3], atol=1e-4)

    service.http.delete(f"/v1/predictions/{first['id']}")
    assert service.get(path)["clips"] == 2
    service.http.delete(f"/v1/predictions/{again['id']}")
    np.testing.assert_allclose(scores_of(service.get(path)), PEOPLE.scores[2], atol=1e-4)


def test_a_copy_that_stayed_out_does_not_hold_a_deleted_clip_in_the_profile(on_sqlite):
    subject = unique()
    counted, _ = (on_sqlite.predict(clip(), subject=subject, profile=x) for x in ("auto", "never"))
    on_sqlite.delete(f"/v1/predictions/{counted['id']}")
    assert code_of(on_sqlite.http.get(f"/v1/subjects/{subject}")) == (404, "unknown_subject")


def test_replaying_an_erased_persons_request_does_not_bring_them_back(service):
    subject, headers = unique(), {"Idempotency-Key": unique()}
    service.predict(clip(), headers=headers, subject=subject)
    uid = service.get(f"/v1/subjects/{subject}")["uid"]
    service.delete(f"/v1/subjects/{subject}")
    assert code_of(service.post_clip(clip(), headers, subject=subject)) == (410, "subject_erased")
    assert not service.holds(subject)
    service.predict(clip(), subject=subject)
    assert service.get(f"/v1/subjects/{subject}")["uid"] != uid


def test_an_interval_narrows_only_as_far_as_shared_error_allows(on_sqlite):
    subject = unique()
    one = [on_sqlite.predict(clip(1, take=n), subject=subject) for n in range(8)][-1]
    assert 0.6**0.5 < width(on_sqlite.get(f"/v1/subjects/{subject}")) / width(one) < 0.85


def test_a_profile_follows_its_person_through_a_correction_a_roll_back_and_a_new_domain(service):
    name, other, subject = unique(), unique(), unique()
    path, people = f"/v1/subjects/{subject}", range(50, 60)

    def scored_again(domain):
        return np.mean([scores_of(service.predict(clip(n), domain=domain)) for n in people], 0)

    service.fit(name, **shots(range(5)))
    for person in people:
        service.predict(clip(person), subject=subject, domain=name if person % 2 else "")
    first, base = service.get(path, domain=name), service.get(path)
    np.testing.assert_allclose(scores_of(base), PEOPLE.scores[people].mean(0), atol=1e-4)
    np.testing.assert_allclose(scores_of(first), scored_again(name), atol=0.001)

    service.fit(name, **shots(range(5, 10), shift=0), add=True)
    second = service.get(path, domain=name)
    assert (second["model"]["version"], second["current"], second["clips"]) == (2, True, 10)
    assert second["uid"] == base["uid"]
    np.testing.assert_allclose(scores_of(second), scored_again(name), atol=0.001)
    assert np.abs(scores_of(second) - scores_of(first)).min() > 0.01

    service.http.put(f"/v1/domains/{name}/active-version", json={"version": 1})
    after = {"domain": name, "updated_since": datetime.now(UTC).isoformat()}
    assert service.get("/v1/subjects", **after)["items"] == []
    back = service.get(path, domain=name)
    assert back["updated_at"] > second["updated_at"] > first["updated_at"]
    assert back == first | {"updated_at": back["updated_at"]}
    listed = service.get("/v1/subjects", domain=name, updated_since=back["updated_at"], limit=1000)
    assert back in listed["items"]
    assert service.get(path) == base

    service.fit(other, **shots(range(10, 15), shift=-0.1))
    elsewhere = service.get(path, domain=other)
    np.testing.assert_allclose(scores_of(elsewhere), scored_again(other), atol=0.001)
    service.delete(f"/v1/domains/{name}?predictions=delete")
    assert service.get(path)["clips"] == service.get(path, domain=other)["clips"] == 5


def test_erasure_reaches_predictions_profiles_domains_and_the_domains_they_fed(service, gate):
    subject, friend, word, own, fed = (unique() for _ in range(5))
    form = shots(range(5), subjects={"p0.mp4": subject}, says=word)
    unfiled = form["videos"]["p1.mp4"]
    service.fit(own, **form)
    service.fit(fed, **shots(range(10, 15)), sources=own)
    kept = [service.predict(clip(n), subject=friend, domain=own) for n in (60, 61)]
    scored = service.predict(unfiled, subject=subject)["id"]
    before = service.kept
    waiting = service.enqueue(clip(2, says=word, gate=str(gate)), subject=subject)

    assert service.http.delete(f"/v1/subjects/{subject}").status_code == 204
    assert not service.holds(subject)
    assert len(before - service.kept) == 2
    assert service.kept < before
    gate.touch()
    for name in (own, fed):
        [version] = service.settled(name)["versions"]
        assert (version["version"], version["reason"]) == (2, "subject_erased")
    assert [
        row["source"] for row in version["report"]["similarity"] if row["kind"] == "domain"
    ] == [own]
    used = service.get(f"/v1/domains/{own}")["versions"][0]["report"]["clips"]["used"]
    assert used == ["p2.mp4", "p3.mp4", "p4.mp4"]
    back = service.http.put(f"/v1/domains/{own}/active-version", json={"version": 1})
    assert code_of(back) == (404, "unknown_version")
    for path in (f"subjects/{subject}", f"predictions/{scored}", f"predictions/{waiting}"):
        assert service.http.get(f"/v1/{path}").status_code == 404
    assert code_of(service.http.delete(f"/v1/subjects/{subject}")) == (404, "unknown_subject")

    service.http.delete(f"/v1/predictions/{kept[0]['id']}")
    service.predict(clip(62), subject=friend, domain=own)
    left = service.get(f"/v1/subjects/{friend}", domain=own)
    assert (left["clips"], left["model"]["version"], left["current"]) == (2, 2, True)


def test_a_job_that_is_running_publishes_nothing_of_an_erased_person(service, gate):
    name, subject = unique(), unique()
    form = shots(range(170, 174), subjects={"p170.mp4": subject}, gate=str(gate))
    job_id = service.start_fit(name, **form)
    until(lambda: 170 in service.reads)
    service.http.delete(f"/v1/subjects/{subject}")
    gate.touch()
    assert service.ended(job_id)["status"] == "succeeded"
    assert "p170" not in json.dumps(service.get(f"/v1/domains/{name}"))


def test_a_domain_left_with_too_few_clips_stops_answering(service):
    name, subject = unique(), unique()
    service.fit(name, **shots(range(180, 183), subjects={"p180.mp4": subject}))
    service.http.delete(f"/v1/subjects/{subject}")
    domain = service.settled(name)
    assert (domain["state"], domain["versions"]) == ("failed", [])
    assert code_of(service.post_clip(clip(), domain=name)) == (409, "domain_not_ready")
    assert service.fit(name, **shots([183]), add=True)["state"] == "ready"


def test_incremental_exports_miss_nobody_among_four_writers(service):
    stem, seen, since = unique(), set(), datetime.now(UTC)
    subjects = {f"{stem}-{number}" for number in range(120)}
    with ThreadPoolExecutor(4) as threads:
        posts = [threads.submit(service.predict, clip(), subject=each) for each in subjects]
        finished = False
        while not finished:
            finished, began = all(post.done() for post in posts), datetime.now(UTC)
            query = {"updated_since": since.isoformat()}
            lines = service.http.get("/v1/subjects:export", params=query).text.splitlines()
            seen.update(json.loads(line)["id"] for line in lines)
            since = began
    assert seen >= subjects


ODD_IDS = ["=1+1", "007", "a/../b", "../../x", "100%_", "'q", 'x";=1', "名前", "export", "Mar-1"]


def test_ids_stay_text_in_paths_lookups_and_exports(service):
    name = unique()
    service.fit(name, **shots(range(3)))
    since = datetime.now(UTC).isoformat()
    for subject in ODD_IDS:
        service.predict(clip(), subject=subject, domain=name)
        assert service.get(f"/v1/subjects/{quote(subject, safe='')}", domain=name)["id"] == subject

    ids = ODD_IDS + [f"nobody{n}" for n in range(1000 - len(ODD_IDS))]
    found = service.http.post("/v1/subjects:lookup", json={"ids": ids, "domain": name}).json()
    assert [item["id"] for item in found["items"]] + found["missing"] == ids
    too_many = service.http.post("/v1/subjects:lookup", json={"ids": [*ids, "more"]})
    assert code_of(too_many) == (422, "invalid_request")

    def export(**params):
        params = {"domain": name, "updated_since": since, **params}
        return service.http.get("/v1/subjects:export", params=params)

    lines = [json.loads(line) for line in export().text.splitlines()]
    assert lines == sorted(found["items"], key=lambda item: item["id"])
    rows = list(csv.DictReader(io.StringIO(export(format="csv").content.decode("utf-8-sig"))))
    assert [from_text(row["id"]) for row in rows] == sorted(ODD_IDS)
    assert {"'=1+1", "'007", "'Mar-1", "export"} <= {row["id"] for row in rows}
    assert float(rows[0]["openness_low"]) == lines[0]["traits"]["openness"]["low"]
    recent = export(updated_since=found["items"][-2]["updated_at"]).text.splitlines()
    assert {json.loads(line)["id"] for line in recent} == set(ODD_IDS[-2:])
    assert code_of(export(domain="nowhere")) == (404, "unknown_domain")

    first = service.get("/v1/subjects", domain=name, updated_since=since, limit=6)
    rest = service.get(
        "/v1/subjects", domain=name, updated_since=since, cursor=first["next_cursor"]
    )
    assert first["items"] + rest["items"] == lines


@pytest.mark.parametrize("subject", [".", " .. ", " ", "x" * 201, "a\nb"])
def test_a_subject_that_no_url_could_name_is_refused(on_sqlite, subject):
    assert code_of(on_sqlite.post_clip(clip(), subject=subject)) == (422, "invalid_request")
