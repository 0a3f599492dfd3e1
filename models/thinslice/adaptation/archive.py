"""The file in which a domain travels: a ZIP of `domain.json` and the videos, by number."""

import errno
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Annotated, Any, Literal, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from thinslice.adaptation.report import Report
from thinslice.adaptation.rows import HELD_OUT
from thinslice.adaptation.suggestions import SuggestedPair, Suggestion
from thinslice.core.bundle import Bundle
from thinslice.core.clips import Clip, Features
from thinslice.core.errors import InputError, ThinsliceError
from thinslice.core.head import Head, design
from thinslice.core.own_traits import check_trait_names
from thinslice.core.ratings import Comparison, Rating, check_labels
from thinslice.core.traits import TRAITS

INDEX = "domain.json"
FORMAT = 2
CHUNK_BYTES = 1 << 20
INDEX_BYTES_A_CLIP = 20_000  # for its features and its entries in the report
LABEL_BYTES_A_TABLE_BYTE = 40  # a cell of one digit becomes a record with three names in it
SLACK_BYTES = 64 << 20  # for small videos that do compress, as after an archive was zipped again
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)

Json = dict[str, Any]
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Text = Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]+$")]


@dataclass(frozen=True)
class ArchiveLimits:
    """What an archive may hold. The defaults are for a user's own files."""

    video_bytes: int = 1 << 40
    clips: int = 100_000
    table_bytes: int = 16 << 20

    @property
    def index_bytes(self) -> int:
        return LABEL_BYTES_A_TABLE_BYTE * self.table_bytes + INDEX_BYTES_A_CLIP * (self.clips + 100)

    @property
    def archive_bytes(self) -> int:
        return self.video_bytes * self.clips + self.index_bytes


class ArchivedClip(BaseModel):
    filename: Text
    subject: Text | None = None
    held_out: bool = False
    sha256: Sha256
    features: Json | None = None  # None for a clip that the model could not read
    columns: dict[str, str] = {}  # the label table's other cells for this clip, by heading

    def to_clip(self) -> Clip:
        """The clip as `adapt` takes it. It must have features."""
        features = Features.from_json(self.features or {})
        split = HELD_OUT if self.held_out else None
        return Clip(self.filename, features, subject=self.subject, split=split, sha256=self.sha256)


class Index(BaseModel):
    """One version of a domain. The video of `clips[n]` is the member `videos/n`."""

    format: Literal[2] = 2
    release: Text | None = Field(default_factory=lambda: version("thinslice"))  # that fitted it
    runtime: Text | None = None  # on which the clips were read, where that is known
    name: Text
    model_id: Text
    traits: list[str] = []  # the domain's own
    clips: list[ArchivedClip]
    ratings: list[Rating] = []
    comparisons: list[Comparison] = []
    scale: Text | None = None
    method: Text = "auto"
    sources: list[Text] = []
    borrowed_clips: list[Sha256] = []  # of the source domains, so that an erasure still reaches it
    head: Json
    report: Json
    suggestions: list[Suggestion] = []
    pairs: list[SuggestedPair] = []

    @property
    def is_encoded(self) -> bool:
        """Whether the clips have features. A version that outlived its base model may have none."""
        return any(clip.features for clip in self.clips)

    def check_fitted_on(self, bundle: Bundle, path: Path) -> None:
        """Raises InputError, naming `path`, unless the head and features are this model's."""
        if self.model_id != bundle.id or not self.is_encoded:
            raise InputError(
                "model_mismatch",
                f"{path} has to be fitted again for the model {bundle.id}, as it was made with "
                f"{self.model_id}. Run: thinslice adapt {path} --out NEW.zip",
            )

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        """In format 1 each clip holds its ratings, by trait and then by rater."""
        if not isinstance(data, dict):
            return data
        if data.get("format") not in (None, 1, FORMAT):
            raise ValueError("a later release wrote it, so upgrade thinslice to read it")
        if data.get("format") != 1:
            return data
        try:
            ratings = [
                {"clip": clip["filename"], "trait": trait, "value": value, "rater": rater}
                for clip in data["clips"]
                for trait, by_rater in clip["ratings"].items()
                for rater, value in by_rater.items()
            ]
        except (LookupError, TypeError, AttributeError):
            raise ValueError("its ratings can't be read") from None
        changes = {"ratings": ratings, "suggestions": data.get("suggestions") or []}
        return {**data, **changes, "format": FORMAT, "release": None}

    @model_validator(mode="after")
    def _check(self) -> Self:
        """A service stores an imported index and then trusts it, so every part is checked."""
        names = {clip.filename for clip in self.clips}
        if len(names) < len(self.clips):
            raise ValueError("two of its clips have one name")
        try:
            self.traits = list(check_trait_names(self.traits))
            check_labels(names, self.traits, self.ratings, self.comparisons)
            json.dumps(self.model_dump(exclude={"ratings", "comparisons"}), allow_nan=False)
            Report.from_json(self.report)
            sound = not self.is_encoded or self._shapes_agree()
        except InputError as error:
            raise ValueError(error.detail.rstrip(".")) from None
        except (ThinsliceError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"its parts can't be read ({type(error).__name__})") from None
        if not sound:
            raise ValueError("its head and its clips don't belong together")
        return self

    def _shapes_agree(self) -> bool:
        head, five = Head.from_json(self.head), len(TRAITS)
        read = [Features.from_json(clip.features) for clip in self.clips if clip.features]
        [inputs], traits = {len(design(e.scores, e.embedding)) for e in read}, len(head.traits)
        shapes: list[tuple[Any, tuple[int, ...]]] = [
            (head.weights, (inputs, traits)),
            (head.interval_scale, (traits,)),
            (head.quantiles, (101, traits)),
            (head.shared_error, (traits,)),
            (head.score_covariance, (five, five)),
            (head.scores_only and head.scores_only.weights, (1 + five, traits)),
            (head.scores_only and head.scores_only.lost, (traits,)),
            *((array, (five,)) for each in read for array in (each.scores, each.half_widths)),
        ]
        return (
            {head.model_id, *(each.model_id for each in read)} == {self.model_id}
            and head.traits[five:] == check_trait_names(head.traits[five:])
            and (head.weights is not None or not head.own_traits)
            and all(
                array is None or (array.shape == shape and np.isfinite(array).all())
                for array, shape in shapes
            )
        )


