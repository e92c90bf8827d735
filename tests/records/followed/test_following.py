from okl.engine.lessons.values import Draft
from okl.records.detectors.changes import NewDetector
from okl.records.followed.entries import Entry
from okl.records.followed.following import follow
from okl.records.repos.registry import ensure_repo


def says(okl, *entries, file="rules.md"):
    with okl.service.write() as db:
        changes = follow(db, ensure_repo(db, "acme/shop"), file, entries, "ann")
    okl.settle()
    return [change.kind for change in changes]


def entry(key, title, body="", **more):
    return Entry(key=key, draft=Draft(title=title, body=body), **more)


def test_entries_are_added_updated_retired_and_brought_back(okl_on_both):
    okl, short, dated = okl_on_both, entry("a", "Keep functions short"), entry("b", "Date each migration")
    assert says(okl, short, dated) == ["new", "new"]
    assert says(okl, entry("a", "Keep functions tiny")) == ["edited", "retired"]
    assert [(each["title"], each["state"]) for each in okl.lessons()] == [
        ("Keep functions tiny", "active"),
        ("Date each migration", "retired"),
    ]
    assert says(okl, short, dated) == ["edited", "edited"]
    assert okl.states() == ["active", "active"]


def test_what_the_file_did_not_change_keeps_a_later_edit(okl):
    says(okl, entry("a", "Keep functions short"))
    okl.call("PATCH", "/lessons/L-1", {"title": "Keep functions under a screen"})
    okl.post("/lessons/L-1/disable")
    says(okl, entry("a", "Keep functions short", "They are easier to test."))
    found = okl.show("L-1")
    assert (found["title"], found["state"]) == ("Keep functions under a screen", "disabled")
    assert found["body"] == "They are easier to test."


def test_an_entry_may_carry_its_id_state_and_detector(okl_on_both):
    okl, detector = okl_on_both, NewDetector(kind="regex", pattern="FIXME", level="warn")
    says(okl, entry("L-7", "Leave no FIXME", lesson_id=7, state="candidate", detector=detector))
    assert okl.states() == ["candidate"] and "FIXME" in okl.request("GET", "/lessons/L-7/detector").text
    says(okl, entry("L-7", "Leave no FIXME", lesson_id=7))
    assert okl.states() == ["active"] and okl.request("GET", "/lessons/L-7/detector").status_code == 404
    assert okl.record("One more") == "L-8"


def test_a_lesson_lasts_while_any_file_has_it(okl):
    says(okl, entry("a", "Keep functions short"))
    says(okl, entry("a", "Keep functions short", lesson_id=1, confirms=True), file="other.md")
    assert (says(okl), okl.states()) == (["released"], ["active"])
    assert (says(okl, file="other.md"), okl.states()) == (["retired"], ["retired"])
