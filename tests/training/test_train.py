"""Training and evaluation on made-up features with a planted signal, in place of the encoders."""

import csv
import io
import json
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

from thinslice.adaptation import adapt
from thinslice.adaptation.archive import ArchivedClip, Index, pack
from thinslice.core.bundle import Bundle
from thinslice.core.clips import Clip, Features
from thinslice.core.errors import InputError
from thinslice.core.features import EncodedClip, Series
from thinslice.core.fitted import FITTED
from thinslice.core.head import Head
from thinslice.core.intervals import half_widths
from thinslice.core.ratings import Rating
from thinslice.core.recipes import Recipe
from thinslice.core.traits import TRAITS
from thinslice.pipeline import load_model
from thinslice.runtime.choice import Runtime
from thinslice.training import metrics
from thinslice.training import train as training
from thinslice.training.cache import Cache
from thinslice.training.corpus import read_corpus
from thinslice.training.domain import Domain
from thinslice.training.encoding import Encoding
from thinslice.training.evaluate import evaluate
from thinslice_app.cli.results import print_results, print_verdicts

PEOPLE = 200
RECIPE = Recipe.model_validate(
    {
        "name": "planted",
        "frames": 3,
        "streams": {name: {"modality": name, "encoder": "none"} for name in ("face", "voice")},
    }
)
RANDOM = np.random.default_rng(0)
FEMALE = np.arange(PEOPLE) % 2 == 0
LOOKS = RANDOM.normal(size=(PEOPLE, 8))
LOOKS[:, 0] += 3 * (FEMALE - 0.5)
LABELS = 0.5 + 0.08 * LOOKS[:, :5] + RANDOM.normal(0, 0.04, (PEOPLE, 5))
LABELS[:, 4] = RANDOM.normal(0.5, 0.1, PEOPLE)  # nothing can be learned of neuroticism
LABELS[:50, 1] += 0.1  # the raters at one site are generous
LABELS = LABELS.clip(0, 1).round(3)


def planted(person):
    parts = np.split(LOOKS[person].astype(np.float32), [6])
    streams = {
        name: Series.of([7], [part]) for name, part in zip(RECIPE.streams, parts, strict=True)
    }
    return EncodedClip(15.0, (), streams)


class NoEncoders:
    def signature(self):
        return {}


@pytest.fixture(scope="module", autouse=True)
def no_encoders():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoding, "features", lambda _, row: planted(int(row.content.read_text())))
        patch.setattr(Encoding, "extractor", NoEncoders())
        patch.setattr(training, "train_lips", lambda *_: None)
        patch.setattr(metrics, "RESAMPLES", 100)
        yield


def folder_of(home, header, lines, name="{}.mp4"):
    (folder := home / "clips").mkdir()
    for person in range(PEOPLE):
        (folder / name.format(person)).write_text(str(person))
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *lines])
    return folder


def rated(home, name="{}.mp4"):
    lines = [
        [name.format(n), *LABELS[n], "Female" if FEMALE[n] else "male", "a|b" if n < 50 else "[/c]"]
        for n in range(PEOPLE)
    ]
    return read_corpus(folder_of(home, ["video", *TRAITS, "Perceived gender", "site"], lines, name))


def trained(corpus, home):
    training.train(corpus, RECIPE, home / "model", Runtime.choose("cpu"), Cache.open(home))
    return Bundle.open(home / "model")


def evaluated(corpus, split, bundle, by=(), domain=None):
    cache = Cache.open(bundle.folder.parent)
    return evaluate(corpus, split, bundle, Runtime.choose("cpu"), cache, by=by, domain=domain)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    corpus = rated(home := tmp_path_factory.mktemp("own"))
    return corpus, trained(corpus, home)


def test_clips_that_were_fitted_on_are_left_out_under_any_name(own, tmp_path):
    corpus, bundle = own
    results = evaluated(rated(tmp_path, "renamed-{}.mp4"), "all", bundle)
    assert (results["clips"], results["fitted_clips_left_out"]) == (30, 170)
    assert results["accuracy"] == pytest.approx(evaluated(corpus, "test", bundle)["accuracy"])
    with pytest.raises(InputError, match="fitted on every person"):
        evaluated(corpus, "validation", bundle)


def test_a_model_with_no_digests_knows_its_own_corpus(own, tmp_path):
    corpus, bundle = own
    for path in bundle.folder.iterdir():
        if path.name != FITTED:
            (tmp_path / path.name).symlink_to(path)
    assert evaluated(corpus, "all", Bundle.open(tmp_path))["clips"] == 30


def test_each_trait_gets_a_verdict(own, capsys):
    print_verdicts(own[1])
    printed = capsys.readouterr().out
    assert "openness: learned from 170 people" in printed and "With 130 more" in printed
    assert "neuroticism: no better than the constant" in printed and "Label 130 more" in printed
    assert "Serve it" not in printed


