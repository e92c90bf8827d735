"""Add the reader."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

WIDE = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.create_table(
        "reader_states",
        sa.Column("repo_id", WIDE, nullable=False),
        sa.Column("calls", WIDE, nullable=False),
        sa.Column("tokens", WIDE, nullable=False),
        sa.Column("batch_size", WIDE, nullable=False),
        sa.Column("failures", WIDE, nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("paused_until", sa.Double(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("holder", sa.Text(), nullable=True),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.Column("task", sa.Text(), nullable=True),
        sa.Column("subject", JSON, nullable=True),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_reader_states_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", name="pk_reader_states"),
    )
    op.add_column("lessons", sa.Column("tidied_seen", WIDE, server_default="0", nullable=False))
    op.add_column("sources", sa.Column("worded_by", sa.Text(), server_default="", nullable=False))
    op.add_column("sources", sa.Column("reading", JSON, nullable=True))
    op.add_column("sources", sa.Column("unread", sa.Boolean(), server_default=sa.true(), nullable=False))
    op.add_column("sources", sa.Column("read_failures", WIDE, server_default="0", nullable=False))
    op.create_index("ix_sources_unread_repo_id_created_at", "sources", ["unread", "repo_id", "created_at"])
    # What a model advised is already in each source's wording. Its waiting threads are now the unread ones.
    with op.batch_alter_table("sources") as sources:
        sources.drop_column("advice")
    op.execute("DELETE FROM jobs WHERE name IN ('llm.read', 'llm.match')")
    # A stranger's thread with no reply has nothing for a reader.
    op.execute(
        "UPDATE sources SET unread = FALSE WHERE NOT vouched AND NOT EXISTS (SELECT 1 FROM comments c"
        " WHERE c.repo_id = sources.repo_id AND c.kind = sources.kind AND c.thread_id = sources.comment_id"
        " AND c.github_id <> c.thread_id)"
    )
