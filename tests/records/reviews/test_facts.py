"""GitHub's oddities: renames, deleted accounts, late and partial deliveries."""

import pytest
from sqlalchemy import select

from okl.records.reviews.tables import Pull as StoredPull
from tests.support.deliveries import ADVICE, Pull


@pytest.fixture
def okl(okl_on_both):
    return okl_on_both


@pytest.mark.parametrize("step", [1, -1])
def test_a_renamed_repository_keeps_its_lessons_under_both_names(okl, step):
    pull = Pull("acme/shop", 1)
    comment = pull.comment(ADVICE)
    pull.repository["full_name"] = "acme/store"
    for delivery in [comment, pull.merge()][::step]:
        okl.send(delivery)
    assert okl.get("/repos") == ["acme/store"]
    assert okl.states("acme/shop") == okl.states("ACME/Store") == ["candidate"]


def test_a_new_repository_that_takes_an_old_name_inherits_nothing(okl):
    old = Pull("acme/shop", 1)
    okl.send(old.comment(ADVICE))
    token = okl.token("reader", "acme/shop")
    renamed = {"action": "renamed", "repository": old.repository | {"full_name": "acme/store"}}
    new = Pull("acme/shop", 1)
    new.repository["id"] += 1
    okl.send({"event": "repository", "delivery": "rename", "payload": renamed}, new.open())
    assert (okl.states("acme/shop"), okl.states("acme/store")) == ([], ["quarantined"])
    assert okl.get("/repos", token=token) == ["acme/store"]


def test_a_repository_that_an_admin_named_first_is_the_same_one(okl):
    okl.record("Keep the changelog sorted")
    okl.send(Pull("acme/shop", 1).comment(ADVICE))
    assert okl.states() == ["active", "quarantined"]


def test_a_deleted_account_is_nobodys_authority(okl):
    pull = Pull("acme/shop", 1)
    pull.pull |= {"user": None, "head": {"ref": "gone", "sha": "a" * 40, "repo": None}}
    comment, review = pull.comment(ADVICE), pull.review("Fine by me.")
    comment["payload"]["comment"]["user"] = review["payload"]["review"]["user"] = None
    okl.send(comment, review, pull.merge())
    assert [(each["state"], each["sources"][0]["author"]) for each in okl.lessons()] == [
        ("quarantined", "ghost")
    ]


def test_comments_on_issues_teach_nothing(okl):
    delivery = Pull("acme/shop", 1).say(f"/okl remember {ADVICE}")
    del delivery["payload"]["issue"]["pull_request"]
    okl.send(delivery)
    assert okl.lessons() == []


def test_our_own_comment_teaches_nothing_even_from_a_trusted_account(okl):
    okl.send(Pull("acme/shop", 1).comment(f"{ADVICE}\n\n/okl remember\n\n<!-- okl:reply:1 -->"))
    assert okl.lessons() == []


def test_a_resolved_thread_brings_its_comments_and_the_latest_resolution_wins(okl):
    pull = Pull("acme/shop", 1)
    thread = {"comments": [pull.comment(ADVICE)["payload"]["comment"]]}
    resolved, unresolved = (
        pull.event("pull_request_review_thread", a, thread=thread) for a in ("resolved", "unresolved")
    )
    okl.send(unresolved, resolved)
    assert okl.lessons()[0]["sources"][0]["resolved"] is False
    okl.send(pull.event("pull_request_review_thread", "resolved", thread=thread))
    assert okl.lessons()[0]["sources"][0]["resolved"] is True


def test_a_link_that_is_no_web_address_is_dropped(okl):
    comment = Pull("acme/shop", 1).comment(ADVICE)
    comment["payload"]["comment"]["html_url"] = "javascript:alert(1)"
    okl.send(comment)
    assert okl.lessons()[0]["sources"][0]["url"] == ""


def test_a_push_is_not_lost_behind_a_later_general_comment(okl):
    pull = Pull("acme/shop", 1)
    opened = pull.open()
    pull.pull["head"] = pull.pull["head"] | {"sha": "b" * 40}
    pushed = pull.event("pull_request", "synchronize")
    for delivery in (opened, pull.say("The build has started."), pushed):
        okl.send(delivery)
    with okl.service.read() as db:
        assert db.scalar(select(StoredPull.head_sha)) == "b" * 40


def test_an_account_deleted_later_still_wrote_its_comment(okl):
    pull = Pull("acme/shop", 1)
    comment = pull.comment(ADVICE)
    edit = pull.edit(comment, ADVICE + " Thanks.")
    edit["payload"]["comment"]["user"] = None
    for delivery in (edit, comment, pull.merge()):
        okl.send(delivery)
    assert okl.states() == ["candidate"]
