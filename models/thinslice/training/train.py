"""From a corpus and a recipe to a complete model folder."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import product
from pathlib import Path

import numpy as np
from safetensors.torch import save

from thinslice.adaptation import Sources
from thinslice.core.bundle import LIPS, MANIFEST, WEIGHTS, Bundle
from thinslice.core.errors import InputError
from thinslice.core.features import PREPROCESSING
from thinslice.core.fitted import record_fitted
from thinslice.core.manifest import Manifest
from thinslice.core.recipes import Recipe
from thinslice.core.traits import TRAITS
from thinslice.networks.model import check_network
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.calibration import describe, interval_table, own_head
from thinslice.training.card import write_card
from thinslice.training.corpus import LEAST_HELD_OUT, Corpus
from thinslice.training.encoding import Encoding
from thinslice.training.evaluate import assess
from thinslice.training.fitting import fit
from thinslice.training.groups import audit, group_columns, publishable
from thinslice.training.hints import directions_of
from thinslice.training.linear import Priors
from thinslice.training.lips import train_lips
from thinslice.training.metrics import shared_error
from thinslice.training.progress import Progress, silent
from thinslice.training.rows import Row, Stills
from thinslice.training.scored import big_five, score_examples, score_patterns
from thinslice.training.twins import measure_shifts
from thinslice.training.verdicts import LEARNED

log = logging.getLogger(__name__)
LEAST_PEOPLE = 10
CROSS_VALIDATED = "cross-validation"


def train(
    corpus: Corpus,
    recipe: Recipe,
    out: Path,
    runtime: Runtime,
    cache: Cache,
    seed: int = 0,
    progress: Progress = silent,
    *,
    hold_out: bool = False,
) -> dict[str, str]:
    """Fit on `train` and `validation`, calibrate by cross-validation, and read no label of `test`.

    With `hold_out`, or a recipe whose one network leaves no fold out, `validation` stays out of
    the fit and the card reports on it. Returns the clips that were skipped, with the reasons.
    """
    _check_destination(out)
    check_network(recipe)
    hold_out |= recipe.network is not None and recipe.training.folds == 1
    rows = [row for row in corpus.rows if row.split != "test"]
    _check_size(rows, corpus.traits, hold_out, corpus.skipped)
    recipe = _suited(recipe, rows)
    with _model_folder(out) as folder:
        lips = _fit_lips([r for r in rows if r.split == "train" or not hold_out], folder, progress)
        with Encoding(recipe, runtime, cache, progress, lips) as encoding:
            examples, unreadable = encoding.examples(rows)
            skipped = corpus.skipped | unreadable
            _check_size([each.row for each in examples], corpus.traits, hold_out, skipped)
            training = [each for each in examples if each.row.split == "train" or not hold_out]
            validation = [each for each in examples if each.row.split != "train" and hold_out]
            fitted_rows = [each.row for each in training]
            priors = measure_priors(encoding, fitted_rows, corpus.unlabelled, runtime)
            signature = encoding.extractor.signature()
        # A corpus with no sound, say, can't teach the streams that read it.
        seen = [n for n in recipe.streams if sum(bool(e.features.streams[n]) for e in training) > 1]
        recipe = _only(recipe, seen)
        fitted = fit(
            recipe,
            training,
            priors,
            seed=seed,
            device=runtime.device,
            cache=cache,
            progress=progress,
        )
        model, out_of_fold = fitted.model, fitted.out_of_fold

        # The errors that set the intervals are from parts of the model that never saw the person.
        unseen = validation if out_of_fold is None else training
        scores = score_patterns(validation, model) if out_of_fold is None else out_of_fold
        errors = scores - np.array([each.row.labels for each in unseen])[:, None]
        table = interval_table(errors)
        shared = shared_error(errors[:, 0], np.array([each.row.source for each in unseen]))
        population = score_examples(training, model, table, out_of_fold)
        calibration = describe(population, table, shared)
        groups = audit(population, group_columns(fitted_rows), corpus.traits)

        weights = save({name: tensor.contiguous() for name, tensor in model.state_dict().items()})
        identity = hashlib.sha256(weights + calibration.model_dump_json().encode()).hexdigest()
        manifest = Manifest(
            id=f"{recipe.name}-{identity[:12]}",
            label_set=corpus.label_set,
            preprocessing=PREPROCESSING,
            recipe=model.recipe,
            widths=model.widths,
            weights_sha256=hashlib.sha256(weights).hexdigest(),
            clips={"train": len(training), "validation": len(validation)},
            trait_people={n: _people(fitted_rows, i) for i, n in enumerate(corpus.traits)},
            terms=f"{corpus.terms} {recipe.terms}".strip(),
            credit=corpus.credit,
            seed=seed,
            release=version("thinslice"),
            runtime=runtime.name,
            signature={n: values for n, values in signature.items() if n in (*seen, "recogniser")},
            whole_videos=_are_videos(rows),
            calibration=calibration,
            cross_validated_groups={} if out_of_fold is None else publishable(groups),
        )
        bundle = Bundle(folder, manifest)
        if hold_out:
            results = assess(bundle, model, validation, corpus.traits, table)
        else:
            results = assess(bundle, model, training, corpus.traits, table, out_of_fold)
            results["split"] = CROSS_VALIDATED
        if own := corpus.traits[len(TRAITS) :]:
            learned = {name: results["traits"][name]["verdict"] == LEARNED for name in own}
            head = own_head(bundle, learned, population, table, shared).to_json()
            bundle = Bundle(folder, manifest.model_copy(update={"head": head}))

        (folder / WEIGHTS).write_bytes(weights)
        (folder / MANIFEST).write_text(bundle.manifest.model_dump_json(indent=1) + "\n", "utf-8")
        Sources.fit(big_five(population), seed).save(folder)
        record_fitted(folder, (each for row in fitted_rows for each in corpus.digests(row)))
        write_card(bundle, results | {"runtime": runtime.name})
    return skipped


@contextmanager
def _model_folder(out: Path) -> Iterator[Path]:
    """A scratch folder whose files move to `out` once they are all written."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        yield Path(scratch)
        # The manifest goes last: a model cut off halfway is refused for its checksum.
        out.mkdir(exist_ok=True)
        (out / LIPS).unlink(missing_ok=True)  # an earlier model's
        for path in sorted(
            Path(scratch).iterdir(), key=lambda path: (path.name != WEIGHTS, path.name == MANIFEST)
        ):
            shutil.move(path, out / path.name)


