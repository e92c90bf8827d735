"""What users stored keeps opening, on both databases."""

import gzip
import json

import pytest
from alembic import command
from sqlalchemy import select, text

from okl.admin.backup import back_up, restore
from okl.base.errors import Conflict, Invalid
from okl.base.times import HOUR
from okl.platform.store.base import Base
from okl.platform.store.migrate import alembic_config, changing_schema, migrate
from tests.platform.store.populate import KEY, RELEASED, as_users_see_it, populate
from tests.support.deliveries import REPEATS, merged_advice
from tests.support.harness import InProcess

BACKUPS = sorted(RELEASED.glob("*.backup.gz"))


def restored(okl, path):
    return restore(okl.service.engine, okl.service.settings, path)


def without_numbering(okl):
    """Every row, but for the counters that a restore moves on."""
    rows = {}
    with okl.service.read() as db:
        for name, table in Base.metadata.tables.items():
            counts = name in ("repos", "organisations")
            columns = [column for column in table.c if not (counts and column.name == "version")]
            rows[name] = sorted(
                text for row in db.execute(select(*columns)) if "restore.last_id" not in (text := repr(row))
            )
    return rows


def holds(now, then):
    """Later versions may add fields, and must keep these."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_migrations_give_the_tables_that_the_models_describe(okl_on_both):
    with changing_schema(okl_on_both.service.engine) as connection:
        command.check(alembic_config(connection))
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) >= BACKUPS[-1].name[:4]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.name[:4])
def test_a_released_store_opens_whole_and_goes_on_working(backup, tmp_path, database):
    with InProcess(tmp_path, **database, **KEY) as okl:
        assert restored(okl, backup).same_key
        assert holds(
            as_users_see_it(okl), json.loads(backup.with_name(f"{backup.name[:4]}.json").read_text())
        )
        repeat = merged_advice(3, REPEATS[2])
        repeat[0]["payload"]["comment"]["id"] = 1  # made-up ids start afresh in each process
        okl.send(*repeat)
        assert okl.show("L-1")["state"] == "active"
        assert (
            okl.post("/brief", {"repo": "acme/shop", "task": "call os.system"})["lessons"][0]["id"] == "L-1"
        )
        diff = "--- a/src/a\n+++ b/src/a\n@@ -0,0 +1 @@\n+FIXME\n"
        assert okl.post("/gate", {"repo": "acme/shop", "diff": diff})["verdict"] == "block"


def test_a_database_from_a_newer_program_is_refused(okl_on_both):
    with okl_on_both.service.write() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Conflict, match="newer okl"):
        migrate(okl_on_both.service.engine)


def test_a_backup_moves_every_row_to_postgresql_and_back(okl, tmp_path, postgres):
    token, store = populate(okl), okl
    with (
        InProcess(tmp_path / "second", OKL_DATABASE_URL=postgres.new_database()) as second,
        InProcess(tmp_path / "third") as third,
    ):
        for number, target in enumerate([second, third]):
            back_up(store.service.engine, store.service.settings, path := tmp_path / f"{number}.gz")
            assert not restored(target, path).same_key
            assert without_numbering(target) == without_numbering(okl)
            store = target
        assert second.get("/repos", token=token) == ["acme/shop"]
        assert second.record("A new one") != third.record("A new one")


def test_a_backup_taken_during_a_write_holds_none_of_it(okl_on_both, tmp_path):
    okl_on_both.record("Before")
    with okl_on_both.service.write() as db:
        db.execute(text("UPDATE lessons SET title = 'During'"))
        back_up(okl_on_both.service.engine, okl_on_both.service.settings, tmp_path / "backup.gz")
    with InProcess(tmp_path / "other") as other:
        restored(other, tmp_path / "backup.gz")
        assert [lesson["title"] for lesson in other.lessons()] == ["Before"]


def test_restoring_never_overwrites_data_or_leaves_half_a_store(okl_on_both, tmp_path):
    whole, lines = (
        BACKUPS[-1].read_bytes(),
        gzip.decompress(BACKUPS[-1].read_bytes()).splitlines(keepends=True),
    )
    for content in (whole[: len(whole) // 2], gzip.compress(b"".join(lines[:-1])), b"not a backup"):
        (tmp_path / "damaged.gz").write_bytes(content)
        with pytest.raises(Invalid, match="Nothing was restored"):
            restored(okl_on_both, tmp_path / "damaged.gz")
        assert okl_on_both.get("/repos") == []
    okl_on_both.record("Mine")
    with pytest.raises(Conflict, match="already holds data"):
        restored(okl_on_both, BACKUPS[-1])


@pytest.mark.parametrize("backup", sorted(RELEASED.glob("pending/*.gz")), ids=lambda path: path.name[:4])
def test_jobs_that_a_release_left_pending_are_finished(backup, tmp_path, database):
    """It was stopped with deliveries unhandled, a thread unlearned, an import half done and timers set."""
    with InProcess(tmp_path, **database, **KEY) as okl:
        restored(okl, backup)
        assert okl.get("/status")["pending"] > 0
        okl.advance(HOUR)
        assert (okl.get("/status")["pending"], okl.get("/jobs/failed")) == (0, [])
        assert [(each["state"], each["seen"]) for each in okl.lessons()] == [
            ("active", 3),
            ("active", 0),
            ("active", 0),
        ]
