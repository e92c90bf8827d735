"""Nothing is posted under a person's name, or by a server that lasts for one command, unasked."""

import pytest

from app.server import temporary_server
from okl.base.errors import Conflict
from okl.base.times import MINUTE
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.records.repos.tables import Repo
from tests.enforce.checks.test_check_runs import rule
from tests.fake_github.routes.checks import check_runs, statuses
from tests.fake_github.scene import Scene
from tests.learn.github.talk import review


def busy_pull(scene):
    """One that is worth a note, an answer and a failed check."""
    rule(scene)
    pull, _ = review(scene.repo)
    pull.say("/okl help")
    scene.advance(5 * MINUTE)
    return pull


def test_a_new_token_posts_nothing_until_asked(okl, github):
    scene = Scene(okl, github).connect_token(posting=False)
    busy_pull(scene)
    assert github.writes == []
    assert not okl.get("/github")["repos"][0]["posting"]

    scene.configure(replies="all", check_runs=True)
    pull = busy_pull(scene)
    assert pull.bot_comments
    assert statuses(scene.repo, pull.head.sha)


def test_a_connection_from_before_this_default_keeps_posting_with_a_new_token(okl, github):
    scene = Scene(okl, github).connect_token(posting=False)
    with okl.service.write() as db:
        db.query(Repo).one().settings = {}
    assert busy_pull(scene.connect_token(posting=False)).bot_comments


def test_what_one_person_allowed_does_not_hold_for_the_next(polling):
    busy_pull(polling.connect_token("maya", posting=False))
    assert polling.github.writes == []


def test_what_was_allowed_for_an_app_does_not_hold_for_a_person(connected):
    connected.configure(replies="all", check_runs=True).okl.post("/github/disconnect")
    busy_pull(connected.connect_token(posting=False))
    assert connected.github.writes == []


def test_an_app_that_follows_a_trial_posts(okl, github):
    assert busy_pull(Scene(okl, github).connect_token(posting=False).connect_app()).bot_comments


def test_a_temporary_server_keeps_its_posts_for_a_real_one(connected):
    connected.okl.service.may_post = False
    pull = busy_pull(connected)
    assert connected.github.writes == []
    assert [connected.okl.get("/status")[count] for count in ("pending", "failed")] == [0, 0]

    connected.okl.service.may_post = True
    connected.advance(MINUTE)
    assert pull.bot_comments
    assert check_runs(connected.repo, pull.head.sha)


def test_a_temporary_server_adds_no_webhook(github, tmp_path, monkeypatch):
    monkeypatch.setenv("OKL_HOME", str(tmp_path))
    monkeypatch.setenv("OKL_PUBLIC_URL", "https://okl.example.com")
    github.repo()
    with temporary_server(learns=True) as (url, token):
        monkeypatch.setenv("OKL_URL", url)
        monkeypatch.setenv("OKL_TOKEN", token)
        client = Client(Config())
        client.post("/github/token", {"url": github.url, "token": github.token()})
        with pytest.raises(Conflict, match="writes nothing to GitHub"):
            client.post("/github/add", {"repo": "acme/shop", "webhook": True})
    assert github.writes == []
