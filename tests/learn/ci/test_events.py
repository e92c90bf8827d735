"""Which events count as a failure, and whose it is."""

import json
import sqlite3

import pytest

from okl.admin.erasure.person import erase_person
from tests.engine.ci.logs import STALE_CLIENT, actions_log, chatter
from tests.fake_github.routes.actions import run_workflow
from tests.learn.ci.story import BUG, STALE, change_schema, counts, failures, forget_the_client, green, red
from tests.support.harness import SECRET

DAY = 86_400


def deliver_only(okl, github, *events):
    github.send_webhooks(
        lambda headers, body: headers["X-GitHub-Event"] in events and okl.webhook(body, headers), SECRET
    )


def check_run(pull, conclusion, name="circle", annotations=(), app=7, **output):
    hub = pull.hub
    check = {"id": hub.next_id(), "name": name, "head_sha": pull.head.sha, "conclusion": conclusion}
    check |= {"app": {"id": app, "slug": "other"}, "completed_at": hub.tick(), "status": "completed"}
    check["output"] = output | {"annotations_count": len(annotations)}
    pull.repo.state["check_runs"][check["id"]] = check | {"annotations": list(annotations)}
    pull.repo.emit("check_run", "other[bot]", action="completed", check_run=check)


def status(pull, state, description, context="jenkins"):
    fields = {"id": pull.hub.next_id(), "sha": pull.head.sha, "created_at": pull.hub.tick(), "branches": []}
    pull.repo.emit("status", "other[bot]", state=state, description=description, context=context, **fields)


def test_one_failure_in_three_events_and_a_matrix_counts_once(okl, connected, github):
    pull = change_schema(connected.repo)
    jobs = {f"test (3.{minor})": ("failure", BUG) for minor in (11, 12)}
    run_workflow(connected.repo, jobs | {"test (3.13)": ("cancelled", STALE)}, pull)
    connected.settle()
    [found] = failures(okl)
    assert (found["failures"], found["jobs"], found["pulls"]) == (1, list(jobs), [1])
    assert sum(request.path.endswith("/logs") for request in github.requests) == 2


@pytest.mark.parametrize("event", ["workflow_run", "workflow_job", "check_run"])
def test_any_one_event_finds_a_forks_pull_request_that_okl_never_heard_of(okl, connected, github, event):
    deliver_only(okl, github, event)
    forget_the_client(connected.repo, by="ana", fork=True)
    connected.settle()
    assert (failures(okl)[0]["pulls"], counts(okl)) == ([1], [(1, 1, 0, 0)])
    assert okl.lessons()[0]["sources"][0]["author"] == "ana"


def test_a_forks_branch_named_main_is_not_the_base_branch(okl, connected):
    theirs, ours = change_schema(connected.repo, by="ana", fork=True), change_schema(connected.repo)
    theirs.branch = "main"
    red(theirs, BUG)
    red(ours, BUG)
    connected.settle()
    assert counts(okl) == [(2, 0, 0, 0)]


def test_our_own_check_and_cancelled_builds_do_not_count(okl, connected):
    pull = change_schema(connected.repo)
    check_run(pull, "failure", name="renamed", app=connected.app.id, summary="error: L-1 found")
    check_run(pull, "cancelled", summary="error: stopped")
    status(pull, "failure", "1 blocking finding", context="okl")
    status(pull, "error", "The build was canceled")
    red(pull, actions_log("okl gate", "a.py:1:1: L-1 Use the helper").encode())
    connected.settle()
    assert failures(okl) == []


def test_another_systems_check_teaches_through_its_output_and_annotations(okl, connected):
    pull = change_schema(connected.repo)
    note = {"path": "api/client.py", "start_line": 1, "annotation_level": "failure", "message": STALE_CLIENT}
    check_run(pull, "failure", title="Build failed", summary="<!-- error: hidden -->", annotations=[note])
    pull.push({"api/client.py": "new\n"})
    check_run(pull, "success")
    connected.settle()
    [lesson] = okl.lessons()
    assert lesson["title"].startswith("Regenerate `api/client.py`")
    assert "hidden" not in json.dumps(failures(okl))


def test_a_status_without_a_cause_is_never_taken_for_a_known_failure(okl, connected):
    for _ in range(3):
        pull = change_schema(connected.repo)
        status(pull, "failure", "Your tests failed")
        connected.settle()
        pull.push({"a.py": f"{pull.number}\n"})
        status(pull, "success", "Your tests passed")
        pull.merge()
        connected.settle()
    assert (okl.lessons(), pull.bot_comments, counts(okl)) == ([], [], [(3, 3, 0, 0)])


