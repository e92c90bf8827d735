"""Note when a lesson was first briefed"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    with op.batch_alter_table("showings", schema=None) as batch_op:
        batch_op.add_column(sa.Column("first_at", sa.Double(), nullable=True))
