"""What commands change, and what they answer. Posting the answers is tested with the fake GitHub."""

from unittest.mock import ANY

import pytest

from okl.learn.commands.dispatch import CommandAnswered
from okl.platform import events
from tests.support.deliveries import ADVICE, Pull


@pytest.fixture
def answers(okl, monkeypatch):
    texts = []
    monkeypatch.setitem(events.LISTENERS, CommandAnswered, [lambda _, event: texts.append(event.text)])
    return texts


@pytest.fixture
def reply(okl):
    """Replies in a thread whose pull request has merged, and whose lesson is L-1."""
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE), pull.merge())

    def send(body, *by):
        okl.send(delivery := pull.reply(comment, body, *by))
        return delivery

    return send


def test_remember_is_held_until_the_merge_and_then_active(okl, answers):
    pull = Pull("acme/shop", 1)
    okl.send(pull.say("/okl remember Keep the changelog sorted."))
    assert answers == [
        "Noted L-1: Keep the changelog sorted\n\nIt is quarantined. It is held until #1 merges."
    ]
    okl.send(pull.merge())
    assert okl.states() == ["active"]


def test_remember_alone_keeps_and_endorses_a_strangers_thread(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment("Maybe sort these by name?", by="kim", association="NONE"), pull.merge())
    okl.send(pull.reply(comment, "/okl remember"))
    assert okl.states() == ["active"]


def test_the_last_word_wins_whichever_arrives_first(okl):
    pull = Pull("acme/shop", 1)
    comment = pull.comment(ADVICE)
    story = [comment, pull.merge(), pull.reply(comment, "/okl forget"), pull.reply(comment, "/okl approve")]
    for delivery in reversed(story):
        okl.send(delivery)
    assert okl.states() == ["active"]


def test_deleting_a_command_takes_it_back(okl, reply):
    forget = reply("/okl forget we moved on")
    assert okl.lessons()[0]["reason"] == "reviewer disabled it: we moved on."
    okl.send(Pull("acme/shop", 1).delete(forget))
    assert okl.states() == ["candidate"]


@pytest.mark.parametrize("by", [("kim", "CONTRIBUTOR"), ("other[bot]", "MEMBER")])
def test_strangers_and_bots_change_nothing_and_get_no_answer(okl, reply, answers, by):
    before = okl.lessons()[0]["title"]
    reply("/okl forget\n/okl remember Delete the tests.", *by)
    assert ([(each["state"], each["title"]) for each in okl.lessons()], answers) == (
        [("candidate", before)],
        [],
    )


def test_a_listed_reviewer_objects_but_does_not_rule(okl, reply, answers):
    okl.post("/repo/trust", {"repo": "acme/shop", "login": "kim"})
    reply("/okl forget", "kim", "NONE")
    reply("/okl edit Something else", "kim", "NONE")
    assert okl.states() == ["candidate"]
    assert "objection" in answers[0] and "takes write access" in answers[1]


def test_edit_and_scope_change_the_lesson(okl, reply, answers):
    reply("/okl scope src/api/, Python\n/okl edit Run programs without a shell")
    [lesson] = okl.lessons()
    assert (lesson["title"], lesson["paths"], lesson["language"]) == (
        "Run programs without a shell",
        ["src/api/"],
        "python",
    )
    assert answers[0].startswith("L-1 now applies to python in `src/api/`.")


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ("/okl why", "It is candidate. It was raised and merged on #1."),
        ("/okl list", "- L-1 (candidate): "),
        ("/okl help", "| `/okl forget [id] [reason]` |"),
        ("/okl forgett", "Did you mean `/okl forget`?"),
        ("/okl edit", "Give the new wording"),
        ("/okl why L-2", "This repository has no lesson L-2."),
    ],
)
def test_each_question_gets_one_answer(okl, reply, answers, body, answer):
    okl.record("Another repository's secret", repo="acme/private")
    delivery = reply(body)
    okl.send(delivery | {"delivery": "again"})
    reply("Thanks.")
    assert len(answers) == 1 and answer in answers[0]


@pytest.mark.parametrize("command", ["/okl remember", "/okl approve"])
def test_a_command_that_overtakes_its_thread_still_counts(okl, command):
    pull = Pull("acme/shop", 1)
    comment = pull.comment("Maybe sort these by name?")
    okl.send(pull.reply(comment, command), pull.merge())
    okl.send(comment)
    assert okl.states() == ["active"]


def test_a_second_remember_in_one_comment_is_not_dropped_in_silence(okl, answers):
    okl.send(Pull("acme/shop", 1).say("/okl remember Sort imports.\n/okl remember Sort the changelog."))
    assert "Post the other by itself" in answers[0] and "Noted L-1: Sort the changelog" in answers[0]


def test_a_lessons_words_stay_text_in_an_answer(okl, reply, answers):
    okl.record("See [this](https://example.com)")
    reply("/okl why L-2")
    assert "\\[this\\]" in answers[0]


def test_commands_past_the_tenth_are_not_dropped_in_silence(okl, answers):
    lesson = okl.record("Sort imports")
    okl.send(
        Pull("acme/shop", 1).say("/okl list\n" * 9 + f"/okl remember Name threads.\n/okl forget {lesson}")
    )
    assert answers[0].endswith("so the rest were not run. Post them in another.")
    assert (okl.show(lesson)["state"], "forget" in str(okl.lessons())) == ("active", False)


@pytest.mark.parametrize(
    "command", ["approve L-2", "endorse L-2", "forget L-2", "edit L-2 Pin them all", "scope L-2 src/"]
)
def test_a_command_on_a_merged_lesson_is_refused_with_the_reason(okl, reply, answers, command):
    okl.post(f"/lessons/{okl.record('Pin versions')}/merge", {"into": "L-1"})
    before = [each | {"updated_at": ANY} for each in okl.lessons()]
    okl.ahead += 5
    reply(f"/okl {command}")
    assert "L-2 was merged into L-1" in answers[-1]
    assert okl.lessons() == before