class _Outlet(list[bytes]):
    """Collects what a `ZipFile` writes, to be sent on."""

    def write(self, data: bytes) -> int:
        self.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        data = b"".join(self)
        self.clear()
        return data


def pack(index: Index, videos: Iterable[IO[bytes]]) -> Iterator[bytes]:
    """The archive's bytes, a piece at a time. Each video is closed once it has been read."""
    outlet: Any = _Outlet()
    with ZipFile(outlet, "w") as archive:
        archive.writestr(INDEX, index.model_dump_json(), ZIP_DEFLATED)
        for number, video in enumerate(videos):
            with video, archive.open(f"videos/{number}", "w", force_zip64=True) as member:
                while chunk := video.read(CHUNK_BYTES):
                    member.write(chunk)
                    yield outlet.drain()
    yield outlet.drain()


def read_index(path: Path, limits: ArchiveLimits | None = None) -> Index:
    """Everything but the videos. Raises InputError for an archive that can't be used."""
    with _opened(path, limits or ArchiveLimits()) as (_, index):
        return index


@contextmanager
def unpacked(
    path: Path, spool: Path | None = None, limits: ArchiveLimits | None = None
) -> Iterator[tuple[Index, list[Path]]]:
    """The index, and each clip's video in a temporary folder under `spool`.

    No name in the archive ever becomes a path. Raises InputError as `read_index` does.
    """
    with TemporaryDirectory(dir=spool) as folder:
        with _opened(path, limits or ArchiveLimits()) as (archive, index):
            videos = [Path(folder, str(number)) for number in range(len(index.clips))]
            for video, clip in zip(videos, index.clips, strict=True):
                _extract(archive, f"videos/{video.name}", video, clip)
        yield index, videos


@contextmanager
def _opened(path: Path, limits: ArchiveLimits) -> Iterator[tuple[ZipFile, Index]]:
    try:
        with ZipFile(path) as archive:
            _check_members(archive.infolist(), path.stat().st_size, limits)
            with archive.open(INDEX) as member:
                index = Index.model_validate_json(member.read(archive.getinfo(INDEX).file_size))
            yield archive, index
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))[:100] or "the whole"
        cause = fault["msg"].removeprefix("Value error, ")
        raise _damaged(f"in {INDEX}, {place}: {cause}") from None
    except KeyError:
        raise _damaged(f"it lacks {INDEX} or one of the videos") from None
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        if getattr(error, "errno", None) in NO_ROOM:
            raise
        raise _damaged("it is damaged, or is no ZIP file") from None


def _check_members(members: list[ZipInfo], size: int, limits: ArchiveLimits) -> None:
    """The declared sizes are enough to check, since `zipfile` never reads past them."""
    for member in members:
        name = PurePosixPath(member.filename.replace("\\", "/"))
        is_link = member.external_attr >> 28 == 0xA
        if name.is_absolute() or ".." in name.parts or is_link:
            raise _damaged("a member would unpack outside its folder")
        # With other kinds of compression, `zipfile` does not limit what one read unpacks.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _damaged("it is compressed in an unusual way")
        limit = limits.index_bytes if member.filename == INDEX else limits.video_bytes
        if member.file_size > limit:
            raise _too_large(f"a member has more than {limit:,} bytes")
    if sum(not member.is_dir() for member in members) > limits.clips + 1:
        raise _too_large(f"a domain may hold {limits.clips:,} clips")
    if sum(each.file_size for each in members if each.filename != INDEX) > 2 * size + SLACK_BYTES:
        raise _too_large("it unpacks to far more than its own size, which videos never do")


def _extract(archive: ZipFile, name: str, target: Path, clip: ArchivedClip) -> None:
    digest = hashlib.sha256()
    with archive.open(name) as member, target.open("xb") as file:
        while chunk := member.read(CHUNK_BYTES):
            digest.update(chunk)
            file.write(chunk)
    if digest.hexdigest() != clip.sha256:
        raise _damaged(f"the video {clip.filename!r} is not the one that was exported")


def _damaged(cause: str) -> InputError:
    detail = f"The archive can't be used: {cause}. Export the domain again, and use that file."
    return InputError("invalid_archive", detail)


def _too_large(cause: str) -> InputError:
    return InputError("archive_too_large", f"The archive is too large: {cause}.")
