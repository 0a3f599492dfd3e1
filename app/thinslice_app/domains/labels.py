"""Reading what a request says about clips, in a label table or as JSON, as an edit."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from thinslice.core.own_traits import check_trait_names
from thinslice.core.ratings import Rating
from thinslice.core.traits import TRAITS
from thinslice.labels import LabelError, LabelProblem, Scale, TableLayout, parse_scale, read_labels
from thinslice_app.domains.schemas import FileName, GivenRating, LabelFields
from thinslice_app.infra.names import SubjectId
from thinslice_app.infra.problems import invalid
from thinslice_app.jobs.intake import Upload
from thinslice_app.store.edits import Cells, Edit
from thinslice_app.store.snapshots import Snapshot

T = TypeVar("T")
RATINGS = TypeAdapter(list[GivenRating])
SUBJECTS = TypeAdapter(dict[FileName, SubjectId | None])
NO_SUCH_CLIP = "There is no clip {!r}. Use the video's whole file name."


@dataclass(frozen=True)
class Labels:
    """A request's labels, as they came."""

    fields: LabelFields
    parts: Mapping[str, Upload]  # its `labels`, `comparisons`, `ratings` and `subjects`
    max_bytes: int

    @property
    def tables(self) -> list[Upload]:
        """Comparisons are read as a table, also when they come as JSON."""
        return [self.parts[name] for name in ("labels", "comparisons") if name in self.parts]

    def own_traits(self, base: Snapshot) -> list[str]:
        """The snapshot's, and then those that the request declares."""
        return list(check_trait_names([*base.traits, *(self.fields.traits or ())]))

    def read(self, base: Snapshot, new: Sequence[str] | None) -> tuple[Edit, list[TableLayout]]:
        """The edit, and how each table was read.

        They may name the `new` videos and the clips of `base`, or anything if `new` is None.
        `ratings` and `subjects` are read last, so they overrule a table's cells.
        """
        fields, parts = self.fields, self.parts
        if fields.columns and not self.tables:
            raise invalid("columns", "this needs a label table in `labels`")
        if fields.scale and not parts.keys() & {"labels", "ratings"}:
            raise invalid("scale", "this needs a label table in `labels`, or `ratings`")
        edit = Edit(traits=self.own_traits(base))
        names = None if new is None else {*new, *base.clips}
        layouts: list[TableLayout] = []
        for part in self.tables:
            if (data := part.path.read_bytes()).strip() != b"[]":
                said, layout = self._table(part, data, base, new, edit.traits)
                edit, layouts = edit.followed_by(said), [*layouts, layout]
        if "ratings" in parts:
            given = _json(parts["ratings"], RATINGS)
            scale = self._scale_of(given, edit.scale or base.scale)
            edit = edit.followed_by(_ratings(given, scale, names, edit.traits))
        if "subjects" in parts:
            edit = edit.followed_by(_subjects(_json(parts["subjects"], SUBJECTS), names))
        return edit, layouts

    def _table(
        self, part: Upload, data: bytes, base: Snapshot, new: Sequence[str] | None, own: list[str]
    ) -> tuple[Edit, TableLayout]:
        is_second = part.field == "comparisons" and "labels" in self.parts
        table = read_labels(
            data,
            part.filename,
            new,
            scale=self.fields.scale,
            remembered_scale=base.scale,
            columns=None if is_second else self.fields.columns,
            traits=own,
            stored=sorted(base.clips.keys() - set(new or ())),
            require_rows=False,
            max_bytes=self.max_bytes,
        )
        # That 0-1 is assumed for a correction says nothing of the labels that came before it.
        unknown_scale = table.layout.scale_from == "default" and bool(base.ratings)
        if unknown_scale and {rating.value for rating in table.ratings} == {1}:
            detail = (
                "The domain has no scale on record, so 1 could be the lowest label or the highest. "
                "Give `scale`, such as 1-5 or 0-1."
            )
            raise LabelError("invalid_scale", detail)
        cells = {
            name: Cells(
                traits=[trait for trait in (*TRAITS, *own) if trait in row.given],
                subject=(row.subject or "") if "subject" in row.given else None,
                held_out=row.held_out if "split" in row.given else None,
                columns=row.other,
            )
            for name, row in table.rows.items()
        }
        scale = table.layout.scale if table.ratings and not unknown_scale else None
        ratings, pairs = list(table.ratings), list(table.comparisons)
        return Edit(cells=cells, ratings=ratings, comparisons=pairs, scale=scale), table.layout

    def _scale_of(self, ratings: list[GivenRating], usual: str | None) -> Scale:
        """Where none is stated: the `usual` one, or 0-1 as in replies, if only one of them fits."""
        fields = self.fields
        if stated := fields.ratings_scale or (None if "labels" in self.parts else fields.scale):
            return parse_scale(stated)
        scale = parse_scale(usual)
        values = [rating.value for rating in ratings if rating.value is not None]
        if not all(0 <= value <= 1 for value in values):
            return scale
        fits_both = all(scale.low <= value <= scale.high for value in values)
        if fits_both and any(scale.normalize(value) != value for value in values):
            message = f"The values could be on the scale {scale.text} or 0-1. Give `ratings_scale`."
            raise _refusal("ratings", [LabelProblem(None, "value", message, "which_scale")])
        return Scale()


