"""What a base model makes of one clip, before any domain is applied."""

from dataclasses import dataclass, field
from typing import Literal

from thinslice.core.errors import Notice
from thinslice.core.traits import Floats

Box = tuple[float, float, float, float]  # left, top, right, bottom: shares of the player's frame
Reason = Literal["only_face", "living_face", "lips_match", "speaks_longest", "largest_face"]


@dataclass(frozen=True)
class AlignedWord:
    text: str
    start: float  # seconds on the picture's timeline
    end: float
    box: Box | None


@dataclass(frozen=True)
class FaceSighting:
    time: float
    box: Box


@dataclass(frozen=True)
class Turn:
    start: float  # seconds on the picture's timeline
    end: float


@dataclass(frozen=True)
class OtherTurn(Turn):
    on_screen: bool  # whether its speaker is one of the other faces


@dataclass(frozen=True)
class Speaker:
    """Who was followed and why, and when they and others speak."""

    reason: Reason
    faces: int = 1  # in photos or alive, leaving out those under 40% of the followed face's size
    living_faces: int = 1
    turns: tuple[Turn, ...] = ()
    other_turns: tuple[OtherTurn, ...] = ()  # speech that was left out as someone else's
    sound_delay: float = 0.0  # seconds by which the sound was late, if it had to be moved


@dataclass(frozen=True)
class Segment:
    """One window of the clip, scored alone."""

    start: float
    end: float
    scores: Floats
    half_widths: Floats
    embedding: Floats
    used: dict[str, bool]


@dataclass(frozen=True)
class Measures:
    """One window's named measures of the voice, the pace and the head, as far as it has them."""

    start: float
    end: float
    values: dict[str, float]


@dataclass(frozen=True)
class Reading:
    model_id: str
    scores: Floats  # one for each of TRAITS, in 0-1
    half_widths: Floats  # of the base model's 90% interval for this clip
    widening: float  # at least 1: those half-widths over a whole, complete clip's
    embedding: Floats  # at most 64 numbers: what a domain's head reads
    used: dict[str, bool]  # for each of MODALITIES
    contributions: dict[str, Floats]  # for each used modality: how far it moves the scores
    duration: float
    warnings: tuple[Notice, ...] = ()
    words: tuple[AlignedWord, ...] = ()
    faces: tuple[FaceSighting, ...] = ()
    seconds: dict[str, float] = field(default_factory=dict)  # wall time of each stage
    language: str | None = None  # the ISO 639-1 code of most of the speech
    speaker: Speaker | None = None  # None where no face was followed
    segments: tuple[Segment, ...] = ()
    measures: tuple[Measures, ...] = ()
