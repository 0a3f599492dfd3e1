"""examples/recommender, run by the commands in its README."""

import re
import runpy
import shlex
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from harness.cheap import clip, make_model
from harness.server import ROOT, SHIFT, Server, environment, shots

from thinslice.core.traits import TRAITS

EXAMPLE = ROOT / "examples" / "recommender"
RANKING = runpy.run_path(EXAMPLE / "ranking.py")
Mirror = runpy.run_path(EXAMPLE / "mirror.py")["Mirror"]
ITEMS = RANKING["read_items"](EXAMPLE / "items.json")
COMMANDS = re.findall(r"^python recommend.py (.*)", (EXAMPLE / "README.md").read_text(), re.M)


def best(vector):
    return [item.title for item in RANKING["rerank"](ITEMS, vector)[:3]]


def test_the_copy_follows_a_domain_change_and_an_erasure(tmp_path):
    upload, by_domain, erase = COMMANDS
    videos = {"anna": clip(20, warns="still_picture"), "bø b": clip(21), "carl": b"A letter."}
    for name, video in (videos | {"dora": clip(22), "emil": clip(23)}).items():
        (tmp_path / "clips" / name).mkdir(parents=True)
        (tmp_path / "clips" / name / "a.mp4").write_bytes(video)
    model, copy = make_model(tmp_path / "model", "first"), tmp_path / "profiles.sqlite"

    def recommend(arguments, **domain):
        """What it printed, and its copy, which must equal the service's own profiles."""
        command = [sys.executable, EXAMPLE / "recommend.py", *shlex.split(arguments)]
        env = environment(api_keys="a-key")
        done = subprocess.run(
            [*command, "--url", service.url], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        with closing(Mirror(copy, None)) as mirror:
            kept = {subject: [*vector.values()] for subject, vector in mirror.vectors().items()}
        served = service.get("/v1/subjects", **domain)["items"]
        assert kept == {each["id"]: pytest.approx(each["vector"], abs=1e-5) for each in served}
        return done, kept

    with Server(tmp_path / "service", model=model, api_keys="a-key") as service:
        service.start()
        done, base = recommend(upload)
        nearest = sorted(
            base, key=lambda name: np.linalg.norm(np.subtract(base[name], base["anna"]))
        )
        lines = re.sub(r"  \d\. ", "", done.stdout).splitlines()
        assert lines[:5] == [
            "anna",
            *best(dict(zip(TRAITS, base["anna"], strict=True))),
            f"  Most like: {nearest[1]}, {nearest[2]}",
        ]
        assert lines[10:14] == ["carl (no profile)", *best({})]
        assert re.fullmatch(r"Skipped clips.carl.a\.mp4: .+\n", done.stderr)

        service.fit("reviews", **shots(range(8)))
        _, first = recommend(by_domain, domain="reviews")
        service.fit("reviews", add=True, **shots(range(8, 20), shift=SHIFT / 4))
        _, second = recommend(by_domain, domain="reviews")
        assert second["anna"] != first["anna"]

        stored = np.float32(second["anna"]).tobytes()
        assert stored in copy.read_bytes()
        _, left = recommend(f"{erase} {by_domain}", domain="reviews")
        assert set(left) == {"bø b", "dora", "emil"}
        assert not any(trace in copy.read_bytes() for trace in (b"anna", stored))


def test_a_vector_moves_items_by_its_length():
    assert best({"extraversion": 1.5})[0] == "Party games for twelve"
    assert best({"extraversion": -1.5})[0] == "Long reads for a quiet evening"
    assert best({"extraversion": 0.1})[0] == best({})[0]


def test_vectors_of_different_models_are_never_compared(tmp_path):
    def subject(name, model, place):
        head = SimpleNamespace(id=model, domain=None, version=None)
        return SimpleNamespace(id=name, uid=name, model=head, vector=[place] * 5)

    with closing(Mirror(tmp_path / "copy", None)) as mirror:
        mirror._save([subject("a", "new", 0), subject("b", "old", 0), subject("c", "new", 1)])
        assert mirror.neighbours("a", 2) == ["c"]
