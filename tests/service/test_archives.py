"""Exporting a domain, and importing it."""

import io
import json
import zipfile
from itertools import combinations

import pytest
from harness.cheap import PEOPLE, CheapScorer, clip
from harness.server import SHIFT, code_of, shots, unique
from typer.testing import CliRunner

from thinslice_app.cli import app
from thinslice_app.cli.study import fitting


def export(server, name, **params):
    return server.http.get(f"/v1/domains/{name}:export", params=params).raise_for_status().content


def send(server, archive, **fields):
    fields["allow_erased"] = "true"  # other tests erase these made-up people from shared servers
    return server.http.post("/v1/domains:import", files={"archive": archive}, data=fields)


def repacked(archive, change):
    with zipfile.ZipFile(io.BytesIO(archive)) as old:
        members = {name: old.read(name) for name in old.namelist()}
    index = json.loads(members["domain.json"])
    change(members, index)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in (members | {"domain.json": json.dumps(index)}).items():
            new.writestr(name, data)
    return out.getvalue()


@pytest.fixture(scope="module")
def archive(on_sqlite):
    on_sqlite.fit(name := unique(), **shots(range(5)))
    return export(on_sqlite, name)


def test_a_domain_moves_to_another_service_with_the_same_scores(on_sqlite, on_postgres):
    staging, production, name, source, person = on_sqlite, on_postgres, unique(), unique(), unique()
    staging.fit(source, **shots(range(210, 216), subjects={"p210.mp4": person}))
    form = shots(range(8), subjects={"p0.mp4": "zoë"})
    form["videos"] |= {"p7.mp4": b"text", "spare.mp4": clip(9)}
    staging.fit(name, **form, sources=source)
    reads = len(production.reads)
    for each in (source, name):
        assert send(production, export(staging, each)).status_code == 201
    assert len(production.reads) == reads
    for path in ("versions/1", "suggestions"):
        old, new = (s.get(f"/v1/domains/{name}/{path}") for s in (staging, production))
        if "videos" in old:  # the file that was set aside is not kept, so it can't travel
            old |= {"clips": 8, "labelled": 7}
            old["videos"] = [x for x in old["videos"] if not x["set_aside"]]
        assert old | {"created_at": 0} == new | {"created_at": 0}

    def scores(server):
        return server.predict(clip(300), domain=name)["traits"]

    assert (first := scores(production)) == scores(staging)
    staging.fit(name, labels=shots(range(8), -SHIFT)["labels"], add=True)
    assert code_of(send(production, export(staging, name))) == (409, "domain_exists")
    assert send(production, export(staging, name), replace="true").json()["active_version"] == 2
    assert scores(production) == scores(staging) != first
    production.activate(name, 1)
    assert scores(production) == first

    production.delete(f"/v1/subjects/{person}")  # the imported heads learnt from them
    assert {v["reason"] for v in production.settled(name)["versions"]} == {"subject_erased"}


def test_the_adapt_command_and_the_service_give_the_same_scores(
    on_sqlite, cheap_model, tmp_path, monkeypatch
):
    videos = shots(range(14))["videos"] | {"letter.mp4": b"A letter."}
    rows = [
        f"p{n}.mp4,{rater},{4 + (n + bias) % 3},{4 + round(PEOPLE.embeddings[n, 0])},"
        f"person{n // 2},{'test' * (n >= 12)}"
        for n in range(14)
        for bias, rater in enumerate(("ann", "ben"))
    ]
    labels = "\n".join(["video,rater,openness,warm,subject,split", *rows])
    calm = sorted(range(10), key=lambda n: PEOPLE.embeddings[n, 1])
    choices = (f"p{a}.mp4,p{b}.mp4,calm,p{b}.mp4" for a, b in combinations(calm, 2))
    pairs = "\n".join(["left,right,trait,winner", *choices])
    for filename, data in (videos | {"a.csv": labels.encode(), "b.csv": pairs.encode()}).items():
        (tmp_path / filename).write_bytes(data)
    monkeypatch.setattr(fitting, "load_pipeline", CheapScorer)
    monkeypatch.chdir(tmp_path)
    command = "adapt . --labels a.csv --labels b.csv --traits warm,calm --scale 1-7 --out out.zip"
    result = CliRunner().invoke(app, [*command.split(), "--model", str(cheap_model)])
    assert result.exit_code == 0, result.output

    server, imported, fitted = on_sqlite, unique(), unique()
    assert send(server, (tmp_path / "out.zip").read_bytes(), name=imported).status_code == 201
    form = {"labels": labels.encode(), "comparisons": pairs, "traits": "warm,calm", "scale": "1-7"}
    server.fit(fitted, videos=videos, **form)
    one, other = (server.predict(clip(300), domain=name)["traits"] for name in (imported, fitted))
    assert one == other
    assert list(one)[5:] == ["warm", "calm"]


