import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.base.times import DAY
from tests.engine.briefing.lessons import (
    CLOCK_TASK,
    LESSONS,
    adding,
    ask,
    briefing,
    ids,
    index_of,
)

LONG_AGO = 1_000_000_000
MANY = index_of(LESSONS * 8)


def learned(**fields):
    usual = {
        "state": "candidate",
        "worded": True,
        "seen": 1,
        "raised_at": LONG_AGO,
        "raised_on": ("lib/a.py",),
    }
    return {"title": "Keep it plain"} | usual | fields


def test_the_few_lessons_that_apply_get_cards_and_the_other_rules_a_line_each():
    made = briefing(index_of(), diff=adding("shop/tax.py", "answer = requests.get(TAX_URL)"))
    assert (made.lessons[0].id, made.lessons[0].form) == ("L-3", "card")
    assert [each.form for each in made.lessons[1:]] == ["line"] * 4
    assert "\n- L-4: Unlock a mutex with defer" in made.markdown
    assert "naive" not in made.markdown


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [
        ({}, {"seen": 5}),
        ({"raised_at": LONG_AGO - 400 * DAY}, {}),
        ({"raised_on": ("docs/a.md",)}, {"raised_on": ("src/db/other.py",)}),
        ({"raised_on": ("src/db/other.py",)}, {"raised_on": ("src/db/new.py",)}),
        ({"seen": 9, "covered": True}, {}),
    ],
)
def test_the_order_of_rules(weaker, stronger):
    lessons = [learned(**weaker), learned(**stronger)]
    assert ids(index_of(lessons), paths=["src/db/new.py"]) == ["L-2", "L-1"]


def test_a_rules_age_counts_from_the_repositorys_last_lesson():
    def scores(last):
        index = index_of([learned(raised_at=last), learned(raised_at=last - 90 * DAY)])
        return [lesson.score for lesson in ask(index, overview=True)]

    assert scores(LONG_AGO) == scores(LONG_AGO + 3000 * DAY)


@pytest.mark.parametrize(
    "doubtful",
    [{"worded": False}, {"kind": "ci"}, {"trusted": False}, {"state": "disabled"}, {"released": False}],
)
def test_only_a_well_founded_rule_is_listed_for_being_in_scope(doubtful):
    index = index_of([learned(**doubtful), learned(worded=False, seen=2)])
    assert ids(index, paths=["web/app.ts"]) == ids(index, overview=True) == ["L-2"]


def test_the_rules_for_where_most_reviews_are_count_as_general():
    lessons = [learned(language="python")] * 3 + [learned(paths=("docs/",), raised_on=("docs/a.md",))]
    made = briefing(index_of(lessons), overview=True)
    assert [lesson.id for lesson in made.lessons] == ["L-1", "L-2", "L-3"]
    assert made.markdown.endswith("- L-3: Keep it plain (python files)")


def test_a_large_store_lists_its_weightiest_rules():
    lessons = [learned()] * 400 + [learned(seen=6)]
    assert ids(index_of(lessons), paths=["web/app.ts"], budget=100)[0] == "L-401"


@given(st.integers(1, 700), st.none() | st.integers(1, 30), st.booleans())
def test_the_reply_keeps_to_its_budget_and_limit_and_lists_what_its_text_names(budget, limit, is_long):
    task = CLOCK_TASK + " " * 20_000 * is_long  # which brings a notice
    made = briefing(MANY, task=task, paths=["shop/db/orders.py"], budget=budget, limit=limit)
    assert len(made.markdown) <= 4 * budget
    assert len(made.lessons) <= (limit or 100)
    assert made.markdown.count("L-") == len(made.lessons)
    assert all(f"{lesson.id}: {lesson.title}" in made.markdown for lesson in made.lessons)
    assert not ids(MANY, task=task, budget=budget, exclude=ids(MANY, task=task, budget=budget))
