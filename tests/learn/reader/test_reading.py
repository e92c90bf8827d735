"""What reading does to lessons."""

import json

import pytest

from okl.admin.triage.decisions import decide
from okl.admin.triage.queues import QUEUES
from okl.base.times import DAY, HOUR, MINUTE, moment
from okl.records.access.tokens import ADMIN
from tests.learn.reader.story import LAZY, REMARKS, SCRIPT, SHELL, lesson_titled, raised, rules
from tests.support.deliveries import ADVICE, HUNK, Pull, merged_advice
from tests.support.reader import Reader, scripted


def test_one_point_in_other_words_and_languages_is_one_lesson(okl_on_both):
    okl, reader = okl_on_both, Reader(okl_on_both)
    raised(okl, *REMARKS, "thanks!")
    assert (rules(okl), okl.get("/repo", repo="acme/shop")["reading"]["unread"]) == ({}, 4)
    reader.read(SCRIPT)
    [lesson] = okl.lessons()
    assert (lesson["title"], lesson["state"], lesson["seen"], lesson["language"]) == (
        LAZY,
        "active",
        3,
        "python",
    )
    assert lesson["example"]["before"] == "os.system(command)"
    assert (len(reader.asked()), reader.take()) == (1, None)


def test_only_what_is_new_or_changed_is_read_again(okl, reader):
    pull = Pull("acme/shop", 1)
    okl.send(first := pull.comment(REMARKS[0]), pull.comment("thanks!"), pull.merge())
    reader.read(SCRIPT)
    okl.send(first, pull.reply(first, "Done.", "author"), *merged_advice(2, REMARKS[1]))
    assert rules(okl) == {LAZY: [1]}
    reader.read(SCRIPT)
    assert [[thread["pr"] for thread in each["threads"]] for each in reader.asked()] == [[1, 1], [1, 2]]
    assert rules(okl) == {LAZY: [1, 2]}


def test_summaries_and_general_comments_are_read_too(okl, reader):
    one, two = Pull("acme/shop", 1), Pull("acme/shop", 2)
    okl.send(one.review(REMARKS[0]), one.merge(), two.say(REMARKS[1]), two.merge())
    reader.read(SCRIPT)
    assert rules(okl) == {LAZY: [1, 2]}


def test_a_built_in_lesson_keeps_its_id_and_gets_better_words(okl, reader):
    raised(okl, ADVICE)
    [before] = okl.lessons()
    reader.read(SCRIPT)
    [after] = okl.lessons()
    assert (after["id"], after["sources"], after["title"]) == (before["id"], before["sources"], SHELL)


def test_a_minor_remark_is_told_only_once_it_repeats(okl, reader):
    script = {remark: {"title": LAZY, "weight": "minor"} for remark in REMARKS}
    raised(okl, REMARKS[0])
    reader.read(script)
    assert (okl.lessons(), okl.get("/unsure", repo="acme/shop")["items"]) == ([], [])
    raised(okl, REMARKS[1], first=2)
    reader.read(script)
    assert rules(okl) == {LAZY: [1, 2]}


def test_refused_advice_teaches_nothing_or_its_opposite(okl, reader):
    for number, reply in enumerate(["Ach nein, lass es so.", "No: we keep `os.system()` on purpose."], 1):
        pull = Pull("acme/shop", number)
        advice = pull.comment(ADVICE + "\n```suggestion\nsubprocess.run(command)\n```", hunk=HUNK)
        okl.send(advice, pull.reply(advice, reply, "admin"), pull.merge())
    reader.read({"Ach nein": "refused", "we keep": {"title": "Keep `os.system()`"}})
    assert rules(okl) == {"Keep `os.system()`": [2]}
    assert lesson_titled(okl, "Keep `os.system()`")["example"]["after"] is None


def test_a_plain_rule_that_the_reader_passes_over_is_offered_to_a_maintainer(okl, reader):
    raised(okl, ADVICE)
    reader.read({})
    [item] = okl.get("/unsure", repo="acme/shop")["items"]
    assert rules(okl) == {}
    assert okl.post(f"/unsure/{item['source']['id']}/accept")["state"] == "candidate"


