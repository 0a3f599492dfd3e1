"""Versions own their clips and labels, and go live only when they should."""

import json
import re

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip
from harness.server import SHIFT, code_of, scores_of, shots, table, unique, until


@pytest.fixture
def server(on_sqlite):
    return on_sqlite


@pytest.fixture
def name(server):
    server.fit(name := unique(), **shots(range(8)))
    return name


def labels_in(reply):
    return {video["filename"]: video["labels"] for video in reply["videos"]}


def cell(video, trait, value):
    return f"video,{trait}\n{video},{value}\n".encode()


def numbers(domain):
    return [version["version"] for version in domain["versions"]]


def test_an_edit_after_a_roll_back_builds_on_the_active_version(service):
    first = service.fit(name := unique(), **shots(range(8)))
    bad = service.fit(name, **shots(range(9), -SHIFT), add=True)
    assert labels_in(service.activate(name, 1).json()) == labels_in(first)
    edited = service.fit(name, labels=cell("p0.mp4", "openness", 0.9), add=True)
    expected = labels_in(first)
    expected["p0.mp4"] = expected["p0.mp4"] | {"openness": 0.9}
    for number, labels in enumerate((labels_in(first), labels_in(bad), expected), 1):
        assert labels_in(service.get(f"/v1/domains/{name}/versions/{number}")) == labels
    assert (edited["active_version"], labels_in(edited)) == (3, expected)


def test_a_canceled_edit_leaves_nothing_even_to_the_one_queued_behind_it(server, name, gate):
    before, stored = labels_in(server.get(f"/v1/domains/{name}")), server.stored
    form = shots([*range(8), 140], -SHIFT) | {"videos": {"p140.mp4": clip(140, gate=str(gate))}}
    bad = server.start_fit(name, **form, add=True)
    [video] = server.kept - stored
    good = server.start_fit(name, labels=cell("p1.mp4", "openness", 0.25), add=True)
    server.http.post(f"/v1/jobs/{bad}/cancel")
    assert server.ended(good)["version"] == 2
    before["p1.mp4"]["openness"] = 0.25
    assert labels_in(server.get(f"/v1/domains/{name}")) == before
    until(lambda: not video.exists())


def test_an_edit_that_changes_nothing_makes_no_version(server):
    form = shots(range(5))
    form["videos"]["p4.mp4"] = b"text"
    server.fit(name := unique(), **form)
    for again in (form, {"labels": form["labels"]}, {"method": "auto"}):
        domain = server.fit(name, **again, add=True)
        assert (numbers(domain), domain["job"]["version"]) == ([1], 1)
    for _ in range(2):
        domain = server.fit(name, **shots([5]), activate="false", add=True)
    assert (numbers(domain), domain["active_version"], domain["clips"]) == ([1, 2], 1, 5)


def test_the_scale_is_remembered_through_a_correction_on_another(server):
    labels = b"video,openness\np0,2\np1,3\np2,4\n"
    server.fit(name := unique(), videos=shots(range(3))["videos"], labels=labels, scale="1-5")
    server.fit(name, labels=cell("p1", "openness", 0.6), scale="0-1", add=True)
    domain = server.fit(name, labels=cell("p0", "openness", 1), add=True)
    assert domain["scale"] == "1-5"
    assert [each["openness"] for each in labels_in(domain).values()] == [0, 0.6, 0.75]
    assert server.fit(name, labels=labels, scale="1-7", add=True)["scale"] == "1-7"
    assert server.activate(name, 3).json()["scale"] == "1-5"


def test_labels_that_seem_reverse_coded_wait_for_the_user(server):
    form = shots(range(12))
    form["labels"] = table({f"p{n}.mp4": 1 - PEOPLE.scores[n] for n in range(12)})
    domain = server.fit(name := unique(), **form)
    assert (domain["state"], domain["active_version"]) == ("inactive", None)
    assert "not activated" in domain["versions"][0]["report"]["notes"][0]
    assert code_of(server.post_clip(clip(), domain=name)) == (409, "domain_not_ready")
    assert server.activate(name, 1).json()["state"] == "ready"
    assert server.fit(name, labels=cell("p0", "openness", 0.5), add=True)["active_version"] == 2


@pytest.mark.parametrize("fate", ["held back", "failed"])
def test_an_edit_that_is_not_activated_leaves_nothing_to_the_one_behind_it(server, gate, fate):
    before = labels_in(server.fit(name := unique(), **shots(range(12))))
    reversed_labels = {f"p{n}.mp4": 1 - PEOPLE.scores[n] for n in range(12)}
    held_out = "video,split\n" + "".join(f"p{n},test\n" for n in range(10))
    labels = table(reversed_labels) if fate == "held back" else held_out.encode()
    unreadable = {"x.mp4": clip(gate=str(gate), fault="refuse")}
    first = server.start_fit(name, videos=unreadable, labels=labels, add=True)
    second = server.start_fit(name, labels=cell("p1.mp4", "openness", 0.5), add=True)
    gate.touch()
    assert (server.ended(first)["status"] == "failed") == (fate == "failed")
    number = server.ended(second)["version"]
    domain = server.get(f"/v1/domains/{name}")
    before["p1.mp4"]["openness"] = 0.5
    assert (domain["active_version"], labels_in(domain)) == (number, before)
    assert not any(video["split"] for video in domain["videos"])


