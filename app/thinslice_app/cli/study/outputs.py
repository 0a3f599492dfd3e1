"""The files that `thinslice adapt` writes, and what it prints."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

from thinslice.adaptation import Report, SuggestedPair
from thinslice.adaptation.archive import pack
from thinslice.adaptation.markdown import write_markdown
from thinslice.adaptation.plot import plot_labels
from thinslice.core.errors import SetupError
from thinslice_app.cli.study.fitting import Fitted
from thinslice_app.cli.study.inputs import Study
from thinslice_app.infra.tables import csv_lines


def write(
    study: Study, fitted: Fitted, out: Path, by: Sequence[str], pairs: Path | None
) -> list[Path]:
    """The archive, its report and plot beside it, and any suggested pairs. Gives their paths."""
    files: dict[Path, Iterable[bytes]] = {
        out: pack(fitted.index, (video.open("rb") for video in fitted.videos))
    }
    plot = out.with_suffix(".report.svg") if fitted.report.clip_errors else None
    markdown = write_markdown(fitted.index, fitted.bundle, plot.name if plot else None, by)
    files[out.with_suffix(".report.md")] = [markdown.encode()]
    if plot:
        files[plot] = [plot_labels(fitted.report)]
    if pairs:

        def row(pair: SuggestedPair) -> dict[str, str]:
            left, right = (study.paths.get(name, name) for name in (pair.left, pair.right))
            return {"left": left, "right": right, "trait": pair.trait}

        lines = csv_lines([fitted.index.pairs], ["left", "right", "trait"], row)
        files[pairs] = (line.encode() for line in lines)
    for path, pieces in files.items():
        _replace(path, pieces)
    return list(files)


def summary(report: Report) -> Iterator[str]:
    yield report.summary
    yield from (each.summary for each in report.own_traits.values() if each.verdict != "unlabelled")
    yield from (each.summary for each in report.comparisons.values())
    if report.holdout:
        yield report.holdout.summary
    yield from (f"Set aside {clip.name}: {clip.reason}" for clip in report.clips.set_aside)
    yield from report.notes
    yield f"Next: {report.next_step}"


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    """An earlier file stays whole until the new one is. Only its owner may read the new one."""
    partial = None
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".thinslice-", delete=False) as file:
            partial = Path(file.name)
            file.writelines(pieces)
        partial.replace(path)
    except OSError as error:
        raise SetupError("write_failed", f"{path} can't be written: {error.strerror}.") from None
    finally:
        if partial:
            partial.unlink(missing_ok=True)
