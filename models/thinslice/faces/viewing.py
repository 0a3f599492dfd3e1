"""Going through a video's picture: faces at each look, and mouths in between where that is asked.

The first look is decoded on another thread, while the caller reads the sound. So is each next look
while mouths are tracked. That thread is never further ahead, so no result depends on its speed.
"""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

from thinslice.core.traits import Floats
from thinslice.faces.follow import Follower, Person
from thinslice.faces.looks import Look, moments_of, with_frames
from thinslice.faces.mouths import Mouths, steps
from thinslice.media.picture import Frame, Grey
from thinslice.media.survey import Progress

Read = Callable[..., Iterator[Frame | None]]  # `frames_at`, for one video
# A look's time, frame and burst, and the frames of the mouths' steps since the look before.
_Stretch = tuple[float, Frame | None, list[Frame], list[Grey | None]]


class Viewing:
    """Decoding starts at once. Any look but the `sampled` ones may be passed over."""

    def __init__(
        self,
        read: Read,
        looks: Sequence[Look],
        sampled: Collection[float],
        duration: float,
        progress: Progress,
    ) -> None:
        self.follower = Follower(progress)
        self.times: list[float] = []  # of the looks that were not passed over
        self.missing = 0  # how many of those had no frame
        self._read, self._looks, self._sampled = read, looks, sampled
        self._steps, self._progress = steps(duration).tolist(), progress
        self._to_come = {look.time for look in looks}
        self._mouths: Mouths[Person] | None = None
        self._thread = ThreadPoolExecutor(1, "frames")
        self._start([])

    def look(self, speakers: Callable[[], Sequence[Person]]) -> Iterator[float]:
        """Gives each look's time once it is searched. As soon as there are `speakers` to tell
        apart, it starts again from the first frame, and tracks their mouths as it goes."""
        first = self._coming.result()
        for time, frame, burst, _ in chain([first] if first else [], self._decoding):
            self._see(time, frame, burst)
            if speakers():
                yield from self._track(speakers)
                return
            yield time

    def mouths(self, people: Sequence[Person]) -> list[Floats]:
        """After `look`. The video is decoded again unless that tracked these people."""
        if not self._mouths or not all(map(self._mouths.has, people)):
            list(self._track(lambda: people))
        return self.mouths_so_far(people)

    def mouths_so_far(self, people: Sequence[Person]) -> list[Floats]:
        return [self._mouths.of(person) for person in people] if self._mouths else []

    def close(self) -> None:
        self._thread.shutdown()
        self._decoding.close()

    def _see(self, time: float, frame: Frame | None, burst: list[Frame]) -> None:
        self._to_come.discard(time)
        if frame and time not in self._sampled and self.follower.expects_nothing_new(frame):
            return
        self.times.append(time)
        if frame:
            self.follower.see(time, frame, burst)
        else:
            self.missing += 1

    def _track(self, speakers: Callable[[], Sequence[Person]]) -> Iterator[float]:
        self._decoding.close()
        self._start(self._steps)
        self._mouths = mouths = Mouths[Person](len(self._steps), self._progress)
        while stretch := self._coming.result():
            self._decode_next()
            time, frame, burst, frames = stretch
            if time in self._to_come:
                self._see(time, frame, burst)
            faces = {person: person.faces[time] for person in speakers() if time in person.faces}
            mouths.follow(frames, time, faces)
            yield time

    def _start(self, every: list[float]) -> None:
        self._decoding = self._decode(every)
        self._decode_next()

    def _decode_next(self) -> None:
        self._coming = self._thread.submit(next, self._decoding, None)

    def _decode(self, every: list[float]) -> Generator[_Stretch]:
        looks = [
            look if look.time in self._to_come else replace(look, burst=()) for look in self._looks
        ]
        searched, tracked = set(moments_of(looks)), set(every)
        wanted = sorted(searched | tracked)
        if every:
            frames = self._read(wanted)
        else:
            bursts = searched - {look.time for look in looks}
            frames = self._read(wanted, optional=bursts, still_wanted=self.follower.needs_bursts)
        between: list[Grey | None] = []

        def of_looks() -> Iterator[Frame | None]:
            held = []  # until the next step, from which a look's faces are tracked
            for moment, frame in zip(wanted, frames, strict=True):
                if moment in searched:
                    held.append(frame)
                if moment in tracked:
                    between.append(frame.grey() if frame else None)
                if moment in tracked or not tracked:
                    yield from held
                    held = []
            yield from held

        for look in with_frames(looks, of_looks()):
            yield *look, between
            between = []
        if between:
            yield every[-1], None, [], between