def _fit_lips(rows: Sequence[Row], folder: Path, progress: Progress) -> Path | None:
    """Fit the corpus's own lip model. The videos are then encoded with it, as served clips are."""
    videos = {row.source: row.content for row in rows if isinstance(row.content, Path)}
    if not videos or not (lips := train_lips(list(videos.values()), progress)):
        return None
    lips.save(folder / LIPS)
    return folder / LIPS


def measure_priors(
    encoding: Encoding, rows: Sequence[Row], videos: Sequence[Row], runtime: Runtime
) -> Priors:
    """What the fit knows before it reads a label: how twins move, and the hints' directions."""
    recipe, shifts = encoding.recipe, {}
    if recipe.training.steadiness:
        shifts = measure_shifts(encoding, rows, videos)
    return Priors(shifts, directions_of(recipe, runtime.encoders, encoding.cache))


def _are_videos(rows: Sequence[Row]) -> bool:
    return not any(isinstance(row.content, Stills) for row in rows)


def _suited(recipe: Recipe, rows: Sequence[Row]) -> Recipe:
    """The recipe in the form that these rows can train."""
    whole_videos = _are_videos(rows)
    people = min(_people(rows, index) for index in range(len(TRAITS)))
    if recipe.network and people < max(1, recipe.network.least_people):
        log.info("With %d people for a trait, the linear path is fitted alone", people)
        recipe = recipe.model_copy(update={"network": None})
    if not whole_videos:  # such rows have their prosody from a table, so serving must match it
        tabled = {"options": {"scale": "egemaps"}}
        streams = {
            name: stream.model_copy(update=tabled if stream.encoder == "prosody" else {})
            for name, stream in recipe.streams.items()
        }
        recipe = recipe.model_copy(update={"streams": streams})
    return _only(
        recipe, [n for n, s in recipe.streams.items() if whole_videos or not s.needs_video]
    )


def _only(recipe: Recipe, streams: list[str]) -> Recipe:
    if dropped := [name for name in recipe.streams if name not in streams]:
        log.warning("Leaving out the streams that this corpus can't feed: %s", ", ".join(dropped))
    if not streams:
        raise InputError("invalid_recipe", "This corpus feeds none of the recipe's streams.")
    return recipe.model_copy(update={"streams": {name: recipe.streams[name] for name in streams}})


def _check_destination(out: Path) -> None:
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and not (out / WEIGHTS).exists()):
        raise InputError(
            "not_a_model_folder", f"{out} holds something other than a model. Name a new folder."
        )


def _labelled(rows: Sequence[Row], trait: int) -> list[Row]:
    return [row for row in rows if not np.isnan(row.labels[trait])]


def _people(rows: Sequence[Row], trait: int) -> int:
    return len({row.source for row in _labelled(rows, trait)})


def _check_size(
    rows: Sequence[Row], traits: Sequence[str], hold_out: bool, skipped: dict[str, str]
) -> None:
    """Refuse too few labels. A Big Five trait with none at all is allowed, and stays unlabelled."""
    wanted = [
        (i, name) for i, name in enumerate(traits) if name not in TRAITS or _labelled(rows, i)
    ]
    needs = [("the train and validation splits", rows, "people", LEAST_PEOPLE)]
    if hold_out:
        needs = [
            (f"the {split} split", [row for row in rows if row.split == split], unit, least)
            for split, unit, least in (
                ("train", "people", LEAST_PEOPLE),
                ("validation", "clips", LEAST_HELD_OUT),
            )
        ]
    for (where, part, unit, least), (index, trait) in product(needs, wanted or [(0, traits[0])]):
        count = _people(part, index) if unit == "people" else len(_labelled(part, index))
        if count < least:
            reasons = "".join(f"\nSkipped {name}: {why}" for name, why in skipped.items())
            remedy = "Add clips" if trait in TRAITS else "Add clips, name only others in --traits"
            raise InputError(
                "too_few_clips",
                f"There are {trait} labels for {count} {unit} in {where}, and training needs "
                f"{least}. {remedy}, or adapt a model with a domain, which takes 3.{reasons}",
            )
