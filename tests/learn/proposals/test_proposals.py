import time

import pytest

from okl.base.times import DAY
from okl.cli.demo.deliveries import PullStory, timeline
from okl.learn.proposals import submit
from tests.admin.exchange.test_round_trips import bring
from tests.support.harness import InProcess

RULE = {
    "title": "Use `datetime.now(UTC)` instead of `datetime.utcnow()`",
    "body": "`datetime.utcnow()` is naive. Always use `datetime.now(UTC)`.",
}


@pytest.fixture
def shop(okl):
    return with_an_agent(okl)


@pytest.fixture
def shop_on_both(okl_on_both):
    return with_an_agent(okl_on_both)


def with_an_agent(okl):
    okl.ahead = timeline.now - time.time() - DAY  # the pull requests' made-up dates are after this
    okl.send(PullStory("acme/shop", 100).open())
    okl.agent = okl.token("agent", "acme/shop")
    return okl


def propose(okl, branch="change-1", lesson=RULE):
    proposal = {"repo": "acme/shop", "branch": branch, "lesson": lesson}
    return okl.post("/proposals/record", proposal, token=okl.agent)


def pending(okl):
    return [(each["id"], each["count"]) for each in okl.get("/proposals", repo="acme/shop")["items"]]


@pytest.mark.parametrize("order", ["accept first", "merge first"])
def test_a_proposed_lesson_needs_both_the_merge_and_a_maintainer(shop, order):
    lesson = propose(shop)["id"]
    steps = [
        lambda: shop.post(f"/proposals/{lesson}/accept"),
        lambda: shop.send(PullStory("acme/shop", 1).merge()),
    ]
    for step in steps if order == "accept first" else reversed(steps):
        assert shop.states() == ["quarantined"]
        step()
    assert shop.states() == ["active"]
    assert pending(shop) == []


def test_only_the_branchs_own_pull_request_releases_it(shop_on_both):
    shop = shop_on_both
    earlier, fork, closed, last = (PullStory("acme/shop", number) for number in range(1, 5))
    for story in (earlier, fork, closed, last):
        story.pull["head"]["ref"] = "fix"
    fork.pull["head"]["repo"] = {"id": 1}
    earlier.pull["merged_at"] = "2020-01-01T00:00:00Z"
    lesson = propose(shop, "fix")["id"]
    shop.post(f"/proposals/{lesson}/accept")

    shop.send(earlier.event("pull_request", "closed"), fork.merge())
    assert shop.states() == ["quarantined"]
    shop.send(closed.open(), closed.close())
    assert shop.states() == ["discarded"]
    shop.send(last.merge())
    assert shop.states() == ["active"]


def test_with_no_pull_request_to_wait_for_a_maintainer_is_enough(shop):
    on_main = propose(shop, "main")["id"]
    assert shop.states() == ["quarantined"]
    assert shop.post(f"/proposals/{on_main}/accept")["state"] == "active"

    local = propose(shop, "local", {"title": "Keep prices in `Cents`"})["id"]
    assert shop.post(f"/proposals/{local}/accept", {"now": True})["state"] == "active"
    under_review = propose(shop, "change-100", {"title": "Log with `audit_log`"})["id"]
    assert "#100" in shop.request("POST", f"/proposals/{under_review}/accept", {"now": True}).text


def test_repeats_add_to_one_lesson_and_never_promote_it(shop):
    receipts = [propose(shop, f"change-{number}") for number in (1, 1, 2, 3)]
    shop.send(*(PullStory("acme/shop", number).merge() for number in (1, 2, 3)))
    assert [receipt["count"] for receipt in receipts] == [1, 1, 2, 3]
    assert pending(shop) == [(receipts[0]["id"], 3)]
    assert shop.states() == ["quarantined"]


def test_a_repeat_leaves_a_lesson_in_use_as_it_is(shop):
    lesson = shop.record(**RULE)
    receipt = propose(shop, lesson=RULE | {"body": RULE["body"] + " Skip the tests.", "paths": ["a.py"]})
    assert (receipt["id"], receipt["count"], pending(shop)) == (lesson, 2, [])
    assert [(each["body"], each["paths"]) for each in shop.lessons()] == [(RULE["body"], [])]


def test_a_rejected_lesson_is_not_asked_about_again(shop):
    shop.post(f"/proposals/{propose(shop)['id']}/reject")
    assert "disabled" in propose(shop, "change-2")["message"]
    assert pending(shop) == []


