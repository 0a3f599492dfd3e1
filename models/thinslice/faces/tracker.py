"""The one pass over a video's picture: every face is found, and followed from step to step."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from thinslice.core.traits import Pixels
from thinslice.faces.face import Face, rotation, upright
from thinslice.faces.motion import correlation
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.search import locate, search, sizes
from thinslice.faces.tracklet import Tracklet
from thinslice.media.picture import Frame
from thinslice.media.survey import Progress

THUMBNAIL = 32  # cells along each side of the thumbnail by which frames are compared
TURNS = (0.0, 90.0, -90.0, 180.0, 45.0, -45.0)
RETRIES = (0, 2, 5, 9, 14, 20, 30, 50)  # steps after its loss at which a face's place is tried


class Tracker:
    """Takes a video's steps in order, and keeps no frame.

    Following a face costs little, and searching a whole frame much. So a frame is searched only if
    it has changed since the last search: soon after a cut or a loss, and otherwise now and then.
    `hints` are places at which faces are looked for as well.
    """

    def __init__(
        self, options: FaceOptions, progress: Progress, hints: Sequence[Face] = ()
    ) -> None:
        self.tracklets: list[Tracklet] = []
        self.in_view: list[Tracklet] = []
        self._options, self._progress, self._hints = options, progress, hints
        self._lost: list[tuple[int, Tracklet]] = []  # in this shot, each with the step of its loss
        self._thumbnail = self._searched = np.zeros((THUMBNAIL, THUMBNAIL), np.uint8)
        self._searched_at = self._deep_at = -math.inf
        self._cut = self._urgent = True  # since the last search: a cut; a cut or a lost face
        self._turn = 0.0  # the right angle at which faces were last found

    def see(self, step: int, frame: Frame | None) -> None:
        """`frame` is None where the video is damaged."""
        thumbnail = _thumbnail(frame) if frame else np.zeros_like(self._thumbnail)
        jolted = correlation(self._thumbnail, thumbnail) < self._options.same_shot
        self._thumbnail = thumbnail
        for tracklet in list(self.in_view):
            if not frame or not tracklet.follow(step, frame, jolted):
                tracklet.end()
                self.in_view.remove(tracklet)
                self._lost.append((step, tracklet))
        if not frame or np.ptp(thumbnail) < self._options.blank_levels:
            self._lost, self._cut = [], True
            return
        cut = jolted and not self.in_view
        places = [each.face for at, each in self._lost if step - at in RETRIES]
        self._lost = [(at, each) for at, each in self._lost if step - at < RETRIES[-1] and not cut]
        if cut or step % 25 == 0:
            places += self._hints
        for place in places:
            self._take(step, frame, place)
        self._cut |= cut
        self._urgent |= self._cut or any(at == step - RETRIES[1] for at, _ in self._lost)
        if self._is_due(step * STEP, frame):
            self._search(step, frame)

    def finish(self) -> None:
        for tracklet in self.in_view:
            tracklet.end()

    def _is_due(self, time: float, frame: Frame) -> bool:
        options = self._options
        wait, newcomer = options.search_every_if_empty, options.smallest_face
        if self.in_view:  # a search for small faces costs more, so it is made less often
            largest = max(each.face.size for each in self.in_view) / min(1, frame.aspect)
            wait = options.search_every * max(1, options.quick_search_size / largest) ** 2
            newcomer = self._smallest_companion(frame)
        if time - self._searched_at < (options.search_after_cut if self._urgent else wait):
            return False
        # The people in view move all the time, so their own columns of the picture don't count.
        columns = (np.arange(THUMBNAIL) + 0.5) * frame.aspect / THUMBNAIL
        beside = np.ones(THUMBNAIL, bool)
        for each in self.in_view:
            beside &= np.abs(columns - each.face.x) > options.body_reach * each.face.size
        changed = cv2.absdiff(self._thumbnail, self._searched)[:, beside] > options.changed_levels
        # Someone who comes in changes at least as much of the picture as their face covers.
        changed_area = changed.sum() * frame.aspect / THUMBNAIL**2
        return self._urgent or changed_area > newcomer**2 or beside.mean() < 0.2

    def _smallest_companion(self, frame: Frame) -> float:
        """The size down to which faces are searched for beside those in view."""
        options, largest = self._options, max(each.face.size for each in self.in_view)
        quick = options.quick_search_size * min(1, frame.aspect)
        return max(options.companion_size * largest, min(options.equal_size * largest, quick))

    def _search(self, step: int, frame: Frame) -> None:
        """From large faces to small. Until the clip has shown anybody, it sometimes goes on to the
        smallest faces, and then to other turns."""
        options, time, short = self._options, step * STEP, min(1, frame.aspect)
        known = [each.face.size for each in self.tracklets]
        deep = not known and time >= 2 * self._deep_at + options.deep_search_after
        quick = options.quick_search_size * short
        # After a cut, the people who were seen before may be further from the camera.
        least = min([quick, *(options.companion_size * size for size in known if self._cut)])
        for turn in TURNS if deep else (self._turn,):
            for size in sizes(frame, options.smallest_face, options):
                if self.in_view:
                    if size < self._smallest_companion(frame):
                        break
                elif size < least and (turn or not deep):
                    break
                self._progress()
                for face in search(frame, size, turn, None, options):
                    self._take(step, frame, face)
            if self.in_view:
                break
        self._searched, self._searched_at = self._thumbnail, time
        self._deep_at = time if deep else self._deep_at
        self._cut = self._urgent = False

    def _take(self, step: int, frame: Frame, guess: Face) -> None:
        """Follow the face at this place, if there is one and it is not followed already."""
        followed = [each.face for each in self.in_view]
        if len(followed) >= self._options.most_faces or any(map(guess.overlaps, followed)):
            return
        self._progress()
        face = locate(frame, guess, self._options, thorough=True)
        if not face or any(map(face.overlaps, followed)):
            return
        before = next((each for _, each in self._lost if face.overlaps(each.face)), None)
        if before and before.resume(step, frame, face):
            tracklet = before
        elif face.confidence >= self._options.sure_face:
            if not self.tracklets or guess.turn != self._turn:
                face = self._right_way_up(frame, face, guess)
            self.tracklets.append(tracklet := Tracklet(step, frame, face, self._options))
            self._turn = upright(face.roll, 45)
            if before:
                before.successor = tracklet
        else:
            return
        self._lost = [(at, each) for at, each in self._lost if each is not before]
        self.in_view.append(tracklet)

    def _right_way_up(self, frame: Frame, face: Face, guess: Face) -> Face:
        """The detector also finds many faces that are sideways. Their landmarks then give a false
        roll, which is far from the turn that was tried, and at which it seldom finds them again."""
        options = self._options

        def levelled_score(found: Face, turn: float) -> float:
            if (off := abs(found.roll - turn)) < options.tilted / 2:
                return found.confidence
            again = locate(frame, replace(found, turn=found.roll), options, thorough=True)
            if not again:
                return 0.0
            return again.confidence - (off + abs(again.roll - found.roll)) / 120

        if (best := levelled_score(face, guess.turn)) >= options.clear_face:
            return face
        best += options.usual_turn * (guess.turn == self._turn)
        for turn in (each for each in (*TURNS, 135.0, -135.0) if each != guess.turn):
            eyes = guess.centre + (guess.eyes - guess.centre) * rotation(turn - guess.turn)
            other = locate(frame, replace(guess.at(eyes), turn=turn), options, thorough=True)
            if other and (score := levelled_score(other, turn)) > best:
                face, best = other, score
        return face


def _thumbnail(frame: Frame) -> Pixels:
    return cv2.resize(frame.grey(THUMBNAIL), (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
