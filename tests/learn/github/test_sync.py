"""Polling without webhooks, and catching up on those that were lost."""

import json

from sqlalchemy import update

from okl.admin.erasure.person import erase_person
from okl.base.times import DAY, HOUR, MINUTE
from okl.learn.github.sync import SYNC, pause_after
from okl.platform.jobs.tables import Job
from okl.records.inbox.tables import Delivery
from okl.records.reviews.tables import Comment
from tests.fake_github.routes.actions import run_workflow
from tests.fake_github.scene import Scene
from tests.learn.github.talk import ADVICE, GOOD, requests_to, review, said, signals


def test_polling_alone_runs_the_whole_loop(okl_on_both, github):
    scene = Scene(okl_on_both, github).connect_token()
    review(scene.repo)[0].merge()
    pull, comment = review(scene.repo, by="noor")
    scene.advance(61)
    [note] = comment.bot_replies
    assert note.author == "admin"
    pull.push({"src/job1.py": GOOD})
    pull.merge()
    scene.advance(61)
    assert "It is active." in said(note)
    comment.reply("/okl forget")
    scene.advance(61)
    assert scene.okl.states() == ["disabled"]


def test_polling_a_quiet_repository_costs_no_quota(polling):
    review(polling.repo)
    for _ in range(3):
        polling.advance(61)
    used = polling.github.used
    polling.advance(61).advance(61)
    assert polling.github.used == used


def test_polling_follows_pages_reviews_edits_and_deletions(polling):
    polling.github.page_size = 2
    pull, comment = review(polling.repo)
    for number in range(5):
        comment.reply(f"Reply {number}")
    pull.review("/okl list")
    polling.advance(61)
    assert polling.okl.get("/status")["review_comments"] >= 6
    assert any("L-1 (quarantined)" in said(each) for each in pull.bot_comments)
    comment.edit(ADVICE.replace("subprocess.run", "shell.call"))
    polling.advance(61)
    assert "shell.call" in str(polling.okl.lessons())
    comment.delete()
    polling.advance(61)
    assert polling.okl.states() in ([], ["discarded"])


def test_a_lost_comment_and_a_lost_merge_are_picked_up(connected):
    connected.advance(DAY)
    with connected.github.losing_webhooks():
        pull, comment = review(connected.repo)
        pull.merge()
    connected.advance(2 * HOUR + 1)
    assert connected.okl.states() == ["candidate"]
    assert len(comment.bot_replies) == 1


def test_what_was_said_during_a_long_absence_is_learned_in_silence(polling):
    review(polling.repo)[0].say("/okl help")
    polling.advance(3 * DAY)
    assert polling.okl.states() == ["quarantined"]
    assert polling.github.writes == []


def test_polling_finds_finished_ci_runs(polling):
    run = run_workflow(polling.repo, {"lint": ("success", b"")}, polling.repo.open_pull())
    polling.advance(61)
    with polling.okl.service.read() as db:
        [delivery] = db.query(Delivery).filter_by(event="workflow_run")
    assert delivery.live
    assert json.loads(delivery.body)["workflow_run"]["id"] == run["id"]


def test_what_an_erased_person_said_is_not_read_back_in(polling):
    _, comment = review(polling.repo)
    comment.reply("I agree", by="noor")
    comment.react("+1", by="noor")
    polling.advance(61).advance(61)
    erase_person(polling.okl.service, "noor")
    comment.reply("Done", by="ana")
    polling.advance(7 * HOUR)
    with polling.okl.service.read() as db:
        assert {each.author for each in db.query(Comment)} == {"maya", "ana", "admin"}
    assert signals(polling.okl) == [("thumb_up", "ghost")]


def test_an_error_halfway_loses_nothing(polling):
    review(polling.repo)
    polling.github.fail("GET", "/pulls/comments", 500)
    polling.advance(61)
    assert polling.okl.states() == []
    polling.advance(31)
    assert polling.okl.states() == ["quarantined"]


def test_polling_outlives_a_refusal(polling):
    review(polling.repo)
    polling.github.fail("GET", "/pulls/comments", 422, times=12)
    for _ in range(13):
        polling.advance(HOUR)
    assert polling.okl.states() == ["quarantined"]


