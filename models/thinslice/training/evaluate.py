"""Measuring a model on a corpus."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from thinslice.core.bundle import Bundle
from thinslice.core.clips import Features
from thinslice.core.errors import InputError
from thinslice.core.fitted import FITTED, fitted_among
from thinslice.core.head import Head
from thinslice.core.intervals import PATTERNS, half_widths
from thinslice.core.scored import Scored
from thinslice.core.traits import MODALITIES, Floats, Pixels
from thinslice.networks.model import ABLATIONS, Model
from thinslice.pipeline import check_signature, load_model
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.corpus import Corpus
from thinslice.training.domain import Domain
from thinslice.training.encoding import Encoding, Example
from thinslice.training.groups import audit, group_columns
from thinslice.training.leakage import leakage, vector_fidelity, vector_space
from thinslice.training.metrics import distinctness, known_mean, measure, plain, summarise
from thinslice.training.progress import Progress, silent
from thinslice.training.rows import Row
from thinslice.training.scored import big_five, score_examples
from thinslice.training.verdicts import verdict

CALIBRATION_BINS = 8


def evaluate(
    corpus: Corpus,
    split: str,
    bundle: Bundle,
    runtime: Runtime,
    cache: Cache,
    progress: Progress = silent,
    by: Sequence[str] = (),
    domain: Domain | None = None,
) -> dict[str, Any]:
    """The figures of `assess` for one split, or for `all` rows, and the clips skipped.

    People whom the model or the domain was fitted on are left out, since they would flatter it.
    """
    model, head = load_model(bundle), domain.head if domain else Head.base(bundle)
    corpus = corpus.with_traits(head.traits)
    asked = [r for r in corpus.rows if split in (r.split, "all") and not np.isnan(r.labels).all()]
    fitted = _fitted_people(bundle, corpus)
    fitted |= {row.source for row in corpus.rows if domain and row.digest in domain.fitted}
    rows = [row for row in asked if row.source not in fitted]
    if asked and not rows:
        raise InputError(
            "too_few_clips",
            f"It was fitted on every person in the split {split!r}, so the figures would flatter "
            "it. Use other people's clips, or those marked `test`. A model's card and a domain's "
            "report have cross-validated figures.",
        )
    if rows:
        group_columns(rows, by)  # a wrong name is refused before the slow part
    with Encoding(model.recipe, runtime, cache, progress, bundle.lips) as encoding:
        check_signature(bundle, encoding.extractor)
        examples, skipped = encoding.examples(rows)
    if not examples:
        raise InputError(
            "too_few_clips",
            f"The split {split!r} has no usable clip with a label for one of the model's traits. "
            "The splits are train, validation, test and all.",
        )
    widths = bundle.manifest.calibration.half_widths
    table = {pattern: head.widths(np.array(own)).tolist() for pattern, own in widths.items()}
    return assess(bundle, model, examples, head.traits, table, by=by, domain=domain) | {
        "split": split,
        "runtime": runtime.name,
        "fitted_clips_left_out": len(asked) - len(rows),
        "skipped": corpus.skipped | skipped,
    }


def assess(
    bundle: Bundle,
    model: Model,
    examples: Sequence[Example],
    traits: Sequence[str],
    table: dict[str, list[float]],
    out_of_fold: Floats | None = None,
    by: Sequence[str] = (),
    domain: Domain | None = None,
) -> dict[str, Any]:
    """`table` has the half-widths by pattern. `out_of_fold`, clips x PATTERNS x traits, stands in
    for the model's own scores where it saw the clips."""
    rows = score_examples(examples, model, table, out_of_fold)
    about: dict[str, Any]
    if domain:
        rows, head, constant = domain.apply(rows), domain.head, domain.mean_labels
        about = {"domain": domain.name}
    else:
        head, constant = Head.base(bundle), np.array(bundle.manifest.calibration.mean_labels)
        if out_of_fold is None:
            ablated = model.predict([each.features for each in examples], ABLATIONS).all_scores
        else:
            ablated = out_of_fold[:, [PATTERNS.index(tuple(each)) for each in ABLATIONS.tolist()]]
        about = {"without": _without(rows, ablated, table, constant)}
    summary = summarise(rows.scores, rows.labels, rows.half_widths, constant, rows.sources, traits)
    for own in summary["traits"].values():
        own["verdict"] = verdict(own)
    space = vector_space(bundle, head)
    corpus_rows = [each.row for each in examples]
    return {
        "model": bundle.id,
        "release": version("thinslice"),
        "split": examples[0].row.split,
        **summary,
        **about,
        "distinctness": distinctness(rows.scores, rows.labels),
        "groups": audit(rows, group_columns(corpus_rows, by), traits),
        "leakage": leakage(space, rows, group_columns(corpus_rows)),
        "vector_fidelity": vector_fidelity(space, rows)
        if bundle.manifest.vector == "neutral"
        else None,
        "calibration": _calibration(rows),
    }


