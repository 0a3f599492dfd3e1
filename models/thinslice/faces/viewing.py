"""One video's picture, decoded step by step for a `Tracker`, and single frames of it afterwards."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from thinslice.core.features import Portrait
from thinslice.faces.face import Face
from thinslice.faces.mouths import STEP, step_at, steps
from thinslice.faces.options import FaceOptions
from thinslice.faces.people import Person, people_of
from thinslice.faces.portraits import SPARE_STEPS, views_of
from thinslice.faces.search import locate, moving_area, search, sizes
from thinslice.faces.tracker import Tracker
from thinslice.media.frames import Frames, cheap_moments, decoded_ahead
from thinslice.media.picture import Frame
from thinslice.media.survey import Progress, Survey
from thinslice.media.timeline import Span

KEPT_PIXELS = 32e6  # of the latest sampled and spare frames, which then need no second decoding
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
        self._tracker = Tracker(options, progress, hints)
        self._times = cheap_moments(found.video, steps(found.duration), STEP / 2)
        self._sampled = {self._step(moment): moment for moment in sampled}
        for step, moment in self._sampled.items():
            self._times[step] = moment
        self._kept: dict[int, Frame] = {}  # by step, in order
        self._passed = self._missing = 0  # steps that have been tracked; those with no frame

    @property
    def damaged(self) -> bool:
        return self._missing > LAST_STEPS or self.undecodable

    @property
    def undecodable(self) -> bool:
        return self._missing == len(self._times)

    @contextmanager
    def start(self) -> Iterator[Iterator[float]]:
        """Decoding begins at once. Iterating tracks the faces, and gives each sampled moment."""
        with decoded_ahead(self._read(self._times.tolist())) as frames:
            yield self._track(frames)

    def run(self) -> Self:
        with self.start() as sampled:
            list(sampled)
        return self

    def people(self) -> list[Person]:
        """Those who have been seen, in the steps so far."""
        return people_of(self._tracker.tracklets, self._passed, self._options)

    def portraits(
        self, person: Person, times: Sequence[float], decode: bool = True
    ) -> list[Portrait]:
        """At those of the times when the person is seen. Frames that are no longer kept must be
        decoded again, which can't be done until the tracking has ended."""
        own = {time: step for time in times if (step := self._step(time)) in person.sightings}
        uncut = {step for step in own.values() if not person.sightings[step].views}
        for step, frame in self._frames(uncut if decode else uncut & self._kept.keys()):
            tracklet = next(each for each in person.tracklets if step in each.sightings)
            person.sightings[step].views = views_of(frame, tracklet, step, self._options)
        cut = ((time, person.sightings[step].views) for time, step in own.items())
        return [Portrait(time, views) for time, views in cut if views and views.scene is not None]

    def look_closer(self, span: Span) -> list[Face]:
        """Faces that were not tracked in the middle of this stretch, down to the smallest. They
        are looked for only where something moves, since only a living face can be the speaker."""
        spare = range(0, len(self._times), SPARE_STEPS)
        nearest = sorted(spare, key=lambda step: abs(step * STEP - sum(span) / 2))[:2]
        if len(frames := dict(self._frames(set(nearest)))) < 2:
            return []
        step, frame = nearest[0], frames[nearest[0]]
        known = [t.sightings[step].face for t in self._tracker.tracklets if step in t.sightings]
        options, found = self._options, list[Face]()
        if not (area := moving_area(frame, frames[nearest[1]], known, options)):
            return []
        # A part of the frame is searched more finely than all of it would be, for the same cost.
        extent = area[1] - area[0]
        affordable = options.smallest_face * min(1, extent.real * extent.imag / frame.aspect) ** 0.5
        for size in sizes(frame, max(options.smallest_speaker, affordable), options):
            self._progress()
            for guess in search(frame, size, 0.0, area, options):
                face = locate(frame, guess, options, thorough=True)
                is_new = face and not any(map(face.overlaps, known + found))
                if face and is_new and face.confidence >= options.sure_face:
                    found.append(face)
        return found

    def _step(self, time: float) -> int:
        return step_at(time, len(self._times))

    def _track(self, frames: Iterator[Frame | None]) -> Iterator[float]:
        for step, frame in enumerate(frames):
            self._progress()
            self._tracker.see(step, frame)
            self._passed += 1
            self._missing += frame is None
            if frame and (step in self._sampled or step % SPARE_STEPS == 0):
                self._kept[step] = frame
                while len(self._kept) > max(1, KEPT_PIXELS / frame.pixels):
                    del self._kept[min(self._kept)]
                if step in self._sampled:
                    yield self._sampled[step]
        self._tracker.finish()

    def _frames(self, wanted: set[int]) -> Iterator[tuple[int, Frame]]:
        """Each step with its frame, unless the video is damaged there."""
        yield from ((step, self._kept[step]) for step in wanted & self._kept.keys())
        if lacking := sorted(wanted - self._kept.keys()):
            decoded = zip(lacking, self._read(self._times[lacking].tolist()), strict=True)
            yield from ((step, frame) for step, frame in decoded if frame)
