"""No decision loses a source or a person's work, and undoing one restores what was there."""

import random

import pytest
from sqlalchemy import select

from okl.base.errors import Conflict, Invalid
from okl.engine.lessons.values import LIVE, Draft
from okl.records.lessons import curation
from okl.records.lessons.curation import LessonEdit
from okl.records.lessons.history import entries_after, is_undoable, latest_entry
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.sources import attach, new_lesson, source_keyed
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.lessons.undo import undo
from okl.records.repos.tables import Repo
from tests.learn.github.talk import OTHER_ADVICE
from tests.support.deliveries import REPEATS, Pull, merged_advice

PATTERN = {"kind": "regex", "pattern": r"os\.system", "level": "block"}


@pytest.fixture
def two(okl):
    okl.send(*merged_advice(1), *merged_advice(2, OTHER_ADVICE[0], hunk="@@ -0,0 +1 @@\n+datetime.utcnow()"))
    return okl


def outline(okl, *labels):
    shown = [okl.show(label) for label in labels]
    return [(each["state"], each["title"], [source["pr"] for source in each["sources"]]) for each in shown]


def refusal(okl, path, body=None):
    reply = okl.request("POST", path, body or {})
    assert reply.status_code == 409
    return reply.json()["detail"]


@pytest.mark.parametrize("undone_on", ["L-1", "L-2"])
def test_wording_approval_and_detector_carry_over_even_into_a_disabled_lesson(two, undone_on):
    two.call("PATCH", "/lessons/L-1", {"title": "No shells"})
    two.post("/lessons/L-1/approve")
    two.call("PUT", "/lessons/L-1/detector", PATTERN)
    two.post("/lessons/L-2/disable")
    before = outline(two, "L-1", "L-2")
    two.post("/lessons/L-1/merge", {"into": "L-2"})
    assert outline(two, "L-2") == [("active", "No shells", [1, 2])]
    assert two.get("/lessons/L-2/detector")["level"] == "block"
    two.post(f"/lessons/{undone_on}/undo")
    assert outline(two, "L-1", "L-2") == before
    assert two.get("/lessons/L-1/detector")["level"] == "block"


def test_the_survivors_own_edit_wins_and_the_other_stays_on_the_merged_lesson(two):
    two.call("PATCH", "/lessons/L-1", {"title": "Mine", "body": "Why."})
    two.call("PATCH", "/lessons/L-2", {"title": "Theirs"})
    survivor = two.post("/lessons/L-1/merge", {"into": "L-2"})
    assert (survivor["title"], survivor["body"], two.show("L-1")["title"]) == ("Theirs", "Why.", "Mine")


def test_approved_words_of_an_open_pull_request_do_not_leave_it_by_a_merge(okl):
    okl.send(*merged_advice(1), Pull("acme/shop", 2).comment(OTHER_ADVICE[0], hunk="@@ -0,0 +1 @@\n+now()"))
    okl.post("/lessons/L-2/approve")
    title = okl.show("L-1")["title"]
    survivor = okl.post("/lessons/L-2/merge", {"into": "L-1"})
    assert (survivor["state"], survivor["title"]) == ("candidate", title)


def test_a_merged_lesson_comes_back_only_with_its_sources(two):
    two.send(*merged_advice(3, REPEATS[1]))
    two.post("/lessons/L-1/merge", {"into": "L-2"})
    for action in ("enable", "approve", "disable"):
        assert "undo that merge" in refusal(two, f"/lessons/L-1/{action}")
    part = two.post("/lessons/L-2/split", {"sources": [two.show("L-2")["sources"][0]["id"]]})["id"]
    assert f"moved on to {part}" in refusal(two, "/lessons/L-1/undo")
    two.post("/lessons/L-2/undo")
    two.post("/lessons/L-1/undo")
    assert [sources for _, _, sources in outline(two, "L-1", "L-2")] == [[1, 3], [2]]


def test_undoing_an_earlier_edit_never_overwrites_a_later_one(two):
    for fields in ({"title": "First"}, {"body": "Why."}, {"title": "Second"}):
        two.call("PATCH", "/lessons/L-1", fields)
    first, body, _ = (each["id"] for each in two.show("L-1")["history"] if each["cause"] == "Edited.")
    assert "edited again since" in refusal(two, "/lessons/L-1/undo", {"change": first})
    assert two.post("/lessons/L-1/undo", {"change": body})["title"] == "Second"
    assert two.show("L-1")["history"][-1]["cause"] == "Undid the edit."