def test_a_recorded_rule_gains_its_repeats_and_keeps_its_words(okl, reader):
    okl.record("No work at import")
    raised(okl, *REMARKS[:2])
    reader.read(
        {remark: {"title": LAZY, "same_as": "No work at import"} for remark in REMARKS},
        lambda ids: [{"lessons": [ids["No work at import"]], "title": LAZY}],
    )
    assert rules(okl) == {"No work at import": [1, 2]}


def test_a_dropped_lesson_stays_dropped_and_is_offered_when_it_comes_back(okl, reader):
    raised(okl, REMARKS[0])
    reader.read(SCRIPT)
    okl.post(f"/lessons/{okl.lessons()[0]['id']}/disable")
    comment, merge = merged_advice(2, REMARKS[1])
    comment["payload"]["comment"]["created_at"] = moment(okl.service.clock() + MINUTE).isoformat()
    okl.send(comment, merge)
    reader.read(SCRIPT)
    assert [(each["state"], each["seen"]) for each in okl.lessons()] == [("disabled", 2)]
    okl.ahead += HOUR
    with okl.service.write() as db:
        [item] = QUEUES["dropped"].first(db, 1, 10)
        decide(db, ADMIN, "dropped", item.key, "reject")
        assert QUEUES["dropped"].size(db, 1) == 0


@pytest.mark.parametrize("reply", ["we never check that after loading", "Good catch. Fixed."])
def test_a_maintainers_answer_to_a_bot_teaches(okl, reader, reply):
    for number in (1, 2, 3):
        pull = Pull("acme/shop", number, author="lead")
        remark = pull.comment("Consider a check for `None`.", by="review[bot]", association="NONE")
        okl.send(remark, pull.reply(remark, reply, "lead"), pull.merge())
    reader.read({reply: {"title": "Mind `None` after loading"}})
    [lesson] = [each for each in okl.lessons() if each["state"] == "active"]
    assert [source["author"] for source in lesson["sources"]] == ["lead"] * 3


def test_deleting_or_editing_the_comment_takes_the_readers_words_away(okl, reader):
    pulls = Pull("acme/shop", 1), Pull("acme/shop", 2)
    one, two = pulls[0].comment(REMARKS[0]), pulls[1].comment("`subprocess.run()`?")
    okl.send(one, two, *(pull.merge() for pull in pulls))
    reader.read(SCRIPT)
    assert len(rules(okl)) == 2
    okl.send(pulls[0].delete(one), pulls[1].edit(two, "never mind"))
    assert rules(okl) == {}


def test_a_thread_that_changes_while_its_question_is_out_is_read_again(okl, reader):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(REMARKS[0]), pull.merge())
    question = reader.take()
    okl.send(pull.reply(comment, "forget it"))
    reader.give(scripted(SCRIPT, question))
    assert rules(okl) == {}
    assert "forget it" in json.dumps(reader.take())


def test_forgetting_one_thread_does_not_drop_the_lesson_that_it_repeats(okl, reader):
    raised(okl, REMARKS[0])
    pull = Pull("acme/shop", 2)
    okl.send(comment := pull.comment(REMARKS[1]), pull.reply(comment, "/okl forget"), pull.merge())
    reader.read(SCRIPT)
    assert rules(okl) == {LAZY: [1]}


def test_the_same_store_gives_the_same_question(okl, reader):
    raised(okl, *REMARKS)
    first = reader.take()
    okl.ahead += DAY
    assert reader.take() == first


def test_a_remark_that_makes_two_points_is_a_source_of_two_lessons_until_it_is_deleted(okl, reader):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(f"{REMARKS[0]} And `subprocess.run()`, please."), pull.merge())
    raised(okl, "ditto for the shell", first=2)
    reader.take()
    points = [
        {"thread": "T1", "quote": REMARKS[0], "title": LAZY},
        {"thread": "T1", "quote": "`subprocess.run()`", "title": SHELL},
        {"thread": "T2", "quote": "the shell", "title": "Avoid the shell", "same_as": "T1.2"},
    ]
    reader.give({"points": points})
    reader.read({})
    assert rules(okl) == {LAZY: [1], SHELL: [1, 2]}
    okl.send(pull.delete(comment))
    assert [(each["title"], each["seen"]) for each in okl.lessons(state="candidate")] == [
        ("Avoid the shell", 1)
    ]
