"""Credentials, installations and signing in."""

import json
from pathlib import Path

import pytest
import requests

from okl.admin.github.app_creation import finish_app, start_app
from okl.admin.github.sign_in import finish_sign_in, sign_in_url
from okl.base.errors import Invalid, Unauthenticated
from okl.base.times import HOUR
from okl.records.repos.registry import repo_named
from okl.remote.github.addresses import api_url_of, web_url_of
from tests.fake_github.scene import Scene
from tests.learn.github.talk import confirm, review, sent_back
from tests.support.harness import SECRET, InProcess

PUBLIC = "https://okl.example.com"


def followed(okl):
    return [repo["name"] for repo in okl.get("/github")["repos"]]


def test_the_manifest_flow_makes_an_app_whose_secrets_are_stored_encrypted(okl, github):
    install_url = finish_app(okl.service, **confirm(start_app(okl.service, PUBLIC, "acme", github.url)))
    [app] = github.apps.values()
    assert install_url == f"{github.url}/apps/okl-acme/installations/new"
    assert [area for area, level in app.permissions.items() if level == "write"] == [
        "pull_requests",
        "checks",
    ]
    stored = b"".join(path.read_bytes() for path in Path(okl.service.settings.home).glob("okl.db*"))
    shown = json.dumps(okl.get("/github")).encode()
    assert b"okl-acme" in stored
    for secret in (app.pem.split("\n")[1], app.webhook_secret, app.client_secret):
        assert secret.encode() not in stored + shown


def test_a_set_up_that_is_forged_late_or_repeated_is_refused(okl, github):
    back = confirm(start_app(okl.service, PUBLIC, address=github.url))
    with pytest.raises(Invalid, match="not started here"):
        finish_app(okl.service, back["code"], "forgé")
    finish_app(okl.service, **back)
    with pytest.raises(Invalid, match="used already"):
        finish_app(okl.service, **back)
    okl.ahead += HOUR + 1
    with pytest.raises(Invalid, match="over an hour ago"):
        finish_app(okl.service, **back)


def test_an_app_made_on_a_laptop_has_no_webhook_and_polls(okl, github):
    finish_app(okl.service, **confirm(start_app(okl.service, "http://127.0.0.1:8700", address=github.url)))
    scene = Scene(okl, github).settle()
    next(iter(github.apps.values())).install(scene.repo)
    scene.advance(61)
    _, comment = review(scene.repo)
    scene.advance(61)
    assert okl.get("/github")["repos"][0]["events"] == "polling"
    assert len(comment.bot_replies) == 1


def test_repositories_come_and_go_with_the_installation(connected):
    okl, other = connected.okl, connected.github.repo("acme/docs")
    connected.installation.add(other)
    connected.repo.rename("store")
    connected.settle()
    assert followed(okl) == ["acme/docs", "acme/store"]
    review(connected.repo)[0].merge()
    connected.settle()
    other.delete()
    connected.settle()
    assert followed(okl) == ["acme/store"]
    connected.installation.remove(connected.repo)
    connected.settle()
    assert followed(okl) == []
    connected.installation.delete()
    connected.settle()
    assert okl.get("/github")["accounts"] == []
    assert okl.states("acme/store") == ["candidate"]


def test_a_suspended_installation_is_left_alone_and_caught_up_on_later(connected):
    connected.installation.suspend()
    connected.settle()
    connected.github.requests.clear()
    review(connected.repo)
    connected.advance(600)
    assert not [seen for seen in connected.github.requests if seen.path.startswith("/repos")]
    connected.installation.unsuspend()
    connected.settle()
    assert connected.okl.states() == ["quarantined"]


def test_an_installation_whose_webhook_was_lost_is_found(connected):
    with connected.github.losing_webhooks():
        connected.app.install(connected.github.repo("zoo/park"))
        connected.installation.delete()
    connected.advance(HOUR)
    assert followed(connected.okl) == ["zoo/park"]


def test_connecting_later_asks_about_the_reviewers_heard_so_far(okl, github):
    scene = Scene(okl, github)
    scene.repo.hidden_members.add("maya")
    scene.listen(SECRET)
    review(scene.repo)[0].merge()
    scene.settle()
    assert (okl.get("/github")["mode"], okl.states(), github.requests) == ("listen-only", ["quarantined"], [])
    scene.connect_token()
    assert okl.states() == ["candidate"]
    assert okl.post("/github/disconnect")["mode"] == "listen-only"
    review(scene.repo, by="noor")[0].merge()
    github.requests.clear()
    scene.advance(HOUR)
    assert (len(okl.lessons()[0]["sources"]), github.requests) == (2, [])


