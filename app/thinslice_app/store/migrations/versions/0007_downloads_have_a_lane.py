"""Jobs with a source move to the lane for downloads. Jobs and counted clips gain a column each."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("profile_clips", sa.Column("runtime", sa.Text()))
    op.add_column("jobs", sa.Column("waiting_reason", sa.Text()))
    # The job engine doesn't know the new run ids, so upkeep queues these jobs again.
    op.execute(
        "UPDATE jobs SET lane = 'download', run_id = run_id || '-moved', owner = NULL "
        "WHERE source IS NOT NULL AND finished_at IS NULL"
    )
