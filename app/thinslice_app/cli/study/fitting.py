"""Reading a study's videos with the model in this process, and fitting its domain."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import Event

from thinslice.adaptation import Features, Report, SourceDomain, adapt, check_method
from thinslice.adaptation.archive import Index, Json, read_index
from thinslice.core.bundle import Bundle
from thinslice.core.errors import DecoderKilled, FileUnavailable, InputError
from thinslice_app.cli.study.inputs import Study
from thinslice_app.infra.settings import Settings
from thinslice_app.models.scorer import load_pipeline

Progress = Callable[[str, int, int], None]  # a stage's name, how much is done, and of how much
FIT_STEPS = 20


@dataclass(frozen=True)
class Fitted:
    bundle: Bundle
    index: Index
    report: Report
    videos: list[Path]  # one for each of the index's clips


def fit(
    study: Study,
    name: str,
    method: str | None,
    source_archives: Sequence[Path],
    out: Path,
    settings: Settings,
    progress: Progress,
) -> Fitted:
    """A video that can't be read is named in the report, and left out of the archive."""
    bundle = Bundle.open(settings.model)
    method = method or (study.archive.method if study.archive else "auto")
    check_method(method, labelled=bool(study.ratings or study.comparisons))
    sources = _sources(source_archives, bundle)
    features, runtime = _read_before(study, out, bundle, settings)
    refused: dict[str, str] = {}
    videos = {clip.sha256: study.videos[clip.filename] for clip in study.clips}
    if unread := {digest: video for digest, video in videos.items() if digest not in features}:
        runtime = _read(unread, settings, features, refused, progress)

    clips = [
        clip.model_copy(update={"features": features[clip.sha256]})
        for clip in study.clips
        if clip.sha256 in features
    ]
    result = adapt(
        bundle,
        [clip.to_clip() for clip in clips],
        ratings=study.ratings,
        comparisons=study.comparisons,
        traits=study.traits,
        sources={
            each.name: SourceDomain(
                [clip.to_clip() for clip in each.clips if clip.features],
                each.ratings,
                each.comparisons,
            )
            for each in sources
        },
        method=method,
        set_aside={c.filename: refused[c.sha256] for c in study.clips if c.sha256 in refused},
        progress=lambda done: progress("Fitting", round(FIT_STEPS * done), FIT_STEPS),
    )
    given = {each.name for each in sources}
    result.report.notes += [
        f"The source domain {lost!r} was not used. Give its archive with --source."
        for lost in (study.archive.sources if study.archive else ())
        if lost not in given
    ]
    kept = {clip.filename for clip in clips}
    index = Index(
        name=name,
        runtime=runtime,
        model_id=bundle.id,
        traits=study.traits,
        clips=clips,
        ratings=[each for each in study.ratings if each.clip in kept],
        comparisons=[each for each in study.comparisons if {each.left, each.right} <= kept],
        scale=study.scale,
        method=method,
        sources=sorted(given),
        borrowed_clips=sorted({clip.sha256 for each in sources for clip in each.clips}),
        head=result.head.to_json(),
        report=result.report.to_json(),
        suggestions=result.suggestions,
        pairs=result.pairs,
    )
    return Fitted(bundle, index, result.report, [study.videos[clip.filename] for clip in clips])


def _sources(archives: Sequence[Path], bundle: Bundle) -> list[Index]:
    sources = [read_index(path) for path in archives]
    for path, index in zip(archives, sources, strict=True):
        index.check_fitted_on(bundle, path)
    if len({index.name for index in sources}) < len(sources):
        raise InputError("invalid_option", "Two of the --source domains have the same name.")
    return sources


def _read_before(
    study: Study, out: Path, bundle: Bundle, settings: Settings
) -> tuple[dict[str, Json], str | None]:
    """Features by the videos' digests, and their runtime, from an archive that has them already.

    That is the archive which is being fitted again, or the one that an earlier run wrote.
    """
    earlier = study.archive
    if earlier is None and out.is_file():
        with suppress(InputError):
            earlier = read_index(out)
    if earlier is None or (earlier.model_id, earlier.release) != (bundle.id, version("thinslice")):
        return {}, None
    if settings.runtime not in ("auto", earlier.runtime):
        return {}, None
    return {clip.sha256: clip.features for clip in earlier.clips if clip.features}, earlier.runtime


def _read(
    videos: dict[str, Path],
    settings: Settings,
    features: dict[str, Json],
    refused: dict[str, str],
    progress: Progress,
) -> str:
    """Add each video's features, or why it has none, by its digest. Gives the runtime."""
    progress("Reading clips", 0, len(videos))
    stop = Event()
    with closing(load_pipeline(settings)) as scorer, ThreadPool(scorer.concurrency) as pool:

        def read(digest: str) -> None:
            try:
                features[digest] = Features.of(scorer.read(videos[digest], stop)).to_json()
            except (InputError, DecoderKilled, FileUnavailable) as error:
                refused[digest] = error.detail

        try:
            for done, _ in enumerate(pool.imap_unordered(read, videos), 1):
                progress("Reading clips", done, len(videos))
        finally:
            stop.set()
        return scorer.runtime
