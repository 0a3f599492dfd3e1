"""One labelled clip of a corpus."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from thinslice.core.traits import Floats, Pixels

GENDER, ETHNICITY = "perceived_gender", "perceived_ethnicity"


@dataclass(frozen=True)
class Stills:
    """What a corpus without videos has of a clip."""

    archive: Path
    names: tuple[str, ...]
    voice: tuple[float, ...] | None  # the statistics of `encoders.voice`
    transcript: str
    prosody: tuple[float, ...] | None = None  # of `encoders.prosody`, on the eGeMAPS scale

    def pictures(self) -> list[Pixels]:
        files = (io.BytesIO(_open(self.archive).read(name)) for name in self.names)
        return [np.asarray(Image.open(file).convert("RGB")) for file in files]

    @property
    def digest(self) -> str:
        checks = [(name, _open(self.archive).getinfo(name).CRC) for name in self.names]
        return hashlib.sha256(repr((checks, self.voice, self.transcript)).encode()).hexdigest()


@dataclass(frozen=True)
class Row:
    clip: str
    source: str  # clips that share one show the same person, and never straddle a split
    split: str
    labels: Floats  # in the order of the corpus's traits; NaN where unlabelled
    content: Path | Stills  # a video, or stills
    official_split: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # for auditing; never a model's input

    @cached_property
    def digest(self) -> str:
        """Names the content, so that the feature cache survives a move and notices an edit."""
        if isinstance(self.content, Stills):
            return self.content.digest
        with self.content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def column_name(heading: str) -> str:
    """The name by which a table's heading is known in `Row.columns`."""
    return "_".join(heading.casefold().replace("-", " ").split())


@cache
def _open(archive: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(archive)
