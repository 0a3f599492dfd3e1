"""Reading what a request says about clips, in label tables or as JSON, as an edit."""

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
from thinslice.labels import LabelError, LabelTable, Scale, TableLayout, parse_scale, read_labels
from thinslice.labels.problems import Answer, LabelProblem, ask, listed, quote
from thinslice_app.domains.schemas import FileName, GivenRating, LabelFields
from thinslice_app.infra.names import SubjectId
from thinslice_app.infra.problems import Problem, invalid, refusal
from thinslice_app.jobs.intake import Upload
from thinslice_app.store.edits import Cells, Edit
from thinslice_app.store.snapshots import Snapshot

T = TypeVar("T")
RATINGS = TypeAdapter(list[GivenRating])
SUBJECTS = TypeAdapter(dict[FileName, SubjectId | None])
NO_SUCH_CLIP = "There is no clip {}. Use the video's whole file name."
MIXED_SCALES = "The domain's traits came on different scales."


@dataclass(frozen=True)
class ParsedLabels:
    edit: Edit
    table: TableLayout | None  # how the first table was read, or how far
    notes: list[str]  # on what was left out or assumed, in any table
    refusal: Problem | None = None


@dataclass(frozen=True)
class Labels:
    """A request's labels, as they came."""

    fields: LabelFields
    parts: Mapping[str, Upload]  # its `labels`, `comparisons`, `ratings` and `subjects`
    max_bytes: int

    def own_traits(self, base: Snapshot) -> tuple[str, ...]:
        """The snapshot's, and then those that the request declares."""
        return check_trait_names([*base.traits, *(self.fields.traits or ())])

    def read(self, base: Snapshot, new: Sequence[str] | None) -> ParsedLabels:
        """They may name the `new` videos and the clips of `base`, or anything if `new` is None.

        `ratings` and `subjects` are read last, so they overrule a table's cells.
        """
        fields, parts, own = self.fields, self.parts, self.own_traits(base)
        # The table reader also takes comparisons that come as JSON.
        files = {n: parts[n].path.read_bytes() for n in ("labels", "comparisons") if n in parts}
        files = {name: data for name, data in files.items() if data.strip() != b"[]"}
        if fields.columns and not files:
            raise invalid("columns", "this needs a label table in `labels`")
        if fields.scale and not parts.keys() & {"labels", "ratings"}:
            raise invalid("scale", "this needs a label table in `labels`, or `ratings`")
        names = None if new is None else {*new, *base.clips}
        edit, tables = Edit(traits=list(check_trait_names(fields.traits))), list[LabelTable]()
        try:
            for field, data in files.items():
                table = read_labels(
                    data,
                    parts[field].filename,
                    new,
                    scale=fields.scale,
                    remembered_scale=base.scale,
                    columns=fields.columns,
                    shared_columns=len(files) > 1,
                    traits=own,
                    stored=sorted(base.clips.keys() - set(new or ())),
                    require_rows=False,
                    max_bytes=self.max_bytes,
                )
                tables.append(table)
                edit = edit.followed_by(_table(table, base, own))
            if tables and (unused := tables[0].unused_columns & tables[-1].unused_columns):
                detail = f"`columns` names {listed(sorted(unused))}, which neither table has."
                raise LabelError("invalid_columns", detail)
            if (field := "ratings") in parts:
                given = _json(parts[field], RATINGS)
                stated = fields.ratings_scale or (None if edit.ratings else fields.scale)
                edit = edit.followed_by(_ratings(given, stated, edit.scale, base, names, own))
            if (field := "subjects") in parts:
                edit = edit.followed_by(_subjects(_json(parts[field], SUBJECTS), names))
        except LabelError as error:
            layout = tables[0].layout if tables else error.layout or TableLayout()
            if field == next(iter(files), None):
                layout.problems = list(error.problems)
            return ParsedLabels(edit, layout if files else None, [], refusal(error, field))
        notes = [note for table in tables for note in table.layout.notes]
        return ParsedLabels(edit, tables[0].layout if tables else None, notes)


