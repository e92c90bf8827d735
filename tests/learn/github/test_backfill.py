"""Learning from the past."""

import re

import pytest

from okl.base.times import DAY, HOUR
from okl.learn.github.feed import timestamp
from tests.fake_github.scene import Scene
from tests.learn.github.talk import OTHER_ADVICE, requests_to, review, signals


@pytest.fixture
def scene(okl, github):
    """One point from three years ago, and another that was raised on three pull requests last month."""
    scene = Scene(okl, github)
    github.page_size = 3
    with github.long_ago(days=1100):
        review(scene.repo, OTHER_ADVICE[0])[0].merge()
    with github.long_ago(days=40):
        for reviewer in ("maya", "noor", "omar"):
            pull, comment = review(scene.repo, by=reviewer)
            comment.reply("Will do", by="ana")
            comment.reply("/okl why")
            pull.say("Thanks!", by="passer-by")
            pull.merge()
        comment.react("+1", by="admin")
    return scene


def progress(scene):
    return scene.okl.get("/backfill", repo="acme/shop")


def test_installing_learns_from_the_last_two_years_in_silence(scene):
    scene.connect_app()
    assert scene.okl.states() == ["active"]
    assert signals(scene.okl) == [("thumb_up", "admin")]
    assert scene.github.writes == []
    shown = progress(scene)
    assert [shown[key] for key in ("state", "fraction", "pulls", "comments")] == ["done", 1, 3, 12]


def test_it_asks_only_about_reviewers_and_comments_with_thumbs(scene):
    scene.connect_app()
    asked = {seen.path.split("/")[-2] for seen in requests_to(scene.github, "/permission")}
    assert asked == {"maya", "noor", "omar", "admin"}
    assert len(requests_to(scene.github, "/reactions")) == 1


@pytest.mark.parametrize("since", [None, "2001-01-01T00:00:00Z"])
def test_asking_reads_further_back(scene, since):
    scene.connect_token()
    scene.okl.post("/backfill", {"repo": "acme/shop", "since": since})
    scene.settle()
    assert len(scene.okl.lessons()) == 2
    assert scene.github.writes == []


def test_comments_of_one_second_that_fill_several_pages_are_all_read(scene):
    *_, last = scene.repo.comments.values()
    for comment in scene.repo.comments.values():
        comment.updated_at = last.updated_at
    scene.connect_app()
    assert scene.okl.get("/status")["review_comments"] == 10


def test_it_goes_on_from_where_an_outage_stopped_it(scene):
    scene.github.fail("GET", "/pulls/comments", 503, after=3)
    scene.connect_app()
    assert progress(scene)["state"] == "waiting"
    assert 1 / 3 < progress(scene)["fraction"] < 2 / 3
    scene.github.requests.clear()
    scene.okl.post("/backfill", {"repo": "acme/shop"})
    scene.advance(31)
    assert requests_to(scene.github, "/pulls") == []
    assert (progress(scene)["state"], scene.okl.states()) == ("done", ["active"])


def test_it_leaves_part_of_the_rate_limit_to_live_events(scene):
    scene.github.exhaust_rate_limit(HOUR, leaving=1003)
    scene.connect_app()
    assert progress(scene)["state"] == "waiting"
    pull = scene.repo.open_pull()
    pull.say("/okl help")
    scene.settle()
    assert len(pull.bot_comments) == 1
    scene.advance(HOUR)
    assert (progress(scene)["state"], scene.okl.states()) == ("done", ["active"])


def test_bad_requests_name_their_cause(scene):
    scene.okl.record("A lesson")
    assert (
        "okl github connect acme/shop" in scene.okl.request("POST", "/backfill", {"repo": "acme/shop"}).text
    )
    scene.connect_token()
    assert "okl github add acme/new" in scene.okl.request("POST", "/backfill", {"repo": "acme/new"}).text
    future = {"repo": "acme/shop", "since": "2999-01-01T00:00:00Z"}
    assert "in the future" in scene.okl.request("POST", "/backfill", future).text
    assert scene.okl.request("POST", "/backfill", future, token=scene.okl.token("reader")).status_code == 403


@pytest.mark.parametrize("which", [0, 1, 2])
def test_it_notices_a_comment_that_was_deleted_meanwhile(scene, which):
    scene.connect_token()
    scene.repo.pulls[2 + which].comments[0].delete()
    scene.github.requests.clear()
    scene.okl.post("/backfill", {"repo": "acme/shop", "since": timestamp(scene.github.now() - 100 * DAY)})
    assert scene.settle().okl.show("L-1")["seen"] == 2
    assert len([seen for seen in scene.github.requests if re.search(r"/comments/\d+$", seen.path)]) == 1


def test_it_reads_the_summaries_of_merged_pull_requests_that_were_reviewed(okl, github):
    scene = Scene(okl, github)
    with github.long_ago():
        reviewed, rejected = (review(scene.repo, "Why?")[0] for _ in range(2))
        reviewed.review(OTHER_ADVICE[0])
        reviewed.merge()
        rejected.close()
        scene.repo.open_pull().merge()
    assert scene.connect_app().okl.states() == ["candidate"]
    assert [seen.path for seen in requests_to(github, "/reviews")] == ["/repos/acme/shop/pulls/1/reviews"]
    assert github.writes == []


def test_pages_that_time_out_are_read_in_pieces(okl, github):
    scene, github.slow_listings["/pulls"] = Scene(okl, github), 30
    with github.long_ago():
        for _ in range(105):
            scene.repo.open_pull()
    assert [progress(scene.connect_token())[key] for key in ("state", "pulls")] == ["done", 105]