def test_a_candidate_can_be_tried_compared_and_edited_while_another_is_active(server, name):
    server.fit(name, labels=shots(range(8), -SHIFT)["labels"], activate="false", add=True)
    for number, fields in ((1, {}), (2, {"version": 2})):
        prediction = server.predict(clip(3), domain=name, **fields)
        assert prediction["model"]["version"] == number
        video = server.get(f"/v1/domains/{name}/versions/{number}")["videos"][3]
        np.testing.assert_allclose([*video["scores"].values()], scores_of(prediction), atol=1e-4)
        np.testing.assert_allclose([*video["base_scores"].values()], PEOPLE.scores[3], atol=1e-6)
    assert code_of(server.post_clip(clip(), domain=name, version=9)) == (404, "unknown_version")
    edited = server.fit(name, labels=cell("p0", "openness", 0.3), base_version="2", add=True)
    assert labels_in(edited)["p3.mp4"] == video["labels"]


def test_two_editors_keep_each_others_cells_and_if_match_stops_a_stale_one(server, name):
    seen = server.http.get(f"/v1/domains/{name}")
    stale = {"If-Match": seen.headers["etag"]}
    assert seen.json()["etag"] == seen.headers["etag"]
    server.start_fit(name, labels=cell("p0", "openness", 0.9), headers=stale, add=True)
    second = cell("p0", "neuroticism", 0.8)
    for response in (
        server.post_domain(name, labels=second, headers=stale, add=True),
        server.http.delete(f"/v1/domains/{name}/clips/p1.mp4", headers=stale),
        server.http.delete(f"/v1/domains/{name}", headers=stale),
        server.activate(name, 1, headers=stale),
        server.post_domain(name, labels=cell("removed", "openness", 1), headers=stale, add=True),
    ):
        assert code_of(response) == (412, "domain_changed")
    labels = labels_in(server.fit(name, labels=second, add=True))["p0.mp4"]
    assert (labels["openness"], labels["neuroticism"]) == (0.9, 0.8)


def test_a_domain_shows_what_depends_on_it_and_sources_can_be_cleared(server, name):
    server.fit(fed := unique(), **shots(range(20, 25)), sources=name)
    assert server.get(f"/v1/domains/{name}")["used_by"] == [fed]
    assert server.fit(fed, sources="", add=True)["sources"] == [name]
    assert server.fit(fed, clear_sources="true", add=True)["sources"] == []
    server.delete(f"/v1/domains/{name}")
    left = server.get(f"/v1/domains/{fed}")
    assert (numbers(left), left["state"]) == ([2], "ready")


def rated(people, held_out=()):
    random = np.random.default_rng(0)
    lines = ["clip,judge,Q1,extraversion,split,Openness guess"]
    for person in people:
        for rater in ("ann", "ben", "cat"):
            one, two = 1 + 4 * PEOPLE.scores[person, [0, 2]] + random.normal(0.4, 0.1, 2)
            split = "test" if person in held_out else "train"
            lines.append(f"p{person},{rater},{min(one, 5):.2f},{min(two, 5):.2f},{split},3")
    columns = {"clip": "video", "judge": "rater", "Q1": "openness", "Openness guess": "ignore"}
    return {"labels": "\n".join(lines).encode(), "scale": "1-5", "columns": json.dumps(columns)}


def test_raters_held_out_rows_and_unlabelled_clips(server):
    videos = shots(range(16))["videos"]
    response = server.post_domain(name := unique(), videos, **rated(range(12), held_out=(10, 11)))
    assert response.json()["table"]["raters"] == 3
    [version] = server.settled(name)["versions"]
    report = version["report"]
    assert (report["clips"]["labelled"], report["agreement"]["raters"]) == (10, 3)
    assert report["clips"]["held_out"] == ["p10.mp4", "p11.mp4"]
    errors = report["holdout"]["errors"]["openness"]
    assert errors["after"] < errors["before"]
    assert "4 of the new videos" in report["notes"][-1]
    suggested = server.get(f"/v1/domains/{name}/suggestions", limit=3)["items"]
    assert len(suggested) == 3
    assert {each["filename"] for each in suggested} < {f"p{n}.mp4" for n in range(12, 16)}

    mean = labels_in(server.get(f"/v1/domains/{name}"))["p0.mp4"]["openness"]
    echoed = server.fit(name, labels=cell("p0", "openness", mean), scale="0-1", add=True)
    assert numbers(echoed) == [1]
    server.fit(name, labels=cell("p3", "openness", 1), add=True)
    second = server.get(f"/v1/domains/{name}/versions/2")
    assert second["report"]["agreement"]["traits"]["openness"]["clips"] == 9  # no `test` row
    assert max(second["videos"], key=lambda video: video["error"] or 0)["filename"] == "p3.mp4"
    assert [(v["raters"], v["split"]) for v in second["videos"][11:13]] == [(3, "test"), (0, None)]


