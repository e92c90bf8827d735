import pytest
from sqlalchemy import select

from okl.platform.store.base import Base
from tests.support.deliveries import REPEATS, Pull, merged_advice


@pytest.fixture
def okl(okl_on_both):
    return okl_on_both


def tables_holding(okl, text):
    with okl.service.read() as db:
        rows = {
            name: [tuple(row) for row in db.execute(select(table))]
            for name, table in Base.metadata.tables.items()
        }
    return [name for name in rows if text in str(rows[name]).lower()]


def test_erasing_a_repository_leaves_nothing_of_it_and_all_of_the_others(okl):
    okl.send(*merged_advice(1, repo="acme/doomed", path="src/doomed.py"), *merged_advice(1))
    okl.post(f"/lessons/{okl.record('A doomed rule', repo='acme/doomed')}/share")
    token = okl.token("maintainer", "acme/doomed", "acme/shop")
    assert okl.request("POST", "/erase/repo", {"repo": "acme/doomed"}, token).status_code == 403
    okl.post("/erase/repo", {"repo": "acme/doomed"})
    okl.advance(3600)
    assert tables_holding(okl, "doomed") == []
    assert (okl.states(), okl.get("/repos", token=token)) == (["candidate"], ["acme/shop"])
    assert okl.post("/brief", {"repo": "acme/shop", "task": "a doomed rule"})["lessons"] == []


def test_erasing_a_person_removes_their_words_and_name_but_keeps_their_decisions(okl):
    okl.send(*merged_advice(1, f"/okl remember {REPEATS[0]} Zebras agree.", by="Leaver"))
    okl.send(*merged_advice(2, REPEATS[1]))
    pull = Pull("acme/shop", 3, author="leaver")
    theirs, other = (
        pull.say("/okl remember Zebras come first.", "leaver"),
        pull.comment("/okl remember Sort imports."),
    )
    okl.send(theirs, other, pull.reply(other, "/okl forget zebras say so", "leaver"), pull.merge())
    assert okl.post("/erase/person", {"login": "@Leaver"}) == {"comments": 3}
    okl.advance(3600)
    assert tables_holding(okl, "leaver") == tables_holding(okl, "zebra") == []
    assert [(each["state"], [s["pr"] for s in each["sources"]]) for each in okl.lessons()] == [
        ("candidate", [2]),
        ("disabled", [3]),
    ]
