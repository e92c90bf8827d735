"""What maintainers do to lessons, and undoing it."""

import pytest
from sqlalchemy import update

from okl.base.times import DAY
from okl.records.lessons.tables import Source
from tests.support.deliveries import ADVICE, REPEATS, Pull, merged_advice

OTHER = "We never use `print()` in library code. Always use `logging.info()` instead."


@pytest.fixture
def okl(okl_on_both):
    return okl_on_both


def sources_of(okl, lesson):
    return [source["pr"] for source in okl.show(lesson)["sources"]]


def test_recording_is_active_at_once_and_never_merges_or_overwrites(okl):
    assert [okl.record("Use `subprocess.run()`", body=ADVICE) for _ in range(2)] == ["L-1", "L-2"]
    assert okl.states() == ["active", "active"]
    assert [(link["kind"], link["id"]) for link in okl.show("L-2")["links"]] == [("similar", "L-1")]
    refused = okl.request("POST", "/lessons", {"repo": "acme/shop", "title": "Other", "id": "L-1"})
    assert (refused.status_code, len(okl.lessons())) == (409, 2)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"title": " \u200b "}, 400, "needs a title"),
        ({"title": "x" * 501}, 413, "at most 500"),
        ({"body": "x" * 65_537}, 413, "at most 65,536"),
        ({"paths": ["a"] * 101}, 413, "at most 100 paths"),
        ({"language": "klingon"}, 400, "no language 'klingon'"),
        ({"severity": "huge"}, 400, "severity"),
        ({"repo": "no-owner"}, 400, "repo"),
    ],
)
def test_bad_wording_is_refused_with_its_cause(okl, fields, status, cause):
    reply = okl.request("POST", "/lessons", {"repo": "acme/shop", "title": "A title", **fields})
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)
    assert okl.get("/repos") == []


def test_update_changes_only_the_fields_given_and_can_be_undone(okl):
    okl.record("First title", body="The reason.", paths=["src/"])
    changed = okl.call("PATCH", "/lessons/L-1", {"title": "Second title"})
    assert (changed["title"], changed["body"], changed["paths"]) == ("Second title", "The reason.", ["src/"])
    assert okl.post("/lessons/L-1/undo")["title"] == "First title"
    assert okl.request("POST", "/lessons/L-1/undo", {}).status_code == 409


def test_each_word_can_be_taken_back(okl):
    okl.send(*merged_advice(1))
    okl.post("/lessons/L-1/approve")
    assert (
        okl.post("/lessons/L-1/disable", {"reason": "too noisy"})["reason"] == "admin disabled it: too noisy."
    )
    assert okl.post("/lessons/L-1/retire", {"kind": "wrong", "reason": "it is"})["retirement"] == "wrong"
    assert [okl.post("/lessons/L-1/undo")["state"] for _ in range(3)] == ["disabled", "active", "candidate"]


def test_approval_waits_for_the_merge(okl):
    pull = Pull("acme/shop", 1)
    okl.send(pull.comment(ADVICE))
    assert okl.post("/lessons/L-1/approve")["state"] == "quarantined"
    okl.send(pull.merge())
    assert okl.states() == ["active"]


def test_undoing_an_approval_takes_its_endorsement_back_too(okl):
    okl.send(*merged_advice(1, association="NONE"))
    okl.post("/lessons/L-1/approve")
    undone = okl.post("/lessons/L-1/undo")
    assert (undone["state"], undone["trusted"]) == ("quarantined", False)


def test_automatic_changes_can_be_undone_and_stay_undone(okl):
    okl.send(*merged_advice(1, OTHER))
    for number, wording in enumerate(REPEATS, 2):
        okl.send(*merged_advice(number, wording))
    okl.advance(91 * DAY)
    assert okl.states() == ["disabled", "active"]
    assert [okl.post(f"/lessons/{each}/undo")["state"] for each in ("L-1", "L-2")] == ["candidate"] * 2
    okl.advance(91 * DAY)
    assert okl.states() == ["candidate"] * 2


