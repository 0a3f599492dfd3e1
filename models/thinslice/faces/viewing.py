"""One video's picture, decoded step by step for a `Follower`, and again where single frames of it
are wanted afterwards."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cv2
import numpy as np

from thinslice.core.features import Portrait
from thinslice.faces.face import Face
from thinslice.faces.follow import Follower
from thinslice.faces.mouths import STEP, step_at, steps
from thinslice.faces.options import FaceOptions
from thinslice.faces.people import Person, people_of
from thinslice.faces.portraits import views_of
from thinslice.faces.search import locate, search, sizes
from thinslice.media.frames import Frames, cheap_moments
from thinslice.media.picture import Frame
from thinslice.media.survey import Progress, Survey
from thinslice.media.timeline import Span

AHEAD = 4  # frames that are decoded on another thread while faces are followed
LIKELY_SPEAKERS = 2  # faces whose views are cut in passing; others' only if they are asked for
LAST_STEPS = 2  # a recording's last frame is often broken, which is no cause for a warning


class Viewing:
    """`read` gives the frames at any moments. `sampled` are those that the model usually reads."""

    def __init__(
        self,
        read: Callable[[Sequence[float]], Frames],
        found: Survey,
        sampled: Sequence[float],
        options: FaceOptions,
        progress: Progress,
        hints: Sequence[Face] = (),
    ) -> None:
        self._read, self._options, self._progress = read, options, progress
        self._follower = Follower(options, progress, hints)
        self._times = cheap_moments(found.video, steps(found.duration), STEP / 2)
        self._sampled = {step_at(moment, len(self._times)): moment for moment in sampled}
        for step, moment in self._sampled.items():
            self._times[step] = moment
        self._missing = 0  # steps with no frame

    @property
    def damaged(self) -> bool:
        return self._missing > LAST_STEPS or self.undecodable

    @property
    def undecodable(self) -> bool:
        return self._missing == len(self._times)

    def run(self) -> Iterator[float]:
        """Goes through the video, and gives each sampled moment as it is passed."""
        with closing(self._read(self._times.tolist())) as frames, ThreadPoolExecutor(1) as thread:
            coming = deque(thread.submit(next, frames, None) for _ in range(AHEAD))
            for step in range(len(self._times)):
                frame = coming.popleft().result()
                coming.append(thread.submit(next, frames, None))
                self._progress()
                self._follower.see(step, frame)
                self._missing += frame is None
                if frame and step in self._sampled:
                    self._cut_views(step, frame)
                    yield self._sampled[step]
        self._follower.finish()

    def people(self) -> list[Person]:
        """Those who have been seen so far."""
        return people_of(self._follower.tracklets, len(self._times), self._options)

    def portraits(
        self, person: Person, times: Sequence[float], decode: bool = True
    ) -> list[Portrait]:
        """At those of the times when the person is seen. Views that weren't cut in passing need
        their frames to be decoded again, which can't be done while the viewing runs."""
        times = [time for time in times if step_at(time, len(self._times)) in person.sightings]
        own = [step_at(time, len(self._times)) for time in times]
        if decode and (lacking := sorted({s for s in own if not person.sightings[s].views})):
            for step, frame in zip(lacking, self._read(self._times[lacking].tolist()), strict=True):
                tracklet = next(each for each in person.tracklets if step in each.sightings)
                views = frame and views_of(frame, tracklet, step, self._options)
                person.sightings[step].views = views
        cut = zip(times, (person.sightings[step].views for step in own), strict=True)
        return [Portrait(time, views) for time, views in cut if views and views.scene is not None]

    def look_closer(self, span: Span) -> list[Face]:
        """Faces that were not followed in the middle of this stretch, down to the smallest. They
        are looked for only where something moves, since only a living face can be the speaker."""
        middle = sum(span) / 2
        times = [middle, middle + 0.25, middle + 0.5]
        frames = [frame for frame in self._read(times) if frame]
        step = step_at(middle, len(self._times))
        known = [t.sightings[step].face for t in self._follower.tracklets if step in t.sightings]
        if not frames or not (area := _moving_area(frames, known)):
            return []
        found: list[Face] = []
        for size in sizes(frames[0], self._options.smallest_speaker, self._options):
            self._progress()
            for guess in search(frames[0], size, 0.0, area):
                face = locate(frames[0], guess, self._options, thorough=True)
                is_new = face and not any(map(face.overlaps, known + found))
                if face and is_new and face.confidence >= self._options.sure_face:
                    found.append(face)
        return found

    def _cut_views(self, step: int, frame: Frame) -> None:
        in_view = sorted(self._follower.in_view, key=lambda each: -each.face.size)
        for each in in_view[:LIKELY_SPEAKERS]:
            each.sightings[step].views = views_of(frame, each, step, self._options)


def _moving_area(frames: Sequence[Frame], known: Sequence[Face]) -> tuple[complex, complex] | None:
    """The corners, in frame heights, of all that moves apart from the known faces and bodies."""
    height = 180
    shape = max(1, round(height * min(4, frames[0].aspect))), height
    greys = [cv2.resize(each.grey(height), shape, interpolation=cv2.INTER_AREA) for each in frames]
    moved = cv2.blur(np.ptp(greys, axis=0), (3, 3)) > 8
    for face in (each.scaled(height) for each in known):
        top, left = (max(0, round(each - 0.9 * face.size)) for each in (face.y, face.x))
        moved[top : round(face.y + 2 * face.size), left : round(face.x + 0.9 * face.size)] = False
    rows, columns = np.nonzero(moved)
    if not len(rows):
        return None
    first, last = complex(columns.min(), rows.min()), complex(columns.max(), rows.max())
    return first / height - (0.1 + 0.1j), last / height + (0.1 + 0.1j)
