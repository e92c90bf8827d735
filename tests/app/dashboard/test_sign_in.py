"""Sessions, their cookies, and what keeps other sites out."""

from pathlib import Path

import pytest
import requests

from okl.admin.sessions.tables import BrowserSession, SignInLink
from okl.base.times import DAY, HOUR, MINUTE
from okl.records.repos.registry import repo_named
from okl.records.repos.trust import Person, set_permission
from tests.app.dashboard.surfer import SHOP, Surfer, words
from tests.learn.github.talk import sent_back
from tests.support.harness import TOKEN, InProcess


def signed_in(surfer):
    return surfer.get("/repos").status_code == 200


def test_a_stranger_is_sent_to_sign_in_and_then_on_to_a_page_of_this_site(okl):
    surfer = Surfer(okl, None)
    assert surfer.get("/tokens?a=b").headers["location"] == "/sign-in?next=%2Ftokens%3Fa%3Db"
    assert surfer.post("/sign-in", token="wrong").status_code == 401
    for wanted, reached in [
        ("/tokens", "/tokens"),
        ("//evil.example", "/"),
        ("/\\evil.example", "/"),
        ("/\t/x", "/"),
    ]:
        assert surfer.do("/sign-in", token=f" {TOKEN}\n", next=wanted).json() == {"location": reached}


def test_a_link_works_once_and_not_late_and_has_the_rights_of_its_maker(okl_on_both):
    okl = okl_on_both
    reader = okl.token("reader", "acme/shop")
    first, late = (okl.post("/sign-in-links", token=reader)["path"] for _ in range(2))
    surfer = Surfer(okl, None)
    surfer.read(first)
    assert not signed_in(surfer)
    surfer.do("/sign-in/link", code=first.partition("=")[2])
    assert signed_in(surfer) and surfer.get("/tokens").status_code == 403
    assert surfer.post("/sign-in/link", code=first.partition("=")[2]).status_code == 401
    okl.ahead += 16 * MINUTE
    assert surfer.post("/sign-in/link", code=late.partition("=")[2]).status_code == 401


def test_revoking_a_token_ends_its_sessions_and_links_even_if_its_name_comes_back(okl):
    token = okl.token("maintainer", "acme/shop")
    link, surfer = okl.post("/sign-in-links", token=token)["path"], Surfer(okl, token)
    okl.call("DELETE", "/tokens/maintainer-0")
    okl.token("maintainer", "acme/shop")
    assert not signed_in(surfer)
    assert surfer.post("/sign-in/link", code=link.partition("=")[2]).status_code == 401


def test_an_agents_token_gets_neither_a_session_nor_a_link(okl):
    agent = okl.token("agent", "acme/shop")
    assert Surfer(okl, None).post("/sign-in", token=agent).status_code == 403
    assert okl.request("POST", "/sign-in-links", token=agent).status_code == 403


def test_a_new_admin_token_ends_the_old_ones_sessions(okl):
    cookies = dict(Surfer(okl).http.cookies)
    for token, status in [(TOKEN, 200), ("another", 303)]:
        with InProcess(okl.service.settings.home, OKL_ADMIN_TOKEN=token) as restarted:
            restarted.http.cookies.update(cookies)
            assert restarted.http.get("/repos", follow_redirects=False).status_code == status


def test_sessions_are_stored_hashed_and_end_on_sign_out_or_with_time(okl):
    surfer = Surfer(okl)
    [(name, secret)] = dict(surfer.http.cookies).items()
    code = okl.post("/sign-in-links")["path"].partition("=")[2]
    stored = b"".join(path.read_bytes() for path in Path(okl.service.settings.home).glob("okl.db*"))
    assert secret.encode() not in stored and code.encode() not in stored
    surfer.do("/sign-out")
    surfer.http.cookies.set(name, secret)
    assert not signed_in(surfer)

    surfer = Surfer(okl)
    okl.ahead += 15 * DAY
    assert not signed_in(surfer)
    okl.advance(0)
    okl.advance(HOUR + 1)
    with okl.service.read() as db:
        assert db.query(BrowserSession).count() == db.query(SignInLink).count() == 0


def test_the_cookie_is_safe_and_opens_no_door_to_the_api(tmp_path):
    with InProcess(tmp_path, OKL_PUBLIC_URL="https://okl.example.com") as okl:
        cookie = Surfer(okl, None).do("/sign-in", token=TOKEN).headers.get_list("set-cookie")[0]
        assert cookie.startswith("__Host-")
        assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(cookie.split("; "))
        sent = {"Cookie": cookie.partition(";")[0]}
        assert "script-src 'self';" in okl.http.get("/repos", headers=sent).headers["content-security-policy"]
        assert okl.http.get("/api/v1/status", headers=sent).status_code == 401
        assert not {"set-cookie", "content-security-policy"} & set(okl.request("GET", "/status").headers)


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}]
)
def test_a_form_from_another_site_is_refused_even_at_sign_in(okl, headers):
    assert Surfer(okl, None).post("/sign-in", token=TOKEN, headers=headers).status_code == 403


def test_browsers_get_pages_for_failures_and_programs_get_json(okl):
    surfer = Surfer(okl)
    assert "There is no lesson L-7." in words(surfer.get("/lessons/L-7").text)
    assert "no page at this address" in surfer.get("/nowhere").text
    assert surfer.get("/static/%2e%2e/visit.py").status_code == 404
    assert okl.request("GET", "/nowhere").json()["status_code"] == 404
    described = okl.http.get("/schema/openapi.json", headers={"Authorization": f"Bearer {TOKEN}"}).json()
    assert not [
        path for path in described["paths"] if not path.startswith(("/api/", "/healthz", "/webhooks"))
    ]


def through_github(okl, github, login):
    github.browser_user, surfer = login, Surfer(okl, None)
    to_github = surfer.get("/sign-in/github", next="/repos").headers["location"]
    return surfer, sent_back(requests.get(to_github, allow_redirects=False))


def test_github_sign_in_follows_each_repositorys_permissions(connected, okl, github):
    blog, vault = github.repo("acme/blog"), github.repo("acme/vault")
    connected.app.install(blog)
    connected.app.install(vault)
    connected.repo.roles["sam"], blog.roles["sam"] = "write", "read"
    connected.settle()
    surfer, back = through_github(okl, github, "sam")
    assert surfer.get("/sign-in/github/callback", **back | {"state": "forged"}).status_code == 401
    assert surfer.get("/sign-in/github/callback", **back).headers["location"] == "/repos"
    paths = [f"{SHOP}/queue", "/r/acme/blog", "/r/acme/blog/queue", "/r/acme/vault", "/tokens"]
    assert [surfer.get(path).status_code for path in paths] == [200, 200, 403, 403, 403]

    with okl.service.write() as db:
        set_permission(db, repo_named(db, "acme/shop"), Person("Sam", 77), can_write=False)
    assert surfer.get(f"{SHOP}/queue").status_code == 403
    okl.ahead += HOUR + 1
    assert not signed_in(surfer)


def test_someone_with_no_repository_cannot_sign_in_with_github(connected, okl, github):
    surfer, back = through_github(okl, github, "outsider")
    assert surfer.get("/sign-in/github/callback", **back).status_code == 403
    assert not signed_in(surfer)