def test_an_archive_from_another_model_is_fitted_again(on_sqlite, archive):
    def rename(_, index):
        for part in (index, index["head"], *(each["features"] for each in index["clips"])):
            part["model_id"] = "another"

    name = unique()
    assert send(on_sqlite, repacked(archive, rename), name=name).is_success
    [version] = on_sqlite.settled(name)["versions"]
    assert (version["model_id"], version["active"]) == ("first", True)
    assert "another" in version["report"]["notes"][-1]


CHANGES = {
    "climbs out": lambda members, _: members.update({"../../out": b"x"}),
    "absolute": lambda members, _: members.update({"/out": b"x"}),
    "lacks a video": lambda members, _: members.pop("videos/4"),
    "another video": lambda members, _: members.update({"videos/4": clip(99)}),
    "newer format": lambda _, index: index.update(format=3),
    "bad name": lambda _, index: index.update(name="../x"),
    "bad label": lambda _, index: index["ratings"][0].update(value=7),
    "bad subject": lambda _, index: index["clips"][0].update(subject=".."),
    "namesakes": lambda _, index: index["clips"][0].update(filename="p1.mp4"),
    "short head": lambda _, index: index["head"]["weights"].pop(),
    "no number": lambda _, index: index["head"].update(interval_scale=[float("nan")] * 5),
    "no report": lambda _, index: index.update(report={}),
    "no features": lambda _, index: index["clips"][0].update(features={"format": 1}),
}


@pytest.mark.parametrize("fault", [*CHANGES, "no zip", "cut short", "flipped bit"])
def test_a_bad_archive_is_refused_with_nothing_stored(on_sqlite, archive, fault):
    damaged = {
        "no zip": b"A letter.",
        "cut short": archive[:-40],
        "flipped bit": archive.replace(clip(4), clip(5)),
    }.get(fault) or repacked(archive, CHANGES[fault])
    before, name = on_sqlite.stored, unique()
    assert code_of(send(on_sqlite, damaged, name=name)) == (422, "invalid_archive")
    assert on_sqlite.http.get(f"/v1/domains/{name}").status_code == 404
    assert on_sqlite.stored <= before
    assert not [path for path in on_sqlite.data.glob("spool/*/*") if path.is_dir()]


def test_an_archive_that_unpacks_to_too_much_is_refused(on_sqlite, archive):
    many = repacked(archive, lambda members, _: members.update({str(n): b"" for n in range(1001)}))
    bomb = repacked(archive, lambda members, _: members.update({"videos/0": bytes(130_000_000)}))
    for large in (many, bomb):
        assert code_of(send(on_sqlite, large, name=unique())) == (413, "archive_too_large")


def test_an_archive_from_before_an_erasure_does_not_bring_the_person_back(on_sqlite):
    server, name, copy, person = on_sqlite, unique(), unique(), unique()
    server.fit(name, **shots(range(220, 225), subjects={"p220.mp4": person}))
    saved = export(server, name)
    server.http.delete(f"/v1/subjects/{person}").raise_for_status()

    def unnamed(members, index):
        for each in index["clips"]:
            each["subject"] = None

    for old in saved, repacked(saved, unnamed):
        reply = server.http.post("/v1/domains:import", files={"archive": old}, data={"name": copy})
        assert code_of(reply) == (410, "subject_erased")
    assert server.http.get(f"/v1/domains/{copy}").status_code == 404
    assert send(server, saved, name=copy).status_code == 201