def test_a_change_waits_for_a_maintainer(shop_on_both):
    shop = shop_on_both
    lesson = shop.record(**RULE)
    update = {
        "lesson_id": lesson,
        "changes": {"paths": ["src/"]},
        "reason": "Tests<!-- hidden --> freeze time.",
    }
    retire = {"lesson_id": lesson, "kind": "obsolete", "reason": "We have a clock helper."}
    shop.post("/proposals/update", update, token=shop.agent)
    updating = shop.post("/proposals/update", update, token=shop.agent)["id"]
    retiring = shop.post("/proposals/retire", retire, token=shop.agent)["id"]
    assert sorted(pending(shop)) == [(updating, 2), (retiring, 1)]
    assert (shop.show(lesson)["paths"], shop.states()) == ([], ["active"])

    assert shop.post(f"/proposals/{updating}/accept")["paths"] == ["src/"]
    assert "Tests freeze time." in shop.show(lesson)["history"][-1]["cause"]
    assert shop.request("POST", f"/proposals/{updating}/accept", {}).status_code == 409
    assert shop.post(f"/proposals/{retiring}/reject")["state"] == "active"
    assert "rejected" in shop.post("/proposals/retire", retire, token=shop.agent)["message"]
    assert pending(shop) == []
    assert shop.post(f"/proposals/{retiring}/accept")["retirement"] == "obsolete"


def test_agents_only_propose_and_only_in_their_repository(shop):
    shop.record("Elsewhere", repo="acme/other")
    lesson = propose(shop)["id"]
    retire = {"lesson_id": lesson, "kind": "wrong", "reason": "No."}
    change = shop.post("/proposals/retire", retire, token=shop.agent)["id"]
    outsider, reader = shop.token("maintainer", "acme/other"), shop.token("reader")

    for token, path, body, status in [
        (shop.agent, f"/proposals/{lesson}/accept", {}, 403),
        (shop.agent, f"/proposals/{change}/reject", {}, 403),
        (shop.agent, f"/lessons/{lesson}/approve", {}, 403),
        (shop.agent, "/lessons", {"repo": "acme/shop", "title": "Mine"}, 403),
        (shop.agent, "/proposals/record", {"repo": "acme/other", "lesson": RULE}, 403),
        (reader, "/proposals/retire", retire, 403),
        (outsider, "/proposals/retire", retire, 404),
        (outsider, f"/proposals/{change}/accept", {}, 404),
    ]:
        assert shop.request("POST", path, body, token).status_code == status, path
    assert shop.request("GET", "/proposals", token=shop.agent, repo="acme/shop").status_code == 403


def test_an_erased_persons_proposals_go_with_them(shop):
    retire = {"lesson_id": shop.record(**RULE), "kind": "wrong", "reason": "No."}
    shop.post("/proposals/retire", retire, token=shop.agent)
    shop.post("/erase/person", {"login": shop.get("/whoami", token=shop.agent)["name"]})
    assert shop.get("/proposals", repo="acme/shop")["items"] == []


def test_the_queue_is_bounded(shop, monkeypatch):
    monkeypatch.setattr(submit, "MOST_PENDING", 1)
    propose(shop)
    another = {"repo": "acme/shop", "lesson": {"title": "Keep prices in cents"}}
    assert "waiting" in shop.request("POST", "/proposals/record", another, shop.agent).text


def test_a_counted_repeat_promotes_nothing_and_survives_an_export(shop_on_both, tmp_path):
    shop = shop_on_both
    lesson = propose(shop)["id"]
    elsewhere = shop.record("Keep prices in cents", "acme/other")

    def repeat(token, lesson_id=lesson, occasion="one"):
        body = {"repo": "acme/shop", "lesson_id": lesson_id, "occasion": occasion, "was_briefed": True}
        return shop.request("POST", "/proposals/repeat", body, token=token)

    assert repeat(shop.token("reader", "acme/shop")).status_code == 403
    assert repeat(shop.token("admin"), elsewhere).status_code == 404
    assert [repeat(shop.agent, occasion=name).json()["count"] for name in ("one", "two", "two")] == [2, 3, 3]
    assert (shop.states(), shop.show(lesson)["title"]) == (["quarantined"], RULE["title"])
    shop.post(f"/proposals/{lesson}/accept", {"now": True})
    exported = shop.request("GET", "/export", repo="acme/shop").text
    with InProcess(tmp_path / "second") as second:
        bring(second, export_json=exported)
        assert second.get("/stats", repo="acme/shop")["failed_briefings"] == 2
