from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip
from harness.server import SHIFT, code_of, scores_of, shots, table, unique, until

STRANGER = 300


def offset(server, name):
    prediction = server.predict(clip(STRANGER), domain=name)
    return scores_of(prediction) - PEOPLE.scores[STRANGER], prediction["model"]["version"]


def sources_of(version):
    return [row["source"] for row in version["report"]["similarity"] if row["kind"] == "domain"]


def test_a_domain_is_fitted_reported_and_used(service):
    name, form = unique(), shots(range(10))
    form["videos"]["p9.mp4"] = b"text"
    domain = service.fit(name, **form)
    assert (domain["state"], domain["active_version"], domain["clips"]) == ("ready", 1, 10)
    assert (domain["job"]["clips_done"], domain["job"]["version"]) == (10, 1)
    report = domain["versions"][0]["report"]
    assert report["clips"]["set_aside"] == [
        {"name": "p9.mp4", "reason": "The file is not a video."}
    ]
    assert all(error["after"] < error["before"] for error in report["errors"].values())
    assert report["terms"] == "Tests only."
    np.testing.assert_allclose(offset(service, name)[0], SHIFT, atol=0.07)
    assert domain["videos"][9]["set_aside"] == "The file is not a video."
    summary = {key: domain[key] for key in domain.keys() - {"versions", "videos", "used_by"}}
    assert summary in service.get("/v1/domains", limit=1000)["items"]

    mended = service.fit(name, videos={"p9.mp4": clip(9)}, add=True)
    assert mended["versions"][1]["report"]["clips"]["labelled"] == 10
    assert mended["versions"][0]["report"] == report


def test_a_few_clips_with_no_labels_keep_the_base_model(service):
    name = unique()
    report = service.fit(name, videos=shots(range(4))["videos"])["versions"][0]["report"]
    assert (report["method"], report["adapted"]) == ("base", False)
    np.testing.assert_allclose(offset(service, name)[0], 0, atol=1e-4)


def test_corrected_labels_make_a_version_that_can_be_rolled_back(service):
    name = unique()
    service.fit(name, **shots(range(10)))
    reads = len(service.reads)
    service.fit(name, labels=shots(range(10), -SHIFT)["labels"], add=True)
    assert len(service.reads) == reads
    for number, sign in ((2, -1), (1, 1), (2, -1)):
        chosen = service.activate(name, number)
        assert chosen.json()["active_version"] == number
        moved, version = offset(service, name)
        assert version == number
        np.testing.assert_allclose(moved, sign * SHIFT, atol=0.07)
    assert code_of(service.activate(name, 3)) == (404, "unknown_version")


def test_predictions_flow_on_the_old_version_while_a_job_runs_and_after_its_cancel(service, gate):
    name = unique()
    service.fit(name, **shots(range(5)))
    job_id = service.start_fit(name, **shots([150, 151], gate=str(gate)), add=True)
    until(lambda: 150 in service.reads)
    assert service.job(job_id)["stage"] == "encoding"
    assert offset(service, name)[1] == 1
    assert service.http.post(f"/v1/jobs/{job_id}/cancel").json()["status"] == "canceled"
    gate.touch()
    service.fit(unique(), **shots(range(3)))  # runs only once the canceled job has let go
    assert 151 not in service.reads
    assert [v["version"] for v in service.get(f"/v1/domains/{name}")["versions"]] == [1]


def test_a_domain_that_is_not_ready_is_an_error(service, gate):
    name = unique()
    videos = {"a": clip(1, gate=str(gate)), "b": b"text", "c": b"more text"}
    job_id = service.start_fit(name, videos=videos)
    assert service.get(f"/v1/domains/{name}")["state"] == "pending"
    assert code_of(service.post_clip(clip(), domain=name)) == (409, "domain_not_ready")
    gate.touch()
    assert service.ended(job_id)["error"]["code"] == "too_few_clips"
    assert service.get(f"/v1/domains/{name}")["state"] == "failed"
    assert code_of(service.post_clip(clip(), domain=name)) == (409, "domain_not_ready")


def test_jobs_of_one_domain_publish_in_the_order_they_came(service, gate):
    name = unique()
    jobs = [service.start_fit(name, **shots(range(3), gate=str(gate)))]
    jobs += [service.start_fit(name, **shots([person]), add=True) for person in (3, 4)]
    gate.touch()
    assert [service.ended(job_id)["version"] for job_id in jobs] == [1, 2, 3]
    versions = service.get(f"/v1/domains/{name}")["versions"]
    assert [len(version["report"]["clips"]["used"]) for version in versions] == [3, 4, 5]


@pytest.mark.parametrize(
    ("form", "code"),
    [
        (shots(range(2)), "too_few_clips"),
        (shots(range(3)) | {"labels": shots(range(1, 4))["labels"]}, "invalid_labels"),
        (shots(range(3), subjects={"p0.mp4": "x" * 300}), "invalid_labels"),
        (shots(range(3)) | {"scale": "high"}, "invalid_scale"),
        (shots(range(3)) | {"columns": "{"}, "invalid_columns"),
        (shots(range(3)) | {"method": "magic"}, "invalid_method"),
        (shots(range(3)) | {"sources": "nowhere"}, "unknown_source"),
    ],
)
def test_a_bad_registration_stores_nothing(service, form, code):
    name, before = unique(), service.stored
    assert code_of(service.post_domain(name, **form)) == (422, code)
    assert code_of(service.http.get(f"/v1/domains/{name}")) == (404, "unknown_domain")
    assert service.stored <= before


