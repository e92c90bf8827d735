"""What tidying does to lessons, and what it leaves to people."""

import json

import pytest

from okl.admin.erasure.person import erase_person
from tests.learn.reader.story import LAZY, REMARKS, SCRIPT, lesson_titled, raised, rules
from tests.support.deliveries import Pull, merged_advice
from tests.support.reader import scripted

OTHER, BOTH = "Delay work until it is needed", "Do no work at import: wait until it is needed"
APART = {REMARKS[0]: {"title": LAZY}, REMARKS[1]: {"title": OTHER}}


def merging(ids):
    return {"groups": [{"lessons": list(ids.values())}]}


def wording(ids):
    words = {"title": BOTH, "reason": "Start-up is slow.", "paths": ["src/", "nowhere/"]}
    return [{"lesson": each, **words} for each in ids.values()]


def reversing(later, older):
    return lambda ids: {"reversals": [{"later": ids[later], "older": ids[older]}]}


@pytest.fixture
def first(okl, reader):
    raised(okl, REMARKS[0])
    reader.read(APART)
    return okl.lessons()[0]["id"]


def test_a_merge_keeps_the_older_id_and_the_other_leads_to_it(okl, reader, first):
    raised(okl, REMARKS[1], first=2)
    reader.read(APART, merging, wording)
    kept, merged = okl.lessons()
    assert (kept["id"], kept["title"], kept["body"], kept["paths"], kept["seen"]) == (
        first,
        BOTH,
        "Start-up is slow.",
        ["src/"],
        2,
    )
    assert (merged["state"], merged["replaced_by"]) == ("retired", first)


def test_a_merge_that_a_person_undid_is_not_made_again(okl, reader, first):
    raised(okl, REMARKS[1], first=2)
    reader.read(APART, merging, wording)
    okl.post(f"/lessons/{okl.lessons()[1]['id']}/undo")
    assert rules(okl) == {LAZY: [1], OTHER: [2]}
    reader.read(APART, merging, wording)
    assert rules(okl) == {LAZY: [1], OTHER: [2]}


@pytest.mark.parametrize(
    ("method", "path", "body", "title"),
    [("PATCH", "", {"title": "Mine"}, "Mine"), ("POST", "/approve", {}, LAZY)],
)
def test_words_that_a_person_gave_or_approved_stay(okl, reader, first, method, path, body, title):
    okl.call(method, f"/lessons/{first}{path}", body)
    raised(okl, REMARKS[1], first=2)
    reader.read(APART, merging, wording)
    assert rules(okl) == {title: [1, 2]}
    assert [lesson["fixed"] for lesson in reader.asked("tidy")[-1]["lessons"]] == [True]


def test_a_stray_source_becomes_a_lesson_in_its_own_words(okl, reader):
    raised(okl, *REMARKS[:2])
    reader.read(
        APART | {REMARKS[1]: {"title": OTHER, "same_as": LAZY}},
        merging,
        lambda ids: [
            {"lesson": "L1", "points": [{"sources": ["L1.1"]}, {"sources": ["L1.2"]}], "title": LAZY}
        ],
    )
    assert rules(okl) == {LAZY: [1], OTHER: [2]}


def test_a_second_repeated_point_becomes_a_lesson_and_is_worded_in_its_turn(okl, reader):
    def sorting(ids):
        if OTHER in ids:
            return [{"lesson": ids[OTHER], "title": BOTH}]
        points = [{"sources": ["L1.1", "L1.2"]}, {"sources": ["L1.2", "L1.3", "L1.4"]}]
        return [{"lesson": "L1", "points": points, "title": LAZY}]

    raised(okl, *[REMARKS[0]] * 2, *[REMARKS[1]] * 2)
    reader.read(APART | {REMARKS[1]: {"title": OTHER, "same_as": LAZY}}, tidy=sorting)
    assert rules(okl) == {LAZY: [1, 2], BOTH: [3, 4]}


def test_tidied_words_go_when_a_thread_behind_them_does(okl, reader):
    pull = Pull("acme/shop", 1)
    okl.send(comment := pull.comment(REMARKS[0]), pull.merge(), *merged_advice(2, REMARKS[1]))
    reader.read(APART, merging, wording)
    okl.send(pull.delete(comment))
    assert list(rules(okl)) == [OTHER]