def test_errors_are_given_by_the_tables_own_columns(own, capsys):
    corpus, bundle = own
    assert set(evaluated(corpus, "test", bundle)["groups"]) == {"female", "male", "a|b", "[/c]"}
    results = evaluated(corpus, "test", bundle, ["Site"])
    generous, others = (results["groups"][name] for name in ("a|b", "[/c]"))
    assert len(results["groups"]) == 2 and generous["column"] == "site"
    errors = [each["signed_errors"]["conscientiousness"][0] for each in (generous, others)]
    assert errors[0] < errors[1] - 0.05
    print_results(results)
    printed = capsys.readouterr().out
    assert "[/c]" in printed and f"thinslice {version('thinslice')}, torch-" in printed
    assert (bundle.manifest.release, bundle.manifest.runtime) == (
        results["release"],
        results["runtime"],
    )
    assert "| a\\|b |" in (bundle.folder / "README.md").read_text()
    with pytest.raises(InputError, match="perceived_gender, site"):
        evaluated(corpus, "test", bundle, ["country"])


def test_a_domain_is_measured_on_the_people_whom_it_was_not_fitted_on(own, tmp_path):
    corpus, bundle = own
    rows = [replace(row, labels=row.labels - 0.2) for row in corpus.rows if row.split == "test"]
    output = load_model(bundle).predict([planted(int(row.content.read_text())) for row in rows])
    clips = [
        Clip(row.clip, Features(bundle.id, scores[0], bundle.half_widths, 1, embedding))
        for row, scores, embedding in zip(rows, output.scores, output.embeddings, strict=True)
    ]
    ratings = [
        Rating(row.clip, trait, max(0, value))
        for row in rows[:10]
        for trait, value in zip(TRAITS, row.labels, strict=True)
    ]
    fit = adapt(bundle, clips, ratings=ratings)
    stored = {"model_id": bundle.id, "head": fit.head.to_json(), "report": fit.report.to_json()}
    listed = [
        ArchivedClip(filename=row.clip, sha256=row.digest, features=clip.features.to_json())
        for row, clip in zip(rows, clips, strict=True)
    ]
    index = Index(name="strict", clips=listed, ratings=ratings, **stored)
    videos = (io.BytesIO(row.content.read_bytes()) for row in rows)
    (tmp_path / "strict.zip").write_bytes(b"".join(pack(index, videos)))
    strict, domain = replace(corpus, rows=rows), Domain.read(tmp_path / "strict.zip", bundle)
    results = evaluated(strict, "all", bundle, domain=domain)
    assert (results["clips"], results["fitted_clips_left_out"]) == (20, 10)
    assert results["accuracy"] > evaluated(strict, "all", bundle)["accuracy"] + 0.1


def test_the_card_says_what_each_output_reveals(own):
    card = own[1].card
    [found] = card["evaluation"]["leakage"].values()
    assert card["vector"] == "neutral" and found["vector"] < 0.6
    assert min(found["labels"], found["scores"], found["embedding"]) > 0.9


def test_a_trait_of_ones_own_is_learned_from_comparisons_alone(tmp_path):
    pairs = [RANDOM.choice(PEOPLE, 2, replace=False) for _ in range(1200)]
    lines = [
        [f"{a}.mp4", f"{b}.mp4", "calm", f"{a if LOOKS[a, 3] > LOOKS[b, 3] else b}.mp4"]
        for a, b in pairs
    ]
    folder = folder_of(tmp_path, ["left", "right", "trait", "winner"], lines)
    corpus = read_corpus(folder, traits=["calm"])
    bundle = trained(corpus, tmp_path)
    verdicts = {name: row["verdict"] for name, row in bundle.card["evaluation"]["traits"].items()}
    assert verdicts == dict.fromkeys(TRAITS, "unlabelled") | {"calm": "learned"}
    assert bundle.card["vector"] == "unaudited"
    results = evaluated(corpus, "test", bundle)
    assert results["traits"]["calm"]["pearson"] > 0.8 and json.dumps(results, allow_nan=False)

    model, head = load_model(bundle), Head.base(bundle)

    def served(clip):
        output = model.predict([clip])
        widths = half_widths(bundle.manifest.calibration.half_widths, output.used[0])
        reading = Features(bundle.id, output.scores[0, 0], widths, 1, output.embeddings[0])
        assert head.apply(reading)["calm"].score == pytest.approx(output.all_scores[0, 0, -1])
        return head.apply(reading)

    clip = planted(0)
    whole, unseen = (
        served(clip),
        served(EncodedClip(15.0, (), clip.streams | {"face": Series.of([], [])})),
    )
    assert (whole["openness"].low, whole["openness"].score, whole["openness"].high) == (0, 0.5, 1)
    assert unseen["calm"].high - unseen["calm"].low > 1.5 * (whole["calm"].high - whole["calm"].low)
