"""After a restore, go on past every number that the lost store may have given out.

Those numbers live on: lesson ids in comments, waivers and rule files, and versions in clients' snapshots.
"""

from sqlalchemy import Connection, delete, func, insert, select, text, update
from sqlalchemy.dialects.postgresql import REGCLASS

from okl.platform.store.session import Db
from okl.platform.store.tables import SiteValue
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Organisation, Repo

# No backup can say how far the lost store got, so this is a bound: two full imports, and a steady flood.
# Because it grows with time, restoring one backup twice does not repeat numbers either.
_AT_ONCE, _EACH_SECOND = 100_000, 100


def skip_lost_numbers(connection: Connection, backup_age: float) -> int:
    """Returns the number of the next lesson."""
    gap = _AT_ONCE + int(_EACH_SECOND * max(backup_age, 0))
    for counter in (Repo, Organisation):
        connection.execute(update(counter).values(version=counter.version + gap))
    _skip_ids(connection, Repo, gap)
    return _skip_ids(connection, Lesson, gap) + 1


def skip_lesson_ids(db: Db, last: int) -> None:
    """Give no new lesson a number up to `last`, which another store has reached."""
    name = Lesson.__tablename__
    if db.dialect == "postgresql":
        sequence = func.pg_get_serial_sequence(name, "id")
        reached = db.scalar(select(func.pg_sequence_last_value(sequence.cast(REGCLASS))))
    else:
        reached = db.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": name})
    if last > (reached or 0):
        _set_last_id(db.connection(), name, last)


def _skip_ids(connection: Connection, table: type[Repo | Lesson], gap: int) -> int:
    # The last restore's skip is noted, since it shows in no row until the next one is made.
    name, noted = table.__tablename__, f"restore.last_id.{table.__tablename__}"
    skipped_to = int(connection.scalar(select(SiteValue.value).where(SiteValue.name == noted)) or 0)
    last = max(connection.scalar(select(func.max(table.id))) or 0, skipped_to) + gap
    connection.execute(delete(SiteValue).where(SiteValue.name == noted))
    connection.execute(insert(SiteValue).values(name=noted, value=str(last)))
    _set_last_id(connection, name, last)
    return last


def _set_last_id(connection: Connection, name: str, last: int) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(func.pg_get_serial_sequence(name, "id"), last)))
    else:
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), {"name": name})
        connection.execute(
            text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), {"name": name, "last": last}
        )
