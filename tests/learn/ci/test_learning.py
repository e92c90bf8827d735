"""From a red job to a lesson, and on to the next pull request that fails the same way."""

import random

import pytest

from tests.engine.ci.logs import STALE_CLIENT, UNFORMATTED, actions_log
from tests.fake_github.routes.actions import run_workflow
from tests.fake_github.scene import Scene
from tests.learn.ci.story import (
    BUG,
    STALE,
    briefed,
    change_schema,
    counts,
    fix_a_bug,
    forget_the_client,
    green,
    red,
)


def test_red_fix_green_merge_then_a_fork_gets_the_answer(okl_on_both, github):
    okl, scene = okl_on_both, Scene(okl_on_both, github).connect_app()
    first = forget_the_client(scene.repo)
    scene.settle()
    assert okl.states() == ["quarantined"]
    assert briefed(okl, paths=["api/schema.yaml"]) == briefed(okl, error=STALE_CLIENT) == []

    first.merge()
    scene.settle()
    [lesson] = okl.lessons()
    assert (lesson["state"], lesson["kind"], lesson["paths"]) == ("candidate", "ci", ["/api/schema.yaml"])
    assert lesson["title"] == "Regenerate `api/client.py` when `api/schema.yaml` changes"
    assert "CI ran `make check-client`" in lesson["body"]
    assert first.bot_comments == []

    second = change_schema(scene.repo, by="ana", fork=True)
    red(second, actions_log("make check-client", STALE_CLIENT, clock="17:40:11").encode())
    scene.settle()
    [comment] = second.bot_comments
    assert "seen before in #1" in comment.body
    assert "fixed by changing `api/client.py`" in comment.body
    assert lesson["id"] in comment.body
    assert briefed(okl, paths=["api/schema.yaml"]) == [lesson["id"]]
    assert briefed(okl, error=f"{STALE_CLIENT}\nmake: *** [Makefile:9: check-client] Error 1") == [
        lesson["id"]
    ]
    assert briefed(okl, paths=["docs/index.md"]) == []

    second.push({"api/client.py": "VERSION = 2\n"})
    green(second)
    scene.settle()
    assert second.bot_comments == [comment]
    assert "It passes now" in comment.body


def test_a_pull_request_that_closes_unmerged_teaches_nobody(okl, connected):
    forget_the_client(connected.repo).close()
    later = change_schema(connected.repo)
    red(later, STALE)
    connected.settle()
    assert okl.states() == ["discarded"]
    assert later.bot_comments == []


def test_a_strangers_failure_waits_for_an_endorsement(okl, connected):
    pull = forget_the_client(connected.repo, by="ana", fork=True)
    pull.merge()
    later = change_schema(connected.repo)
    red(later, STALE)
    connected.settle()
    assert okl.states() == ["quarantined"]
    assert briefed(okl, error=STALE_CLIENT) == briefed(okl, error=STALE_CLIENT, pr=pull.number) == []
    [comment] = later.bot_comments
    assert "seen before in #1" in comment.body
    assert "client.py" not in comment.body

    pull.say("/okl endorse", by="maya")
    connected.settle()
    assert briefed(okl, error=STALE_CLIENT) == ["L-1"]
    assert "Regenerate `api/client.py`" in comment.body


def test_a_bug_is_evidence_until_it_recurs(okl, connected):
    fix_a_bug(connected.repo).merge()
    connected.settle()
    assert (okl.lessons(), counts(okl)) == ([], [(1, 1, 0, 0)])

    again = fix_a_bug(connected.repo)
    connected.settle()
    assert briefed(okl, error=BUG.decode()) == []
    again.merge()
    connected.settle()
    [lesson] = okl.lessons()
    assert "KeyError: 'currency'" in lesson["title"]
    assert [source["pr"] for source in lesson["sources"]] == [1, 2]
    assert briefed(okl, error=BUG.decode()) == [lesson["id"]]


@pytest.mark.parametrize(
    "output",
    ["curl: (22) The requested URL returned error: 503", "Error: some required jobs failed", ""],
    ids=["network", "summing up", "silent"],
)
def test_some_failures_recur_without_being_lessons(okl, connected, output):
    for _ in range(2):
        fix_a_bug(connected.repo, actions_log("./check", output).encode()).merge()
    connected.settle()
    assert okl.lessons() == []


def test_one_formatter_makes_one_lesson_whichever_files_it_names(okl, connected):
    for path in ("shop/cart.py", "web/views.py"):
        pull = connected.repo.open_pull({path: "x=1\n"}, by="noor")
        red(pull, actions_log("ruff format --check", UNFORMATTED.format(path)).encode())
        pull.push({path: "x = 1\n"})
        green(pull)
        pull.merge()
    connected.settle()
    assert [(lesson["state"], lesson["paths"]) for lesson in okl.lessons()] == [("active", ["*.py"])]


