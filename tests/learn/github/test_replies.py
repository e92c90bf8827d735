"""What okl says on pull requests, and when it keeps quiet."""

import pytest

from okl.records.inbox.receive import receive
from okl.remote.github.tables import Post
from tests.learn.github.talk import ADVICE, OTHER_ADVICE, review, said, signals


def test_a_lesson_gets_one_reply_that_follows_its_state(connected):
    pull, comment = review(connected.repo)
    connected.settle()
    [note] = comment.bot_replies
    title = connected.okl.lessons()[0]["title"]
    assert said(note) == (
        f"Noted as **L-1**: {title}\n\n"
        "It is held until #1 merges. Keep it with 👍 or `/okl approve L-1`; drop it with `/okl forget L-1`."
    )
    pull.close()
    connected.settle()
    assert "It is discarded. #1 closed without merging." in said(note)
    pull.reopen()
    pull.merge()
    connected.settle()
    assert "It is a candidate." in said(note)
    assert pull.bot_comments == [note]


def test_a_repeat_says_where_it_was_raised_before(connected):
    first, earlier = review(connected.repo)
    first.merge()
    _, again = review(connected.repo, by="noor")
    connected.settle()
    assert said(again.bot_replies[0]).startswith(
        f"This was raised before, in [#1]({earlier.json()['html_url']})."
    )


def test_a_store_restored_from_a_backup_does_not_reply_again(connected):
    _, comment = review(connected.repo)
    connected.settle()
    with connected.okl.service.write() as db:
        db.query(Post).delete()
    comment.reply("Done", by="ana")
    connected.settle()
    assert len(comment.bot_replies) == 1


def test_a_lesson_in_a_review_summary_is_noted_in_a_general_comment(connected):
    pull = connected.repo.open_pull()
    pull.review(f"/okl remember {ADVICE}")
    connected.settle()
    [note] = pull.bot_comments
    assert said(note).startswith(f"On [this comment]({pull.reviews[0]['html_url']}):\n\nNoted as **L-1**")
    note.react("-1", by="noor")
    connected.advance(61)
    assert ("thumb_down", "noor") in signals(connected.okl)


def test_a_lessons_markup_and_mentions_are_posted_as_plain_text(connected):
    pull = connected.repo.open_pull()
    pull.say("/okl remember Ask @noor before [changing](https://example.com) `__all__` or *args")
    connected.settle()
    assert "@noor" not in said(pull.bot_comments[0])
    assert "](https://example.com)" not in said(pull.bot_comments[0]).replace("\\]", "")
    assert "`__all__` or \\*args" in said(pull.bot_comments[0])


def test_small_talk_and_other_bots_get_no_reply(connected):
    pull, comment = review(connected.repo, by="reviewbot[bot]")
    comment.reply("/okl help", by="reviewbot[bot]")
    pull.comment("Thanks, looks good!")
    pull.say("> /okl help\n\n```\n/okl list\n```")
    connected.settle()
    assert connected.github.writes == []


def test_a_contributors_lesson_is_shown_to_be_waiting_until_they_are_trusted(connected):
    _, comment = review(connected.repo, by="sipa")
    connected.settle()
    [note] = comment.bot_replies
    assert "`okl trust sipa`" in said(note)
    assert "subprocess" not in said(note)
    connected.okl.post("/repo/trust", {"repo": "acme/shop", "login": "sipa"})
    connected.settle()
    assert said(note).startswith("Noted as **L-1**")


def test_three_unprompted_replies_at_most_and_commands_are_still_answered(connected):
    pull, _ = review(connected.repo)
    for advice in OTHER_ADVICE:
        pull.comment(advice)
    connected.settle()
    assert (len(connected.okl.lessons()), len(pull.bot_comments)) == (4, 3)
    pull.say("/okl list")
    connected.settle()
    assert said(pull.bot_comments[-1]).count("(quarantined)") == 4


@pytest.mark.parametrize(("setting", "posts"), [("all", 2), ("commands", 1), ("silent", 0)])
def test_a_setting_limits_what_is_posted(connected, setting, posts):
    connected.okl.post("/repo/settings", {"repo": "acme/shop", "settings": {"replies": setting}})
    pull, _ = review(connected.repo)
    pull.say("/okl help")
    connected.settle()
    assert len(pull.bot_comments) == posts


def test_remember_is_answered_once_by_the_note_itself(connected):
    pull, comment = review(connected.repo, f"@okl-acme remember {ADVICE}")
    connected.settle()
    pull.merge()
    connected.settle()
    [note] = pull.bot_comments
    assert note.root is comment
    assert "It is active. maya approved it." in said(note)


