"""A trained model's folder: what it is, without loading its weights."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from thinslice.core.errors import SetupError
from thinslice.core.manifest import FIRST_IMPRESSIONS, READABLE, Manifest
from thinslice.core.traits import Floats

BUNDLED = Path(__file__).parents[1] / "bundled" / "model"
SAMPLE = BUNDLED.parent / "sample.mp4"
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
CARD = "card.json"
LIPS = "lips.safetensors"
BUNDLED_LIPS = BUNDLED.parent / LIPS


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path | None = None) -> "Bundle":
        """Read the model in `folder`, or the one that ships with the package."""
        folder = folder or BUNDLED
        try:
            data = dict(json.loads((folder / MANIFEST).read_bytes()))
            if data.get("format") not in READABLE:
                raise SetupError(
                    "model_mismatch",
                    f"The model in {folder} has format {data.get('format')}, and this release "
                    f"reads formats up to {max(READABLE)}. Use the release that trained it.",
                )
            return cls(folder, Manifest.model_validate(data))
        except (OSError, TypeError, ValueError) as error:
            raise SetupError(
                "model_unreadable",
                f"{folder} holds no readable model ({error}). "
                "Name a folder that `thinslice train` wrote.",
            ) from error

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def terms(self) -> str:
        """What the model may be used for. Domains adapted from it inherit this."""
        return self.manifest.terms

    @property
    def lips(self) -> Path | None:
        """The lip model that tells who speaks, if this model may use one.

        The bundled one was fitted on First Impressions, and has its terms. So it is used only with
        models trained on that corpus.
        """
        if (own := self.folder / LIPS).exists():
            return own
        return BUNDLED_LIPS if self.manifest.label_set == FIRST_IMPRESSIONS else None

    @cached_property
    def quantiles(self) -> Floats:
        """Percentiles 0 to 100 of the model's scores on its training population, by trait."""
        return np.array(self.manifest.calibration.quantiles)

    @cached_property
    def half_widths(self) -> Floats:
        """Each trait's 90% half-width for a clip with every modality."""
        return np.array(self.manifest.calibration.half_widths["face+scene+voice+words"])

    def widening(self, half_widths: Floats) -> float:
        """How much wider than a whole clip's these intervals are."""
        return max(1.0, float(np.mean(half_widths / self.half_widths)))

    @cached_property
    def shared_error(self) -> Floats:
        """For each trait, the share of error variance that one person's clips have in common."""
        return np.array(self.manifest.calibration.shared_error)

    @cached_property
    def card(self) -> dict[str, Any]:
        """The model card as data."""
        return dict(json.loads((self.folder / CARD).read_bytes()))
