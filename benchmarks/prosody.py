"""The prosody measures: how they agree with `egemaps.csv`, how steady they are, what they add.

    python -m benchmarks.prosody CORPUS [--refit]

Agreement and steadiness use the videos that the table also has, and none of their labels.
`--refit` stores the map to the table's scale, which changes what a trained model is fed: raise
`PREPROCESSING` afterwards, and train the model again.
"""

import argparse
import csv
import io
import json
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import av
import numpy as np
from benchmarks.tables import publish, table
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from thinslice.core.features import Utterance, Word
from thinslice.core.limits import Limits
from thinslice.core.recipes import Stream
from thinslice.core.traits import Floats
from thinslice.encoders.prosody.encoder import Prosody
from thinslice.encoders.prosody.table import COLUMNS, SCALE_FILE, EgemapsScale, read_measures
from thinslice.media.sound import RATE, read_sound
from thinslice.training.corpus import read_corpus
from thinslice.training.rows import Row, Stills


def measure(samples: Floats) -> Floats:
    """Of the whole sound, as the table has it."""
    words = (Word("", 0, len(samples) / RATE),)
    encoder = Prosody(Stream(modality="voice", encoder="prosody"), None)
    return encoder.encode(Utterance(0, words[0].end, (), samples, voiced=words)).vectors[0]


