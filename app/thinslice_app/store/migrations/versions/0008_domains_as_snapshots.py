"""Plans become snapshots, and each waiting edit is applied to give its own.

What release 0.1 stored also gains the parts that it lacked, so that no other code need know of it.
"""

import math
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

from thinslice.core.bundle import Bundle
from thinslice.core.head import EMBEDDING, design
from thinslice.core.manifest import Manifest
from thinslice.core.population import Distribution

revision = "0008"
down_revision = "0007"

JSON = sa.JSON(none_as_null=True)
Json = dict[str, Any]
PLAN: Json = {"clips": {}, "scale": None, "method": "auto", "sources": []}
ENTRY: Json = {"ratings": {}, "subject": None, "held_out": False}
EDIT: Json = {"added": {}, "removed": [], "changes": {}, "notes": [], "activate": True}
EDIT |= dict.fromkeys(("start", "scale", "method", "sources"))


def upgrade() -> None:
    op.execute(
        "DELETE FROM version_clips WHERE (domain_id, number) IN "
        "(SELECT domain_id, number FROM versions WHERE report IS NULL)"
    )
    op.execute("DELETE FROM versions WHERE report IS NULL")
    _add_tables()
    tables, conn = sa.MetaData(), op.get_bind()
    used = [
        "domains",
        "versions",
        "snapshots",
        "fits",
        "edits",
        "clip_readings",
        "predictions",
        "models",
    ]
    tables.reflect(conn, only=used)
    _complete_heads(tables.tables)
    _complete_results(tables.tables)
    for domain in conn.execute(tables.tables["domains"].select()).all():
        _convert(tables.tables, domain)
    _name_borrowed_snapshots(tables.tables["versions"])
    _drop_plans()