def test_the_ratings_of_held_out_clips_change_no_score_or_interval(server):
    videos, form = shots(range(12))["videos"], rated(range(12), held_out=(9, 10, 11))
    quarrel = re.sub(rb"(p1[01],ann),[\d.]+,[\d.]+", rb"\1,1,5", form["labels"])
    scored = []
    for labels in (form["labels"], quarrel):
        server.fit(name := unique(), videos=videos, **form | {"labels": labels})
        scored.append(server.predict(clip(300), domain=name)["traits"])
    assert quarrel != form["labels"]
    assert scored[0] == scored[1]


def test_one_wrong_cell_among_five_clips_is_listed_first_and_named(server):
    server.fit(name := unique(), **shots(range(5)))
    domain = server.fit(name, labels=cell("p2", "openness", 0.05), add=True)
    worst = domain["versions"][1]["report"]["clip_errors"][0]
    assert (worst["name"], worst["worst_trait"], worst["suspect"]) == ("p2.mp4", "openness", True)


def test_a_preview_says_how_a_table_is_read_and_what_is_wrong(server, name):
    def preview(labels, **fields):
        return server.http.post("/v1/labels:preview", files={"labels": labels}, data=fields).json()

    read = preview(**rated(range(40, 44)))
    assert [column["becomes"] for column in read["table"]["columns"]][2] == "openness"
    assert ([video["raters"] for video in read["videos"]], read["agreement"]["raters"]) == (
        [3] * 4,
        3,
    )
    refused = preview(cell("p40", "openness", 0.5), domain=name)
    assert (refused["videos"], refused["table"]["problems"][0]["row"]) == ([], 2)
    assert preview(cell("p40", "openness", 0.5), domain=name, filenames="a.mp4\np40.mp4")["videos"]
    assert preview(b"\x00\x01")["table"]["problems"]


def test_a_clip_can_be_watched_and_removed_and_its_name_used_again(server):
    odd = 'é "1" %41?#.html'
    server.fit(name := unique(), videos={odd: clip(9)} | shots(range(3))["videos"])
    server.fit(name, labels=table({odd: [0.5] * 5}), add=True)
    path = f"/v1/domains/{name}/clips/%C3%A9%20%221%22%20%2541%3F%23.html"
    whole, part = server.http.get(path), server.http.get(path, headers={"Range": "bytes=2-7"})
    assert (whole.content, whole.headers["content-type"]) == (clip(9), "video/mp4")
    assert (part.status_code, part.content) == (206, clip(9)[2:8])
    until(lambda: not [each for each in server.stored if "spool" in each.parts])

    assert server.ended(server.http.delete(path).json()["job"]["id"])["version"] == 3
    assert (
        code_of(server.http.get(path)) == code_of(server.http.delete(path)) == (404, "unknown_clip")
    )
    assert code_of(server.http.delete(f"/v1/domains/{name}/clips/p0.mp4")) == (422, "too_few_clips")
    assert labels_in(server.fit(name, videos={odd: clip(10)}, add=True))[odd] is None
    assert server.http.get(path).content == clip(10)
    assert server.http.get(path, params={"version": 2}).content == clip(9)


def test_an_erasure_reaches_every_version_and_spares_the_rest_of_a_candidate(server):
    person, filename = unique(), f"{unique()}.mp4"
    server.fit(name := unique(), **shots(range(5)))
    theirs = {
        "videos": {filename: clip(77)},
        "labels": table({filename: [0.5] * 5}, {filename: person}),
    }
    server.fit(name, **theirs, add=True)
    server.fit(name, labels=table({filename: [0.4] * 5}, {filename: ""}), add=True)
    server.fit(name, **shots([6]), activate="false", add=True)
    server.delete(f"/v1/subjects/{person}")
    domain = server.settled(name)
    assert (numbers(domain), domain["active_version"], domain["clips"]) == ([1, 5, 6], 5, 5)
    assert "p6.mp4" in labels_in(server.get(f"/v1/domains/{name}/versions/6"))
    assert not any(map(server.holds, (person, filename, clip(77).decode())))


def test_an_erasure_during_a_fit_keeps_the_person_out_of_its_version(service, gate):
    person, name, form = unique(), unique(), shots(range(4), says=unique())
    form["videos"]["last.mp4"] = clip(170, gate=str(gate))
    job_id = service.start_fit(name, **form, subjects=json.dumps({"p1.mp4": person}))
    until(lambda: service.job(job_id)["clips_done"] == 4)
    service.delete(f"/v1/subjects/{person}")
    gate.touch()
    assert service.ended(job_id)["version"] == 1
    version = service.get(f"/v1/domains/{name}/versions/1")
    assert "p1.mp4" not in json.dumps(version)
    assert len(version["report"]["clips"]["used"]) == 4
    assert not any(map(service.holds, (person, form["videos"]["p1.mp4"].decode())))
