"""Ways in which a stranger's or an unmerged pull request's words must not change what others see."""

import pytest

from okl.base.times import DAY
from tests.support.deliveries import ADVICE, HUNK, REPEATS, Pull, merged_advice

OTHER = "We never use `print()` in library code. Always use `logging.info()` instead."
STRANGER = {"by": "kim", "association": "NONE"}


@pytest.mark.parametrize("command", ["/okl forget spam", "/okl approve"])
def test_an_edit_cannot_carry_a_maintainers_word_to_another_lesson(okl, command):
    okl.send(*merged_advice(1))
    pull = Pull("acme/shop", 2)
    okl.send(
        comment := pull.comment(OTHER, hunk=HUNK, **STRANGER), pull.reply(comment, command), pull.merge()
    )
    okl.send(pull.edit(comment, ADVICE))
    assert okl.show("L-1")["state"] == "candidate"


def test_a_stranger_cannot_revive_an_expired_lesson(okl):
    okl.send(*merged_advice(1))
    okl.advance(91 * DAY)
    okl.send(*merged_advice(2, REPEATS[1], **STRANGER))
    assert okl.states() == ["disabled"]


def test_approving_fails_if_the_words_changed_after_they_were_read(okl):
    okl.send(*(story := merged_advice(1, **STRANGER)))
    read = okl.lessons()[0]["revision"]
    okl.send(Pull("acme/shop", 1).edit(story[0], OTHER))
    assert okl.request("POST", "/lessons/L-1/approve", revision=read).status_code == 409
    assert okl.post("/lessons/L-1/approve", revision=okl.lessons()[0]["revision"])["state"] == "active"


def test_an_open_pull_request_must_name_a_live_lesson_to_reword_it(okl):
    okl.send(*merged_advice(1))
    pull = Pull("acme/shop", 2)
    okl.send(comment := pull.comment(REPEATS[1], hunk=HUNK), pull.reply(comment, "/okl edit Other words"))
    assert okl.show("L-1")["title"] != "Other words"
    okl.send(pull.reply(comment, "/okl edit L-1 Other words"))
    assert okl.show("L-1")["title"] == "Other words"


def test_an_agents_token_reads_no_words_that_wait(okl):
    okl.send(*merged_advice(1, **STRANGER))
    agent = okl.token("agent", "acme/shop")
    assert okl.lessons(token=agent) == []
    assert okl.request("GET", "/lessons/L-1", token=agent).status_code == 403


@pytest.mark.parametrize("ending", ["deleted", "untrusted"])
def test_an_endorsement_ends_with_its_comment_or_its_authors_trust(okl, ending):
    okl.send(*merged_advice(1, **STRANGER))
    okl.post("/repo/trust", {"repo": "acme/shop", "login": "pat"})
    pull = Pull("acme/shop", 2)
    okl.send(endorsement := pull.say("/okl endorse L-1", "pat", "NONE"))
    assert okl.states() == ["candidate"]
    if ending == "deleted":
        okl.send(pull.delete(endorsement))
    else:
        okl.post("/repo/trust", {"repo": "acme/shop", "login": "pat", "trusted": False})
    assert okl.states() == ["quarantined"]


def test_a_shared_lesson_keeps_the_words_that_the_admin_shared(okl):
    okl.send(*(story := merged_advice(1)))
    title = okl.post("/lessons/L-1/share")["title"]
    okl.send(Pull("acme/shop", 1).edit(story[0], OTHER))
    assert okl.show("L-1")["title"] == title
