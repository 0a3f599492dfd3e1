"""Labels as JSON, the preview of an edit, and traits of a user's own."""

import csv
import hashlib
import io
import json
from itertools import combinations

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip
from harness.server import code_of, shots, unique

from thinslice.core.traits import TRAITS

TABLE = b"video,openness\np0,2\np1,3\np2,4\n"


@pytest.fixture
def server(on_sqlite):
    return on_sqlite


@pytest.fixture(scope="module")
def name(on_sqlite):
    """A domain that remembers the scale 1-5. Its tests leave its active version as it is."""
    on_sqlite.fit(name := unique(), videos=shots(range(4))["videos"], labels=TABLE, scale="1-5")
    return name


def ratings(*entries):
    keys = ("clip", "trait", "value", "rater")
    return json.dumps([dict(zip(keys, entry, strict=False)) for entry in entries])


def openness(reply):
    return {v["filename"]: v["labels"] and v["labels"]["openness"] for v in reply["videos"]}


def without_nulls(items):
    return json.loads(
        json.dumps(items), object_hook=lambda d: {k: v for k, v in d.items() if v is not None}
    )


def preview(server, labels=None, **fields):
    parts = [(field, (None, value)) for field, value in fields.items()]
    parts += [("labels", ("labels.csv", labels))] if labels else []
    return server.http.post("/v1/labels:preview", files=parts).raise_for_status().json()


def test_a_table_and_ratings_in_one_request_make_one_version(server):
    typed = ratings(("p1.mp4", "openness", 0.9), ("p2.mp4", "openness", None))
    fields = {"scale": "1-5", "ratings": typed, "subjects": '{"p3.mp4": " Jose\\u0301"}'}
    domain = server.fit(unique(), videos=shots(range(4))["videos"], labels=TABLE, **fields)
    assert list(openness(domain).values()) == [0.25, 0.9, None, None]
    assert (len(domain["versions"]), domain["scale"]) == (1, "1-5")
    assert domain["videos"][3]["subject"] == "José"


def test_ratings_give_what_a_table_of_them_gives_and_may_be_many(server):
    draw, videos = np.random.default_rng(0), shots(range(8))["videos"]
    entries = [
        (video, trait, int(np.clip(1 + 4 * PEOPLE.scores[n, t] + draw.normal(), 1, 5)), f"r{rater}")
        for n, video in enumerate(videos)
        for t, trait in enumerate(TRAITS)
        for rater in range(30)
    ]
    assert len(ratings(*entries)) > 65_536  # the limit on the other text fields
    rows = "".join(",".join(map(str, entry)) + "\n" for entry in entries)
    forms = {"ratings": ratings(*entries)}, {"labels": f"video,trait,value,rater\n{rows}".encode()}
    typed, tabled = (server.fit(unique(), videos=videos, scale="1-5", **form) for form in forms)
    assert typed["videos"] == tabled["videos"]
    assert typed["versions"][0]["report"]["errors"] == tabled["versions"][0]["report"]["errors"]


@pytest.mark.parametrize(
    ("value", "fields", "label"),
    [
        (4, {}, 0.75),
        (0.9, {}, 0.9),
        (1, {}, "which_scale"),
        (1, {"ratings_scale": "0-1"}, 1),
        (1, {"scale": "1-5"}, 0),
        (0.9, {"scale": "1-5"}, "outside_scale"),
        (6, {}, "outside_scale"),
        ("high", {}, "invalid_value"),
        (True, {}, "invalid_value"),
    ],
)
def test_a_rating_is_read_on_the_one_scale_that_fits(server, name, value, fields, label):
    read = preview(server, domain=name, ratings=ratings(("p3.mp4", "openness", value)), **fields)
    if isinstance(label, str):
        assert ([each["code"] for each in read["problems"]], read["videos"]) == ([label], [])
    else:
        assert openness(read) == {"p3.mp4": label}


def test_each_bad_rating_is_named_and_nothing_is_stored(server, name):
    before, good = server.get(f"/v1/domains/{name}"), ("p0.mp4", "openness", 3)
    bad = ratings(good, ("p9.mp4", "openness", 3), ("p1.mp4", "smug", 3), good)
    errors = server.post_domain(name, ratings=bad, add=True).json()["errors"]
    assert [(each["row"], each["code"]) for each in errors] == [
        (2, "unknown_video"),
        (3, "which_trait"),
        (4, "duplicate"),
    ]
    for fields in (
        {"ratings": "[{"},
        {"ratings": '[{"clip": "p0.mp4", "trait": "openness", "value": NaN}]'},
        {"ratings": ratings(("p0.mp4", "openness", 3, "\ud800"))},
        {"subjects": '{"\\ud800": 5}'},
        {"subjects": '{"p9.mp4": "ann"}'},
        {"subjects": '{"p0.mp4": ".."}'},
        {"comparisons": '[{"left": "p0.mp4", "right": "p0.mp4", "trait": "openness"}]'},
    ):
        assert code_of(server.post_domain(name, add=True, **fields)) == (422, "invalid_labels")
    assert server.get(f"/v1/domains/{name}") == before


