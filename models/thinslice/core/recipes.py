"""A recipe names a model's encoders, its network and its training settings."""

import hashlib
import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from thinslice.core.errors import InputError
from thinslice.core.features import PREPROCESSING

RECIPES = Path(__file__).parents[1] / "bundled" / "recipes"


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    files: tuple[str, ...] = ("config.json", "model.safetensors")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Stream(_Strict):
    modality: Literal["face", "scene", "voice", "words"]
    encoder: str
    checkpoint: Checkpoint | None = None
    options: dict[str, Any] = {}
    weight: float = Field(default=1.0, ge=0)  # its share of the linear path; 0 leaves it out
    embedding_weight: float = Field(default=1.0, ge=0)  # multiplies `weight` in the embedding
    steadiness: float = Field(default=1.0, ge=0)  # multiplies `Training.steadiness`
    emphasis: float = 0.0  # weighs each principal component by its deviation to this power
    # How many principal components the network reads. With 0 it reads the raw stream.
    components: int = Field(default=64, ge=0)
    hints: list[tuple[str, str]] = []  # opposite adjectives that may matter: see training.hints
    needs_video: bool = False  # left out unless every training row has its video

    @property
    def fingerprint(self) -> str:
        """Equal for streams whose features are equal."""
        what = self.model_dump(include={"modality", "encoder", "checkpoint", "options"})
        text = json.dumps([what, PREPROCESSING], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


class RecogniserChoice(_Strict):
    kind: str
    checkpoint: Checkpoint
    options: dict[str, Any] = {}


# What a recipe that names no recogniser gets, as do all models of format 1.
WAV2VEC2 = RecogniserChoice(
    kind="wav2vec2",
    checkpoint=Checkpoint(
        "facebook/wav2vec2-base-960h",
        "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
        ("config.json", "model.safetensors", "vocab.json"),
    ),
)


class Network(_Strict):
    kind: str
    options: dict[str, Any] = {}
    share: float = Field(default=1.0, ge=0, le=1)  # of the score; the rest is the linear path's
    least_people: int = Field(default=0, ge=0)  # with fewer to train on, the linear path is alone


class Training(_Strict):
    folds: int = Field(default=4, ge=1)  # one network for each, trained on the other folds
    epochs: int = Field(default=12, ge=1)
    batch: int = Field(default=64, ge=2)
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    modality_dropout: float = Field(default=0.1, ge=0, lt=1)
    # The penalty on scores that change with lighting, captions and the like.
    steadiness: float = Field(default=0.0, ge=0)


class Recipe(_Strict):
    name: str
    terms: str = ""  # what its encoders add to the terms of the training data
    frames: int = Field(ge=1, le=70)  # sampled from each window of about 15 seconds
    recogniser: RecogniserChoice = WAV2VEC2
    streams: dict[str, Stream] = Field(min_length=1)
    network: Network | None = None  # None: the linear path alone
    training: Training = Training()

    @property
    def int8(self) -> bool:
        """Whether its encoders were made to run in int8."""
        return bool(self.recogniser.options.get("int8"))

    @classmethod
    def load(cls, name: str) -> "Recipe":
        """A bundled recipe by its name, or any recipe by the path of its TOML file."""
        bundled = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
        path = bundled.get(name, Path(name))
        if not path.is_file():
            raise InputError(
                "unknown_recipe",
                f"There is no recipe {name!r}. Name a TOML file, or one of: {', '.join(bundled)}.",
            )
        try:
            return cls.model_validate(
                {"name": path.stem, **tomllib.loads(path.read_text("utf-8-sig"))}
            )
        except (tomllib.TOMLDecodeError, UnicodeError, ValidationError) as error:
            raise InputError("invalid_recipe", f"{path} is not a recipe: {error}") from error
