"""What set-up and settings say when something is not as it seems."""

import pytest

from okl.base.fields import repo_name_in
from tests.app.dashboard.surfer import SHOP, Surfer, words
from tests.learn.github.talk import review
from tests.support.deliveries import merged_advice


def connected_by_token(okl, github):
    review(github.repo())[0].merge()
    surfer = Surfer(okl)
    surfer.do("/setup/github/token", token=github.token("admin"), address=f"{github.url}/acme/shop")
    surfer.do("/setup/github/add", repo=f"{github.url}/acme/shop/pulls")
    return surfer


@pytest.mark.parametrize(
    "typed",
    ["a.b/c.js", "github.com/a.b/c.js", "https://github.com/a.b/c.js/pull/4", "git@github.com:a.b/c.js.git"],
)
def test_a_repository_is_named_in_any_usual_way(typed):
    assert repo_name_in(typed) == "a.b/c.js"


def test_a_refused_token_shows_on_every_page_until_it_is_replaced(okl, github):
    surfer = connected_by_token(okl, github)
    okl.settle()
    github.revoke_tokens()
    surfer.do(f"{SHOP}/sync")
    okl.settle()
    pages = [SHOP, f"{SHOP}/overview", f"{SHOP}/settings", "/lessons/L-1"]
    assert all("GitHub refuses okl's credentials" in words(surfer.read(path)) for path in pages)

    assert f'name="address" value="{github.url}"' in surfer.read("/setup")
    surfer.do("/setup/github/token", token=github.token("admin"), address=github.url)
    shown = words(surfer.read(SHOP))
    assert "The same repositories are followed" in shown and "refuses" not in shown

    app = github.app()
    surfer.do("/setup/github/app", app_id=app.id, private_key=app.pem, address=github.url)
    assert "no longer followed: acme/shop" in words(surfer.read("/setup"))


def test_an_outage_during_a_backfill_is_named_though_other_requests_succeed(okl, github):
    github.fail("GET", "/pulls/comments", 502, times=float("inf"))
    surfer = connected_by_token(okl, github)
    okl.settle()
    surfer.do(f"{SHOP}/sync")
    okl.settle()
    assert "502" in okl.get("/backfill", repo="acme/shop")["problem"]
    assert "kept for live events" not in surfer.read("/setup")


def test_the_reader_is_a_step_that_says_what_goes_to_whom(okl, monkeypatch):
    okl.send(*merged_advice(1))
    shown = words(Surfer(okl).read("/setup"))
    assert "no reader, and sends nothing" in shown and "0 of 1 thread read" in shown
    monkeypatch.setenv("OKL_LLM_PROVIDER", "claude")
    assert "sends them to Anthropic" in words(Surfer(okl).read(f"{SHOP}/settings"))


def test_a_setting_that_can_have_no_effect_says_so(okl):
    okl.send(*merged_advice(1, by="maya"))
    surfer = Surfer(okl)

    def told(action, **fields):
        surfer.do(f"{SHOP}/{action}", **fields)
        return words(surfer.read("/repos"))

    assert "still trusted: they have write access" in told("trust", login="Maya", trusted="false")
    assert "no longer trusted" in told("trust", login="passer-by", trusted="false")
    assert "Nothing will be posted" in told("settings", replies="all")
    assert "has no reader" in told("settings", replies="silent", review="on")
    assert "Nothing will" not in told("settings", replies="silent", approved_only="on", release_branches="v*")
    settings = okl.get("/repo", repo="acme/shop")["settings"]
    assert (settings["approved_only"], settings["review"], settings["release_branches"]) == (
        True,
        False,
        "v*",
    )


def test_a_refused_field_is_named_as_its_form_names_it(okl):
    okl.record("Close files")
    surfer = Surfer(okl)

    def refusal(path, **fields):
        return surfer.post(path, **fields).json()["detail"]

    assert refusal(f"{SHOP}/try", task="Pay", pr="-1").startswith(
        "“Pull request” must be a whole number from 0 to "
    )
    assert refusal(f"{SHOP}/settings", replies="loud") == "“Replies” must be one of: all, commands, silent."
    assert refusal("/tokens", role="agent", everywhere="on") == "“Name” is needed."
