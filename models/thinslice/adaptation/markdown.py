"""A domain's report as Markdown, with what the methods section of a paper needs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, product
from urllib.parse import quote

import numpy as np

from thinslice.adaptation.archive import Index
from thinslice.adaptation.report import ChoiceAgreement, ClipError, Report, TraitError
from thinslice.core.bundle import Bundle

FEWEST_IN_GROUP = 5  # the figures of a smaller group would mean little, and give its people away
MOST_GROUPS = 12  # a column with more values than this is taken up only if it is asked for
MISSING = "n/a"

ADAPTATION_PAPER = (
    "Personality Analysis from Online Short Video Platforms with Multi-domain Adaptation. "
    "arXiv:2411.00813. (Gradient similarity.)"
)
AGREEMENT_PAPER = (
    "Shrout, P. E. and Fleiss, J. L. (1979). Intraclass correlations: uses in assessing rater "
    "reliability. Psychological Bulletin, 86(2), 420-428."
)
COMPARISONS_PAPER = (
    "Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The "
    "method of paired comparisons. Biometrika, 39(3/4), 324-345."
)
METHOD = (
    "A linear head was fitted on the frozen base model's five scores and its embedding, by "
    "Bayesian regression after a step along the gradients of any similar sources. Ratings were "
    "scaled to run from 0 to 1, and averaged for each clip."
)


def write_markdown(index: Index, bundle: Bundle, plot: str | None, by: Sequence[str] = ()) -> str:
    """`plot` is the name of the picture's file, if there is one. No clip or rater is named.

    `by` names the columns of the label table to give errors by. By default those are all the
    columns that sort the clips into a few groups.
    """
    report = Report.from_json(index.report)
    blocks = [
        f"# The domain {_text(index.name)}",
        _text(report.summary),
        *_sample(index, report),
        *_agreement(report),
        *_accuracy(report, plot),
        *_comparisons(report),
        *_groups(index, report, by),
        *(["## Notes", _bullets(map(_text, report.notes))] if report.notes else []),
        *_provenance(index, report, bundle),
    ]
    return "\n\n".join(blocks) + "\n"


def _sample(index: Index, report: Report) -> Iterator[str]:
    clips = report.clips
    yield "## Data and method"
    yield (
        f"The fit used {len(clips.used)} clips of {clips.people} "
        f"{'person' if clips.people == 1 else 'people'}, and {clips.labelled} of those clips had "
        f"labels. Another {len(clips.held_out)} were held out, and {len(clips.set_aside)} could "
        f"not be read. In all there were {len(index.ratings)} ratings"
        f"{f' on the scale {_text(index.scale)}' if index.scale and index.ratings else ''} and "
        f"{len(index.comparisons)} comparisons."
    )
    if report.method == "similarity":
        yield METHOD
    elif report.adapted:
        yield f"The head was fitted by the method `{report.method}`."
    if index.sources:
        yield f"The source domains were {_text(', '.join(index.sources))}."


def _agreement(report: Report) -> Iterator[str]:
    if not (agreement := report.agreement):
        return
    yield "## Agreement between raters"
    yield (
        f"The fitted clips had {agreement.raters} raters, {agreement.raters_per_clip:.1f} a clip "
        "on average. ICC(1,1) is the reliability of one rating, and ICC(1,k) that of a clip's "
        "mean. The last column is what a perfect model would reach against those means. "
        "Parentheses hold 95% confidence intervals, here and below."
    )
    yield _table(
        ["Trait", "Clips rated twice or more", "ICC(1,1)", "ICC(1,k)", "Highest possible r"],
        (
            [
                trait,
                each.clips,
                _number(each.icc, each.icc_interval),
                _number(each.reliability, each.reliability_interval),
                _number(each.best_correlation),
            ]
            for trait, each in agreement.traits.items()
        ),
    )


def _accuracy(report: Report, plot: str | None) -> Iterator[str]:
    if report.errors:
        yield "## Accuracy on people left out"
        yield (
            "Each clip is scored by a fit that was repeated without its person. Errors are mean "
            "absolute errors on the scale from 0 to 1. The constant gives everyone the mean label, "
            "so its r is 0. An interval is for the mean label that many raters would give."
        )
        header, rows = _errors(report.errors)
        widths = ([*row, f"±{report.intervals[str(row[0])]:.3f}"] for row in rows)
        yield _table([*header, "90% interval"], widths)
    if report.own_traits:
        yield (
            "A trait of the domain's own counts as learned if its left-out squared error is below "
            "the constant's, and the interval of its r lies above 0."
        )
        yield _bullets(_text(each.summary) for each in report.own_traits.values())
    if report.holdout:
        yield "## Accuracy on held-out clips"
        yield (
            f"These {report.holdout.clips} clips had no part in the fit. Of their labels, "
            f"{report.holdout.coverage:.0%} lie inside the 90% interval, once it is widened by "
            "the raters' own noise."
        )
        yield _table(*_errors(report.holdout.errors))
    if plot:
        yield f"![Each trait's labels against its scores]({quote(plot)})"


def _errors(errors: Mapping[str, TraitError]) -> tuple[list[str], list[list[object]]]:
    return ["Trait", "Clips", "r", "Error", "The constant's", "The base model's"], [
        [
            trait,
            each.clips,
            _number(each.correlation, each.correlation_interval),
            *(_number(error, digits=3) for error in (each.after, each.constant, each.before)),
        ]
        for trait, each in errors.items()
        if each.clips
    ]


def _comparisons(report: Report) -> Iterator[str]:
    def agreement(found: ChoiceAgreement | None) -> str:
        return _number(found.share, found.interval) if found else MISSING

    if not report.comparisons:
        return
    held_out = report.holdout.comparisons if report.holdout else {}
    yield "## Comparisons"
    yield (
        "Each clip's label came from a Bradley-Terry model with a normal prior, in which a tie is "
        "half a win for each side. Agreement is the share of choices in which the chosen clip has "
        "the higher score, and chance is 0.5. Its interval allows for choices that share a person. "
        "Clips in different groups were never compared, even through others."
    )
    yield _table(
        ["Trait", "Comparisons", "Ties", "Clips", "Groups", "Left-out agreement", "Held-out"],
        (
            [t, c.count, c.ties, c.clips, c.groups, *map(agreement, (c.agreement, held_out.get(t)))]
            for t, c in report.comparisons.items()
        ),
    )
    yield _bullets(_text(f"{trait}: {each.scale}") for trait, each in report.comparisons.items())


def _groups(index: Index, report: Report, by: Sequence[str]) -> Iterator[str]:
    people = {clip.filename: clip.subject or clip.sha256 for clip in index.clips}
    columns: dict[str, dict[str, str]] = defaultdict(dict)  # by heading and then by clip
    for clip in index.clips:
        for heading, value in clip.columns.items():
            columns[heading][clip.filename] = value
    few_values = [
        name for name, cells in columns.items() if 1 < len({*cells.values()}) <= MOST_GROUPS
    ]
    for heading in by or few_values:
        groups, rows = _grouped(columns[heading]), []
        for trait, (value, names) in product(report.intervals, groups.items()):
            clips = [c for c in report.clip_errors if c.name in names and trait in c.labels]
            if len({people.get(clip.name) for clip in clips}) >= FEWEST_IN_GROUP:
                rows.append([trait, value, *_group_figures(clips, trait)])
        if rows or by:
            yield f"## Errors by {_text(heading)}"
            yield (
                "These are the left-out and held-out scores together. Bias is the mean of score "
                f"less label. A group of fewer than {FEWEST_IN_GROUP} people is not shown."
            )
            yield _table(["Trait", heading, "Clips", "r", "Error", "Bias"], rows)


def _grouped(cells: Mapping[str, str]) -> dict[str, set[str]]:
    """The clips that have each value. Many different numbers, such as ages, are cut into thirds."""
    groups: dict[str, set[str]] = defaultdict(set)
    numbers = {
        name: float(value.replace(",", "."))
        for name, value in cells.items()
        if re.fullmatch(r"-?\d+([.,]\d+)?", value)
    }
    if len({*numbers.values()}) > MOST_GROUPS:
        values = np.array([*numbers.values()])
        thirds = np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
        for third in np.unique(thirds):
            own = values[thirds == third]
            groups[f"{own.min():g} to {own.max():g}"] = {*compress(numbers, thirds == third)}
        cells = {name: value for name, value in cells.items() if name not in numbers}
    for name in sorted(cells, key=cells.__getitem__):
        groups[cells[name]].add(name)
    return groups


def _group_figures(clips: Sequence[ClipError], trait: str) -> list[object]:
    pairs = np.array([[clip.after[trait], clip.labels[trait]] for clip in clips])
    errors = pairs[:, 0] - pairs[:, 1]
    pearson = np.corrcoef(pairs.T)[0, 1] if pairs.std(0).min() > 1e-6 else None
    return [len(pairs), _number(pearson), f"{np.abs(errors).mean():.3f}", f"{errors.mean():+.3f}"]


def _provenance(index: Index, report: Report, bundle: Bundle) -> Iterator[str]:
    runtime = f", on the runtime {_text(index.runtime)}" if index.runtime else ""
    yield "## Software and references"
    yield (
        f"Fitted with thinslice {_text(index.release or MISSING)} and the base model "
        f"{_text(index.model_id)}{runtime}. The scores predict raters' first impressions, and do "
        f"not measure what anyone is like. Terms: {_text(report.terms)}"
    )
    references = {
        f"The base model's data: {_text(bundle.manifest.credit)}": True,
        ADAPTATION_PAPER: report.method in ("similarity", "paper"),
        AGREEMENT_PAPER: report.agreement,
        COMPARISONS_PAPER: report.comparisons,
    }
    yield _bullets(reference for reference, used in references.items() if used)


def _number(value: float | None, interval: Sequence[float] | None = None, digits: int = 2) -> str:
    if value is None:
        return MISSING
    return f"{value:.{digits}f}" + (" ({:.2f}, {:.2f})".format(*interval) if interval else "")


def _text(text: str) -> str:
    """A user's text on one line, with nothing in it that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(_text(str(cell)) for cell in line)} |" for line in lines)
