"""A video file in, a reading out: the library's front door."""

import hashlib
import logging
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from thinslice.core.bundle import BUNDLED_LIPS, WEIGHTS, Bundle
from thinslice.core.errors import InputError, SetupError
from thinslice.core.features import PREPROCESSING
from thinslice.core.head import Head, TraitScore
from thinslice.core.intervals import half_widths
from thinslice.core.limits import Limits
from thinslice.core.reading import AlignedWord, Reading, Segment
from thinslice.core.traits import MODALITIES, PICTURED
from thinslice.evidence import weigh
from thinslice.extraction import Extraction, Extractor
from thinslice.measures import window_measures
from thinslice.media.timeline import windows
from thinslice.networks.model import ABLATIONS, Model
from thinslice.runtime.choice import Runtime

log = logging.getLogger(__name__)
# The face is read in its setting, so it could stand in for a scene that was left out. The scene's
# contribution is therefore taken with the face left out on both sides: the last row is no picture.
COMPARED = torch.cat([ABLATIONS, torch.tensor([[name not in PICTURED for name in MODALITIES]])])
SIGNATURE_TOLERANCE = 0.25  # BF16 moves a signature by a few percent; other weights by about 100


class Pipeline:
    """Loads a model and its encoders. `read` is thread-safe, and at its best from
    `concurrency` threads in each of `processes` processes."""

    def __init__(
        self,
        model: Path | None = None,
        *,
        device: str = "auto",
        runtime: str = "auto",
        encoders: Path | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.bundle = Bundle.open(model)
        chosen = Runtime.choose(device, runtime, encoders, self.bundle.manifest.recipe.int8)
        self.device, self.runtime = chosen.device, chosen.name
        self.model = load_model(self.bundle)  # too small to gain from a GPU
        if not self.bundle.lips:
            log.warning(
                "The model in %s has no lip model, so it can't tell whose voice it hears. Train it "
                "on videos of five or more people who speak alone or, for non-commercial use only, "
                "copy %s into its folder.",
                self.bundle.folder,
                BUNDLED_LIPS,
            )
        self.extractor = Extractor(self.model.recipe, chosen, limits or Limits(), self.bundle.lips)
        self.concurrency, self.processes = self.extractor.concurrency, chosen.processes
        # The model is too small to share among cores. A team of torch's threads would spin while
        # one of them waits for a core, which on a busy machine takes seconds.
        self._scorers = ThreadPoolExecutor(self.concurrency, "scoring", torch.set_num_threads, (1,))
        try:
            check_signature(self.bundle, self.extractor)
        except BaseException:
            self.close()
            raise

    def score(self, path: Path | str) -> dict[str, TraitScore]:
        """Each trait's score, interval and percentile."""
        return Head.base(self.bundle).apply(self.read(path))

    def read(
        self, path: Path | str, stop: Event | None = None, limits: Limits | None = None
    ) -> Reading:
        """Everything that the model makes of a clip. Setting `stop` raises `Stopped` here.
        `limits` take the place of the pipeline's own, for this clip."""
        start = time.perf_counter()
        found = self.extractor.extract(Path(path), stop, limits)
        extracted = time.perf_counter()
        scoring = self._scorers.submit(self.model.predict_windows, found.features, COMPARED)
        whole, parts = scoring.result()
        scores, *without, unseen = whole.scores[0]
        contributions = dict(zip(MODALITIES, scores - without, strict=True))
        contributions["scene"] = without[MODALITIES.index("face")] - unseen
        used = _by_modality(whole.used[0])
        if not any(used.values()):
            raise InputError("nobody_there", "The video holds nothing that this model reads.")
        shares, warnings = weigh(found, parts.used, parts.weights)
        table = self.bundle.manifest.calibration.half_widths
        widths = half_widths(table, np.average(shares, 0, parts.weights))
        segments = tuple(
            Segment(
                *span,
                parts.scores[index, 0],
                half_widths(table, shares[index]),
                parts.embeddings[index],
                _by_modality(parts.used[index]),
            )
            for index, span in enumerate(windows(found.features.duration))
            if parts.used[index].any()
        )
        end = time.perf_counter()
        return Reading(
            model_id=self.bundle.id,
            scores=scores,
            half_widths=widths,
            widening=self.bundle.widening(widths),
            embedding=whole.embeddings[0],
            used=used,
            contributions={name: change for name, change in contributions.items() if used[name]},
            duration=found.features.duration,
            warnings=warnings,
            words=_aligned(found),
            faces=found.footage.faces,
            seconds={**found.seconds, "network": end - extracted, "total": end - start},
            language=_language(found),
            speaker=found.footage.speaker,
            segments=segments,
            measures=window_measures(
                found.features.duration, found.utterances, found.footage.measures
            ),
        )

    def close(self) -> None:
        self.extractor.close()
        self._scorers.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load_model(bundle: Bundle) -> Model:
    """Refuses a model that was trained on other features than this release makes."""
    manifest, path = bundle.manifest, bundle.folder / WEIGHTS
    if manifest.preprocessing != PREPROCESSING:
        raise SetupError(
            "model_mismatch",
            f"The model in {bundle.folder} was trained with preprocessing "
            f"{manifest.preprocessing}, and this release has {PREPROCESSING}. "
            "Train it again, or use the release that trained it.",
        )
    weights = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(weights).hexdigest() != manifest.weights_sha256:
        raise SetupError(
            "model_mismatch", f"{path} is missing, damaged or another model's. Copy it again."
        )
    return Model.load(manifest.recipe, manifest.widths, weights)


def check_signature(bundle: Bundle, extractor: Extractor) -> None:
    found = extractor.signature()
    for name, expected in bundle.manifest.signature.items():
        actual = np.array(found.get(name, []))
        if len(actual) != len(expected) or not (
            np.linalg.norm(actual - expected) <= SIGNATURE_TOLERANCE * np.linalg.norm(expected)
        ):
            raise SetupError(
                "model_mismatch",
                f"The {name} encoder does not give the outputs that the model was trained on. "
                f"Use the checkpoint and revision that {bundle.folder / 'model.json'} names.",
            )


def _by_modality(used: NDArray[np.bool_]) -> dict[str, bool]:
    return dict(zip(MODALITIES, used.tolist(), strict=True))


def _language(found: Extraction) -> str | None:
    """The language of the most seconds of speech, and the earliest among equals."""
    counts: Counter[str] = Counter()
    for each in found.utterances:
        if each.language:
            counts[each.language] += round(each.voiced[-1].end - each.voiced[0].start)
    return counts.most_common(1)[0][0] if counts else None


def _aligned(found: Extraction) -> tuple[AlignedWord, ...]:
    """Each word with the face's box at its middle, if the face is seen then."""
    words = (word for each in found.utterances if each.language for word in each.voiced)
    return tuple(
        AlignedWord(word.text, word.start, word.end, found.footage.box_at(word.middle))
        for word in words
    )
