"""The forms that change a lesson, while GitHub and other people change it too."""

import re
from datetime import UTC, datetime

from okl.base.times import DAY
from okl.records.detectors.changes import BACKTEST_DELAY
from tests.app.dashboard.surfer import SHOP, Surfer, inputs, stranger_says, words
from tests.enforce.detectors.test_lifecycle import merge_code, raise_on
from tests.learn.github.talk import OTHER_ADVICE, review


def test_an_approved_lesson_goes_active_at_its_merge(connected):
    okl, (pull, _) = connected.okl, review(connected.repo)
    okl.settle()
    surfer = Surfer(okl)
    reply = surfer.do("/lessons/L-1/approve", revision=okl.show("L-1")["revision"], back=SHOP)
    assert reply.json() == {"location": SHOP}
    assert "Approved L-1. It is held until #1 merges." in words(surfer.read(SHOP))
    pull.merge()
    okl.settle()
    assert okl.states() == ["active"]


def test_a_comment_edited_during_approval_is_not_approved(connected):
    okl, (pull, comment) = connected.okl, review(connected.repo, by="visitor")
    pull.merge()
    okl.settle()
    surfer = Surfer(okl)
    [key] = surfer.keys("waiting")
    comment.edit(OTHER_ADVICE[0])
    okl.settle()
    assert surfer.post("/queue/decide", queue="waiting", key=key, verdict="accept").status_code == 409
    assert "active" not in okl.states()


def test_an_edit_keeps_a_deletion_and_another_persons_field_and_can_be_undone(okl):
    example = {"path": "a.py", "before": "print(1)", "after": ""}
    okl.record("No prints", example=example)
    surfer, revision = Surfer(okl), okl.show("L-1")["revision"]
    okl.call("PATCH", "/lessons/L-1", {"body": "Theirs."})
    surfer.do("/lessons/L-1/edit", revision=revision, title="Mine", example_path="a.py", before="print(1)")
    lesson = okl.show("L-1")
    assert (lesson["title"], lesson["body"], lesson["example"]) == ("Mine", "Theirs.", example)
    surfer.undo(inputs(surfer.read("/lessons/L-1"), "receipts")[0])
    assert okl.show("L-1")["title"] == "No prints"


def test_a_pattern_with_a_typo_is_pointed_out_and_earns_no_warning(okl):
    merge_code(okl, range(100, 110))
    raise_on(okl, 1)
    surfer = Surfer(okl)
    surfer.do("/lessons/L-1/detector", kind="regex", pattern="os.sytsem")
    assert "misses the lesson's own example" in words(surfer.read(SHOP))
    okl.advance(BACKTEST_DELAY + 1)
    detector = okl.get("/lessons/L-1/detector")
    assert (detector["level"], detector["backtest"]["outcome"]) == ("shadow", "inconclusive")


def test_an_approval_is_dated_when_it_was_given(okl):
    stranger_says(okl, 1)
    okl.advance(40 * DAY)
    surfer = Surfer(okl)
    surfer.decide("waiting", surfer.keys("waiting"), "accept")
    timeline = surfer.read("/lessons/L-1").partition('class="timeline"')[2].partition("</ol>")[0]
    with okl.service.read() as db:
        today = datetime.fromtimestamp(db.now, UTC).date().isoformat()
    events = re.findall(r'<li class=.*?datetime="(.{10})', timeline, re.DOTALL)
    said = [words(each) for each in timeline.split("<li ")[1:]]
    approvals = [day for day, text in zip(events, said, strict=True) if re.search("(?i)approve|accept", text)]
    assert set(approvals) == {today} != {events[-1]}


def test_setting_and_removing_a_pattern_are_undone_in_turn(okl):
    okl.record(
        "No prints", detector={"kind": "regex", "pattern": "print", "level": "block", "unless": "debug"}
    )
    surfer, receipts, before = Surfer(okl), [], okl.get("/lessons/L-1/detector")
    for path in ("detector", "detector/remove"):
        surfer.do(f"/lessons/L-1/{path}", kind="regex", pattern="echo")
        receipts += inputs(surfer.read("/lessons/L-1"), "receipts")
    assert surfer.post("/queue/undo", receipts=receipts[0]).status_code == 409
    surfer.undo(receipts[1])
    assert okl.get("/lessons/L-1/detector")["pattern"] == "echo"
    surfer.undo(receipts[0])
    assert okl.get("/lessons/L-1/detector") == before
    okl.post("/lessons/L-1/undo")
    assert okl.get("/detectors", repo="acme/shop") == []


def test_a_merge_says_beforehand_that_sharing_would_end(okl):
    okl.post(f"/lessons/{okl.record('Pin versions')}/share")
    page = words(Surfer(okl).read("/lessons/L-1/merge", other=okl.record("Pin every version")))
    assert page.count("will no longer hear it") == page.count("as only L-1 is shared") == 1
