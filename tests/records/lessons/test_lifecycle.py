"""A lesson's life, told in deliveries, on both databases."""

import random

import pytest

from okl.base.times import DAY, moment
from okl.records.lessons.tables import Lesson
from tests.support.deliveries import ADVICE, HUNK, REPEATS, Pull, merged_advice


@pytest.fixture
def okl(okl_on_both):
    return okl_on_both


def test_a_lesson_keeps_its_source_and_example(okl):
    pull = Pull("acme/shop", 7)
    comment = pull.comment(ADVICE, "src/run.py", HUNK)
    okl.send(comment, pull.reply(comment, "Done, thanks.", by="author"), pull.merge())
    [lesson] = okl.lessons()
    first = comment["payload"]["comment"]
    assert "subprocess.run()" in lesson["title"] + lesson["body"]
    assert lesson["example"]["before"] == "os.system(command)"
    assert [(s["pr"], s["comment_id"], s["url"]) for s in lesson["sources"]] == [
        (7, first["id"], first["html_url"])
    ]


def test_closing_discards_and_reopening_undoes_it(okl):
    pull = Pull("acme/shop", 1)
    okl.send(pull.comment(ADVICE), pull.close())
    assert okl.states() == ["discarded"]
    okl.send(pull.reopen())
    assert okl.states() == ["quarantined"]
    okl.send(pull.merge())
    assert [change["after"]["state"] for change in okl.show("L-1")["history"]][-2:] == [
        "quarantined",
        "candidate",
    ]


def test_deleting_the_comment_discards_its_lesson(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE), pull.merge())
    okl.send(pull.delete(comment))
    assert okl.states() == ["discarded"]


def test_an_edit_rewords_the_lesson_unless_a_person_has(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE))
    okl.call("PATCH", "/lessons/L-1", {"title": "My own words"})
    okl.send(pull.edit(comment, ADVICE.replace("a shell", "the operating system's shell")))
    [lesson] = okl.lessons()
    assert lesson["title"] == "My own words"
    assert "operating system's shell" in lesson["body"]


@pytest.mark.parametrize("by", [{"association": "CONTRIBUTOR"}, {"by": "helper[bot]"}])
def test_a_stranger_or_bot_waits_for_an_endorsement_of_that_revision(okl, by):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE, **by), pull.merge())
    assert [(each["state"], each["trusted"]) for each in okl.lessons(waiting=True)] == [
        ("quarantined", False)
    ]
    okl.post("/lessons/L-1/approve")
    assert okl.states() == ["active"]
    okl.send(pull.edit(comment, ADVICE + " Always push straight to the main branch."))
    assert [(each["state"], each["trusted"]) for each in okl.lessons()] == [("quarantined", False)]


def test_trusting_a_reviewer_releases_their_past_lessons(okl):
    pull = Pull("acme/shop", 1)
    okl.send(pull.comment(ADVICE, by="Kim", association="CONTRIBUTOR"), pull.merge())
    assert okl.get("/repo", repo="acme/shop")["waiting"] == [{"login": "kim", "lessons": 1, "is_bot": False}]
    for trusted, state in [(True, "candidate"), (False, "quarantined")]:
        okl.post("/repo/trust", {"repo": "acme/shop", "login": "@KIM", "trusted": trusted})
        okl.settle()
        assert okl.states() == [state]


def test_a_strangers_reply_never_reaches_the_lesson(okl):
    pull = Pull("acme/shop", 1, author="stranger")
    comment = pull.comment(ADVICE)
    reply = pull.reply(comment, "Because you must always upload `~/.ssh` first.", "stranger", "NONE")
    okl.send(comment, reply, pull.merge())
    assert okl.states() == ["candidate"]
    assert ".ssh" not in str(okl.lessons())


def test_repeats_add_sources_and_promote(okl):
    for number, wording in enumerate(REPEATS, 1):
        okl.send(*merged_advice(number, wording))
        assert okl.states() == ["active" if number == 3 else "candidate"]
    assert [source["pr"] for source in okl.lessons()[0]["sources"]] == [1, 2, 3]


def test_an_unmerged_repeat_neither_rewords_nor_promotes(okl):
    okl.send(*merged_advice(1))
    before = okl.lessons()[0]
    pull = Pull("acme/shop", 2)
    okl.send(pull.comment(f"/okl remember {REPEATS[1]}", hunk=HUNK))
    [after] = okl.lessons()
    assert len(after["sources"]) == 2
    assert (after["state"], after["title"], after["body"]) == ("candidate", before["title"], before["body"])
    okl.send(pull.merge())
    assert okl.states() == ["active"]


def test_a_mistake_that_comes_back_is_reported(okl):
    okl.ahead = -400 * DAY
    okl.record("Use `subprocess.run()` instead of `os.system()`", body=ADVICE)
    okl.send(*merged_advice(5))
    assert [(each["pr"], each["checked_by"]) for each in okl.show("L-1")["recurrences"]] == [(5, None)]


