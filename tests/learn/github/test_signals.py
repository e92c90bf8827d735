"""Thumbs, trust, applied fixes and reverts."""

import pytest

from okl.base.times import DAY, HOUR
from okl.learn.github.watching import WATCHED_FOR, pause_at_age
from tests.learn.github.talk import GOOD, requests_to, review, signals


def test_trusted_thumbs_count_on_either_comment_until_they_are_removed(connected):
    _, comment = review(connected.repo)
    connected.settle()
    [note] = comment.bot_replies
    for person in ("noor", "maya", "eve", "ci[bot]", None):
        comment.react("+1", by=person)
    comment.react("heart", by="admin")
    note.react("-1", by="omar")
    connected.advance(61)
    assert signals(connected.okl) == [("thumb_down", "omar"), ("thumb_up", "noor")]
    note.unreact("omar")
    connected.advance(61)
    assert signals(connected.okl) == [("thumb_up", "noor")]
    connected.okl.post("/repo/trust", {"repo": "acme/shop", "login": "eve"})
    assert signals(connected.okl) == [("thumb_up", "eve"), ("thumb_up", "noor")]


def test_a_person_counts_once_however_many_thumbs_they_give(connected):
    pull, comment = review(connected.repo)
    connected.settle()
    for each in (comment, *comment.bot_replies):
        each.react("-1", by="noor")
        each.react("-1", by="omar")
    pull.merge()
    connected.settle()
    assert connected.okl.states() == ["candidate"]
    comment.react("-1", by="admin")
    connected.advance(61)
    assert connected.okl.states() == ["disabled"]


def test_one_thumb_replacing_another_is_found_in_time(connected):
    _, comment = review(connected.repo)
    comment.react("+1", by="noor")
    connected.settle().advance(61)
    comment.unreact("noor")
    comment.react("+1", by="omar")
    connected.advance(7 * HOUR)
    assert signals(connected.okl) == [("thumb_up", "omar")]


def test_a_maintainers_thumb_endorses_a_contributors_point(connected):
    pull, comment = review(connected.repo, by="sipa")
    pull.merge()
    connected.settle()
    assert connected.okl.states() == ["quarantined"]
    comment.react("+1", by="maya")
    connected.advance(61)
    assert connected.okl.states() == ["candidate"]


def test_watching_is_free_while_nothing_changes_and_ends(connected):
    review(connected.repo)
    connected.settle().advance(61)
    connected.github.requests.clear()
    connected.advance(61)
    assert [seen.status for seen in requests_to(connected.github, "/pulls/1/comments")] == [304]
    connected.advance(31 * DAY)
    connected.github.requests.clear()
    connected.advance(2 * DAY)
    assert requests_to(connected.github, "/pulls/1/comments") == []


def test_older_comments_are_looked_at_less_often():
    age, pauses = 0, []
    while pause := pause_at_age(age):
        pauses.append(pause)
        age += pause
    assert pauses == sorted(pauses)
    assert len(pauses) < 120
    assert age >= WATCHED_FOR


def test_trust_comes_from_the_permission_endpoint_and_is_asked_once(connected):
    connected.repo.hidden_members.add("maya")
    connected.repo.roles["tess"] = "triage"
    pull, comment = review(connected.repo)
    comment.reply("Please do.")
    pull.merge()
    connected.settle()
    assert connected.okl.states() == ["candidate"]
    comment.reply("/okl forget", by="tess")
    comment.reply("Thanks")
    connected.settle()
    assert connected.okl.states() == ["candidate"]
    assert len(requests_to(connected.github, "/maya/permission")) == 1


def test_trusted_reviewers_are_read_from_the_default_branch_only(connected):
    config = {".okl/config.toml": '\ufefftrusted_reviewers = ["@Sipa"]\r\n'}
    review(connected.repo, by="sipa")[0].merge()
    connected.repo.push(config, branch="side")
    proposal = connected.repo.open_pull(config, by="sipa")
    connected.settle()
    assert connected.okl.states() == ["quarantined"]
    proposal.merge()
    connected.settle()
    assert connected.okl.states() == ["candidate"]
    connected.repo.push({".okl/config.toml": None})
    connected.settle()
    assert connected.okl.states() == ["quarantined"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trusted_reviewers = [", "not valid TOML"),
        ('trusted_reviewers = "a"', "must be a list"),
        ('trusted_reviewers = ["a b"]', "login"),
    ],
)
def test_a_broken_list_is_named_and_changes_nothing(connected, text, cause):
    connected.repo.push({".okl/config.toml": 'trusted_reviewers = ["sipa"]'})
    review(connected.repo, by="sipa")[0].merge()
    connected.settle()
    connected.repo.push({".okl/config.toml": text})
    connected.settle()
    assert cause in connected.okl.get("/github")["repos"][0]["problem"]
    assert connected.okl.states() == ["candidate"]


@pytest.mark.parametrize(("fixed", "state"), [(True, "active"), (False, "candidate")])
def test_a_fix_in_the_merged_code_promotes_a_repeat(connected, fixed, state):
    review(connected.repo)[0].merge()
    pull, _ = review(connected.repo, by="noor")
    pull.push({"src/job1.py": GOOD} if fixed else {"README.md": "Elsewhere\n"})
    pull.merge()
    connected.settle()
    assert connected.okl.states() == [state]


def test_a_revert_pushed_directly_disables_the_lesson_until_it_is_reverted_too(connected):
    pull, _ = review(connected.repo)
    pull.merge()
    connected.settle()
    revert = connected.repo.push(
        {"src/job0.py": None}, f"Undo\n\nThis reverts commit {pull.merge_commit.sha}."
    )
    connected.settle()
    assert connected.okl.states() == ["disabled"]
    connected.repo.push(pull.changes, f"Reapply\n\nThis reverts commit {revert.sha}.")
    connected.settle()
    assert connected.okl.states() == ["candidate"]


def test_a_revert_made_by_hand_in_a_pull_request_is_noticed(connected):
    pull, _ = review(connected.repo)
    pull.merge()
    undo = connected.repo.open_pull({"README.md": "Sorry\n"}, "revert: the job broke the build")
    undo.push({"src/job0.py": None}, f"Revert\n\nThis reverts commit {pull.merge_commit.sha}.")
    connected.settle()
    assert connected.okl.states() == ["candidate"]
    undo.merge()
    connected.settle()
    assert connected.okl.states() == ["disabled"]


@pytest.mark.parametrize(
    ("details", "wait"), [({}, 600), ({"fork": True, "branch": "revert-1-x"}, 600), ({"fork": True}, 0)]
)
def test_a_description_edited_after_the_merge_reverts_nothing(polling, details, wait):
    review(polling.repo)[0].merge()
    other = polling.repo.open_pull(by="eve", **details)
    other.merge()
    polling.advance(wait)
    other.title, other.body, other.updated_at = "Revert", "Reverts acme/shop#1", polling.github.tick()
    polling.advance(600)
    assert polling.okl.states() == ["candidate"]


def test_polling_notices_the_revert_button_long_after_the_merge(polling):
    review(polling.repo)[0].merge()
    undo = polling.repo.open_pull(title="Revert", body="Reverts acme/shop#1", branch="revert-1-work-1")
    undo.merge()
    polling.github.ahead += 600
    undo.say("Sorry")
    undo.updated_at = polling.github.tick()
    polling.advance(600)
    assert polling.okl.states() == ["disabled"]