def populate(okl, chance):
    """Lessons of merged and open pull requests, by members and strangers, some worded by a reader."""
    for number in range(1, 11):
        pull = Pull("acme/shop", number)
        okl.send(pull.open(), *([pull.merge()] if number > 2 else []))
    with okl.service.write() as db:
        repo = db.scalar(select(Repo))
        curation.record(db, repo, Draft(title="Recorded", paths=("src/",)), "ada")
        lessons = [new_lesson(db, repo.id, "review_comment") for _ in range(4)]
        for number in range(1, 11):
            source, words = source_keyed(db, repo, "review_comment", number), {"title": f"Point {number}"}
            source.pr, source.chosen, source.vouched = number, "keep", chance.random() < 0.8
            source.confidence, source.draft, source.worded_by = chance.random(), Draft(**words), "read"
            source.reading = {"digest": "", "basis": "", "draft": words}
            attach(db, source, lessons[number % 4])
        for lesson in lessons[:2]:
            lead = db.get_one(Source, lesson.lead_source_id)
            lead.draft, lead.worded_by = Draft(title=f"Tidied {lesson.id}"), "tidy"
            lesson.tidied_seen = lesson.seen
            refresh_lesson(db, lesson)


def everything(db):
    lessons = db.scalars(select(Lesson).where(~Lesson.void))
    return {
        "lessons": {
            each.id: (each.state, each.reason, each.draft, each.edited, each.seen) for each in lessons
        },
        "sources": {
            each.id: (each.lesson_id, each.trusted) for each in db.scalars(select(Source)) if each.pr
        },
        "signals": sorted(db.scalars(select(Signal.key))),
    }


def decide_something(db, chance):
    lesson, other = chance.sample(db.scalars(select(Lesson).where(~Lesson.void).order_by(Lesson.id)).all(), 2)
    actor, kind = (
        chance.choice(["ada", "bob"]),
        chance.choice(["merge", "merge", "split", "approve", "edit", "retire", "drop"]),
    )
    if kind == "merge":
        written = {name: getattr(lesson, name) for name in lesson.edited if name not in other.edited}
        was_in_use = lesson.state in LIVE or other.state in LIVE
        curation.merge(db, lesson, other, actor)
        assert other.state in LIVE or not was_in_use
        assert other.recorded_by or written == {name: getattr(other, name) for name in written}
    elif kind == "split":
        own = db.scalars(
            select(Source.id).where(Source.lesson_id == lesson.id, Source.pr > 0).order_by(Source.id)
        )
        curation.split(db, lesson, [each for each in own if chance.random() < 0.5], actor)
    elif kind == "edit" and lesson.state != "retired":
        words = {chance.choice(["title", "body"]): f"Words {chance.random()}"}
        curation.edit(db, lesson, LessonEdit(**words), actor)
    elif kind == "retire":
        curation.retire(db, lesson, actor, "wrong", "It is.")
    else:
        (curation.disable if kind == "drop" else curation.approve)(db, lesson, actor)


@pytest.mark.parametrize("seed", range(12))
def test_random_decisions_lose_no_source_and_are_undone_exactly(okl, seed):
    populate(okl, chance := random.Random(seed))
    taken = []

    def undo_the_last():
        before, entries = taken.pop()
        lesson_id, entry_id = chance.choice(entries)
        with okl.service.write() as db:
            undo(db, db.get_one(Lesson, lesson_id), "ada", entry_id)
            assert everything(db) == before

    for _ in range(25):
        if taken and chance.random() < 0.3:
            undo_the_last()
            continue
        try:
            with okl.service.write() as db:
                before, latest = everything(db), latest_entry(db)
                decide_something(db, chance)
                after, entries = everything(db), filter(is_undoable, entries_after(db, 1, latest))
                assert after["sources"].keys() == before["sources"].keys()
                assert {lesson_id for lesson_id, _ in after["sources"].values()} <= after["lessons"].keys()
                taken.append((before, [(entry.lesson_id, entry.id) for entry in entries]))
        except (Conflict, Invalid):
            continue
    while taken:
        undo_the_last()