def test_the_preview_of_an_edit_of_an_inactive_version_is_what_is_stored(server, name):
    whole = {"labels": b"video,openness\np0,0.1\np1,0.5\np2,0.7\n", "scale": "0-1"}
    number = server.fit(name, activate="false", add=True, **whole)["newest_version"]
    edit = {"labels": b"video,openness\np0,1\n", "base_version": str(number)}
    shown = preview(server, domain=name, **edit)["videos"]
    number = server.fit(name, activate="false", add=True, **edit)["newest_version"]
    stored = server.get(f"/v1/domains/{name}/versions/{number}")["videos"][0]
    assert shown == [{key: stored[key] for key in shown[0]}]
    assert stored["labels"]["openness"] == 1
    assert openness(preview(server, edit["labels"], domain=name)) == {"p0.mp4": 0}


def test_fractions_sent_to_a_domain_that_remembers_percentages_are_asked_about(server):
    form = {"labels": b"video,openness\np0,20\np1,50\np2,70\n", "scale": "0-100"}
    server.fit(name := unique(), videos=shots(range(3))["videos"], **form)
    correction = b"video,openness\np0,0.7\n"
    [question] = server.post_domain(name, labels=correction, add=True).json()["errors"]
    assert question["code"] == "which_scale"
    assert {answer["scale"] for answer in question["answers"]} >= {"0-1", "0-100"}
    typed = server.post_domain(name, ratings=ratings(("p0.mp4", "openness", 0.7)), add=True)
    assert typed.json()["errors"][0]["code"] == "which_scale"


def test_a_trait_that_came_on_another_scale_is_not_read_on_the_remembered_one(server):
    server.fit(name := unique(), videos=shots(range(3))["videos"], labels=TABLE, scale="1-5")
    added = {"labels": b"video,smug\np0,2\np1,7\np2,4\n", "scale": "1-7", "traits": "smug"}
    assert server.fit(name, add=True, **added)["scale"] == "1-7"
    for form in {"labels": b"video,openness\np0,4\n"}, {"ratings": ratings(("p0.mp4", "smug", 1))}:
        [question] = server.post_domain(name, add=True, **form).json()["errors"]
        assert (question["code"], question["field"]) == ("which_scale", *form)
        assert [question] == without_nulls(preview(server, domain=name, **form)["problems"])
    typed = preview(server, domain=name, ratings=ratings(("p0.mp4", "openness", 4)))
    assert openness(typed) == {"p0.mp4": 0.75}
    both = ratings(("p0.mp4", "openness", 4), ("p0.mp4", "smug", 7))
    assert preview(server, domain=name, ratings=both)["problems"][0]["code"] == "which_scale"
    assert preview(server, b"video,smug\np0,4\n", domain=name)["videos"][0]["labels"]["smug"] == 0.5


def test_questions_about_either_of_two_tables_are_answered_in_columns(server, name):
    pairs = "left,right,trait,winner,user_id\np0,p1,openness,p1,ann\np1,p2,openness,p2,ben\n"
    form = {"labels": b"video,Q1\np3,4\n", "comparisons": pairs, "activate": "false"}
    columns, asked = {"Q1": "openness"}, []
    while (
        errors := server.post_domain(name, add=True, columns=json.dumps(columns), **form)
        .json()
        .get("errors")
    ):
        asked.append(errors[0]["field"])
        assert errors[0]["question"] and len(asked) < 3
        columns |= errors[0]["answers"][0]["columns"]
    stored = server.get(f"/v1/domains/{name}/versions/{server.settled(name)['newest_version']}")
    assert (asked, list(openness(stored).values())) == (["comparisons"], [0.25, 0.5, 0.75, 0.75])
    assert [video["comparisons"] for video in stored["videos"]] == [1, 2, 1, 0]
    mistyped = server.post_domain(
        name, add=True, columns=json.dumps(columns | {"Q9": "rater"}), **form
    )
    assert code_of(mistyped) == (422, "invalid_columns")


def test_a_canceled_edit_takes_back_the_traits_that_no_later_one_uses(server, gate):
    server.fit(name := unique(), **shots(range(3)))
    first = server.start_fit(name, add=True, traits="smug,calm", **shots([3], gate=str(gate)))
    second = server.start_fit(name, add=True, ratings=ratings(("p0.mp4", "Calm", 0.5)))
    server.http.post(f"/v1/jobs/{first}/cancel").raise_for_status()
    assert server.ended(second)["status"] == "succeeded"
    assert server.get(f"/v1/domains/{name}")["traits"] == ["calm"]


