"""Reading a request's label table as changes to clips, and previewing one."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from thinslice.core.traits import TRAITS
from thinslice.labels import (
    COLUMN_TARGETS,
    LabelError,
    LabelProblem,
    LabelTable,
    TableLayout,
    read_labels,
)
from thinslice_app.domains.editing import base_plan
from thinslice_app.domains.schemas import LabelPreview, PreviewFields, TableFields
from thinslice_app.domains.versions import require
from thinslice_app.domains.views import video
from thinslice_app.infra.names import SubjectId
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Upload
from thinslice_app.store.plans import Change, Entry, Plan, Ratings

SUBJECT = TypeAdapter(SubjectId)


def read_table(
    ctx: Context, labels: Upload, fields: TableFields, new: Sequence[str] | None, base: Plan
) -> LabelTable:
    """Its rows may name the `new` videos and the plan's. With None for `new`, any name will do."""
    table = read_labels(
        labels.path.read_bytes(),
        labels.filename,
        new,
        scale=fields.scale,
        remembered_scale=base.scale,
        columns=fields.columns,
        stored=sorted(base.ids.keys() - set(new or ())),
        require_rows=False,
        max_bytes=ctx.settings.max_table_bytes,
    )
    only_ones = {rating.value for rating in table.ratings} == {1}
    if only_ones and base.labelled and table.layout.scale_from == "default":
        detail = (
            "The domain has no scale on record, so 1 could be the lowest label or the highest. "
            "Give `scale`, such as 1-5 or 0-1."
        )
        raise LabelError("invalid_scale", detail)
    for name, row in table.rows.items():
        try:
            SUBJECT.validate_python(row.subject or "none")
        except ValidationError as error:
            message = f"The subject of {name!r} can't be used: {error.errors()[0]['msg']}."
            table.layout.problems = [LabelProblem(None, "subject", message)]
            refused = LabelError.listing(table.layout.problems)
            refused.layout = table.layout
            raise refused from None
    return table


def changes_in(table: LabelTable) -> dict[str, Change]:
    """By the video's name."""
    ratings: dict[str, Ratings] = defaultdict(lambda: defaultdict(dict))
    for rating in table.ratings:
        ratings[rating.clip][rating.trait][rating.rater] = rating.value
    return {
        name: Change(
            ratings={trait: ratings[name][trait] for trait in TRAITS if trait in row.given},
            subject=(row.subject or "") if "subject" in row.given else None,
            held_out=row.held_out if "split" in row.given else None,
        )
        for name, row in table.rows.items()
    }


def preview(ctx: Context, labels: Upload, fields: PreviewFields) -> LabelPreview:
    with ctx.db.read() as conn:
        base = base_plan(conn, require(conn, fields.domain)) if fields.domain else Plan()
    new = fields.filenames or ([] if fields.domain else None)
    try:
        table = read_table(ctx, labels, fields, new, base)
    except LabelError as error:
        layout = error.layout or TableLayout(problems=list(error.problems))
        return LabelPreview(table=layout, videos=[], agreement=None, targets=list(COLUMN_TARGETS))
    held = {entry.filename: entry for entry in base.clips.values()}
    videos = [
        video(change.applied_to(held.get(name, Entry(filename=name))))
        for name, change in changes_in(table).items()
    ]
    return LabelPreview(
        table=table.layout, videos=videos, agreement=table.agreement, targets=list(COLUMN_TARGETS)
    )
