"""Leave work for the first start after the upgrade."""

import time

import sqlalchemy as sa
from alembic import op


def enqueue(jobs: sa.Table, name: str, key: str, lane: str = "core") -> None:
    op.execute(jobs.delete().where(jobs.c.name == name, jobs.c.key == key))
    job = {"name": name, "key": key, "lane": lane, "priority": 0, "timer": False, "attempts": 0}
    op.execute(jobs.insert().values(queued_at=time.time(), run_at=0, **job))