def _table(table: LabelTable, base: Snapshot, own: Sequence[str]) -> Edit:
    scale = table.layout.scale if table.ratings else None
    if scale and table.layout.scale_from in ("remembered", "default"):
        if others := _recorded_scales(base, table.ratings) - {scale}:
            raise _ask_scale(MIXED_SCALES, [*others, scale])
        if base.ratings and not base.scale:
            scale = None  # that 0-1 was assumed says nothing of the labels that came before
    cells = {
        name: Cells(
            traits=[trait for trait in (*TRAITS, *own) if trait in row.given],
            subject=(row.subject or "") if "subject" in row.given else None,
            held_out=row.held_out if "split" in row.given else None,
            columns=row.other,
        )
        for name, row in table.rows.items()
    }
    ratings, comparisons = list(table.ratings), list(table.comparisons)
    return Edit(cells=cells, ratings=ratings, comparisons=comparisons, scale=scale)


def _ratings(
    given: list[GivenRating],
    stated_scale: str | None,
    table_scale: str | None,
    base: Snapshot,
    names: Collection[str] | None,
    own: Sequence[str],
) -> Edit:
    traits = {trait.casefold(): trait for trait in (*TRAITS, *own)}
    for each in given:
        each.trait = traits.get(unicodedata.normalize("NFC", each.trait).casefold(), each.trait)
    scale = parse_scale(stated_scale) if stated_scale else _unstated_scale(given, table_scale, base)
    rated: dict[str, set[str]] = defaultdict(set)
    ratings: dict[tuple[str, str, str], Rating | None] = {}
    problems = []
    for entry, each in enumerate(given, 1):
        clip, trait, rater = key = each.clip, each.trait, each.rater or ""
        if names is not None and clip not in names:
            message = NO_SUCH_CLIP.format(quote(clip))
            problems.append(LabelProblem(entry, "clip", message, "unknown_video"))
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
        rated[clip].add(trait)
    if problems:
        raise _listing("ratings", problems)
    cells = {clip: Cells(traits=sorted(said)) for clip, said in rated.items()}
    kept = list(filter(None, ratings.values()))
    is_known = stated_scale or base.scale or not base.ratings
    return Edit(cells=cells, ratings=kept, scale=scale.text if kept and is_known else None)


def _unstated_scale(given: list[GivenRating], table_scale: str | None, base: Snapshot) -> Scale:
    """The table's or the domain's, or 0-1 as in replies. Values with two readings are refused."""
    values = [each.value for each in given if each.value is not None]
    usual = [table_scale] if table_scale else sorted(_recorded_scales(base, given))
    scales = list(map(parse_scale, dict.fromkeys([*usual, "0-1"])))
    fitting = [scale for scale in scales if all(map(scale.holds, values))]
    if values and len(usual) > 1 and fitting != [Scale()]:
        raise _ask_scale(f"{MIXED_SCALES} Send `ratings_scale`, and one scale a request.", usual)
    if len({tuple(map(scale.normalize, values)) for scale in fitting}) > 1:
        question = "The values fit several scales. Send theirs as `ratings_scale`."
        raise _ask_scale(question, [scale.text for scale in fitting])
    return (fitting or scales)[0]


def _recorded_scales(base: Snapshot, ratings: Sequence[Rating | GivenRating]) -> set[str]:
    """Those on which the domain was given these traits. Where it knows of none, that is 0-1."""
    scales = {base.other_scales.get(each.trait, base.scale) for each in ratings}
    if None in scales and base.ratings and {each.value for each in ratings} - {None} == {1}:
        question = "The domain has no scale on record, so 1 may be the lowest label or the highest."
        raise _ask_scale(question, ["0-1", "1-5", "1-7"])
    return {scale or "0-1" for scale in scales}


def _ask_scale(question: str, scales: list[str]) -> LabelError:
    answers = [Answer(f"The ratings run from {parse_scale(each)}", scale=each) for each in scales]
    problem = ask("which_scale", None, question, *answers)
    return LabelError("invalid_scale", problem.message, [problem])


def _subjects(given: dict[str, str | None], names: Collection[str] | None) -> Edit:
    if names is not None and (unknown := [name for name in given if name not in names]):
        messages = (NO_SUCH_CLIP.format(quote(name)) for name in unknown)
        raise _listing("subjects", [ask("unknown_video", None, each) for each in messages])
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
    raise _listing(part.field, problems)


def _listing(field: str, problems: list[LabelProblem]) -> LabelError:
    """A problem's row is an entry of the JSON, counted from one."""
    lines = [f"`{field}` can't be used.", *map(str, problems[:20])]
    return LabelError("invalid_labels", "\n".join(lines), problems[:1000])