def test_a_replaced_lesson_names_its_successor(okl):
    old, new = okl.record("Old way"), okl.record("New way")
    assert (
        okl.request("POST", f"/lessons/{old}/retire", {"kind": "replaced", "reason": "x"}).status_code == 400
    )
    assert (
        okl.request("POST", f"/lessons/{old}/retire", {"kind": "obsolete", "reason": " "}).status_code == 400
    )
    retired = okl.post(f"/lessons/{old}/retire", {"kind": "replaced", "reason": "newer", "by": new})
    assert (retired["state"], retired["replaced_by"]) == ("retired", new)


@pytest.mark.parametrize("undo_from", ["L-1", "L-2"])
def test_merging_moves_the_sources_and_can_be_undone_from_either_side(okl, undo_from):
    okl.send(*merged_advice(1))
    okl.send(*merged_advice(2, OTHER))
    okl.post("/lessons/L-2/merge", {"into": "L-1"})
    assert (sources_of(okl, "L-1"), okl.states()) == ([1, 2], ["candidate", "retired"])
    [change] = [
        c for c in okl.show(undo_from)["history"] if c["action"] == "sources" or "retired" in str(c["after"])
    ]
    okl.post(f"/lessons/{undo_from}/undo", {"change": change["id"]})
    assert (sources_of(okl, "L-1"), sources_of(okl, "L-2"), okl.states()) == ([1], [2], ["candidate"] * 2)


def test_a_split_is_not_merged_again_by_learning(okl):
    okl.send(*merged_advice(1))
    okl.send(*(second := merged_advice(2, REPEATS[1])))
    okl.post("/lessons/L-1/split", {"sources": [okl.show("L-1")["sources"][1]["id"]]})
    okl.send(Pull("acme/shop", 2).edit(second[0], REPEATS[2]))
    assert (sources_of(okl, "L-1"), sources_of(okl, "L-2")) == ([1], [2])


def test_opposite_advice_is_a_conflict_that_a_person_can_dismiss(okl):
    okl.send(*merged_advice(1))
    okl.send(*merged_advice(2, "We never call `subprocess.run()` here. Always use `os.system()` instead."))
    assert [(link["kind"], link["id"]) for link in okl.show("L-1")["links"]] == [("conflict", "L-2")]
    okl.call("DELETE", "/lessons/L-1/links/L-2")
    assert okl.show("L-1")["links"] == []


def test_a_near_miss_is_accepted_or_rejected_in_one_step(okl):
    okl.send(*merged_advice(1, "Is this loop still needed?"), *merged_advice(2, "Could the name be shorter?"))
    with okl.service.write() as db:
        db.execute(update(Source).values(chosen="unsure", verdict="unsure"))
    first, second = (each["source"]["id"] for each in okl.get("/unsure", repo="acme/shop")["items"])
    assert okl.post(f"/unsure/{first}/accept")["state"] == "candidate"
    okl.post(f"/unsure/{second}/reject")
    assert (okl.get("/unsure", repo="acme/shop")["items"], okl.states()) == ([], ["candidate"])


def test_a_first_mention_that_was_not_kept_becomes_a_source(okl):
    okl.send(*merged_advice(1, "`subprocess.run()` instead of `os.system()`?"))
    if okl.lessons():  # whatever the chooser made of it, start from a thread that was passed over
        okl.post(f"/unsure/{okl.lessons()[0]['sources'][0]['id']}/reject")
    assert okl.lessons() == []
    okl.send(*merged_advice(2))
    assert [[source["pr"] for source in lesson["sources"]] for lesson in okl.lessons()] == [[1, 2]]


def test_paging_gives_every_lesson_once(okl):
    recorded = [okl.post("/lessons", {"repo": "acme/shop", "title": f"Rule {n}"})["id"] for n in range(5)]
    seen, query = [], {}
    while (page := okl.get("/lessons", repo="acme/shop", limit=2, **query))["next_cursor"]:
        seen, query = seen + page["items"], {"cursor": page["next_cursor"]}
    assert [each["id"] for each in seen + page["items"]] == recorded[::-1]


def test_undoing_an_edit_hands_the_field_back_to_learning(okl):
    okl.send(*(story := merged_advice(1)))
    okl.call("PATCH", "/lessons/L-1", {"title": "My own words"})
    okl.post("/lessons/L-1/undo")
    okl.send(Pull("acme/shop", 1).edit(story[0], OTHER))
    assert "logging.info" in okl.show("L-1")["title"]
