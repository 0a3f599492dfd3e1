"""The feature cache: one small file for each clip and stream, so that any run can resume."""

import os
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from safetensors.numpy import load, save

from thinslice.core.features import Series


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def open(cls, folder: Path | None = None) -> "Cache":
        default = os.environ.get("THINSLICE_CACHE") or user_cache_path("thinslice") / "features"
        folder = folder or Path(default)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # these are people's features
        return cls(folder)

    def read(self, kind: str, key: str) -> bytes | None:
        path = self.folder / kind / key
        return path.read_bytes() if path.exists() else None

    def write(self, kind: str, key: str, data: bytes) -> None:
        path = self.folder / kind / key
        path.parent.mkdir(exist_ok=True)
        partial = path.with_name(f"{uuid.uuid4().hex}.partial")
        partial.write_bytes(data)
        partial.replace(path)

    def read_series(self, kind: str, key: str) -> Series | None:
        data = self.read(kind, key)
        return Series(**load(data)) if data else None

    def write_series(self, kind: str, key: str, track: Series) -> None:
        vectors = np.ascontiguousarray(track.vectors)
        self.write(kind, key, save({"times": track.times, "vectors": vectors}))
