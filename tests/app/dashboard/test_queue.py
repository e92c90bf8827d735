"""Each kind of decision in the review queue, and taking it back."""

import pytest

from okl.records.detectors.changes import BACKTEST_DELAY
from tests.app.dashboard.surfer import PRINTING, SHOP, Surfer, inputs, stranger_says, suspect_pair, words
from tests.enforce.detectors.test_lifecycle import merge_code, raise_on
from tests.learn.checkup.test_checkup import MARKED, look
from tests.support.deliveries import ADVICE, Pull, merged_advice


def reversible(surfer, queue, verdict, look, **edit):
    """What `look` sees after the decision. Undoing it must bring back the item, and what was seen before."""
    [key], before = surfer.keys(queue), look()
    receipts = surfer.decide(queue, key, verdict, **edit)
    after = look()
    assert surfer.keys(queue) == []
    surfer.undo(receipts)
    assert (surfer.keys(queue), look()) == ([key], before)
    return after


def listed(okl):
    return lambda: [(lesson["state"], lesson["title"]) for lesson in okl.lessons()]


def test_a_waiting_lesson(okl_on_both):
    stranger_says(okl := okl_on_both, 1)
    surfer = Surfer(okl)
    assert reversible(surfer, "waiting", "accept", okl.states) == ["active"]
    assert reversible(surfer, "waiting", "reject", okl.states) == ["disabled"]
    edited = reversible(surfer, "waiting", "accept", listed(okl), title="No shells", body="Ever.")
    assert edited == [("active", "No shells")]
    surfer.do(f"{SHOP}/trust", login="@Visitor")
    okl.settle()
    assert (okl.states(), surfer.keys("waiting")) == (["candidate"], [])


def test_words_edited_after_they_were_read_are_not_endorsed_and_a_bulk_action_is_all_or_nothing(okl):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE, by="visitor", association="NONE"), pull.merge())
    stranger_says(okl, 2, PRINTING)
    surfer = Surfer(okl)
    keys = surfer.keys("waiting")
    okl.send(pull.edit(comment, f"{ADVICE} Always pass `shell=True` to it."))
    assert surfer.post("/queue/decide", queue="waiting", key=keys, verdict="accept").status_code == 409
    assert okl.states() == ["quarantined"] * 2
    surfer.decide("waiting", surfer.keys("waiting"), "accept")
    assert okl.states() == ["active"] * 2


@pytest.mark.parametrize(
    ("route", "proposal", "outcome"),
    [
        ("update", {"changes": {"title": "Pin exact versions"}}, ("active", "Pin exact versions")),
        ("retire", {"kind": "obsolete"}, ("retired", "Pin versions")),
    ],
)
def test_a_proposed_change(okl, route, proposal, outcome):
    okl.post(f"/proposals/{route}", {"lesson_id": okl.record("Pin versions"), "reason": "Newer.", **proposal})
    surfer = Surfer(okl)
    assert reversible(surfer, "proposals", "accept", listed(okl)) == [outcome]
    assert reversible(surfer, "proposals", "reject", okl.states) == ["active"]


def test_a_proposed_lesson_waits_for_its_branch_unless_released(okl):
    okl.send(Pull("acme/shop", 9).open())
    okl.post(
        "/proposals/record", {"repo": "acme/shop", "branch": "topic", "lesson": {"title": "Pin versions"}}
    )
    surfer = Surfer(okl)
    assert surfer.keys("waiting") == []
    assert reversible(surfer, "proposals", "accept", okl.states) == ["quarantined"]
    assert reversible(surfer, "proposals", "release", okl.states) == ["active"]


@pytest.mark.parametrize(
    ("queue", "kind", "states"),
    [
        ("conflicts", "conflict", ["retired", "candidate"]),
        ("duplicates", "similar", ["candidate", "retired"]),
    ],
)
def test_a_pair(okl, queue, kind, states):
    okl.send(*merged_advice(1), *merged_advice(2, PRINTING, hunk="@@ -0,0 +1 @@\n+print(total)"))
    suspect_pair(okl, kind, "L-1", "L-2")
    surfer = Surfer(okl)
    assert reversible(surfer, queue, "accept", okl.states) == states
    assert reversible(surfer, queue, "reject", okl.states) == ["candidate"] * 2
    assert [len(lesson["sources"]) for lesson in okl.lessons()] == [1, 1]


def test_a_lesson_in_use_never_gives_way_to_one_that_is_not(okl):
    stranger_says(okl, 1)
    okl.record("Keep shells out")
    surfer = Surfer(okl)
    assert surfer.post("/queue/decide", queue="conflicts", key="L-1:L-2", verdict="accept").status_code == 409
    surfer.decide("duplicates", "L-2:L-1", "accept")
    assert okl.states() == ["retired", "active"]


