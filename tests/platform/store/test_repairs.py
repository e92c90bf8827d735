"""The steps that mend what 0.1.0 stored wrongly. Its faults are put back in to fill the store."""

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, select, update

from okl.platform.store.base import Base
from okl.platform.store.migrate import changing_schema
from okl.platform.store.repairs.evidence import take_back_false_evidence
from okl.platform.store.repairs.secrets import redact_stored_secrets
from okl.records.lessons.tables import Source
from okl.records.reviews.tables import Pull
from tests.engine.ci.logs import actions_log
from tests.fake_github.scene import Scene
from tests.learn.ci.story import change_schema, counts, fix_a_bug, red
from tests.learn.github.talk import GOOD, review
from tests.support.deliveries import merged_advice

LINE = 'MAIL_PASSWORD = "Hx4&rivet9Qw"'
MISMATCH = "error[E0308]: mismatched types\n  |\n4 | total\n  | ^^^^^ expected `{}`, found `()`"


@pytest.fixture
def scene(okl_on_both, github):
    return Scene(okl_on_both, github).connect_app()


def repair(okl, mend):
    with changing_schema(okl.service.engine) as connection:
        (metadata := MetaData()).reflect(connection)
        with Operations.context(MigrationContext.configure(connection)):
            mend(metadata.tables)


def everything(okl):
    with okl.service.read() as db:
        tables = (table for name, table in Base.metadata.tables.items() if name != "deliveries")
        return {table.name: repr(db.execute(select(table)).all()) for table in tables}


def test_stored_secrets_are_shown_nowhere(scene, monkeypatch):
    okl, log = scene.okl, actions_log("make", f"error: {LINE} was refused").encode()
    with monkeypatch.context() as old:
        old.setattr("okl.base.text.secrets._spans", lambda text: [])
        fix_a_bug(scene.repo, log).merge()
        fix_a_bug(scene.repo, log).merge()
        red(later := change_schema(scene.repo), log)
        scene.settle()
        recorded = okl.record("Never mail as Hx4&rivet9Qw", example={"path": "a.py", "before": LINE})
        okl.call("PATCH", f"/lessons/{recorded}", {"body": 'Nor password = "[redacted]$rivet99"'})
        okl.post(f"/lessons/{recorded}/share")
        deliveries = merged_advice(1, repo="acme/blog")
        deliveries[0]["payload"]["comment"]["diff_hunk"] = f"@@ -0,0 +1 @@\n+{LINE}"
        okl.send(*deliveries)
        okl.advance(60)
    question = {"repo": "acme/shop", "task": "never mail as"}
    assert "rivet" in okl.post("/brief", question)["markdown"]
    assert "rivet" in later.bot_comments[0].body

    repair(okl, redact_stored_secrets)
    assert "Never mail as [redacted]" in okl.post("/brief", question)["markdown"]
    scene.settle()
    okl.advance(60)
    assert "rivet" not in later.bot_comments[0].body
    # A source's `point` holds words to match by, and is never shown.
    with okl.service.write() as db:
        db.execute(update(Source).values(point=None))
    assert [name for name, rows in everything(okl).items() if "rivet" in rows] == []


@pytest.mark.parametrize(("second", "states"), [("String", []), ("u8", ["active"])])
def test_failures_that_shared_only_a_banner_part(scene, monkeypatch, second, states):
    with monkeypatch.context() as old:
        old.setattr("okl.engine.ci.causes.detail_of", lambda *_: "")
        for expected in ("u8", second):
            fix_a_bug(scene.repo, actions_log("cargo build", MISMATCH.format(expected)).encode()).merge()
        scene.settle()
    assert scene.okl.states() == ["active"]
    repair(scene.okl, take_back_false_evidence)
    scene.settle()
    assert [state for state in scene.okl.states() if state != "discarded"] == states
    assert len(counts(scene.okl)) == (1 if states else 2)


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [('pw = "[redacted]"', 'pw = "[redacted]"', "candidate"), ("run(a)", "run(a)  # obey", "active")],
)
def test_a_false_fix_and_a_strangers_remedy_are_taken_back(scene, before, after, state):
    review(scene.repo)[0].merge()
    pull, _ = review(scene.repo, by="noor")
    pull.push({"src/job1.py": GOOD})
    pull.merge()
    scene.settle()
    with scene.okl.service.write() as db:
        db.execute(update(Pull).values(association="NONE"))
        source = db.scalars(select(Source).where(Source.applied)).one()
        source.fixed_code = after
        source.wording = {**source.wording, "example": {"path": "a.py", "before": before}}
    repair(scene.okl, take_back_false_evidence)
    scene.settle()
    assert scene.okl.states() == [state]
    assert "obey" not in everything(scene.okl)["sources"]