def test_a_mistyped_command_is_helped_and_its_correction_edits_the_answer(connected):
    _, comment = review(connected.repo)
    connected.settle()
    command = comment.reply("/okl forgte")
    connected.settle()
    assert "Did you mean `/okl forget`?" in said(comment.bot_replies[1])
    command.edit("/okl forget it was only this once")
    connected.settle()
    note, answer = comment.bot_replies
    assert "It is disabled." in said(note)
    assert said(answer).startswith("L-1 is disabled.")


def test_a_strangers_command_changes_nothing(connected):
    _, comment = review(connected.repo)
    comment.reply("/okl forget", by="eve")
    connected.settle()
    assert connected.okl.states() == ["quarantined"]
    assert len(comment.bot_replies) == 1


def test_someone_who_lost_write_access_can_no_longer_command(connected):
    pull, comment = review(connected.repo)
    pull.say("Looks fine", by="noor")
    connected.advance(0).advance(900)
    del connected.repo.roles["noor"]
    comment.reply("/okl forget", by="noor")
    connected.settle()
    assert connected.okl.states() == ["quarantined"]
    comment.reply("/okl forget", by="maya")
    connected.settle()
    assert connected.okl.states() == ["disabled"]


@pytest.mark.parametrize("connection", ["connected", "polling"])
def test_our_own_help_does_not_summon_us(request, connection):
    scene = request.getfixturevalue(connection)
    pull = scene.repo.open_pull()
    pull.say("/okl help")
    for _ in range(3):
        scene.advance(300)
    assert len(pull.bot_comments) == 1
    assert scene.okl.lessons() == []


def test_a_delivery_sent_again_or_by_a_second_hook_gives_one_reply(connected):
    pull = connected.repo.open_pull()
    pull.say("/okl nonsense")
    delivery = connected.github.deliveries[-1]
    for guid in (delivery.guid, "from-the-repository-hook"):
        connected.settle()
        delivery.guid = guid
        connected.github.redeliver(delivery)
    pull.close()
    connected.advance(900).advance(900)
    assert len(connected.github.writes) == 1


def test_a_command_works_in_an_outdated_thread_of_a_deleted_account(connected):
    pull, comment = review(connected.repo, by=None)
    comment.react("+1", by=None)
    pull.push({"src/job0.py": "pass\n"})
    assert comment.json()["line"] is None
    comment.reply("/okl remember")
    pull.merge()
    connected.settle()
    assert connected.okl.states() == ["active"]
    assert "os.system" in connected.okl.show("L-1")["example"]["before"]


def test_another_repositorys_lesson_is_never_shown(connected):
    secret = connected.github.repo("acme/secret", private=True)
    connected.installation.add(secret)
    review(secret, f"{ADVICE} Project Nightjar depends on it.")[0].merge()
    connected.settle()
    pull, _ = review(connected.repo)
    pull.say("/okl why L-1")
    connected.settle()
    shown = "\n".join(map(said, pull.bot_comments))
    assert "This repository has no lesson L-1." in shown
    assert "Noted as **L-2**" in shown
    assert "Nightjar" not in shown
    assert "acme/secret" not in shown


def test_replayed_history_is_never_answered(connected):
    with connected.github.losing_webhooks():
        review(connected.repo)[0].say("/okl help")
    with connected.okl.service.write() as db:
        for delivery in connected.github.deliveries:
            receive(db, delivery.event, delivery.guid, delivery.payload, live=False)
    connected.settle()
    assert connected.okl.states() == ["quarantined"]
    assert connected.github.writes == []


def test_a_plain_answer_to_our_note_is_a_signal_while_it_stands(connected):
    pull, comment = review(connected.repo)
    connected.settle()
    comment.reply("That's not a rule here.", by="eve")
    objection = comment.reply("The bot is wrong: that's not a rule here.", by="noor")
    comment.reply("This lesson only applies to the server code.", by="omar")
    pull.merge()
    connected.settle()
    assert signals(connected.okl) == [("correction", "omar"), ("objection", "noor")]
    objection.delete()
    connected.settle()
    assert signals(connected.okl) == [("correction", "omar")]


def test_the_reviewer_can_take_back_our_reading_in_plain_words(connected):
    _, comment = review(connected.repo)
    connected.settle()
    comment.reply("Don't remember this, it was a one-off.")
    connected.settle()
    assert connected.okl.lessons() == []
    assert said(comment.bot_replies[0]).startswith("This thread no longer makes a lesson.")
