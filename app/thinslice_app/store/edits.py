"""What one request changes, and the snapshot that results."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS
from thinslice_app.store.snapshots import Snapshot, SnapshotClip

R = TypeVar("R", Rating, Comparison)


class Cells(BaseModel, frozen=True):
    """What a request says of one clip. Whatever it doesn't mention stays as it is."""

    traits: list[str] = []  # whose ratings the request's own replace, even if it has none
    subject: str | None = None  # an empty one clears it
    held_out: bool | None = None
    columns: dict[str, str] = {}

    def applied_to(self, clip: SnapshotClip) -> SnapshotClip:
        return SnapshotClip(
            id=clip.id,
            subject=clip.subject if self.subject is None else self.subject or None,
            held_out=clip.held_out if self.held_out is None else self.held_out,
            columns=clip.columns | self.columns,
        )


class Edit(BaseModel, frozen=True):
    """What one request changes.

    It is applied when it arrives. If an earlier edit is canceled or the domain is rolled back while
    this one waits, it is applied again. A file name may by then stand for another video, so the
    edit keeps the ids that it meant.
    """

    removed: list[str] = []  # clip ids
    added: dict[str, str] = {}  # the clip id of each video that it brings, by file name
    known: dict[str, str] = {}  # the clip id that each name it uses had before
    cells: dict[str, Cells] = {}  # by file name, for every clip that the next two mention
    ratings: list[Rating] = []
    comparisons: list[Comparison] = []
    traits: list[str] = []  # those that it declares
    scale: str | None = None  # on which its ratings were given
    method: str | None = None
    sources: list[str] | None = None

    def applied_to(self, base: Snapshot) -> Snapshot:
        displaced = [
            clip.id
            for name, key in self.added.items()
            if (clip := base.clips.get(name)) and clip.id not in (key, self.known.get(name))
        ]
        kept = base.without({*self.removed, *displaced})
        clips = dict(kept.clips)
        for name, key in self.added.items():
            clips[name] = clips.get(name, SnapshotClip(id=key)).model_copy(update={"id": key})
        meant = self.known | self.added
        edit = self._only({name for name, clip in clips.items() if clip.id == meant.get(name)})
        clips |= {name: cells.applied_to(clips[name]) for name, cells in edit.cells.items()}
        ratings = edit._ratings_after(kept.ratings)
        scale, other_scales = edit._scales_after(kept, ratings)
        # The edit that declared one of its traits may have been taken back.
        used = {each.trait for each in edit.ratings} | {each.trait for each in edit.comparisons}
        return Snapshot(
            clips=clips,
            ratings=ratings,
            comparisons=edit._comparisons_after(kept.comparisons),
            traits=list(dict.fromkeys(base.traits + self.traits + sorted(used - {*TRAITS}))),
            scale=scale,
            other_scales=other_scales,
            method=self.method or base.method,
            sources=base.sources if self.sources is None else self.sources,
        ).in_order()

    def followed_by(self, later: Self) -> Self:
        """With the labels of a later part of the same request, which overrule these."""
        cells = dict(self.cells)
        for name, said in later.cells.items():
            earlier = cells.get(name, Cells())
            merged = {
                "traits": sorted({*earlier.traits, *said.traits}),
                "columns": earlier.columns | said.columns,
            }
            cells[name] = earlier.model_copy(update=said.model_dump(exclude_none=True) | merged)
        overruled = {(name, trait) for name, said in later.cells.items() for trait in said.traits}
        ratings = [each for each in self.ratings if (each.clip, each.trait) not in overruled]
        return self.model_copy(
            update={
                "cells": cells,
                "ratings": ratings + later.ratings,
                "comparisons": self.comparisons + later.comparisons,
                "scale": self.scale or later.scale,
            }
        )

    def renamed(self, aliases: Mapping[str, str]) -> Self:
        """With each alias in its labels replaced by the file name that it stands for."""

        def named(record: R, *parts: str) -> R:
            old = {part: getattr(record, part) for part in parts}
            new: dict[str, Any] = {part: aliases.get(name, name) for part, name in old.items()}
            return replace(record, **new)

        if not aliases:
            return self
        return self.model_copy(
            update={
                "cells": {aliases.get(name, name): said for name, said in self.cells.items()},
                "ratings": [named(each, "clip") for each in self.ratings],
                "comparisons": [named(c, "left", "right", "winner") for c in self.comparisons],
            }
        )

    def bound_to(self, base: Snapshot, added: dict[str, str], removed: list[str]) -> Self:
        """With the videos that it brings and drops, and the ids that its names have in `base`."""
        held = base.without(removed).clips
        known = {name: held[name].id for name in held.keys() & {*self.cells, *added}}
        return self.model_copy(update={"added": added, "removed": removed, "known": known})

    def without(self, clip_ids: Collection[str]) -> Self:
        meant = self.known | self.added
        return self._only({name for name, key in meant.items() if key not in clip_ids})

    def _only(self, names: Collection[str]) -> Self:
        by_name = {
            part: {name: value for name, value in getattr(self, part).items() if name in names}
            for part in ("added", "known", "cells")
        }
        ratings = [rating for rating in self.ratings if rating.clip in names]
        pairs = [each for each in self.comparisons if each.left in names and each.right in names]
        return self.model_copy(update=by_name | {"ratings": ratings, "comparisons": pairs})

    def _ratings_after(self, earlier: list[Rating]) -> list[Rating]:
        cells, given = by_cell(earlier), by_cell(self.ratings)
        for name, said in self.cells.items():
            for cell in ((name, trait) for trait in said.traits):
                if not _repeats_mean(given[cell], cells[cell]):
                    cells[cell] = given[cell]
        return [rating for cell in cells.values() for rating in cell]

    def _scales_after(
        self, base: Snapshot, ratings: list[Rating]
    ) -> tuple[str | None, dict[str, str]]:
        """The scale to remember, and the traits that are on another.

        A correction leaves the remembered scale. An edit that rates every rated clip replaces it.
        """
        if set(ratings) == set(base.ratings):
            return base.scale or self.scale, base.other_scales
        given = {(name, trait) for name, cells in self.cells.items() for trait in cells.traits}
        is_whole = {each.clip for each in ratings} <= {name for name, _ in given}
        scale = (self.scale or base.scale) if is_whole else (base.scale or self.scale)
        untouched = {each.trait for each in ratings if (each.clip, each.trait) not in given}
        by_trait = {each.trait: self.scale for each in ratings}
        by_trait |= {trait: base.other_scales.get(trait, base.scale) for trait in untouched}
        return scale, {trait: own for trait, own in by_trait.items() if own and own != scale}

    def _comparisons_after(self, earlier: list[Comparison]) -> list[Comparison]:
        """A rater's choices for a pair and trait replace that rater's earlier ones."""
        judged = set(map(_question, self.comparisons))
        kept = [each for each in earlier if _question(each) not in judged]
        return kept + self.comparisons


def by_cell(ratings: list[Rating]) -> dict[tuple[str, str], list[Rating]]:
    """Grouped by clip and trait."""
    cells = defaultdict(list)
    for rating in ratings:
        cells[rating.clip, rating.trait].append(rating)
    return cells


def _repeats_mean(given: list[Rating], earlier: list[Rating]) -> bool:
    """A label that a client reads and sends back unchanged must not replace its raters."""
    if not earlier or [rating.rater for rating in given] != [""]:
        return False
    return math.isclose(given[0].value, fmean(each.value for each in earlier), abs_tol=1e-9)


def _question(comparison: Comparison) -> tuple[str, ...]:
    return comparison.trait, *sorted((comparison.left, comparison.right)), comparison.rater