def test_a_later_review_reverses_a_lesson_and_the_timeline_says_so(okl, reader, first):
    raised(okl, REMARKS[1], first=2)
    reader.read(APART, reversing(OTHER, LAZY))
    old = okl.show(first)
    assert (rules(okl), old["replaced_by"]) == ({OTHER: [2]}, lesson_titled(okl, OTHER)["id"])
    assert "later reviews ask for the opposite" in old["history"][-1]["cause"]


@pytest.mark.parametrize("approved", [True, False])
def test_an_approved_lesson_or_a_later_one_is_only_flagged(okl, reader, approved):
    raised(okl, *REMARKS[:2])
    reader.give(scripted(APART, reader.take()))
    if approved:
        okl.post(f"/lessons/{lesson_titled(okl, LAZY)['id']}/approve")
    reader.read(APART, reversing(OTHER, LAZY) if approved else reversing(LAZY, OTHER))
    assert len(rules(okl)) == 2
    assert [link["kind"] for link in okl.show(lesson_titled(okl, LAZY)["id"])["links"]] == ["conflict"]


def test_a_reversal_keeps_to_its_lesson_when_a_merge_was_refused(okl, reader):
    raised(okl, *REMARKS)
    script = APART | {REMARKS[2]: {"title": BOTH}}
    reader.give(scripted(script, reader.take()))
    for title in (LAZY, OTHER):
        okl.post(f"/lessons/{lesson_titled(okl, title)['id']}/approve")
    reader.read(
        script, lambda ids: {"groups": [{"lessons": [ids[LAZY], ids[OTHER]]}]} | reversing(BOTH, OTHER)(ids)
    )
    links = okl.show(lesson_titled(okl, BOTH)["id"])["links"]
    assert [link["title"] for link in links if link["kind"] == "conflict"] == [OTHER]


def test_wording_that_invents_a_name_is_not_taken(okl, reader):
    raised(okl, *REMARKS[:2])
    reader.read(SCRIPT, tidy=lambda ids: [{"lesson": ids[LAZY], "title": "Call `run_payload()` first"}])
    assert rules(okl) == {LAZY: [1, 2]}


def test_a_repeat_outside_the_scope_widens_it(okl, reader):
    script = {remark: {"title": LAZY, "scope": "src/"} for remark in REMARKS[:2]} | {
        REMARKS[2]: {"title": LAZY, "scope": "tools/"}
    }
    raised(okl, *REMARKS[:2])
    raised(okl, REMARKS[2], first=3, path="tools/x.py")
    reader.read(script)
    assert okl.lessons()[0]["paths"] == ["src/", "tools/"]


def test_erasing_a_reviewer_takes_the_words_tidied_from_theirs_and_keeps_the_others(okl, reader):
    raised(okl, *REMARKS[:2])
    reader.read(APART, merging, wording)
    erase_person(okl.service, "reviewer1")
    okl.settle()
    assert rules(okl) == {OTHER: [2]}
    assert BOTH not in json.dumps([okl.show(each["id"]) for each in okl.lessons()])


def test_tidying_ends_when_the_reader_keeps_merging_what_people_keep_apart(okl, reader):
    raised(okl, *REMARKS[:2], *REMARKS[:2])
    reader.read(APART)
    for lesson in okl.lessons():
        okl.post(f"/lessons/{lesson['id']}/approve")
    raised(okl, REMARKS[2], first=5)
    reader.read({REMARKS[2]: {"title": BOTH}}, merging, wording)
    assert okl.get("/reader", repo="acme/shop")["untidy"] == 0
    assert rules(okl) == {LAZY: [1, 3, 5], OTHER: [2, 4]}


def test_a_reversal_that_a_person_undid_is_not_made_again(okl, reader, first):
    raised(okl, REMARKS[1], first=2)
    reader.read(APART, reversing(OTHER, LAZY))
    okl.post(f"/lessons/{first}/undo")
    raised(okl, REMARKS[1], first=3)
    reader.read(APART, reversing(OTHER, LAZY))
    assert rules(okl) == {LAZY: [1], OTHER: [2, 3]}


def test_a_lesson_is_compared_once_and_one_thread_is_not_worded_again(okl, reader, first):
    raised(okl, REMARKS[1], first=2)
    reader.read(APART)
    assert reader.asked("tidy") == []
    raised(okl, REMARKS[1], first=3)
    reader.read(APART)
    assert reader.asked("group") == [{"new": [f"L1 (1, #2): {OTHER}"], "others": [f"L2 (1, #1): {LAZY}"]}]
    assert [each["title"] for asked in reader.asked("tidy") for each in asked["lessons"]] == [OTHER]
