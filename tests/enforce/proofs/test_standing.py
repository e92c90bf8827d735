from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.base.errors import Invalid
from okl.base.times import DAY
from okl.engine.lessons.ids import lesson_number
from okl.engine.proofs.checks import ProofCheck, checks_in
from okl.engine.proofs.standing import content_digest, standing_of, with_outcome
from okl.engine.proofs.values import Outcome
from okl.local import git
from okl.local.proofs.checks import read_checks, save_check
from okl.records.lessons.tables import Lesson
from okl.records.proofs.queries import drifted_lessons

NOW = datetime(2030, 1, 1, tzinfo=UTC)
CHECK = ProofCheck("make test")


def outcome(content="a", passed=True):
    return Outcome(
        passed=passed, contents=(content * 64,), command_digest=CHECK.digest, command=CHECK.run, days=10
    )


def record(okl, lesson, repo="acme/shop", **how):
    return okl.request("POST", f"/proofs/{lesson}/runs", msgspec.to_builtins(outcome()), repo=repo, **how)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=12))
def test_the_last_run_on_a_content_decides_for_that_content(history):
    runs = []
    for content, passed in history:
        runs = with_outcome(runs, outcome(content, passed), NOW)
    for content in "abc":
        expected = {True: "holds", False: "failed", None: "changed"}[dict(history).get(content)]
        assert standing_of(runs, content * 64, CHECK, NOW) == expected
        assert standing_of(runs, content * 64, CHECK, NOW + timedelta(days=10)) != "holds"


def test_a_proof_expires_and_its_lesson_is_published_again(okl_on_both):
    okl = okl_on_both
    lesson = okl.record("Clocks run in UTC", paths=["src/"])
    assert record(okl, lesson).json()["standing"] == "holds"

    def seen():
        with okl.service.read() as db:
            row = db.get(Lesson, lesson_number(lesson))
            return row.id in drifted_lessons(db, row.repo_id), row.version

    okl.advance(5 * DAY)
    record(okl, lesson)
    okl.advance(6 * DAY)
    drifted, version = seen()
    okl.advance(5 * DAY)
    assert not drifted and seen()[0] and seen()[1] > version


def test_a_proof_is_for_one_repository(okl):
    lesson = okl.record("Clocks run in UTC")
    okl.record("Another", repo="acme/other")
    assert record(okl, lesson, token=okl.token("agent", "acme/shop")).status_code == 403
    assert record(okl, lesson, repo="acme/other").status_code == 404
    okl.post(f"/lessons/{lesson}/share")
    assert record(okl, lesson, repo="acme/other").status_code == 201
    assert [len(okl.get("/gate/rules", repo=repo)["proofs"]) for repo in ("acme/shop", "acme/other")] == [
        0,
        1,
    ]


def test_a_diff_alone_cannot_clear_a_proof(okl):
    record(okl, okl.record("Clocks run in UTC", paths=["src/"]))
    report = okl.post(
        "/gate", {"repo": "acme/shop", "diff": "--- a/src/a\n+++ b/src/a\n@@ -1 +1 @@\n-a\n+b\n"}
    )
    assert (report["verdict"], [gap["path"] for gap in report["unchecked"]]) == ("warn", ["src/a"])


def test_saving_a_check_keeps_the_rest_of_the_file(tmp_path):
    (tmp_path / ".okl").mkdir()
    (file := tmp_path / ".okl/proofs.toml").write_text('\ufeff# Ours\r\n[l-1]\r\nrun = "make"\r\n')
    odd = ProofCheck('echo "a\\b"\nmake', "ok", ("src/",), 7)
    save_check(tmp_path, "L-2", odd)
    assert read_checks(tmp_path) == {"L-1": ProofCheck("make"), "L-2": odd} and "# Ours" in file.read_text()
    with pytest.raises(Invalid, match="unknown field `cmd`"):
        checks_in('[L-1]\ncmd = "make"')


def test_the_default_branch_on_github_marks_and_clears_a_drift_in_briefings(connected):
    okl, proven = connected.okl, {"src/clock.py": "zone = 'UTC'\n"}
    connected.repo.push(proven)
    connected.settle()
    lesson = okl.record("Clocks run in UTC", paths=["src/clock.py"])
    content = content_digest(
        (),
        {"src/clock.py": git.run_bytes("hash-object", "--stdin", stdin=b"zone = 'UTC'\n").decode().strip()},
    )
    okl.post(
        f"/proofs/{lesson}/runs", msgspec.to_builtins(outcome()) | {"contents": [content]}, repo="acme/shop"
    )
    marks = []
    for changes in ({"README": "Hi\n"}, {"src/clock.py": "zone = 'local'\n"}, proven):
        connected.repo.push(changes)
        connected.settle()
        marks += [
            card["drifted"]
            for card in okl.post("/brief", {"repo": "acme/shop", "task": "run the clocks in UTC"})["lessons"]
        ]
    assert marks == [False, True, False]


def test_a_check_is_not_saved_through_a_link_that_leaves_the_checkout(tmp_path):
    for name in ("checkout", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "checkout/.okl").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Invalid, match="leads out of the repository"):
        save_check(tmp_path / "checkout", "L-1", ProofCheck("make"))
    assert not any((tmp_path / "elsewhere").iterdir())
