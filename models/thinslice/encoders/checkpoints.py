"""Pretrained weights: from the model hub at a pinned revision, or from the user's folder."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from thinslice.errors import SetupError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    files: tuple[str, ...] = ("config.json", "model.safetensors")

    def fetch(self, encoders: Path | None = None) -> Path:
        """The folder that holds its files. With `encoders`, that is `encoders/<name>`."""
        if encoders:
            folder = encoders / self.name
            if missing := self._missing(folder):
                raise SetupError(
                    "encoder_missing",
                    f"{folder} lacks {', '.join(missing)}. Fill it with: hf download {self.name} "
                    f"{' '.join(self.files)} --revision {self.revision} --local-dir {folder}",
                )
            return folder
        with suppress(OSError):
            if not self._missing(folder := self._snapshot(local_files_only=True)):
                return folder
        log.info("Downloading %s", self.name)
        try:
            return self._snapshot(local_files_only=False)
        except Exception as error:
            raise SetupError(
                "encoder_missing",
                f"{self.name} could not be downloaded ({error}). Check the connection, or "
                "name a folder that holds the encoders with --encoders.",
            ) from error

    def load(self, kind: Any, encoders: Path | None = None, **options: Any) -> Any:
        """Load it as the transformers class `kind`, refusing weights that don't fill the model."""
        folder = self.fetch(encoders)
        import transformers  # slow, and recipes are read without it

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model, report = kind.from_pretrained(folder, output_loading_info=True, **options)
        # masked_spec_embed serves only to train speech models.
        if missing := [key for key in report["missing_keys"] if "masked_spec_embed" not in key]:
            raise SetupError(
                "model_mismatch", f"{folder} is not {self.name}: it has no {sorted(missing)[0]}."
            )
        return model.eval().requires_grad_(False)

    def _snapshot(self, local_files_only: bool) -> Path:
        return Path(
            snapshot_download(
                self.name,
                revision=self.revision,
                allow_patterns=list(self.files),
                local_files_only=local_files_only,
            )
        )

    def _missing(self, folder: Path) -> list[str]:
        return [name for name in self.files if not (folder / name).is_file()]
