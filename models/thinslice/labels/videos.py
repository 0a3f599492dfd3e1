"""Which video each rating is about: a column names it, or the rating's own heading does."""

import re
from collections.abc import Sequence

from thinslice.labels.grid import IGNORE, Column
from thinslice.labels.headings import words
from thinslice.labels.names import FILE_NAME, VideoNames
from thinslice.labels.problems import Answer, LabelError, listed, quote
from thinslice.labels.roles import Reading, is_person, one_of
from thinslice.labels.values import is_rating

SAMPLE = 200  # different cells that are tried, to tell whether a column names videos
# What the columns about one video may share: `Video 2:`, or the `2_` of a Qualtrics loop.
GROUP = re.compile(r"(?i)^\d+_|(?<![a-z])(?:video|clip|stimulus|person|target|film|v)[ _#]*\d+\D?")


def find_videos(reading: Reading, videos: Sequence[str] | None) -> list[Column]:
    """The columns that name the rated videos. With no `videos`, any name is taken for one."""
    reading.names = names = VideoNames(_named_in(reading) if videos is None else videos)
    if "winner" in reading.roles:
        return []
    headed = reading.headed("video")
    sources = {column.video for column in reading.grid.columns}
    given = [c for c in reading.grid.columns if c.name in sources and c not in headed]

    def matches(column: Column) -> int:
        return sum(bool(names.find(cell)) for cell in column.values(SAMPLE))

    named = any(column.mapped or matches(column) for column in headed)
    if not named and any(names.within(p)[0] for c in reading.grid.columns for p in c.parts):
        return _mark(given)
    # A column of bare numbers may match the videos' names by chance, so it needs the heading.
    others = [c for c in reading.free if c not in headed and not _is_numeric(c)]
    files = list(filter(_has_files, others))
    if given or any(column.mapped for column in headed):
        siblings = [*headed, *(column for column in files if matches(column))]
        return _mark([*given, *(siblings if _are_numbered(siblings) else headed)])
    # A person's id may be the name of their video too, but only if nothing else names it.
    people = [c for c in reading.grid.columns if is_person(c) and not c.mapped and c.role != IGNORE]
    groups = [[*headed, *files], [c for c in others if c not in people], people]
    found = next(filter(None, ([c for c in group if matches(c)] for group in groups)), headed[:1])
    found.sort(key=matches, reverse=True)
    if _are_numbered(found):
        return _mark(found)
    if any(_differ(names, found[0], other) for other in found[1:]):
        question = (
            f"The columns {listed(c.name for c in found)} name different videos in one row. Which "
            "is the rated one? For choices between two, map columns to left, right and winner."
        )
        reading.ask("which_video", found[1], question, *one_of(found, "video"))
        raise LabelError.listing(reading.problems)
    for column in found[1:]:
        column.set_aside()
    return _mark(found[:1])


def _mark(columns: list[Column]) -> list[Column]:
    for column in columns:
        column.role = column.role or "video"
    return columns


def _is_numeric(column: Column) -> bool:
    return all(map(is_rating, column.values(SAMPLE)))


def _has_files(column: Column) -> bool:
    return any(FILE_NAME.search(cell[:1000]) for cell in column.values(SAMPLE))


def _number(column: Column) -> str | None:
    return found[0] if (found := re.search(r"\d+$", words(column.name))) else None


def _are_numbered(columns: list[Column]) -> bool:
    numbers = set(map(_number, columns))
    return None not in numbers and len(numbers) == len(columns) > 1


def _differ(names: VideoNames, one: Column, other: Column) -> bool:
    pairs = list(dict.fromkeys(zip(one.cells, other.cells, strict=True)))[: 5 * SAMPLE]
    found = ((names.find(a), names.find(b)) for a, b in pairs if a and b)
    return any(a and b and not set(a) & set(b) for a, b in found)


def _named_in(reading: Reading) -> list[str]:
    pair = [reading.roles[role] for role in ("left", "right") if role in reading.roles]
    files = list(filter(_has_files, reading.free))
    videos: list[str] = []
    for column in pair or reading.headed("video")[:1] or files[:20]:
        known = VideoNames(videos)  # a later column may give the same videos' addresses
        videos += [cell for cell in column.values() if not known.find(cell)]
    headings = (part[:1000] for column in reading.grid.columns for part in column.parts)
    given = (column.video for column in reading.grid.columns if column.video)
    return videos or list(dict.fromkeys([*FILE_NAME.findall(" ".join(headings)), *given]))


def take_videos_from_headings(reading: Reading, files_only: bool) -> dict[Column, tuple[str, ...]]:
    """Give the headings without the video's name, which with `files_only` needs its extension."""
    rests = {}
    for column in reading.grid.columns:
        if files_only and not any(FILE_NAME.search(part[:1000]) for part in column.parts):
            continue
        found = [reading.names.within(part) for part in column.parts]
        if not column.video and column.role in (None, "score"):
            column.video = next((name for name, _ in found if name), None)
        rests[column] = tuple(rest for _, rest in found)
    return rests


def bind_to_columns(reading: Reading, sources: list[Column]) -> None:
    """With several columns of videos, `openness_2` rates the video in `video_2`."""
    by_name, by_number = {c.name: c for c in sources}, {_number(c): c for c in sources}
    for column in reading.grid.columns:
        if column.video in by_name:
            column.video, column.video_column = None, by_name[column.video or ""]
        elif len(sources) == 1 and not column.video:
            column.video_column = sources[0]
        elif not column.video and _are_numbered(sources) and not column.role:
            column.video_column = by_number.get(_number(column))
    if len(sources) == 1:
        reading.roles = {r: c for r, c in reading.roles.items() if c is not sources[0]}
        sources[0].role, reading.roles["video"] = "video", sources[0]


def groups_of(columns: Sequence[Column]) -> dict[Column, str]:
    """For each column, a pattern for the columns that seem to be about the same video."""
    groups = {}
    for column in columns:
        if found := next(filter(None, map(GROUP.search, column.parts)), None):
            before, after = found.start() > 0, found.end() < len(found.string)
            groups[column] = f"{'*' * before}{found[0]}{'*' * after}"
    return groups if len(set(groups.values())) > 1 else {}


def ask_which_video(reading: Reading, columns: list[Column], sources: list[Column]) -> None:
    """For columns of ratings whose video nothing names."""
    patterns = list(dict.fromkeys(groups_of(columns).values()))
    targets = [column.name for column in sources] or list(reading.names.exact)
    pairs = {p: f"of {target}" for p, target in zip(patterns, targets, strict=False)}
    if patterns:
        pairs = dict.fromkeys(patterns, "of NAME.mp4") | pairs
        question = f"Which video is each of the groups {listed(patterns)} about?"
        answers = [Answer("They are about these videos, which you should check", pairs)]
    elif sources or any(column.video for column in reading.grid.columns):
        question = (
            f"Which video is {listed(c.name for c in columns)} about? Map each to `of` and its "
            f"video, as in {quote(f'of {targets[0]}' if targets else 'of anna.mp4')}."
        )
        answers = [Answer("It is no rating", {column.name: IGNORE for column in columns})]
    else:
        question = "No column names the videos. Add one called video, with each file's name."
        texts = [c for c in reading.free if any(map(reading.names.find, c.values(SAMPLE)))]
        answers = [Answer(f"{quote(c.name)} names them", {c.name: "video"}) for c in texts[:3]]
    reading.ask("which_video", None, question, *answers)
