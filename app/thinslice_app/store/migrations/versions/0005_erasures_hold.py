"""Erasures leave tombstones, and a deletion knows its target."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    key = sa.text("INSERT INTO properties (name, value) VALUES ('digest key', :key)")
    op.execute(key.bindparams(key=secrets.token_hex(32)))
    op.add_column("deletions", sa.Column("target", sa.Text()))
    op.add_column(
        "predictions", sa.Column("allow_erased", sa.Boolean(), nullable=False, server_default="1")
    )
    op.create_table(
        "tombstones",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("erased_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_tombstones")),
    )
    op.create_index("ix_tombstones_erased_at", "tombstones", ["erased_at"])
    op.create_table(
        "unread_sources",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("deletion_id", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("give_up_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_unread_sources")),
    )
    op.create_index("ix_unread_sources_deletion_id", "unread_sources", ["deletion_id"])