def score_rows(rows: Sequence[Row], model: Path | None = None) -> Scored:
    """The scores of rows that the model was trained on flatter it."""
    bundle = Bundle.open(model)
    loaded = load_model(bundle)
    with _default_encoding(bundle) as encoding:
        examples, _ = encoding.examples(rows)
    return big_five(score_examples(examples, loaded, bundle.manifest.calibration.half_widths))


def score_pictures(pictures: Sequence[Pixels], model: Path | None = None) -> list[Features | None]:
    """Each picture as a silent clip that shows nothing else, or None where it has no face."""
    bundle = Bundle.open(model)
    loaded = load_model(bundle)
    with _default_encoding(bundle) as encoding:
        output = loaded.predict(encoding.pictures(pictures))
    found: list[Features | None] = []
    for scores, used, embedding in zip(output.scores, output.used, output.embeddings, strict=True):
        widths = half_widths(bundle.manifest.calibration.half_widths, used)
        features = Features(bundle.id, scores[0], widths, bundle.widening(widths), embedding)
        found.append(features if used.any() else None)
    return found


def _without(
    rows: Scored, ablated: Floats, table: dict[str, list[float]], constant: Floats
) -> dict[str, Any]:
    """The figures with each modality left out. `ablated` is clips x ABLATIONS x traits."""
    found = {}
    for index, modality in enumerate(MODALITIES, 1):
        kept = rows.used & ABLATIONS[index].numpy()
        widths = np.array([half_widths(table, used) for used in kept])
        figures = measure(ablated[:, index], rows.labels, widths, constant)
        found[modality] = {name: plain(known_mean(values)) for name, values in figures.items()}
    return found


def _fitted_people(bundle: Bundle, corpus: Corpus) -> set[str]:
    """The corpus's people of whom the model was fitted on any clip."""
    manifest = bundle.manifest
    if not (bundle.folder / FITTED).exists() and manifest.label_set == corpus.label_set:
        splits = ("train",) if manifest.clips["validation"] else ("train", "validation")
        return {row.source for row in corpus.rows if row.split in splits}
    people = {digest: row.source for row in corpus.rows for digest in corpus.digests(row)}
    return {people[digest] for digest in fitted_among(bundle, people)}


def _default_encoding(bundle: Bundle) -> Encoding:
    recipe = bundle.manifest.recipe
    return Encoding(recipe, Runtime.choose(int8=recipe.int8), Cache.open(), silent, bundle.lips)


def _calibration(rows: Scored) -> list[list[list[float]]]:
    """For each trait, the mean score and mean label of clips binned by score."""
    curves = []
    for scores, labels in zip(rows.scores.T, rows.labels.T, strict=True):
        pairs = np.column_stack([scores, labels])[np.argsort(scores)]
        pairs = pairs[~np.isnan(pairs[:, 1])]
        # Bins of at least 10, so that no point is one person's label.
        count = min(CALIBRATION_BINS, len(pairs) // 10)
        curves.append(
            [plain(part.mean(0)) for part in np.array_split(pairs, count)] if count else []
        )
    return curves