def test_a_sent_log_takes_the_place_of_its_status(okl, connected):
    pull = change_schema(connected.repo)
    status(pull, "failure", "Your tests failed")
    connected.settle()

    def send(token):
        query = {"repo": "acme/shop", "sha": pull.head.sha, "job": "jenkins"}
        headers = {"Authorization": f"Bearer {token}"}
        return okl.http.post(
            "/api/v1/ci/logs", params=query, content=STALE_CLIENT, headers=headers
        ).status_code

    okl.record("Elsewhere", repo="acme/other")
    assert send(okl.token("agent", "acme/shop")) == send(okl.token("maintainer", "acme/other")) == 403
    assert send(okl.token("maintainer", "acme/shop")) == send(okl.token("maintainer", "acme/shop")) == 202
    pull.push({"api/client.py": "new\n"})
    status(pull, "success", "Your tests passed")
    connected.settle()
    assert (okl.states(), counts(okl)) == (["quarantined"], [(1, 1, 0, 0)])
    agent = okl.token("agent", "acme/shop")
    assert okl.request("GET", "/ci/failures", token=agent, repo="acme/shop").status_code == 403


def test_an_expired_log_still_counts_after_a_second_try(okl, connected, github):
    red(change_schema(connected.repo), None)
    connected.settle().advance(120)
    assert [(found["failures"], found["causes"]) for found in failures(okl)] == [(1, [])]


def test_without_credentials_events_are_counted_and_no_job_fails(okl, github):
    deliver_only(okl, github, "pull_request", "workflow_run", "workflow_job", "check_run", "status")
    repo = github.repo()
    forget_the_client(repo).merge()
    flaky = change_schema(repo, by="ana", fork=True)
    green(flaky, rerun=red(flaky, BUG))
    github.flush()
    okl.settle()
    assert (counts(okl), okl.get("/status")["failed"], github.requests) == ([(2, 1, 1, 0)], 0, [])


def test_only_a_redacted_excerpt_is_stored_and_not_for_ever(okl, connected):
    token = "ghp_" + "a1B2" * 9
    red(change_schema(connected.repo), actions_log("make", f"{chatter(500)}\nerror: {token} is bad").encode())
    connected.settle()

    def stored():
        return "".join(sqlite3.connect(okl.service.engine.url.database).iterdump())

    assert "[redacted] is bad" in stored()
    assert token not in stored()
    assert "step 7 of" not in stored()
    connected.advance(366 * DAY)
    assert "is bad" not in stored()


def test_many_known_failures_make_one_comment_of_bounded_size(okl, connected):
    jobs = {f"{'long ' * 99}{name}": ("failure", f"error: no {name}".encode()) for name in "abcdefghijklm"}
    jobs = {name[::-1]: result for name, result in jobs.items()}
    run_workflow(connected.repo, jobs)
    pull = change_schema(connected.repo)
    run_workflow(connected.repo, jobs, pull)
    connected.settle()
    [comment] = pull.bot_comments
    assert comment.body.endswith("3 more known failures are left out.")
    assert len(comment.body) < 4000


def test_a_refused_comment_is_not_tried_again_and_again(okl, connected, github):
    forget_the_client(connected.repo).merge()
    pull = change_schema(connected.repo)
    connected.settle()
    github.fail("POST", r"/issues/\d+/comments", 403, times=9)
    for _ in range(3):
        red(pull, STALE)
        connected.settle()
    assert sum(request.path.endswith("/comments") for request in github.writes) == 1


def test_polling_finds_a_rerun_and_a_fix(okl, polling):
    forget_the_client(polling.repo)
    flaky = change_schema(polling.repo)
    green(flaky, rerun=red(flaky, BUG))
    polling.advance(600)
    assert (okl.states(), sorted(counts(okl))) == (["quarantined"], [(1, 0, 1, 0), (1, 1, 0, 0)])


@pytest.mark.parametrize(
    ("fork", "event"), [(False, "pull_request"), (True, "pull_request"), (False, "push")]
)
def test_polling_learns_from_fixes_that_were_merged_between_two_polls_on_one_branch(
    okl, polling, fork, event
):
    for _ in range(2):
        pull = change_schema(polling.repo, fork=fork)
        pull.branch = "patch-1"
        red(pull, STALE)["event"] = event
        pull.push({"api/client.py": f"VERSION = {pull.number}\n"})
        green(pull)["event"] = event
        pull.merge()
    polling.advance(600)
    assert (sorted(failures(okl)[0]["pulls"]), counts(okl)) == ([1, 2], [(2, 2, 0, 0)])
    assert [lesson["seen"] for lesson in okl.lessons()] == [2]


def test_erasing_a_person_erases_their_logs(okl, connected):
    forget_the_client(connected.repo, by="ana", fork=True)
    red(change_schema(connected.repo), BUG)
    connected.settle()
    erase_person(okl.service, "ana")
    connected.settle()
    assert [found["pulls"] for found in failures(okl)] == [[2]]