def test_what_a_rebase_brought_in_is_not_the_fix(okl, connected):
    pull = fix_a_bug(connected.repo, STALE)
    rebased = change_schema(connected.repo)
    red(rebased, STALE)
    connected.repo.push({"api/client.py": "theirs\n", "gen/other.py": "theirs\n"})
    rebased.rebase()
    green(rebased)
    connected.settle()
    assert (okl.lessons(), counts(okl)) == ([], [(2, 1, 0, 1)])

    pull = change_schema(connected.repo)
    red(pull, STALE)
    connected.repo.push({"gen/other.py": "theirs again\n"})
    pull.rebase({"api/client.py": "mine\n"})
    green(pull)
    connected.settle()
    [lesson] = okl.lessons()
    assert "fixed by changing `api/client.py`." in lesson["body"]


def test_changing_one_file_without_the_other_twice_drafts_a_companion(okl, connected):
    forget_the_client(connected.repo, **{"web/schema.sql": "a\n"}).merge()
    connected.settle()
    assert okl.request("GET", "/lessons/L-1/detector").status_code == 404
    forget_the_client(connected.repo).merge()
    connected.settle()
    found = okl.get("/lessons/L-1/detector")
    assert (found["kind"], found["paths"], found["pattern"]) == (
        "companion",
        ["/api/schema.yaml"],
        "/api/client.py",
    )


def test_a_pass_on_the_same_commit_is_flaky_and_never_a_fix(okl, connected):
    for _ in range(2):
        fix_a_bug(connected.repo).merge()
    connected.settle()
    assert okl.states() == ["active"]

    pull = change_schema(connected.repo)
    green(pull, rerun=red(pull, BUG))
    pull.push({"README.md": "more\n"})
    green(pull)
    connected.settle()
    assert counts(okl) == [(3, 2, 1, 0)]
    assert okl.states() == ["discarded"]
    assert pull.bot_comments == []

    later = change_schema(connected.repo, by="ana", fork=True)
    red(later, BUG)
    connected.settle()
    assert "known to be flaky: it went away once" in later.bot_comments[0].body
    [notice] = okl.post("/brief", {"repo": "acme/shop", "error": BUG.decode()})["notices"]
    assert "known to be flaky" in notice


@pytest.mark.parametrize("base_first", [True, False])
def test_a_failure_of_the_base_branch_is_not_the_pull_requests(okl, connected, base_first):
    pull = change_schema(connected.repo)
    for target in [None, pull] if base_first else [pull, None]:
        run_workflow(connected.repo, {"checks": ("failure", STALE)}, target)
        connected.settle()
    assert "`main` fails in the same way" in pull.bot_comments[0].body
    pull.push({"api/client.py": "mended on the way\n"})
    green(pull)
    pull.merge()
    connected.settle()
    assert (okl.lessons(), counts(okl)) == ([], [(2, 0, 0, 1)])


def test_a_disabled_lesson_is_not_repeated_in_comments(okl, connected):
    forget_the_client(connected.repo).merge()
    connected.settle()
    okl.post("/lessons/L-1/disable")
    later = change_schema(connected.repo)
    red(later, STALE)
    connected.settle()
    assert later.bot_comments == []


@pytest.mark.parametrize("seed", range(3))
def test_order_and_duplicates_do_not_matter(okl, connected, github, seed):
    held = []
    github.send_webhooks(lambda headers, body: held.append((body, headers)), "test-webhook-secret")
    forget_the_client(connected.repo).merge()
    github.flush()
    for delivery in random.Random(seed).sample(held * 2, 2 * len(held)):
        okl.webhook(*delivery)
        okl.settle()
    assert (okl.states(), counts(okl)) == (["candidate"], [(1, 1, 0, 0)])


def test_a_fork_cannot_discard_a_lesson_by_seeming_flaky(okl, connected):
    for _ in range(2):
        fix_a_bug(connected.repo).merge()
    pull = change_schema(connected.repo, by="ana", fork=True)
    red(pull, BUG)
    pull.push({})
    green(pull)
    connected.settle()
    assert (okl.states(), counts(okl)) == (["active"], [(3, 2, 1, 0)])


def test_a_fork_cannot_have_others_told_that_their_failure_is_flaky(connected):
    theirs = change_schema(connected.repo, by="ana", fork=True)
    green(theirs, rerun=red(theirs, BUG))
    connected.settle()
    ours = change_schema(connected.repo)
    red(ours, BUG)
    connected.settle()
    assert ours.bot_comments == []


def test_a_stranger_cannot_make_a_one_off_recur(okl, connected):
    fix_a_bug(connected.repo).merge()
    fix_a_bug(connected.repo, by="ana", fork=True).merge()
    connected.settle()
    assert briefed(okl, error=BUG.decode()) == []