def test_a_revoked_token_is_shown_and_a_new_one_catches_up(polling):
    polling.github.revoke_tokens()
    _, comment = review(polling.repo)
    polling.advance(61)
    assert "okl github connect" in polling.okl.get("/github")["accounts"][0]["problem"]
    polling.okl.post("/github/token", {"url": polling.github.url, "token": polling.github.token()})
    polling.advance(301)
    assert len(comment.bot_replies) == 1


def test_a_token_without_write_access_learns_and_never_posts(okl, github):
    scene = Scene(okl, github).connect_token("visitor")
    pull, comment = review(scene.repo)
    pull.say("/okl help", by="noor")
    comment.react("+1", by="noor")
    pull.merge()
    scene.advance(61).advance(61)
    assert (okl.states(), signals(okl)) == (["candidate"], [("thumb_up", "noor")])
    assert github.writes == []
    assert okl.get("/github")["repos"][0]["can_post"] is False


def test_a_rename_is_followed_and_a_namesake_is_not_mistaken_for_it(polling):
    polling.repo.rename("store")
    review(polling.repo)
    polling.advance(61)
    assert polling.okl.states("acme/store") == ["quarantined"]
    polling.repo.rename("depot")
    namesake, _ = review(polling.github.repo("acme/store"))
    polling.repo.pulls[1].say("/okl list")
    polling.advance(61).advance(61)
    assert polling.okl.states("acme/depot") == ["quarantined"]
    assert (len(polling.repo.pulls[1].bot_comments), namesake.bot_comments) == (2, [])


def test_quiet_repositories_and_working_webhooks_are_asked_less_often():
    now = 10 * DAY
    assert pause_after(now, False, now, 0) == MINUTE < pause_after(now, False, 0, 0)
    assert pause_after(now, True, now, now) < pause_after(now, True, now, 0) < pause_after(now, True, 0, 0)


def test_polling_resumes_after_its_job_has_failed_for_good(polling):
    with polling.okl.service.write() as db:
        db.execute(update(Job).where(Job.name == SYNC).values(run_at=None))
    review(polling.repo)
    polling.advance(HOUR)
    assert polling.okl.states() == ["quarantined"]


def test_a_listing_that_keeps_failing_holds_up_no_other_and_is_asked_less_often(polling):
    polling.github.fail("GET", "/issues/comments", 502, times=float("inf"))
    review(polling.repo)[0].merge()
    polling.github.requests.clear()
    for _ in range(30):
        polling.advance(2 * MINUTE)
    assert polling.okl.states() == ["candidate"]
    assert len(requests_to(polling.github, "/issues/comments")) < 25
    assert "general comments cannot be read" in polling.okl.get("/github")["repos"][0]["problem"]

    polling.github.faults.clear()
    polling.okl.post("/github/sync", {"repo": "acme/shop"})
    assert polling.settle().okl.get("/github")["repos"][0]["problem"] is None


def test_smaller_pages_cure_a_listing_that_times_out(polling):
    polling.github.slow_listings["/pulls/comments"] = 10
    _, comment = review(polling.repo)
    for _ in range(9):
        comment.reply("Will do", by="ana")
    polling.github.requests.clear()
    polling.advance(MINUTE).advance(MINUTE)
    assert polling.okl.get("/status")["review_comments"] >= 10
    assert sum(seen.status == 502 for seen in polling.github.requests) == 2


def test_a_deletion_is_noticed_within_a_week_where_nothing_is_watched(okl, github):
    scene = Scene(okl, github)
    with github.long_ago(days=60):
        pull, comment = review(scene.repo)
        pull.merge()
    assert scene.connect_token().okl.states() == ["candidate"]
    comment.delete()
    for _ in range(7):
        scene.advance(DAY)
    assert okl.states() == ["discarded"]


def test_an_apps_new_token_makes_one_poll_cost_quota_and_changes_nothing(connected):
    def cost_of_a_poll():
        connected.github.requests.clear()
        connected.okl.post("/github/sync", {"repo": "acme/shop"})
        connected.settle()
        return sum(seen.status == 200 for seen in connected.github.requests)

    cost_of_a_poll()
    connected.github.revoke_tokens()
    assert 0 < cost_of_a_poll() <= 7
    assert cost_of_a_poll() == 0
