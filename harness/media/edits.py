"""Real clips edited as short-video apps, calls and screen recorders do, with who speaks known.

Each kind takes the speaker's clip, other people's clips and a random generator, which varies the
sides, sizes, lengths and compression.
"""

from dataclasses import dataclass

import numpy as np
import soxr
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from harness.media.composing import PLAIN, SECONDS, WHOLE, WIDE, Edit, Layer, filmed, photo, slide
from harness.media.writing import RATE, music, voice_of
from thinslice.core.bundle import BUNDLED_LIPS
from thinslice.core.limits import Limits
from thinslice.faces.footage import Footage
from thinslice.faces.motion import correlation
from thinslice.faces.watch import watch
from thinslice.media.sound import RATE as SOUND_RATE
from thinslice.media.sound import Sound

TURNS_WITHIN = 1.5  # seconds that may be given to the wrong person


def corner(random, least, most):
    width = 16 * round(random.uniform(least, most) * WIDE[0] / 16)
    height = width * 9 // 16
    left, top = (int(random.choice([8, room - 8])) for room in np.subtract(WIDE, (width, height)))
    return left, top, width, height


def spliced(own, other, turns):
    sound = voice_of(other)[: SECONDS * RATE].copy()
    for start, end in turns:
        part = slice(round(start * RATE), round(end * RATE))
        sound[part] = voice_of(own)[part]
    return sound


def own_turns(random):
    """The speaker has most of the time: the start, the end, or both."""
    other = round(random.uniform(3.5, 5.8), 1)
    start = [0, SECONDS - other, round(random.uniform(3, 5), 1)][random.integers(3)]
    return tuple(
        turn for turn in ((0, start), (start + other, SECONDS)) if turn[1] - turn[0] > 0.01
    )


def pair(own, other, random):
    """Side by side, or one above the other; the second at up to half the size."""
    scale = random.uniform(0.5, 1)
    small = round(320 * scale) * 2, round(180 * scale) * 2
    across = random.random() < 0.5
    size = (640 + small[0], 360) if across else (640, 360 + small[1])
    sizes = [PLAIN, small][:: random.choice([1, -1])]
    boxes = [(0, 0, *sizes[0]), (sizes[0][0] * across, sizes[0][1] * (not across), *sizes[1])]
    mine, theirs = boxes[:: random.choice([1, -1])]
    return size, [Layer(filmed(other), theirs), Layer(filmed(own), mine, speaker=True)]


def duet(own, others, random):
    return Edit(*pair(own, others[0], random), [voice_of(own)])


def reaction(own, others, random):
    """One is an inset over the other, and either may be the one who is heard."""
    clips = [own, others[0]][:: random.choice([1, -1])]
    boxes = (0, 0, *WIDE), corner(random, 0.28, 0.36)
    layers = [Layer(filmed(c), box, speaker=c == own) for c, box in zip(clips, boxes, strict=True)]
    return Edit(WIDE, layers, [voice_of(own)])


def poster(own, others, random):
    size, (theirs, mine) = pair(own, others[0], random)
    theirs.show = photo(others[0], random, moving=random.random() < 0.5)
    return Edit(size, [theirs, mine], [voice_of(own)])


def portrait_on_slide(own, others, random):
    inset = corner(random, 0.28, 0.4)
    place = (8 if inset[0] > 8 else 312, 8 if inset[1] > 8 else 172, *PLAIN)
    layers = [
        Layer(slide, (0, 0, *WIDE)),
        Layer(photo(others[0], random, moving=False), place),
        Layer(filmed(own), inset, speaker=True),
    ]
    return Edit(WIDE, layers, [voice_of(own)])


def stitch(own, others, random):
    turns = own_turns(random)
    layers = [Layer(filmed(others[0])), *(Layer(filmed(own), WHOLE, t, True) for t in turns)]
    return Edit(PLAIN, layers, [spliced(own, others[0], turns)], MULTIPLE, turns=turns)


def conversation(own, others, random):
    """Both are seen throughout, and both mouths move throughout."""
    turns = own_turns(random)
    sound = spliced(own, others[0], turns)
    return Edit(*pair(own, others[0], random), [sound], MULTIPLE, turns=turns)


def call(own, others, random):
    """Another voice or music is on another track, which may be the default."""
    track = int(random.random() < 0.7)
    other = voice_of(others[0]) if random.random() < 0.7 else music(voice_of(own))
    sounds = [other, voice_of(own)][:: 1 if track else -1]
    return Edit(PLAIN, [Layer(filmed(own), speaker=True)], sounds, track=track)


def _stills(show, others, random, size=PLAIN):
    layers = [Layer(show, (0, 0, *size), speaker=True)]
    return Edit(size, layers, [voice_of(others[0])], STILL, crf=int(random.integers(23, 37)))


