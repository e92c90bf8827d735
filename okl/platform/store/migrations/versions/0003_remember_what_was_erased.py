"""Remember what was erased"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "erased_people",
        sa.Column("login_digest", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("login_digest", name=op.f("pk_erased_people")),
    )
    op.create_table(
        "erased_repos",
        sa.Column("name_digest", sa.Text(), nullable=False),
        sa.Column("github_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("settings", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("name_digest", name=op.f("pk_erased_repos")),
    )
    with op.batch_alter_table("erased_repos", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_erased_repos_github_id"), ["github_id"], unique=False)

    op.execute(
        "INSERT INTO erased_people (login_digest, at)"
        " SELECT login_digest, max(at) FROM github_erased GROUP BY login_digest"
    )
    op.drop_table("github_erased")