def test_table_faults_are_listed_by_row_and_column(on_sqlite):
    labels = b"video,O,C,E,A,N\np0,1,2,3,4,5\np1,1,9,3,4,5\np2,1,2,3,4,0\n"
    form = {"videos": shots(range(3))["videos"], "scale": "1-5"}
    errors = on_sqlite.post_domain(unique(), labels=labels, **form).json()["errors"]
    assert [(error["row"], error["column"]) for error in errors] == [(3, "C"), (4, "N")]
    good = labels.replace(b",9,", b",,").replace(b",0\n", b",1\n")
    video = on_sqlite.fit(unique(), labels=good, **form)["videos"][1]
    assert list(video["labels"].values()) == [0, None, 0.5, 0.75, 1]


def test_a_name_or_a_clip_is_never_overwritten(service):
    name, headers = unique(), {"Idempotency-Key": unique()}
    job_id = service.start_fit(name, **shots(range(3)), headers=headers)
    before = service.stored
    assert service.start_fit(name, **shots(range(3)), headers=headers) == job_id
    assert code_of(service.post_domain(name, **shots(range(3)))) == (409, "domain_exists")
    service.ended(job_id)
    other = {"videos": {"p0.mp4": clip(8)}, "labels": table({"p0.mp4": [0.5] * 5})}
    assert code_of(service.post_domain(name, **other, add=True)) == (422, "duplicate_video")
    assert service.fit(name, **shots([0]), add=True)["clips"] == 3
    assert service.stored <= before


def test_deleting_a_domain_removes_it_all_and_refits_those_it_fed(service):
    source, fed, subject = unique(), unique(), unique()
    before, cursor = service.stored, service.get("/v1/changes", cursor="latest")["next_cursor"]
    labelled = unique()
    service.start_fit(source, **shots(range(20, 30), subjects={"p20.mp4": labelled}))
    files = service.kept - before
    assert sources_of(service.fit(fed, **shots(range(5)), sources=source)["versions"][0]) == [
        source
    ]
    prediction = service.predict(clip(), domain=source, subject=subject)

    service.delete(f"/v1/domains/{source}?predictions=delete")
    assert len(files) == 10
    assert not files & service.stored
    assert service.http.get(f"/v1/predictions/{prediction['id']}").status_code == 404
    assert offset(service, fed)[1] == 2  # it waits for the refit
    refitted = service.settled(fed)
    [version] = refitted["versions"]
    assert (version["reason"], sources_of(version), refitted["sources"]) == (
        "source_deleted",
        [],
        [],
    )
    assert not service.holds(labelled)
    assert not service.holds(subject)
    # Only the name stays, so that the feed can say which domain is gone.
    changes = service.get("/v1/changes", cursor=cursor)["items"]
    assert [each["type"] for each in changes if each.get("domain") == source][
        -1
    ] == "domain.deleted"


def test_a_deleted_domain_leaves_its_predictions_and_everyones_base_profile(service):
    name, subject, labelled = unique(), unique(), unique()
    service.fit(name, **shots(range(5), subjects={"p0.mp4": labelled}))
    prediction = service.predict(clip(STRANGER), domain=name, subject=subject)
    profile = service.get(f"/v1/subjects/{subject}")
    service.delete(f"/v1/domains/{name}")
    assert service.get(f"/v1/subjects/{subject}") == profile
    assert service.get(f"/v1/predictions/{prediction['id']}") == prediction
    assert not service.holds(labelled)
    assert code_of(service.http.delete(f"/v1/domains/{name}")) == (404, "unknown_domain")

    assert service.fit(name, **shots(range(3)))["active_version"] == 1
    assert service.get("/v1/predictions", domain=name)["items"] == []
    service.delete(f"/v1/predictions/{prediction['id']}")
    assert service.http.get(f"/v1/subjects/{subject}").status_code == 404


def test_a_deleted_domains_traits_stay_in_exports_only_as_long_as_its_predictions(on_sqlite):
    server, name, trait = on_sqlite, unique(), unique("trait")
    rows = "".join(f"p{n},{n / 5}\n" for n in range(5))
    labels = f"video,{trait}\n{rows}".encode()
    server.fit(name, videos=shots(range(5))["videos"], labels=labels, traits=trait)
    prediction = server.predict(clip(), domain=name)
    server.delete(f"/v1/domains/{name}")

    def is_exported():
        return trait in server.http.get("/v1/predictions:export?format=csv").text

    assert is_exported()
    server.delete(f"/v1/predictions/{prediction['id']}")
    until(lambda: not is_exported())


def test_of_a_deletion_and_an_edit_that_race_with_one_etag_only_one_is_done(service):
    for _ in range(3):
        name = unique()
        headers = {"If-Match": service.fit(name, **shots(range(3)))["etag"]}
        service.predict(clip(), domain=name)
        with ThreadPoolExecutor(1) as threads:
            path = f"/v1/domains/{name}?predictions=delete"
            deletion = threads.submit(service.http.delete, path, headers=headers)
            edit = service.post_domain(name, method="auto", headers=headers, add=True)
        outcome = edit.status_code, deletion.result().status_code
        assert outcome in [(202, 412), (404, 204), (404, 202)]


def test_a_prediction_whose_domain_is_deleted_fails(service, gate):
    name = unique()
    service.fit(name, **shots(range(3)))
    prediction_id = service.enqueue(clip(gate=str(gate)), domain=name)
    service.http.delete(f"/v1/domains/{name}")
    gate.touch()
    assert service.ended(prediction_id)["error"]["code"] == "unknown_domain"
