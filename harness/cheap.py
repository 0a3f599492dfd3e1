"""The real service around a scorer that costs nothing, for tests of the queue and the records.

Its "videos" are small JSON files from `clip`. Run it as `python -m harness.cheap serve`.
"""

import json
import os
import signal
import sys
import time
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from harness import world
from thinslice.core.bundle import CARD, Bundle
from thinslice.core.errors import DecoderKilled, InputError, Notice, Stopped
from thinslice.core.reading import (
    AlignedWord,
    FaceSighting,
    Measures,
    OtherTurn,
    Reading,
    Segment,
    Speaker,
    Turn,
)
from thinslice.core.traits import MODALITIES
from thinslice_app.models.scorer import load_prober

PEOPLE = world.make_rows(400, seed=7)
BOX = (0.25, 0.25, 0.5, 0.75)
TRAILER = b"free script:"


def clip(person=0, **script):
    """A video of one made-up person. The script may hold:

    says: the one word spoken. widening: how thin the clip is. seconds: how long reading takes.
    warns: a warning's code. faces: how many living faces it shows. language: its code.
    windows: how many segments it has, each with the scores of the next person.
    turns, other_turns: the fields of each. sightings: each time at which the face is seen.
    length: how long the video is. gate: a path that reading waits for. fault: `raise`,
    `refuse`, `die` to take the model's process down, `decoder` to kill its decoder, or `hang` to
    ignore any stop. A fault happens only while the path `during` exists, if one is named.
    """
    return json.dumps({"person": person, **script}).encode()


def playable(video, person=0, **script):
    """A real MP4 file that a browser can play, with a script in a box that players skip."""
    box = TRAILER + clip(person, **script)
    return video + (len(box) + 4).to_bytes(4, "big") + box


def make_model(folder, model_id, label_set="made-up"):
    folder.mkdir()
    world.make_bundle(folder, world.make_rows(600), model_id, label_set)
    (folder / CARD).write_text(json.dumps({"name": model_id}))
    return folder


def script_of(path):
    try:
        script = json.loads(path.read_bytes().rpartition(TRAILER)[2])
        return script if "person" in script else None
    except (ValueError, TypeError):
        return None


class CheapProber:
    """Real videos go to the real one."""

    def __init__(self, settings):
        self._real = cache(partial(load_prober, settings))

    def check(self, path, pause=lambda: None):
        if path.read_bytes()[4:8] == b"ftyp":
            return self._real().check(path, pause)
        return (script_of(path) or {}).get("length", 15.0)


class CheapScorer:
    """While the path in CHEAP_BROKEN exists, it fails on everything with the fault named there."""

    device, runtime = "cpu", "cheap"

    def __init__(self, settings):
        self.bundle = Bundle.open(settings.model)
        self.concurrency = int(os.environ.get("CHEAP_CONCURRENCY", 2))
        self.processes = int(os.environ.get("CHEAP_PROCESSES", 1))
        wait_for(os.environ.get("CHEAP_LOAD_GATE"))

    def read(self, path, stop=None, limits=None):
        if (broken := Path(os.environ.get("CHEAP_BROKEN", ""))).is_file():
            fail(broken.read_text(), "The device is lost.")
        if (script := script_of(path)) is None:
            raise InputError("not_a_video", "The file is not a video.")
        if limits and script.get("length", 0) > limits.max_seconds:
            raise InputError("too_long", "The video is too long.")
        person, word = script["person"], script.get("says", "hello")
        if reads := os.environ.get("CHEAP_READS"):
            with Path(reads).open("a") as file:
                file.write(f"{os.getpid()} {person}\n")
        wait_for(script.get("gate"), stop)
        time.sleep(script.get("seconds", 0))
        if Path(script.get("during", "")).exists():
            fail(script.get("fault"), word)
        widening, faces = script.get("widening", 1.0), script.get("faces", 1)
        edges = np.linspace(0, 15, script.get("windows", 1) + 1).tolist()

        def scored(offset):
            row = (person + offset) % len(PEOPLE)
            return {
                "scores": PEOPLE.scores[row],
                "half_widths": PEOPLE.half_widths[row] * widening,
                "embedding": PEOPLE.embeddings[row],
                "used": dict.fromkeys(MODALITIES, True),
            }

        return Reading(
            model_id=self.bundle.id,
            **scored(0),
            widening=widening,
            contributions={name: np.full(5, 0.01) for name in MODALITIES},
            duration=15.0,
            words=(AlignedWord(word, 1.0, 1.5, BOX),),
            faces=tuple(FaceSighting(time, BOX) for time in script.get("sightings", [1.0])),
            seconds={"decode": 0.001},
            warnings=(Notice(script["warns"], "Made up."),) if "warns" in script else (),
            language=script.get("language", "en"),
            speaker=Speaker(
                "only_face" if faces == 1 else "lips_match",
                faces,
                faces,
                turns=tuple(Turn(*each) for each in script.get("turns", ())),
                other_turns=tuple(OtherTurn(*each) for each in script.get("other_turns", ())),
            ),
            segments=tuple(Segment(*span, **scored(n)) for n, span in enumerate(pairwise(edges))),
            measures=tuple(
                Measures(*span, {"pitch_hz": 100.0 + 20 * n})
                for n, span in enumerate(pairwise(edges))
            ),
        )

    def close(self):
        pass


def fail(fault, message):
    if fault == "raise":
        raise ValueError(message)
    if fault == "refuse":
        raise InputError("undecodable", "The video can't be decoded.")
    if fault == "decoder":
        raise DecoderKilled("decoder_failed", "The decoder died on this file.")
    if fault == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "hang":
        time.sleep(1e6)


def wait_for(gate, stop=None):
    while gate and not Path(gate).exists():
        if stop and stop.is_set():
            raise Stopped
        time.sleep(0.02)


if __name__ == "__main__":
    from harness import cheap  # the model's process can't import anything from `__main__`
    from thinslice_app.cli.options import read_settings
    from thinslice_app.launch import launch

    api = sys.argv[1] == "serve"
    launch(read_settings(), api=api, load=cheap.CheapScorer, probe=cheap.CheapProber)
