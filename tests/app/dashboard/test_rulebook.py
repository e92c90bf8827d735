"""The front page, and what a lesson's page shows of its reviewers."""

import re

from okl.records.lessons.tables import Lesson
from tests.app.dashboard.surfer import PRINTING, SHOP, Surfer, inputs, stranger_says, words
from tests.support.deliveries import REPEATS, merged_advice


def listed(surfer, **query):
    return re.findall(r'class="title" href="/lessons/(L-\d+)', surfer.read(SHOP, **query))


def test_rules_stand_by_place_with_the_most_repeated_first(okl_on_both, monkeypatch):
    okl = okl_on_both
    okl.send(*merged_advice(1, PRINTING), *merged_advice(2), *merged_advice(3, REPEATS[1]))
    blocking = {"kind": "regex", "pattern": "float", "level": "block"}
    okl.record("No floats", paths=["jobs/", "/pay/"], detector=blocking)
    okl.record("Round half up", paths=["pay/"])
    with okl.service.write() as db:
        db.get(Lesson, 1).checked, db.get(Lesson, 4).checked = "outdated", "documented"
    surfer = Surfer(okl)
    shown = words(surfer.read(SHOP))
    assert listed(surfer) == ["L-2", "L-1", "L-4", "L-3"]
    assert "2 PRs" in shown and "last raised" in shown and "pay/ 2 rules" in shown
    parts = [listed(surfer, show=name) for name in ("unapproved", "enforced", "documented", "outdated")]
    assert parts == [["L-2", "L-1"], ["L-3"], ["L-4"], ["L-1"]]
    assert "Drop" not in Surfer(okl, okl.token("reader")).read(SHOP)
    monkeypatch.setattr("app.dashboard.pages.rulebook.PAGE_SIZE", 3)
    surfer = Surfer(okl)
    assert 'rel="next"' in surfer.read(SHOP) and listed(surfer, page=2) == ["L-3"]


def test_a_decision_returns_to_the_rulebook_and_never_to_another_site(okl):
    okl.send(*merged_advice(1))
    page = (surfer := Surfer(okl)).read(SHOP, show="unapproved")
    sent = {name: inputs(page, name)[0] for name in ("revision", "back")}
    assert surfer.do("/lessons/L-1/approve", **sent).json()["location"] == f"{SHOP}?show=unapproved"
    assert listed(surfer, show="unapproved") == []
    assert "/approve" not in surfer.read("/lessons/L-1")
    assert surfer.do("/lessons/L-1/disable", back="//elsewhere.example").json()["location"] == "/"


def test_it_offers_to_trust_reviewers_when_most_lessons_wait(okl):
    stranger_says(okl, 1)
    for path in (SHOP, "/setup"):
        shown = words(Surfer(okl).read(path))
        assert "Trust visitor (1)" in shown and "appear here" not in shown
    assert "Trust" not in words(Surfer(okl, okl.token("reader")).read(SHOP))


def test_a_lesson_shows_each_reviewers_own_words_as_text(okl):
    okl.send(*merged_advice(1), *merged_advice(2, f"{REPEATS[1]} `<script>` zebras agree."))
    page = Surfer(okl).read("/lessons/L-1").partition("What reviewers said")[2]
    assert "/lessons/L-1/approve" in Surfer(okl).read("/lessons/L-1")
    assert "&lt;script&gt;</code> zebras agree." in page and page.count('<li class="stack">') == 2