def _add_tables() -> None:
    op.create_table(
        "snapshots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("domain_id", sa.Text(), nullable=False),
        sa.Column("outline", JSON, nullable=False),
        sa.Column("content", JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["domain_id"], ["domains.id"], name=op.f("fk_snapshots_domain_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_snapshots")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_snapshots_domain_id", "snapshots", ["domain_id"])
    op.create_table(
        "fits",
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("snapshot_id", sa.Integer(), nullable=False),
        sa.Column("requested", sa.Boolean(), nullable=False),
        sa.Column("activate", sa.Boolean(), nullable=False),
        sa.Column("base_id", sa.Integer()),
        sa.Column("notes", JSON, nullable=False),
        sa.Column("edit", JSON),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name=op.f("fk_fits_job_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["snapshot_id"], ["snapshots.id"], name=op.f("fk_fits_snapshot_id")
        ),
        sa.PrimaryKeyConstraint("position", name=op.f("pk_fits")),
        sa.UniqueConstraint("job_id", name=op.f("uq_fits_job_id")),
    )
    for name in ("base_id", "tip_id", "newest_id"):
        op.add_column("domains", sa.Column(name, sa.Integer()))
    op.add_column(
        "domains", sa.Column("released", sa.Boolean(), nullable=False, server_default="0")
    )
    op.add_column("domains", sa.Column("deleted", sa.Text()))
    op.add_column("domains", sa.Column("own_traits", JSON, nullable=False, server_default="[]"))
    op.add_column("versions", sa.Column("release", sa.Text()))
    op.add_column("versions", sa.Column("runtime", sa.Text()))
    op.add_column("versions", sa.Column("snapshot_id", sa.Integer()))
    op.add_column("versions", sa.Column("pairs", JSON, nullable=False, server_default="[]"))
    op.execute("UPDATE versions SET suggestions = '[]' WHERE suggestions IS NULL")


def _drop_plans() -> None:
    op.drop_table("edits")
    with op.batch_alter_table("domains") as batch:
        batch.drop_column("plan")
        batch.drop_column("refitted_for")
        batch.drop_constraint("uq_domains_name", type_="unique")
    exists = sa.text("deleted IS NULL")
    where: Json = {"sqlite_where": exists, "postgresql_where": exists}
    op.create_index("ix_domains_name", "domains", ["name"], unique=True, **where)
    with op.batch_alter_table("versions") as batch:
        for name in ("plan", "origin", "source"):
            batch.drop_column(name)
        for name in ("snapshot_id", "head", "report", "suggestions", "borrowed"):
            batch.alter_column(name, nullable=False)
        batch.create_foreign_key("fk_versions_snapshot_id", "snapshots", ["snapshot_id"], ["id"])
    keys = ["snapshot_id", "model_id", "number"]
    op.create_index("ix_versions_snapshot_id_model_id_number", "versions", keys)


def _convert(tables: Any, domain: Any) -> None:
    conn, versions, jobs = op.get_bind(), tables["versions"], tables["jobs"]

    def store(plan: Json) -> int:
        values = {"domain_id": domain.id, **_snapshot(PLAN | plan)}
        snapshots = tables["snapshots"]
        return conn.execute(snapshots.insert().returning(snapshots.c.id), values).scalar_one()

    # A version and its refits for other models have one origin, and now share one snapshot.
    by_origin: dict[int, int] = {}
    base_id = None
    own = sa.select(versions.c["number", "origin", "plan"]).filter_by(domain_id=domain.id)
    for number, origin, plan in conn.execute(own.order_by(versions.c.number)).all():
        by_origin[origin] = by_origin.get(origin) or store(plan)
        this = versions.update().filter_by(domain_id=domain.id, number=number)
        conn.execute(this.values(snapshot_id=by_origin[origin]))
        base_id = by_origin[origin] if number == domain.active_version else base_id
    newest_id = by_origin[max(by_origin)] if by_origin else None

    edits = sa.select(jobs.c.id, jobs.c.reason, tables["edits"].c.edit).outerjoin_from(
        jobs, tables["edits"]
    )
    edits = edits.where(jobs.c.domain_id == domain.id, jobs.c.kind == "domain")
    waiting = conn.execute(edits.where(jobs.c.finished_at.is_(None)).order_by(jobs.c.id)).all()
    refitting = any(job.reason != "requested" and job.edit is None for job in waiting)
    released = base_id is not None or refitting
    if base_id is None:
        base_id = store(domain.plan)
        newest_id = base_id if released else newest_id

    tip, tip_id, will_be_released = PLAN | domain.plan, base_id, released
    for job in waiting:
        edit: Json = EDIT | (job.edit or {})
        fit = {"job_id": job.id, "requested": job.reason == "requested", "notes": edit["notes"]}
        fit["activate"] = fit["requested"] and edit["activate"]
        if not fit["requested"]:  # after an erasure, an edit stood for the newest version's refit
            fit["snapshot_id"] = store(edit["start"]) if edit["start"] else base_id
            newest_id = fit["snapshot_id"] if edit["start"] else newest_id
        else:
            plan = _applied(edit, PLAN | (edit["start"] or tip))
            fit["snapshot_id"] = store(plan)
            if not edit["start"]:
                fit |= {"base_id": tip_id, "edit": _edit(edit, tip)}
            if edit["activate"] or not will_be_released:
                tip, tip_id = plan, fit["snapshot_id"]
                will_be_released = will_be_released or edit["activate"]
        conn.execute(tables["fits"].insert(), fit)
    ids = {"base_id": base_id, "tip_id": tip_id, "newest_id": newest_id}
    conn.execute(
        tables["domains"].update().filter_by(id=domain.id).values(released=released, **ids)
    )


def _ratings(name: str, by_trait: Json) -> list[Json]:
    return [
        {"clip": name, "trait": trait, "value": value, "rater": rater}
        for trait, by_rater in sorted(by_trait.items())
        for rater, value in sorted(by_rater.items())
    ]


def _snapshot(plan: Json) -> Json:
    """The columns of its row."""
    entries = {each["filename"]: ENTRY | each | {"id": key} for key, each in plan["clips"].items()}
    settings: Json = {"traits": []} | {name: plan[name] for name in ("scale", "method", "sources")}
    clips = {
        name: {part: each[part] for part in ("id", "subject", "held_out")}
        for name, each in entries.items()
    }
    ratings = [r for name in sorted(entries) for r in _ratings(name, entries[name]["ratings"])]
    labelled = sum(bool(each["ratings"]) and not each["held_out"] for each in entries.values())
    return {
        "outline": {"clips": len(clips), "labelled": labelled, "comparisons": 0, **settings},
        "content": {"clips": clips, "ratings": ratings, **settings},
    }


def _edit(edit: Json, base: Json) -> Json:
    """The edit in its new form, which names clips by their file names."""
    names = {key: each["filename"] for key, each in (base["clips"] | edit["added"]).items()}
    changes = {names[key]: each for key, each in edit["changes"].items() if key in names}
    added = {names[key]: key for key in edit["added"]}
    return {
        "added": added,
        "known": {names[key]: key for key in base["clips"] if names[key] in added | changes},
        "cells": {
            name: {"traits": list(each["ratings"])} | {x: each[x] for x in ("subject", "held_out")}
            for name, each in changes.items()
        },
        "ratings": [r for name, each in changes.items() for r in _ratings(name, each["ratings"])],
        **{name: edit[name] for name in ("removed", "scale", "method", "sources")},
    }


def _applied(edit: Json, plan: Json) -> Json:
    """The plan that release 0.2 would have fitted for this edit."""
    replaced = {each["filename"] for each in edit["added"].values()}
    clips = edit["added"] | {
        key: each
        for key, each in plan["clips"].items()
        if key in edit["added"] or (key not in edit["removed"] and each["filename"] not in replaced)
    }
    for key in edit["changes"].keys() & clips.keys():
        clips[key] = _changed(ENTRY | clips[key], edit["changes"][key])
    labelled = {key for key, each in clips.items() if each["ratings"]}
    relabelled = clips != plan["clips"] and labelled <= edit["changes"].keys()
    scales = [edit["scale"], plan["scale"]] if relabelled else [plan["scale"], edit["scale"]]
    return {
        "clips": dict(sorted(clips.items())),
        "scale": scales[0] or scales[1],
        "method": edit["method"] or plan["method"],
        "sources": plan["sources"] if edit["sources"] is None else edit["sources"],
    }


def _changed(entry: Json, change: Json) -> Json:
    ratings = dict(entry["ratings"])
    for trait, given in change["ratings"].items():
        is_echo = given.keys() == {""} and trait in ratings
        if not (is_echo and math.isclose(given[""], fmean(ratings[trait].values()), abs_tol=1e-9)):
            ratings[trait] = given
    return entry | {
        "ratings": {trait: given for trait, given in ratings.items() if given},
        "subject": entry["subject"] if change["subject"] is None else change["subject"] or None,
        "held_out": entry["held_out"] if change["held_out"] is None else change["held_out"],
    }


def _name_borrowed_snapshots(versions: sa.Table) -> None:
    conn = op.get_bind()
    rows = conn.execute(
        sa.select(*versions.c["domain_id", "number", "snapshot_id", "borrowed"])
    ).all()
    snapshot_of = {(row.domain_id, row.number): row.snapshot_id for row in rows}
    for row in rows:
        borrowed = sorted(snapshot_of[x] for x in (row.borrowed or {}).items() if x in snapshot_of)
        this = versions.update().filter_by(domain_id=row.domain_id, number=row.number)
        conn.execute(this.values(borrowed=borrowed))


def _complete_heads(tables: Any) -> None:
    """A head from release 0.1 doesn't record what its domain's clips are like."""
    conn, versions, readings = op.get_bind(), tables["versions"], tables["clip_readings"]
    manifests = {row.id: row.manifest for row in conn.execute(tables["models"].select())}
    for row in conn.execute(sa.select(versions.c["domain_id", "number", "model_id", "head"])).all():
        if row.head["weights"] is None or row.head.get("scores_only"):
            continue
        this = {"domain_id": row.domain_id, "number": row.number}
        plan = conn.execute(sa.select(versions.c.plan).filter_by(**this)).scalar_one()
        read = sa.select(readings.c.features).filter_by(model_id=row.model_id)
        read = read.where(readings.c.clip_id.in_(plan["clips"]))
        inputs = [
            design(np.array(each["scores"]), np.array(each["embedding"]))
            for each in filter(None, conn.scalars(read))
        ]
        weights = np.array(row.head["weights"])
        bundle = Bundle(Path(), Manifest.model_validate(manifests[row.model_id]))
        population = Distribution.typical(bundle, len(weights[EMBEDDING]))
        if inputs:
            population = population.toward(np.array(inputs), np.ones(len(inputs)))
        parts = {
            "scores_only": population.scores_only(weights).model_dump(mode="json"),
            "score_covariance": population.score_covariance(weights).tolist(),
        }
        conn.execute(versions.update().filter_by(**this).values(head=row.head | parts))


def _complete_results(tables: Any) -> None:
    """A result from release 0.1 has no percentiles for the ends of its intervals."""
    conn, predictions, jobs, versions = (
        op.get_bind(),
        *(tables[x] for x in ("predictions", "jobs", "versions")),
    )
    quantiles = {
        (model.id, None, None): model.manifest["calibration"]["quantiles"]
        for model in conn.execute(tables["models"].select())
    } | {
        (row.model_id, row.domain_id, row.number): row.head["quantiles"]
        for row in conn.execute(sa.select(versions.c["model_id", "domain_id", "number", "head"]))
    }
    query = sa.select(predictions.c["id", "result", "model_id"], jobs.c["domain_id", "version"])
    lacking = ~sa.cast(predictions.c.result, sa.Text).contains("percentile_low")
    query = query.join_from(predictions, jobs).where(lacking, predictions.c.model_id.is_not(None))
    query, last_id = query.order_by(predictions.c.id).limit(1000), ""
    while rows := conn.execute(query.where(predictions.c.id > last_id)).all():
        for row in rows:
            base = quantiles[row.model_id, None, None]
            columns = np.array(quantiles.get((row.model_id, row.domain_id, row.version), base)).T
            for trait, column in zip(row.result["traits"].values(), columns, strict=True):
                for end in ("low", "high"):
                    trait[f"percentile_{end}"] = round(np.interp(trait[end], column, range(101)))
            conn.execute(predictions.update().filter_by(id=row.id).values(result=row.result))
        last_id = rows[-1].id
