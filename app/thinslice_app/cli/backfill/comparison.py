"""Two models' scores for the same sample of videos."""

from contextlib import closing
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from rich import box
from rich.table import Table

from thinslice.core.bundle import Bundle
from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS, Floats
from thinslice_app.cli.backfill import run
from thinslice_app.cli.backfill.entries import Entry, key_of
from thinslice_app.cli.backfill.report import Reporter, console, failure
from thinslice_app.cli.backfill.scorers import Local
from thinslice_app.infra.release import RELEASE
from thinslice_app.infra.settings import Settings

MOST_LISTED = 5


class TraitChange(BaseModel):
    old_mean: float
    new_mean: float
    mean_change: float  # of a clip's score, up or down
    correlation: float | None  # None if a model gives every clip the same score
    top_fifth_kept: float  # the share of the old model's highest fifth that is in the new one's


class ModelComparison(BaseModel):
    release: str
    runtime: str
    old_model: str
    new_model: str
    clips: int
    same_labels: bool  # if so, the two models' clips pool in profiles
    traits: dict[str, TraitChange]
    largest_changes: dict[str, float]  # by video: the change of its most changed trait
    only_old_scores: list[str]
    only_new_scores: list[str]


def compare_models(
    paths: list[Path], manifest: Path | None, sample: int, old: Settings, new: Settings
) -> ModelComparison:
    first, second = Bundle.open(old.model), Bundle.open(new.model)
    if first.id == second.id:
        raise InputError("invalid_option", "Both are the same model. Name another with --against.")
    reporter = Reporter()
    listed = run.find_entries(paths, manifest, old.limits, reporter)
    files = {entry.path: entry for entry in listed if entry.file}
    if len(files) < len({entry.path for entry in listed}):
        reporter.note("Addresses are left out, as only a service reads them.")
    # In the order of the paths' digests, which is as good as random and the same on every run.
    entries = [files[path] for path in sorted(files, key=key_of)[:sample]]
    (before, _), (after, runtime) = (_score(each, entries, reporter) for each in (old, new))
    if len(both := sorted(before.keys() & after.keys())) < 3:
        raise InputError("too_few_clips", "Fewer than 3 videos were scored by both models.")
    old_scores, new_scores = (
        np.array([scores[name] for name in both]) for scores in (before, after)
    )
    changes = np.abs(new_scores - old_scores).max(1)
    return ModelComparison(
        release=RELEASE,
        runtime=runtime,
        old_model=first.id,
        new_model=second.id,
        clips=len(both),
        same_labels=first.manifest.label_set == second.manifest.label_set,
        traits=dict(zip(TRAITS, map(_change, old_scores.T, new_scores.T), strict=True)),
        largest_changes={both[n]: round(changes[n], 4) for n in np.argsort(-changes)[:MOST_LISTED]},
        only_old_scores=sorted(before.keys() - after.keys()),
        only_new_scores=sorted(after.keys() - before.keys()),
    )


def _score(
    settings: Settings, entries: list[Entry], reporter: Reporter
) -> tuple[dict[str, list[float]], str]:
    """Each video's scores by its path, and the runtime. The model is unloaded afterwards."""
    scorer, scores = run.load_pipeline(settings), {}
    with closing(Local(scorer, [])) as predictor:
        reporter.note(f"Scoring {len(entries)} videos with {predictor.model_id}.")
        with closing(run.score(predictor, entries, in_order=False)) as results:
            for entry, prediction in reporter.track(results, len(entries)):
                if traits := prediction.traits:
                    scores[entry.path] = [getattr(traits, trait).score for trait in TRAITS]
                else:
                    reporter.note(failure(entry, prediction))
    return scores, scorer.runtime


def _change(old: Floats, new: Floats) -> TraitChange:
    fifth = max(1, len(old) // 5)
    highest = [set(np.argsort(scores)[-fifth:]) for scores in (old, new)]
    return TraitChange(
        old_mean=round(old.mean(), 4),
        new_mean=round(new.mean(), 4),
        mean_change=round(np.abs(new - old).mean(), 4),
        correlation=round(np.corrcoef(old, new)[0, 1], 4) if np.ptp(old) and np.ptp(new) else None,
        top_fifth_kept=len(highest[0] & highest[1]) / fifth,
    )


def print_comparison(found: ModelComparison) -> None:
    out = console(stderr=False)
    headings = "Trait", "Old mean", "New mean", "A clip moves by", "r", "Top fifth kept"
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for trait, change in found.traits.items():
        means = (f"{x:.3f}" for x in (change.old_mean, change.new_mean, change.mean_change))
        r = "-" if change.correlation is None else f"{change.correlation:.2f}"
        table.add_row(trait, *means, r, f"{change.top_fifth_kept:.0%}")
    out.print(f"{found.old_model} (old) and {found.new_model} (new), on {found.clips} clips\n")
    out.print(table)
    out.print("\nThe largest changes:")
    for name, largest in found.largest_changes.items():
        out.print(f"  {largest:.3f}  {name}", soft_wrap=True)
    out.print(
        "\nThe two were trained on the same labels, so profiles keep their clips after a switch."
        if found.same_labels
        else "\nThe two were trained on different labels, so after a switch nobody has a profile "
        "until their clips are scored again.",
        soft_wrap=True,
    )
    out.print("This shows what would change. `thinslice evaluate` shows which is more accurate.")