def recode(samples: Floats, codec: str, rate: int, bits: int) -> Floats:
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as container:
        stream = container.add_stream(codec, rate, layout="mono", bit_rate=bits)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    resampler = av.AudioResampler("fltp", "mono", RATE)
    with av.open(file) as container:
        frames = [part for frame in container.decode() for part in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def with_music(samples: Floats) -> Floats:
    """Held chords, a plucked melody and a drum, 8 dB under the speech."""
    t = np.arange(len(samples)) / RATE
    root = 196 * 2 ** (np.array([0, 5, 7, 2])[(t // 2).astype(int) % 4] / 12)
    note = 2 * root * 2 ** (np.array([0, 4, 7, 12, 9])[(t // 0.3).astype(int) % 5] / 12)
    chord = sum(np.sin(2 * np.pi * ratio * root * t) for ratio in (1, 1.26, 1.5))
    melody = sum(np.sin(2 * np.pi * k * note * t) / k**2 for k in (1, 2, 3))
    drum = np.sin(2 * np.pi * 70 * t) + np.random.default_rng(0).normal(0, 0.2, len(t))
    music = chord + 3 * melody * np.exp(-6 * (t % 0.3)) + 5 * drum * np.exp(-20 * (t % 0.6))
    return (samples + music / music.std() * samples.std() * 10 ** (-8 / 20)).astype(np.float32)


CHANGES: dict[str, Callable[[Floats], Floats]] = {
    "18 dB quieter": lambda samples: np.round(samples * 4096) / 32768,
    "AAC, 40 kbit/s": partial(recode, codec="aac", rate=44100, bits=40000),
    "Opus, 24 kbit/s": partial(recode, codec="libopus", rate=48000, bits=24000),
    "AAC at 8 kHz": partial(recode, codec="aac", rate=8000, bits=32000),
    "Music": with_music,
}


def lines(x: Floats, y: Floats) -> Floats:
    """Each column's slope, and each column's intercept."""
    return np.array([np.polyfit(*pair, 1) for pair in zip(x.T, y.T, strict=True)]).T


def fit_scale(ours: Floats, theirs: Floats, everyone: Floats) -> EgemapsScale:
    return EgemapsScale(*lines(ours, theirs), everyone.mean(0), everyone.std(0))


def fit_model(features: Floats, labels: Floats) -> Pipeline:
    return make_pipeline(StandardScaler(), Ridge(100)).fit(features, labels)


def gains(rows: list[Row], voice: Floats, trained: Floats, served: Floats) -> tuple[float, float]:
    """What the columns add to the voice statistics in accuracy, and its standard error."""
    labels, sources = np.array([row.labels for row in rows]), [row.source for row in rows]
    gain = np.zeros(len(rows))
    for seen, unseen in GroupKFold(10).split(labels, groups=sources):
        without = fit_model(voice[seen], labels[seen]).predict(voice[unseen])
        model = fit_model(np.c_[voice, trained][seen], labels[seen])
        errors = np.abs([without, model.predict(np.c_[voice, served][unseen])] - labels[unseen])
        gain[unseen] = (errors[0] - errors[1]).mean(1)
    by_source = np.bincount(np.unique(sources, return_inverse=True)[1], gain - gain.mean())
    return gain.mean(), np.sqrt((by_source**2).sum()) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--refit", action="store_true")
    options = parser.parse_args()
    with (options.corpus / "egemaps.csv").open(encoding="utf-8-sig", newline="") as file:
        known = {line["clip"]: read_measures(line) for line in csv.DictReader(file)}
    listed = [row for row in read_corpus(options.corpus).rows if row.clip in known]
    videos = [row for row in listed if isinstance(row.content, Path)]
    rows = [
        row
        for row in listed
        if row.split != "test" and isinstance(row.content, Stills) and row.content.voice
    ]
    theirs, everyone = (np.array([known[row.clip] for row in part]) for part in (videos, rows))
    sounds = [read_sound(row.content, Limits()).samples for row in videos]
    start = time.process_time()
    ours = np.array([measure(samples) for samples in sounds])
    print(f"{1000 * (time.process_time() - start) / len(sounds):.0f} ms of one core a clip")
    if options.refit:
        stored = asdict(fit_scale(ours, theirs, everyone))
        rounded = {name: [float(f"{x:.4g}") for x in values] for name, values in stored.items()}
        SCALE_FILE.write_text(json.dumps(rounded, indent=2) + "\n", encoding="utf-8")
    scale = EgemapsScale.load()

    sources = np.array([row.source for row in videos])
    mapped = np.array(
        [
            fit_scale(ours[sources != source], theirs[sources != source], everyone).apply(own)
            for own, source in zip(ours, sources, strict=True)
        ]
    )
    theirs, everyone = scale.standardise(theirs), scale.standardise(everyone)
    agreement = [
        (f"`{name}`", f"{np.corrcoef(x, y)[0, 1]:.2f}", f"{np.abs(x - y).mean():.2f}")
        for name, x, y in zip(COLUMNS, mapped.T, theirs.T, strict=True)
    ]

    voice = np.array([row.content.voice for row in rows])
    model = fit_model(np.c_[voice, everyone], np.array([row.labels for row in rows]))
    weights = (model[-1].coef_ / model[0].scale_)[:, -len(COLUMNS) :]
    steadiness = []
    for name, change in CHANGES.items():
        changed = np.array([measure(change(samples)) for samples in sounds])
        moved = scale.apply(changed) - scale.apply(ours)
        columns = (f"{each:.2f}" for each in np.abs(moved).mean(0))
        steadiness.append((name, *columns, f"{np.abs(moved @ weights.T).mean():.4f}"))

    # The labelled rows have no sound, so each is given the disagreement of one of the videos.
    slope, intercept = lines(theirs, mapped)
    errors = np.random.default_rng(0).choice(mapped - slope * theirs - intercept, len(rows))
    served = {"The table's": everyone, "Ours, simulated": slope * everyone + intercept + errors}
    added = [
        (name, "{:+.4f} ± {:.4f}".format(*gains(rows, voice, everyone, values)))
        for name, values in served.items()
    ]
    tables = {
        "agreement": table(("Measure", "r", "Mean error"), agreement),
        "steadiness": table(("Change", *(f"`{name}`" for name in COLUMNS), "Score"), steadiness),
        "gain": table(("Values served", "Gain in accuracy"), added),
    }
    publish(tables, None)


if __name__ == "__main__":
    main()