def _ratings(
    given: list[GivenRating], scale: Scale, names: Collection[str] | None, own: list[str]
) -> Edit:
    traits = {trait.casefold(): trait for trait in (*TRAITS, *own)}
    rated: dict[str, list[str]] = defaultdict(list)
    ratings: dict[tuple[str, str, str], Rating | None] = {}
    problems = []
    for entry, each in enumerate(given, 1):
        trait = traits.get(unicodedata.normalize("NFC", each.trait).casefold(), each.trait)
        clip, _, rater = key = each.clip, trait, each.rater or ""
        if names is not None and clip not in names:
            problems.append(LabelProblem(entry, "clip", NO_SUCH_CLIP.format(clip), "unknown_video"))
        if trait not in traits.values():
            message = f"Declare {trait!r} in `traits`, or use one of {', '.join(traits.values())}."
            problems.append(LabelProblem(entry, "trait", message, "which_trait"))
        if key in ratings:
            message = "This rater has rated this clip and trait already. Name each `rater`."
            problems.append(LabelProblem(entry, "rater", message, "duplicate"))
        try:
            value = None if each.value is None else scale.normalize(each.value)
            ratings[key] = None if value is None else Rating(clip, trait, value, rater)
        except ValueError as error:
            message = f"{error} Correct it, or give `ratings_scale`."
            problems.append(LabelProblem(entry, "value", message, "outside_scale"))
        rated[clip].append(trait)
    if problems:
        raise _refusal("ratings", problems)
    cells = {clip: Cells(traits=sorted(set(said))) for clip, said in rated.items()}
    kept = list(filter(None, ratings.values()))
    return Edit(cells=cells, ratings=kept, scale=scale.text if kept else None)


def _subjects(given: dict[str, str | None], names: Collection[str] | None) -> Edit:
    if unknown := [name for name in given if names is not None and name not in names]:
        problems = [
            LabelProblem(None, None, NO_SUCH_CLIP.format(n), "unknown_video") for n in unknown
        ]
        raise _refusal("subjects", problems)
    return Edit(cells={name: Cells(subject=subject or "") for name, subject in given.items()})


def _json(part: Upload, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_python(json.loads(part.path.read_bytes()))
    except ValidationError as error:
        problems = []
        for fault in error.errors(include_input=False):
            entry = next((each + 1 for each in fault["loc"] if isinstance(each, int)), None)
            key = next((each for each in fault["loc"] if isinstance(each, str)), None)
            problems.append(LabelProblem(entry, key, f"{fault['msg']}.", "invalid_value"))
    except (ValueError, RecursionError) as error:
        problems = [LabelProblem(None, None, f"It is not JSON: {error}.")]
    raise _refusal(part.field, problems)


def _refusal(field: str, problems: list[LabelProblem]) -> LabelError:
    """A row is an entry of the JSON, counted from one."""
    lines = [f"`{field}` can't be used.", *map(str, problems[:20])]
    return LabelError("invalid_labels", "\n".join(lines), problems[:1000])
