"""Random edits, cancels, activations, erasures, kills and a new model, against the docs' rules.

A job of another domain holds the one thread for fits while the requests of a round pile up.
"""

import json
import random
import time
from dataclasses import dataclass, field
from itertools import count

import pytest
from harness.cheap import PEOPLE, clip, make_model
from harness.server import shots, unique, until

NAME = "d"
PATH = f"/v1/domains/{NAME}"
PERMANENT = {f"p{n}.mp4" for n in range(3)}  # so that every fit has enough clips


@dataclass
class Waiting:
    job_id: str
    activate: bool
    start: dict | None  # the version that it named as its base
    added: dict
    removed: set
    labels: dict

    def applied_to(self, active):
        clips = self.added | (active if self.start is None else self.start)
        return {n: self.labels.get(n, x) for n, x in clips.items() if n not in self.removed}


@dataclass
class Rules:
    """A version is a dictionary of each clip's openness."""

    versions: dict
    active: dict
    newest: dict
    waiting: list = field(default_factory=list)

    def tip(self):
        tip = self.active
        for edit in self.waiting:
            tip = edit.applied_to(tip) if edit.activate else tip
        return tip

    def erase(self, name):
        self.versions = {n: clips for n, clips in self.versions.items() if name not in clips}
        parts = [part for edit in self.waiting for part in (edit.start or {}, edit.added)]
        for clips in (self.active, self.newest, *parts):
            clips.pop(name, None)


def content(reply):
    return {v["filename"]: v["labels"] and v["labels"]["openness"] for v in reply["videos"]}


class Run:
    def __init__(self, server, seed):
        self.server, self.draw, self.people = server, random.Random(seed), count(3)
        first = content(server.fit(NAME, **shots(range(3), shift=0)))
        self.rules = Rules({1: first}, dict(first), dict(first))
        self.subjects, self.erased = {}, []

    def edit(self):
        draw, rules, fields = self.draw, self.rules, {}
        start = None
        if rules.versions and draw.random() < 0.2:
            fields["base_version"] = str(number := draw.choice(sorted(rules.versions)))
            start = dict(rules.versions[number])
        base = rules.tip() if start is None else start
        added, spare = {}, sorted(base.keys() - PERMANENT)
        if draw.random() < 0.6:
            name = f"p{(person := next(self.people))}.mp4"
            added[name], self.subjects[name] = None, unique()
            fields |= {"videos": {name: clip(person)}}
            fields |= {"subjects": json.dumps({name: self.subjects[name]})}
        removed = set(draw.sample(spare, bool(spare) and draw.random() < 0.25))
        labels = {
            name: round(PEOPLE.scores[int(name[1:-4]), 0] + draw.choice([-0.02, 0, 0.02]), 3)
            for name in draw.sample(sorted({*base, *added} - removed), 2)
        }
        ratings = [{"clip": name, "trait": "openness", "value": x} for name, x in labels.items()]
        fields |= {"ratings": json.dumps(ratings)} | ({"remove": min(removed)} if removed else {})
        activate = draw.random() < 0.75
        job_id = self.server.start_fit(NAME, add=True, activate=str(activate), **fields)
        rules.waiting.append(Waiting(job_id, activate, start, added, removed, labels))

    def cancel(self):
        if waiting := self.rules.waiting:
            job_id = waiting.pop(self.draw.randrange(len(waiting))).job_id
            self.server.http.post(f"/v1/jobs/{job_id}/cancel").raise_for_status()

    def activate(self):
        if usable := [x["version"] for x in self.server.get(PATH)["versions"] if x["usable"]]:
            self.server.activate(NAME, number := self.draw.choice(usable)).raise_for_status()
            self.rules.active = dict(self.rules.versions[number])

    def erase(self):
        if names := sorted({*self.rules.tip(), *self.rules.newest} - PERMANENT):
            name = self.draw.choice(names)
            self.server.http.delete(f"/v1/subjects/{self.subjects[name]}").raise_for_status()
            self.rules.erase(name)
            self.erased += [self.subjects[name], clip(int(name[1:-4])).decode()]

    def step(self):
        actions = (self.edit, self.cancel, self.activate, self.erase)
        self.draw.choices(actions, (6, 1.5, 1.5, 1))[0]()
        domain = self.server.get(PATH)
        assert content(domain) == self.rules.tip()
        assert [each["version"] for each in domain["versions"]] == sorted(self.rules.versions)

    def settle(self, model_id):
        server, rules = self.server, self.rules
        jobs = [server.ended(edit.job_id) for edit in rules.waiting]

        def is_at_rest():
            models = server.get("/v1/models")["items"]
            busy = server.http.get("/metrics").text
            counts = [x for x in busy.splitlines() if 'kind="domain"' in x and "status" in x]
            idle = all(x.endswith(" 0.0") for x in counts if "queued" in x or "running" in x)
            return idle and [x["id"] for x in models if x["state"] == "active"] == [model_id]

        until(is_at_rest)
        domain = server.get(PATH)
        listed = {each["version"]: each for each in domain["versions"]}
        versions = {number: content(server.get(f"{PATH}/versions/{number}")) for number in listed}
        assert {number: versions[number] for number in rules.versions} == rules.versions

        known, wanted = set(rules.versions), [rules.active, rules.newest]
        for edit, job in zip(rules.waiting, jobs, strict=True):
            expected, number = edit.applied_to(rules.active), job["version"]
            assert (job["status"], versions.get(number)) == ("succeeded", expected)
            if listed[number]["reason"] == "requested" and number not in known:
                assert number > max(known, default=0)
                known.add(number)
                rules.newest = dict(expected)
            rules.active = expected if edit.activate else rules.active
            wanted.append(expected)
        for number in versions.keys() - known:  # the service made these by itself
            assert listed[number]["reason"] != "requested"
            assert versions[number] in wanted

        assert (domain["state"], content(domain)) == ("ready", rules.active)
        assert versions[domain["active_version"]] == rules.active
        assert versions[domain["newest_version"]] == rules.newest
        used = server.predict(clip(300), domain=NAME)["model"]
        assert (used["id"], used["version"]) == (model_id, domain["active_version"])
        rules.versions, rules.waiting = versions, []


@pytest.mark.parametrize(
    ("database", "seed"),
    [
        ("sqlite", 0),
        ("postgres", 1),
        pytest.param("sqlite", 2, marks=pytest.mark.long),
        pytest.param("postgres", 3, marks=pytest.mark.long),
    ],
)
def test_a_domain_keeps_its_rules_whatever_comes_between(
    request, new_server, tmp_path, gate, database, seed
):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    server, model_id = new_server(database_url=url).start(), "first"
    run = Run(server, seed)
    for event in ("", "kill", "", "new model", ""):
        blocker = server.start_fit(unique(), **shots(range(3), gate=str(gate)))
        until(lambda job_id=blocker: server.job(job_id)["status"] == "running")
        for _ in range(8):
            run.step()
        server.http.post(f"/v1/jobs/{blocker}/cancel").raise_for_status()
        if event:
            time.sleep(run.draw.random() / 2)
            server.kill()
            model_id = "second" if event == "new model" else model_id
            changes = (
                {"model": make_model(tmp_path / "m", model_id)} if event == "new model" else {}
            )
            server.start(**changes)
        run.settle(model_id)
    assert run.erased
    until(lambda: not any(map(server.holds, run.erased)))
