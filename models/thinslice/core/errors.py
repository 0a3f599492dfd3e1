"""What goes wrong, in words a user can act on."""

from dataclasses import dataclass
from typing import Literal


class ThinsliceError(Exception):
    """A failure with a stable `code` and a `detail` that says what to do."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class InputError(ThinsliceError):
    """The user's file or table can't be used. Trying again won't help."""


class SetupError(ThinsliceError):
    """The model, an encoder or the device isn't what was asked for."""


class DecoderKilled(ThinsliceError):
    """A decoder died or stalled. The machine may be at fault, so the file deserves another try."""


class FileUnavailable(ThinsliceError):
    """The file is gone or can't be opened. Its content may be fine, so it may be tried again."""


class Stopped(Exception):
    """The caller asked for the work to stop."""


WarningCode = Literal[
    "no_face",
    "few_faces",
    "multiple_faces",
    "multiple_speakers",
    "other_voice",
    "speaker_unsure",
    "still_picture",
    "no_speech",
    "little_speech",
    "not_english",
    "short_clip",
    "damaged_video",
    "trait_not_learned",
]


@dataclass(frozen=True)
class Notice:
    """A warning that travels with a result."""

    code: WarningCode
    message: str