def one_photo(own, others, random):
    size = [PLAIN, (384, 216)][random.integers(2)]
    return _stills(photo(own, random, moving=random.random() < 0.75), others, random, size)


def filmed_photo(own, others, random):
    """As a poster is, by a noisy camera in someone's hand, in light that changes."""
    show = photo(own, random, moving=False)
    noise = random.normal(0, random.uniform(1, 5), (7, PLAIN[1], PLAIN[0], 1)).astype(np.float32)

    def film(time):
        shift = 6 * np.sin(2 * time) + 2 * np.sin(7 * time), 4 * np.sin(3 * time)
        moved = show(0).rotate(1.5 * np.sin(1.3 * time), Image.Resampling.BILINEAR, translate=shift)
        lit = np.asarray(moved) * np.float32(1 + 0.05 * np.sin(time)) + noise[random.integers(7)]
        return Image.fromarray(lit.clip(0, 255).astype(np.uint8))

    return _stills(film, others, random)


def drawing(own, others, random):
    def draw(picture):
        return ImageOps.posterize(picture.filter(ImageFilter.MedianFilter(5)), 3)

    return _stills(photo(own, random, random.random() < 0.5, change=draw), others, random)


def slideshow(own, others, random):
    """Of one person or of several, with cuts or cross-fades."""
    moving, fade = random.random() < 0.6, random.choice([0.01, 0.5, 1])
    clips = [own] * 4 if random.random() < 0.5 else [own, *others[:3]]
    photos = [photo(clip, random, moving, at=index) for index, clip in enumerate(clips)]
    seconds = random.uniform(2, 5)

    def show(time):
        index, into = divmod(time, seconds)
        now, following = (photos[int(index + each) % 4] for each in (0, 1))
        share = 1 - (seconds - into) / fade
        return Image.blend(now(time), following(time), share) if share > 0 else now(time)

    return _stills(show, others, random)


def _alone(own, change, size=PLAIN):
    return Edit(size, [Layer(filmed(own, change), (0, 0, *size), speaker=True)], [voice_of(own)])


def turned(own, others, random):
    angle = int(random.choice([90, 180, 270]))
    size = PLAIN if angle == 180 else PLAIN[::-1]
    return _alone(own, lambda picture: picture.rotate(angle, expand=True), size)


def tilted(own, others, random):
    angle = random.uniform(30, 50) * random.choice([1, -1])
    return _alone(own, lambda picture: picture.rotate(angle, Image.Resampling.BILINEAR))


def low_light(own, others, random):
    noise = random.normal(0, 2.5, (8, PLAIN[1], PLAIN[0], 1)).astype(np.float32)

    def darken(picture):
        dark = np.asarray(ImageEnhance.Brightness(picture).enhance(0.25))
        return Image.fromarray((dark + noise[random.integers(8)]).clip(0, 255).astype(np.uint8))

    return _alone(own, darken)


def thumbnail(own, others, random):
    layers = [
        Layer(slide, (0, 0, *WIDE)),
        Layer(filmed(own), corner(random, 0.26, 0.32), speaker=True),
    ]
    return Edit(WIDE, layers, [voice_of(own)])


MULTIPLE, STILL = frozenset({"multiple_speakers", "other_voice"}), frozenset({"still_picture"})
KINDS = {
    kind.__name__: kind
    for kind in (
        *(duet, reaction, poster, portrait_on_slide, stitch, conversation, call),
        *(one_photo, filmed_photo, drawing, slideshow, turned, tilted, low_light, thumbnail),
    )
}


@dataclass(frozen=True)
class Verdict:
    footage: Footage
    faults: list[str]
    codes: set[str]

    @property
    def right_person(self):
        return not {"wrong face", "wrong track"} & set(self.faults)


def judge(edit, path, frames, lips=BUNDLED_LIPS):
    """What the decoding side makes of the edit saved at `path`. It needs no encoders."""
    *reports, footage = watch(path, Limits(), frames, lips, exact=False)
    codes = {notice.code for notice in footage.warnings} - {"multiple_faces"}
    *_, sound = (each.samples for each in reports if isinstance(each, Sound))
    own = soxr.resample(edit.sounds[edit.track], RATE, SOUND_RATE)[: len(sound)]
    moments = np.arange(0, SECONDS, 0.02)
    found, true = (
        np.any([(start <= moments) & (moments < end) for start, end in turns], axis=0)
        for turns in (footage.heard or edit.turns, edit.turns)
    )
    faults = {
        "wrong face": not footage.faces or not all(map(edit.shows_speaker, footage.faces)),
        "wrong track": correlation(sound[: len(own)], own) < 0.5,
        "wrong turns": np.mean(found != true) * SECONDS > TURNS_WITHIN,
        f"warned {sorted(codes)}": codes != edit.warnings,
    }
    return Verdict(footage, [fault for fault, holds in faults.items() if holds], codes)
