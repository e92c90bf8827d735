"""Keep landed commits"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "landed_commits",
        sa.Column("repo_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("sha", sa.Text(), nullable=False),
        sa.Column("pr", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name=op.f("fk_landed_commits_repo_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", "sha", "pr", name=op.f("pk_landed_commits")),
    )
    with op.batch_alter_table("landed_commits", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_landed_commits_repo_id_pr"), ["repo_id", "pr"], unique=False)

    with op.batch_alter_table("pulls", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_pulls_repo_id_state_base_ref"), ["repo_id", "state", "base_ref"], unique=False
        )