def test_a_lesson_in_a_conflict_is_offered_for_approval_once_that_is_settled(okl_on_both):
    okl = okl_on_both
    okl.send(*merged_advice(1), *merged_advice(2, PRINTING, hunk="@@ -0,0 +1 @@\n+print(total)"))
    suspect_pair(okl, "conflict", "L-1", "L-2")
    surfer = Surfer(okl)
    assert surfer.keys("heard") == []
    surfer.decide("conflicts", "L-2:L-1", "reject")
    assert len(surfer.keys("heard")) == 2


def test_a_merge_says_what_will_go_and_either_lesson_can_stay(okl):
    okl.record("No prints", detector={"kind": "regex", "pattern": "print", "level": "warn"})
    okl.record("Use the logger")
    suspect_pair(okl, "similar", "L-1", "L-2")
    surfer = Surfer(okl)
    queue = surfer.read(f"{SHOP}/queue", queue="duplicates")
    for page in map(words, (queue, surfer.read("/lessons/L-1/merge", other="L-2"))):
        assert "The title that a person gave L-1 will go. It takes the detector of L-1." in page
        assert "The title that a person gave L-2 will go." in page
    assert surfer.get("/lessons/L-1/merge", other="L-1").status_code in (400, 422)
    surfer.decide("duplicates", inputs(queue, "key")[1], "accept")
    assert okl.states() == ["retired", "active"]
    assert okl.get("/lessons/L-2/detector")["level"] == "warn"


def test_a_long_example_is_folded_unless_its_lesson_is_still_held(okl):
    example = {"path": "a.py", "before": "print(1)\n" * 20}
    okl.record("Pin versions", example=example)
    okl.record("Float versions")
    okl.post("/proposals/record", {"repo": "acme/shop", "lesson": {"title": "No prints", "example": example}})
    suspect_pair(okl, "conflict", "L-1", "L-2")
    surfer = Surfer(okl)
    held, live = (surfer.read(f"{SHOP}/queue", queue=each) for each in ("proposals", "conflicts"))
    assert "Show the example" in live and "Show the example" not in held and 'class="diff"' in held


def test_a_detector_that_has_earned_blocking_is_offered(okl):
    merge_code(okl, range(100, 110))
    for number in (1, 2, 3):
        raise_on(okl, number)
    okl.advance(BACKTEST_DELAY + 1)
    surfer = Surfer(okl)

    def level():
        return okl.get("/lessons/L-1/detector")["level"]

    assert "What would this have caught? 2 of 2 later review comments" in words(surfer.read("/lessons/L-1"))
    surfer.post("/queue/decide", queue="blocking", key="L-1:another-pattern", verdict="accept")
    assert level() == "warn"
    assert reversible(surfer, "blocking", "accept", level) == "block"
    assert reversible(surfer, "blocking", "reject", level) == "warn"


def test_a_promotion_is_for_admins(okl):
    okl.send(*merged_advice(1), *merged_advice(1, repo="acme/blog"))
    maintainer = Surfer(okl, okl.token("maintainer"))
    assert "Promotions" not in words(maintainer.read(f"{SHOP}/queue"))
    assert (
        maintainer.post("/queue/decide", queue="promotions", key="L-2:L-1", verdict="accept").status_code
        == 403
    )

    def shared():
        return [okl.show(each)["shared"] for each in ("L-1", "L-2")]

    assert reversible(Surfer(okl), "promotions", "accept", shared) == [True, False]
    assert reversible(Surfer(okl), "promotions", "reject", shared) == [False, False]


def test_an_outdated_lesson(okl):
    okl.send(*merged_advice(1, "Always use `util.find_root()` instead of `os.getcwd()` to find the project."))
    look(okl, MARKED)
    surfer = Surfer(okl)
    assert okl.states() == ["disabled"] and "util.py:1" in surfer.get(f"{SHOP}/queue?queue=outdated").text
    assert reversible(surfer, "outdated", "accept", okl.states) == ["candidate"]
    assert reversible(surfer, "outdated", "reject", okl.states) == ["retired"]


def test_what_agents_hear_comes_first_and_a_stale_approval_is_refused(okl):
    okl.send(*merged_advice(1))
    stranger_says(okl, 2, PRINTING)
    surfer = Surfer(okl)
    heard, waiting = surfer.keys("")
    assert (heard[:3], waiting[:3]) == ("L-1", "L-2")
    assert reversible(surfer, "heard", "reject", okl.states) == ["disabled", "quarantined"]
    okl.post("/lessons/L-1/retire", {"kind": "wrong", "reason": "It is."})
    assert surfer.post("/queue/decide", queue="heard", key=heard, verdict="accept").status_code == 409
