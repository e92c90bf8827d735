"""A store, a backup and an export that 0.1.0 made open with every row and field, on both databases.

All three in released/busy are of one store: connected to GitHub, with CI lessons, a proof, a proposal,
an erased person, a model's wording, and jobs left pending.
"""

import gzip
import json
from collections import Counter

import msgspec
import pytest
from sqlalchemy import MetaData, select, text

from okl.admin.backup import restore
from okl.platform.store.engine import connect
from okl.platform.store.migrate import changing_schema, migrate, upgrade
from tests.platform.store.populate import KEY, RELEASED
from tests.support.harness import InProcess

BUSY = RELEASED / "busy"
MADE_AT = 1_798_911_000
# Numbers and keys of rows, the time of the last change, and whether a comment is one to reply to.
THE_STORES_OWN = {"id", "source_id", "lead_source_id", "signal_key", "updated_at", "live"}


def rows_of(engine):
    (metadata := MetaData()).reflect(engine)
    with engine.connect() as connection:
        return {
            name: [dict(row) for row in connection.execute(select(table)).mappings()]
            for name, table in metadata.tables.items()
            if name != "alembic_version"
        }


@pytest.fixture
def released(tmp_path):
    (tmp_path / "okl.db").write_bytes(gzip.decompress((BUSY / "okl.db.gz").read_bytes()))
    engine = connect(f"sqlite:///{tmp_path / 'okl.db'}")
    yield engine
    engine.dispose()


def copied(store, url):
    """The same rows, in the tables that 0.1.0 made there."""
    with changing_schema(engine := connect(url)) as connection:
        upgrade(connection, "0001")
        (metadata := MetaData()).reflect(connection)
        rows = rows_of(store)
        for table in metadata.sorted_tables:
            if rows.get(table.name):
                connection.execute(table.insert(), rows[table.name])
    return engine


def assert_whole(now, then):
    erased = then.pop("github_erased")
    assert [row["login_digest"] for row in now["erased_people"]] == [erased[0]["login_digest"]]
    advised = [row["id"] for row in then["sources"] if (row.pop("advice") or {}).get("draft")]
    assert [row["id"] for row in now["sources"] if row["worded_by"] == "read"] == advised != []
    [dictated] = [row for row in now["sources"] if row["worded_by"] == "person"]
    assert dictated["wording"]["title"].startswith("Écris")
    then["jobs"] = [row for row in then["jobs"] if not row["name"].startswith("llm.")]
    for name, rows in then.items():
        columns = sorted(rows[0]) if rows else []
        kept, had = (
            Counter(msgspec.json.encode([row[column] for column in columns]) for row in each)
            for each in (now[name], rows)
        )
        assert kept == had, name


def test_a_store_is_upgraded_in_place(released, database):
    then = rows_of(released)
    engine = copied(released, database["OKL_DATABASE_URL"]) if database else released
    migrate(engine)
    assert_whole(rows_of(engine), then)
    engine.dispose()


def test_a_backup_is_restored(released, tmp_path, database):
    with InProcess(tmp_path / "home", **database, **KEY) as okl:
        skipped = restore(okl.service.engine, okl.service.settings, BUSY / "backup.gz").next_lesson - 1
        then = rows_of(released)
        gap = skipped - max(row["id"] for row in then["lessons"])
        for row in (*then["repos"], *then["organisations"]):
            row["version"] += gap
        with okl.service.write() as db:
            db.execute(text("DELETE FROM site_values WHERE name LIKE 'restore.%'"))
        assert_whole(rows_of(okl.service.engine), then)


def differences(now, then, place=""):
    """Later versions may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        names = then.keys() - (THE_STORES_OWN | ({"key"} if place.endswith("signals") else set()))
        return [
            found for name in sorted(names) for found in differences(now[name], then[name], f"{place}.{name}")
        ]
    if isinstance(then, list) and len(now) == len(then):
        return [found for pair in zip(now, then, strict=True) for found in differences(*pair, place)]
    return [] if now == then else [(place, now, then)]


@pytest.mark.parametrize("name", ["shop", "mill"])
def test_an_export_is_imported(okl_on_both, name):
    okl, repo, exported = (
        okl_on_both,
        f"acme/{name}",
        gzip.decompress((BUSY / f"{name}.json.gz").read_bytes()),
    )
    okl.service.clock = lambda: MADE_AT  # or its candidates would one day have expired
    okl.post(
        "/import", {"repo": repo, "files": [{"name": "a.json", "content": exported.decode()}], "apply": True}
    )
    okl.settle()
    now, then = okl.get("/export", repo=repo), json.loads(exported)
    assert [each["lesson"]["id"] for each in now["lessons"]] == [
        each["lesson"]["id"] for each in then["lessons"]
    ]
    assert differences(now, then) == []
