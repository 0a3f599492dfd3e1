"""A made-up corpus with the real one's proportions, and a model folder that summarises it."""

import os

import numpy as np

from thinslice.adaptation import Clip, Features, Sources
from thinslice.core.bundle import MANIFEST, Bundle
from thinslice.core.manifest import Calibration
from thinslice.core.ratings import Rating
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS

WIDTH = int(os.environ.get("WORLD_WIDTH", 24))  # of an embedding
THEMES = ("makeup", "football", "cooking", "gaming", "travel", "music")
NOISE, SHARED = 0.11, 0.6
HALF_WIDTH = 1.645 * NOISE
DIRECTION = np.array([1, 1, 1, 1, -1])  # one overall impression moves all five traits
SPREAD = 1 / np.sqrt(np.arange(1, WIDTH + 1))
MAPPING = np.random.default_rng(0).normal(size=(WIDTH, 5))
MAPPING *= 0.09 / np.linalg.norm(SPREAD[:, None] * MAPPING, axis=0)


def make_rows(people, clips_each=1, seed=0, centre=0.0):
    random = np.random.default_rng(seed)
    owner = np.repeat(np.arange(people), clips_each)
    count = len(owner)

    def nested(width, shared):
        own = random.normal(size=(count, width))
        return shared**0.5 * random.normal(size=(people, width))[owner] + (1 - shared) ** 0.5 * own

    embeddings = nested(WIDTH, 0.8) * SPREAD
    embeddings[:, 0] += centre
    scores = np.clip(0.5 + embeddings @ MAPPING, 0, 1)
    errors = NOISE * (0.6**0.5 * nested(1, SHARED) * DIRECTION + 0.4**0.5 * nested(5, SHARED))
    theme = owner % len(THEMES)
    return Scored(
        clips=np.array([f"clip{seed}-{i}.mp4" for i in range(count)]),
        sources=np.array([f"person{seed}-{i}" for i in owner]),
        splits=np.full(count, "train"),
        genders=np.full(count, ""),
        transcripts=np.array(
            [
                f"the {THEMES[t]} today with secret{'abcdefghij'[p % 10] * (1 + p // 10)}"
                for t, p in zip(theme, owner, strict=True)
            ]
        ),
        topics=np.eye(len(THEMES))[theme] + 0.05 * random.normal(size=(people, len(THEMES)))[owner],
        labels=np.clip(scores + errors, 0, 1),
        scores=scores,
        half_widths=np.full((count, 5), HALF_WIDTH),
        embeddings=embeddings,
        used=np.ones((count, 4), dtype=bool),
    )


def make_bundle(folder, rows, model_id="made-up", label_set="made-up"):
    calibration = Calibration(
        quantiles=np.percentile(rows.scores, np.arange(101), axis=0).tolist(),
        half_widths={"face+scene+voice+words": [HALF_WIDTH] * 5},
        shared_error=[SHARED] * 5,
        mean_labels=rows.labels.mean(0).tolist(),
        score_covariance=np.cov(rows.scores.T).tolist(),
    )
    changes = {"id": model_id, "label_set": label_set, "terms": "Tests only."}
    manifest = Bundle.open().manifest.model_copy(update={**changes, "calibration": calibration})
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    Sources.fit(rows).save(folder)
    return Bundle.open(folder)


def features(rows, index, widening=1.0, model_id="made-up"):
    half_widths = rows.half_widths[index] * widening
    return Features(model_id, rows.scores[index], half_widths, widening, rows.embeddings[index])


def as_clips(rows, labels=None, widening=1.0, **more):
    return [
        Clip(
            str(rows.clips[i]),
            features(rows, i, widening),
            None if labels is None else np.clip(labels[i], 0, 1),
            str(rows.sources[i]),
            **more,
        )
        for i in range(len(rows))
    ]


def as_ratings(rows, labels, traits=TRAITS, raters=1, noise=0.0, seed=0):
    """`labels` is clips x traits. Each rater gives them with this much noise."""
    given = np.random.default_rng(seed).normal(labels, noise, (raters, *labels.shape))
    return [
        Rating(str(rows.clips[clip]), traits[trait], float(np.clip(value, 0, 1)), f"rater{rater}")
        for (rater, clip, trait), value in np.ndenumerate(given)
    ]


def with_embedding_weights(seed):
    """Raters who also go by something that the base model doesn't: a function of rows."""
    weights = np.random.default_rng(seed).normal(size=(WIDTH, 5))
    weights *= 0.08 / np.linalg.norm(SPREAD[:, None] * weights, axis=0)
    return lambda rows: rows.labels + rows.embeddings @ weights


def predict(head, rows):
    """Scores and half-widths."""
    return np.array([head.estimate(features(rows, i)) for i in range(len(rows))]).swapaxes(0, 1)


def error(head, rows, labels):
    return np.abs(predict(head, rows)[0] - np.clip(labels, 0, 1)).mean()