def test_a_clip_of_a_canceled_first_request_can_be_left_out_of_the_next(server, gate):
    name, form = unique(), shots(range(5), gate=str(gate))
    server.http.post(f"/v1/jobs/{server.start_fit(name, **form)}/cancel").raise_for_status()
    gate.touch()
    domain = server.fit(name, remove="p4.mp4", add=True)
    assert (domain["active_version"], list(openness(domain))) == (1, list(form["videos"])[:4])
    assert code_of(server.post_domain(name, remove="p4.mp4", add=True)) == (404, "unknown_clip")


def test_an_erasure_can_be_seen_before_it_is_made(server):
    name, fed, subject, videos = unique(), unique(), unique(), shots(range(3), says=unique())
    server.fit(name, **videos)
    server.fit(fed, **shots(range(10, 14)), sources=name)
    server.predict(videos["videos"]["p1.mp4"], subject=subject)
    assert server.get("/v1/erasures:preview", subject=subject) == {
        "predictions": 1,
        "files": [hashlib.sha256(videos["videos"]["p1.mp4"]).hexdigest()],
        "domains": sorted(
            [
                {"name": name, "clips": ["p1.mp4"], "versions": [1], "stops": True},
                {"name": fed, "clips": [], "versions": [1], "stops": False},
            ],
            key=lambda domain: domain["name"],
        ),
    }
    server.delete(f"/v1/subjects/{subject}")
    assert [server.settled(each)["state"] for each in (name, fed)] == ["failed", "ready"]
    gone = server.http.get("/v1/erasures:preview", params={"subject": subject})
    assert code_of(gone) == (404, "unknown_subject")


def test_own_traits_from_ratings_and_comparisons_reach_every_reply(server):
    truth = {"smug": PEOPLE.embeddings[:, 0], "calm": PEOPLE.embeddings[:, 1]}
    rows = "".join(f"p{n},{0.5 + truth['smug'][n] / 8:.3f}\n" for n in range(30))
    pairs = [
        {"left": f"p{a}.mp4", "right": f"p{b}.mp4", "trait": "calm", "rater": "ann"}
        | {"winner": f"p{max(a, b, key=truth['calm'].__getitem__)}.mp4"}
        for a, b in list(combinations(range(30), 2))[::3]
    ]
    form = {"labels": f"video,smug\n{rows}".encode(), "comparisons": json.dumps(pairs)}
    name, subject, videos = unique(), unique(), shots(range(32))["videos"]
    assert server.post_domain(name, videos, **form).status_code == 422
    domain = server.fit(name, videos=videos, traits="smug, calm", **form)
    assert (domain["traits"], domain["comparisons"]) == (["smug", "calm"], len(pairs))
    assert domain["videos"][0]["labels"]["smug"] == round(0.5 + truth["smug"][0] / 8, 3)
    assert server.fit(name, comparisons=form["comparisons"], add=True)["job"]["version"] == 1

    scored = [
        server.predict(clip(n), domain=name, subject=f"{subject}{n}") for n in range(300, 315)
    ]
    for trait, values in truth.items():
        scores = [each["traits"][trait]["score"] for each in scored]
        assert np.corrcoef(scores, values[300:315])[0, 1] > 0.6
    assert list(server.predict(clip())["traits"]) == list(TRAITS)
    profile = server.get(f"/v1/subjects/{subject}300", domain=name)
    assert (list(profile["traits"]), len(profile["vector"])) == ([*TRAITS, "smug", "calm"], 5)
    assert profile["traits"]["smug"]["score"] == scored[0]["traits"]["smug"]["score"]
    for kind, key, value in (
        ("predictions", "id", scored[0]["id"]),
        ("subjects", "id", profile["id"]),
    ):
        text = server.http.get(f"/v1/{kind}:export", params={"domain": name, "format": "csv"}).text
        [row] = [
            row
            for row in csv.DictReader(io.StringIO(text.lstrip("\ufeff")))
            if row[key].strip("'") == value
        ]
        assert float(row["calm_high"]) == scored[0]["traits"]["calm"]["high"]

    assert server.get(f"/v1/domains/{name}/versions/1")["videos"][31]["scores"]["calm"] is not None
    suggested = server.get(f"/v1/domains/{name}/suggestions", limit=5)["pairs"]
    assert len(suggested) == 5
    assert {pair[side] for pair in suggested for side in ("left", "right")} <= videos.keys()
    report = server.http.get(f"/v1/domains/{name}/versions/1/report").raise_for_status()
    assert report.headers["content-type"].startswith("text/markdown")
    assert "smug" in report.text

    archive = {"archive": server.http.get(f"/v1/domains/{name}:export").content}
    fields = {"name": unique(), "allow_erased": "true"}  # other tests erase these made-up people
    copy = server.http.post("/v1/domains:import", files=archive, data=fields).json()
    assert (copy["videos"], copy["comparisons"]) == (domain["videos"], len(pairs))
    assert server.predict(clip(300), domain=copy["name"])["traits"] == scored[0]["traits"]
    assert server.fit(copy["name"], method="auto", add=True)["job"]["version"] == 1