def test_a_token_can_add_the_repositorys_webhook(tmp_path, github):
    with InProcess(tmp_path, OKL_PUBLIC_URL=PUBLIC) as okl:
        scene = Scene(okl, github).connect_token()
        for _ in range(2):
            status = okl.post("/github/add", {"repo": "acme/shop", "webhook": True})
    [hook] = scene.repo.state["hooks"].values()
    assert hook["config"] == {"url": f"{PUBLIC}/webhooks/github", "content_type": "json", "secret": SECRET}
    assert status["repos"][0]["events"] == "webhooks"


def test_mistakes_are_named_and_keep_the_connection(polling):
    okl, url, app = polling.okl, polling.github.url, polling.github.app()
    polling.github.fail("GET", "/user", 200)
    for path, body, cause in [
        ("token", {"url": url, "token": "ghp_any"}, "does not answer as GitHub does"),
        ("token", {"url": url, "token": "ghp_wrong"}, "does not accept the token"),
        ("token", {"url": url, "token": "a\nb"}, "not a GitHub token"),
        ("app", {"url": url, "app_id": app.id, "private_key": "hello"}, "not an App's private key"),
        ("app", {"url": url, "app_id": 1, "private_key": app.pem}, "does not accept this App id"),
        ("add", {"repo": "acme/absent"}, "GitHub has no acme/absent"),
        ("add", {"repo": "acme/shop", "webhook": True}, "OKL_PUBLIC_URL"),
    ]:
        assert cause in okl.request("POST", f"/github/{path}", body).json()["detail"]
    assert (okl.get("/github")["mode"], followed(okl)) == ("token", ["acme/shop"])


def test_only_an_admin_connects_and_a_token_sees_only_its_repositories(connected):
    okl = connected.okl
    connected.app.install(connected.github.repo("zoo/park"))
    connected.settle()
    token = okl.token("maintainer", "acme/shop")
    body = {"token": "x", "url": connected.github.url, "app_id": 1, "private_key": "x", "repo": "acme/shop"}
    for path in ("token", "app", "disconnect", "add", "remove"):
        assert okl.request("POST", f"/github/{path}", body, token).status_code == 403
    assert "zoo" not in json.dumps(okl.call("GET", "/github", token=token))


def test_signing_in_tells_what_the_person_may_read_and_write(connected):
    github, service = connected.github, connected.okl.service
    for name in ("acme/docs", "acme/secret"):
        connected.installation.add(github.repo(name, private=True))
    connected.settle()
    connected.repo.roles["Ana"], github.repos["acme/docs"].roles["Ana"], github.browser_user = (
        "write",
        "read",
        "Ana",
    )
    with service.read() as db:
        back = sent_back(requests.get(sign_in_url(db, PUBLIC, "nonce"), allow_redirects=False))
        shop, docs = (repo_named(db, name).id for name in ("acme/shop", "acme/docs"))
    person = finish_sign_in(service, back["code"])
    assert (back["state"], person.login, person.readable, person.writable) == (
        "nonce",
        "ana",
        {shop, docs},
        {shop},
    )
    with pytest.raises(Unauthenticated, match="incorrect or expired"):
        finish_sign_in(service, back["code"])


@pytest.mark.parametrize(
    ("typed", "api_url"),
    [
        ("https://github.com/", "https://api.github.com"),
        ("api.github.com", "https://api.github.com"),
        (" https://GitHub.Example.com/api/v3/ ", "https://github.example.com/api/v3"),
        ("acme.ghe.com", "https://api.acme.ghe.com"),
    ],
)
def test_an_address_is_understood_as_people_type_it(typed, api_url):
    assert api_url_of(web_url_of(typed)) == api_url


@pytest.mark.parametrize(
    "typed", ["http://github.example.com", "https://a@github.com", "github.com/acme/shop", ""]
)
def test_an_unsafe_or_wrong_address_is_refused(typed):
    with pytest.raises(Invalid):
        web_url_of(typed)