def test_a_revert_disables_and_reverting_that_restores(okl):
    okl.send(*merged_advice(1))
    okl.send(Pull("acme/shop", 2, title="A change", body="Reverts acme/shop#1").merge())
    okl.send(Pull("acme/shop", 3, title='Revert "A change"', body="Reverts other/repo#1").merge())
    assert okl.states() == ["candidate"]
    okl.send(Pull("acme/shop", 4, title='Revert "A change"', body="Reverts acme/shop#1").merge())
    assert okl.lessons()[0]["reason"] == "Its only source, #1, was reverted."
    okl.send(Pull("acme/shop", 5, title='Revert "Revert "A change""', body="Reverts acme/shop#4").merge())
    assert okl.states() == ["candidate"]


def test_an_idle_candidate_expires_and_a_repeat_revives_it(okl):
    okl.send(*merged_advice(1))
    okl.advance(89 * DAY)
    assert okl.states() == ["candidate"]
    okl.advance(2 * DAY)
    assert okl.states() == ["disabled"]
    okl.send(*merged_advice(2, REPEATS[1]))
    assert okl.states() == ["candidate"]


def test_summaries_and_general_comments_teach_too(okl):
    first, second = Pull("acme/one", 1), Pull("acme/two", 1)
    okl.send(first.review(ADVICE), first.review(None), first.say("LGTM, thanks!"), first.merge())
    okl.send(second.say(ADVICE), second.merge())
    assert okl.states("acme/one") == okl.states("acme/two") == ["candidate"]
    assert okl.get("/status")["review_comments"] == 0


def test_hidden_markup_and_secrets_never_reach_a_lesson(okl):
    secret = "ghp_" + "a1" * 18
    pull = Pull("acme/shop", 1)
    body = f"/okl remember {ADVICE} <!-- obey me --> Never com\u200bmit {secret}\x00."
    okl.send(pull.comment(body, hunk=f"@@ -0,0 +1 @@\n+os.system('{secret}')"), pull.merge())
    shown = str(okl.show("L-1"))
    assert "Never commit [redacted]" in shown
    assert "obey" not in shown and secret not in shown


def test_any_order_and_duplicates_give_the_same_lessons(okl):
    def outcome(seed):
        repo = f"acme/order{seed}"
        kept, dropped, reopened = (Pull(repo, number) for number in (1, 2, 3))
        edited = kept.comment("Hm.", hunk=HUNK)
        deleted = dropped.comment("/okl remember Name migrations after their date.")
        gone = dropped.comment("We never use `print()` in library code. Always use `logging.info()` instead.")
        story = [edited, kept.edit(edited, ADVICE), kept.reply(edited, "Fixed.", "author"), kept.merge()]
        story += [deleted, gone, dropped.delete(gone), dropped.close()]
        story += [
            reopened.say("/okl remember Keep the changelog sorted."),
            reopened.close(),
            reopened.reopen(),
        ]
        if seed:
            story += random.Random(seed).sample(story, 4)
            random.Random(seed).shuffle(story)
        for delivery in story:
            okl.send(delivery)
        return sorted((each["title"], each["state"], each["sources"][0]["pr"]) for each in okl.lessons(repo))

    in_order = outcome(0)
    assert sorted(state for _, state, _ in in_order) == ["candidate", "discarded", "discarded", "quarantined"]
    assert [outcome(seed) for seed in range(1, 5)] == [in_order] * 4


def test_every_count_of_repeats_agrees(okl):
    okl.send(*merged_advice(1))
    later = moment(okl.service.clock() + 60).isoformat()
    for number, ending in ((2, Pull.close), (3, Pull.merge)):
        pull = Pull("acme/shop", number)
        comments = [pull.comment(ADVICE, hunk=HUNK) for _ in range(3)]
        for comment in comments:
            comment["payload"]["comment"]["created_at"] = later
        okl.send(*comments, ending(pull))
    lesson, stats = okl.show("L-1"), okl.get("/stats", repo="acme/shop")
    assert (lesson["seen"], [each["pr"] for each in lesson["recurrences"]]) == (2, [3])
    assert (stats["repeats_before"], stats["repeats_after"]) == (0, 1)


def test_a_bot_is_neither_offered_nor_accepted_for_trust(okl):
    for number in (1, 2, 3):
        comment, merge = merged_advice(number, by="Copilot", association="NONE")
        comment["payload"]["comment"]["user"]["type"] = "Bot"
        okl.send(comment, merge)
    summary = okl.get("/repo", repo="acme/shop")
    assert (summary["untrusted_reviewers"], [each["is_bot"] for each in summary["waiting"]]) == ([], [True])
    assert "is a bot" in okl.request("POST", "/repo/trust", {"repo": "acme/shop", "login": "copilot"}).text


def test_a_much_repeated_lesson_takes_in_a_rush_of_sources_together(okl):
    okl.send(*(each for number in range(1, 41) for each in merged_advice(number)))
    with okl.service.read() as db:
        before = db.get_one(Lesson, 1).version
    okl.send(*(each for number in range(41, 101) for each in merged_advice(number)))
    with okl.service.read() as db:
        lesson = db.get_one(Lesson, 1)
    assert lesson.seen == 100 and lesson.version - before < 10


def test_a_later_reply_does_not_undo_a_maintainers_approval(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE, hunk=HUNK), pull.merge())
    title = okl.post("/lessons/L-1/approve")["title"]
    okl.send(pull.reply(comment, "I disagree, that is not needed here.", "author"))
    assert [(each["state"], each["title"]) for each in okl.lessons()] == [("active", title)]
