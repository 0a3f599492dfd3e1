"""Work for a decoder process that goes wrong on purpose."""

import os
import resource
import time

import psutil

from thinslice.media.container import open_file
from thinslice.media.frames import frames_at
from thinslice.media.survey import survey


def endless(path, limits, progress):
    yield os.getpid()
    while True:
        progress()


def slow(path, limits, seconds, progress):
    for _ in range(round(10 * seconds)):
        time.sleep(0.1)
        progress()
    return "finished"


def fail(path, limits, error, progress):
    raise error


def starved(path, limits, spare, progress):
    """How many pictures are missing, with only `spare` bytes to decode them in."""
    limit = psutil.Process().memory_info().vms + spare
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    with open_file(path) as file:
        track = survey(file, limits, progress).video
        return sum(each is None for each in frames_at(file, track, [1, 2], limits, progress))


def unreadable(path, limits, progress):
    """Reads begin to fail once the packets are flowing, as on a share that has gone."""
    with open_file(path) as file:
        return survey(
            file, limits, lambda: os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())
        )
