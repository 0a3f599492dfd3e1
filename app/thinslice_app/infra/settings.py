"""Everything an operator can set. docs/settings.md is generated from this class."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from thinslice.core.limits import Limits
from thinslice_app.infra.addresses import Location
from thinslice_app.infra.keys import scopes_of

ENV_PREFIX = "THINSLICE_"
WEBHOOK_SECRET = r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2,3}=?=?)?"  # 24 bytes or more
STORAGE_URL = r"s3://[\w.-]+(/.*)?|file:///.*|(?![A-Za-z][\w+.-]+:|s3/).*"
SHORTEST_WORK_SECONDS = 15.0


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
    )

    host: str = "127.0.0.1"
    """The address to listen on. Anything but loopback needs an API key."""
    port: int = Field(8000, ge=0, le=65535)
    """The port of `thinslice serve`."""
    api_keys: Annotated[list[SecretStr], NoDecode] = []
    """Keys that clients may present, separated by commas. `thinslice key` makes one."""
    worker: bool = True
    """Whether `thinslice serve` also runs a worker. Without one it loads no model."""
    worker_port: int | None = Field(default=None, ge=0, le=65535)
    """A port on which `thinslice worker` serves its health and metrics."""

    data_dir: Path = Field(default_factory=lambda: user_data_path("thinslice"))
    """The folder for the database, stored videos and uploads in transit."""
    database_url: SecretStr | None = None
    """`postgresql://user:password@host/database`, in place of SQLite in the data folder."""
    storage_url: str | None = None
    """`s3://bucket/prefix` or a shared folder, in place of the data folder's `files`."""
    storage_endpoint: str | None = None
    """The URL of that bucket's server, if it isn't the one that the `AWS_` variables name."""
    storage_key_id: str | None = None
    """The access key's id for that bucket, in place of `AWS_ACCESS_KEY_ID`."""
    storage_secret: SecretStr | None = None
    """The secret of that access key."""
    sources: Annotated[list[str], NoDecode] = []
    """`s3://`, `file://` or `https://` folders that requests may name, separated by commas."""
    source_wait_seconds: float = Field(86_400.0, ge=0)
    """How long a job waits for a source that can't be reached, before it fails."""
    max_downloads: int = Field(96, ge=3)
    """The most sources that a worker copies at once. One key's batches get a third of them."""

    model: Path | None = None
    """A folder that `thinslice train` wrote, in place of the bundled model."""
    encoders: Path | None = None
    """A folder that holds the encoders, in place of downloads from the model hub."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the model runs: `cpu`, `cuda`, or `auto` for CUDA when it is there."""
    runtime: Literal["auto", "torch", "torch-fp32", "onnx", "onnx-int8"] = "auto"
    """What runs the encoders: `torch`, `torch-fp32`, `onnx`, `onnx-int8`, or `auto` to choose."""

    max_upload_bytes: int = Field(500_000_000, gt=0)
    """The largest video file."""
    max_seconds: float = Field(Limits.max_seconds, gt=0)
    """The longest video."""
    max_pixels: int = Field(Limits.max_pixels, gt=0)
    """The largest frame, as width times height."""
    max_table_bytes: int = Field(10_000_000, gt=0)
    """The largest label table, packed or unpacked."""
    max_domain_clips: int = Field(1000, gt=0)
    """The most clips in one domain."""
    max_queue: int = Field(100, gt=0)
    """The most unfinished predictions, and domain jobs, that each key may have before 429."""
    max_batch_queue: int = Field(10_000, gt=0)
    """The most unfinished predictions from batches that each key may have beside those."""
    wait_seconds: float = Field(60.0, ge=0)
    """How long a posted prediction is waited for before the reply is 202."""
    stall_seconds: float = Field(Limits.stall_seconds, gt=0)
    """How long an upload or a decoder may make no progress before it is stopped."""
    min_upload_rate: int = Field(8000, gt=0)
    """The bytes a second that an upload must keep up. It may fall behind by the stall time."""
    deadline_factor: float = Field(10.0, gt=0)
    """Scoring is stopped after this many times a clip's length. Up to 30 seconds count as 15."""
    drain_seconds: float = Field(60.0, ge=0)
    """After SIGTERM, how long open requests, and then running jobs, get to finish."""
    alignment_seconds: float = Field(86_400.0, ge=0)
    """How long a prediction's transcript and face boxes are kept. 0 never stores them."""
    prediction_seconds: float | None = Field(default=None, gt=0)
    """How long a finished prediction is kept. It still counts toward its profile afterwards."""
    keep_embeddings: bool = True
    """Whether each clip's embedding is kept, which makes profiles exact on every version."""
    vacuum_wait_seconds: float = Field(3600.0, ge=0)
    """How long a deletion from an SQLite file of over 200 MB may wait for a quiet moment."""
    erased_seconds: float = Field(365 * 86_400.0, gt=0)
    """How long backfills and batches are kept from bringing an erased person back."""
    change_seconds: float = Field(30 * 86_400.0, gt=0)
    """How long the change feed keeps an entry."""

    webhook_urls: Annotated[list[HttpUrl], NoDecode] = []
    """Endpoints that are told of finished predictions and domain jobs, separated by commas."""
    webhook_changes: bool = False
    """Whether those endpoints also get each entry of the change feed."""
    webhook_secret: SecretStr | None = None
    """The secret that signs webhooks. `thinslice key --webhook` makes one."""
    webhook_retry_seconds: float = Field(5.0, gt=0)
    """The wait before a webhook's first retry. Each later wait is about three times as long."""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe log line that is written: `debug`, `info`, `warning` or `error`."""

    @field_validator("api_keys", "webhook_urls", "sources", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = [item.strip() for item in value.split(",") if item.strip()]
            if not value:  # as when the shell variables that were to fill it are not set
                raise ValueError("it is set, but lists nothing")
        return value

    @field_validator("data_dir", "model", "encoders")
    @classmethod
    def _absolute(cls, value: Path | None) -> Path | None:
        return value and value.expanduser().absolute()

    @field_validator("api_keys")
    @classmethod
    def _check_scopes(cls, keys: list[SecretStr]) -> list[SecretStr]:
        for position, key in enumerate(keys, 1):
            try:
                scopes_of(key.get_secret_value())
            except ValueError as error:
                raise ValueError(f"key {position} {error}") from None
        return keys

    @field_validator("storage_url")
    @classmethod
    def _check_storage(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(STORAGE_URL, url):
            raise ValueError("name a bucket as s3://bucket/prefix, or a folder by its path")
        return url

    @field_validator("sources")
    @classmethod
    def _check_sources(cls, prefixes: list[str]) -> list[str]:
        if any(Location.of(prefix) is None or {"?", "*"} & set(prefix) for prefix in prefixes):
            raise ValueError(
                "name each folder as s3://bucket/prefix, file:///path or https://host/path, "
                "with no user, query, `*` or `..`"
            )
        return prefixes

    @model_validator(mode="after")
    def _check_webhooks(self) -> Self:
        secret = self.webhook_secret.get_secret_value() if self.webhook_secret else ""
        if self.webhook_urls and not re.fullmatch(WEBHOOK_SECRET, secret):
            raise ValueError(
                "Webhooks are signed: set THINSLICE_WEBHOOK_SECRET to the output of "
                "`thinslice key --webhook`, or to any 24 or more random bytes in base64."
            )
        if any(url.username or url.password for url in self.webhook_urls):
            raise ValueError("A webhook URL can't hold a user or password: verify its signature.")
        return self

    @property
    def limits(self) -> Limits:
        return Limits(self.max_seconds, self.max_pixels, self.stall_seconds)

    def deadline(self, clip_seconds: float = 0) -> float:
        """How long the model may work on a clip of this length."""
        return self.deadline_factor * max(clip_seconds, SHORTEST_WORK_SECONDS)
