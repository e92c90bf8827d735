import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.diff import FileDiff, Hunk
from okl.engine.briefing import question
from okl.engine.briefing.index import Index
from okl.engine.briefing.model import load_model
from okl.engine.briefing.question import passages_of, read_query
from okl.engine.briefing.values import Query
from okl.engine.ci.fingerprint import causes_in, from_causes
from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, LESSONS, adding, ask, held, ids, index_of


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ({"task": CLOCK_TASK}, "L-1"),
        ({"task": "build the SQL query for the customer search"}, "L-2"),
        ({"task": "fix the flaky worker test"}, "L-5"),
        ({"diff": adding("shop/tax.py", "answer = requests.get(TAX_URL)")}, "L-3"),
        ({"diff": adding("shop/tax.py", "due = datetime.utcnow()")}, "L-1"),
        ({"diff": adding("queue/jobs.go", "q.mutex.Lock()")}, "L-4"),
        ({"paths": ["shop/db/orders.py"]}, "L-2"),
        ({"paths": [".\\shop\\db\\orders.py"]}, "L-2"),
        ({"task": "ok", "paths": ["cache/store.go"]}, "L-4"),
        ({"error": "TypeError: can't compare offset-naive and offset-aware datetimes"}, "L-1"),
    ],
)
def test_the_lesson_that_applies_comes_first(query, first):
    assert ids(index_of(), **query)[0] == first


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"task": "many thanks, carry on"},
        {"task": "paint the garden fence green"},
        {"task": "?!"},
        {"error": "npm ERR! code EINTEGRITY"},
        {"paths": ["docs/logo.svg"], "rules": False},
        {"diff": adding("docs/guide.md", "Welcome to the shop."), "rules": False},
        {"diff": adding("docs/guide.md", "Welcome to the shop."), "advice": True},
    ],
)
@pytest.mark.parametrize("lessons", [LESSONS, [CLOCK], []], ids=len)
def test_silence_when_nothing_applies(lessons, query):
    assert ids(index_of(lessons), **query) == []


@pytest.mark.parametrize("position", [0, 7, 353, 699])
def test_one_line_is_found_anywhere_in_a_large_diff(position):
    lines = [f"total_{n} = add(price_{n}, {n})" for n in range(700)]
    lines[position] = "rates = requests.get(url)"
    assert ids(index_of(), diff=adding("shop/sums.py", *lines))[0] == "L-3"


def test_a_huge_file_does_not_hide_a_small_one_and_the_cut_is_told(monkeypatch):
    monkeypatch.setattr(question, "MOST_PASSAGES", 20)
    diff = adding("data.csv", *["1,2"] * 200) + adding("jobs.go", "q.mutex.Lock()")
    assert ids(index_of(), diff=diff)[0] == "L-4"
    assert "passages were read" in read_query(Query(diff=diff), load_model()).notices[0]


@given(st.lists(st.sampled_from("+- "), max_size=60))
def test_every_changed_line_is_in_a_passage(marks):
    lines = [f"{mark}{number}" for number, mark in enumerate(marks)]
    passages = passages_of(FileDiff("a.py", [Hunk(1, 1, "", lines)]))
    assert {line for line in lines if line[0] != " "} <= {
        line for passage in passages for line in passage.lines
    }


def test_scope_limits_a_lesson_to_its_own_files():
    index = index_of([CLOCK | {"paths": ("billing/**",)}, CLOCK | {"language": "go"}])
    mistake = "due = datetime.utcnow()"
    assert ids(index, diff=adding("billing/due.py", mistake)) == ["L-1"]
    assert ids(index, diff=adding("shop/due.py", mistake)) == []
    assert ids(index, task=CLOCK_TASK, paths=["clock.go"]) == ["L-2"]
    assert ids(index, task=CLOCK_TASK) == ["L-1", "L-2"]
    assert ids(index, paths=["billing/new.py", "clock.go"], scoped=True) == ["L-1"]


def test_active_wins_a_tie_and_outcomes_move_a_lesson_only_a_little():
    assert ids(index_of([CLOCK | {"state": "candidate"}, CLOCK]), task=CLOCK_TASK) == ["L-2", "L-1"]
    assert ids(index_of([CLOCK, CLOCK | {"merit": 2}]), task=CLOCK_TASK) == ["L-2", "L-1"]
    assert ids(index_of([CLOCK, LESSONS[3] | {"merit": 10**6}]), task=CLOCK_TASK, rules=False) == ["L-1"]


def test_a_known_failure_comes_first_whatever_its_words_and_paths():
    error = "ModuleNotFoundError: No module named 'yaml'"
    known = {
        "title": "Refresh the lock file",
        "paths": ("uv.lock",),
        "fingerprints": (from_causes(causes_in(error)),),
    }
    lesson = ask(index_of([CLOCK, known]), error=error, paths=["app.py"])[0]
    assert (lesson.id, lesson.reason) == ("L-2", "same failure")


def test_an_error_is_ranked_on_its_cause_and_not_on_what_every_run_prints():
    preamble = "Cloning with git fetch --prune\nSetting the safe directory in the global git config\n"
    index = index_of([{"title": "Mark the checkout as a safe directory in the global git config"}])
    assert ids(index, error=f"{preamble}TypeError: cannot read 'total' of undefined") == []
    assert ids(index, error="fatal: the checkout is no safe directory in the global git config") == ["L-1"]


@pytest.mark.parametrize("quote", ["`", "'", ""])
def test_a_lesson_that_asks_for_what_an_error_rejects_is_left_out(quote):
    titles = ["Use open_session for a session", "Use `open_scoped_session`", "Never use `open_session`"]
    error = f"error: get a session with {quote}open_scoped_session{quote}, not {quote}open_session{quote}"
    assert set(ids(index_of([{"title": title} for title in titles]), error=error)) == {"L-2", "L-3"}


def test_a_lesson_for_one_language_is_not_briefed_for_its_relative():
    index = index_of([{"title": "Allocate with make_unique", "language": "cpp"}])
    assert ids(index, task="allocate with make_unique", paths=["buffer.c"]) == []
    assert ids(index, diff=adding("buffer.c", "p = make_unique(n);")) == []
    assert ids(index, paths=["buffer.h"]) == ids(index, paths=["buffer.cc"]) == ["L-1"]


def test_the_middle_of_a_hunk_counts_like_its_end():
    filler, mistake = ["total = add(price, tax)"] * 12, "rates = requests.get(url)"
    middle, end = (
        ask(index_of(), diff=adding("shop/sums.py", *lines))[0]
        for lines in ([*filler, mistake, *filler], [*filler, *filler, mistake])
    )
    assert (middle.id, middle.score) == ("L-3", pytest.approx(end.score, abs=0.3))


def test_a_reason_says_what_matched_and_how_often_it_was_raised():
    [lesson] = ask(index_of([CLOCK | {"seen": 4}]), task=CLOCK_TASK)
    assert lesson.reason == "matches the task (`utcnow`, `datetime`); raised on 4 pull requests"


def test_asking_again_gives_silence_and_not_weaker_lessons():
    assert ids(index_of([CLOCK, CLOCK]), task=CLOCK_TASK, limit=1, exclude=["L-1"]) == []


def test_an_overview_has_the_active_lessons_that_hold_everywhere():
    lessons = [
        CLOCK,
        CLOCK | {"severity": "high"},
        CLOCK | {"state": "candidate"},
        CLOCK | {"paths": ("a/",)},
    ]
    assert ids(index_of(lessons), overview=True) == ["L-2", "L-1"]


def test_the_explanation_adds_up_to_the_score():
    for lesson in ask(index_of(), task=CLOCK_TASK, diff=adding("a.py", "requests.get(url)"), explain=True):
        assert sum(lesson.signals.values()) == pytest.approx(lesson.score, abs=0.1)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(1, 6), st.none() | st.sampled_from(LESSONS)), min_size=100, max_size=150)
)
def test_an_index_that_was_changed_answers_as_a_fresh_one(changes):
    changed, fresh, final = Index(load_model()), Index(load_model()), dict(changes)
    for number, fields in changes:
        changed.put([held(number, **fields)]) if fields else changed.remove([number])
    fresh.put([held(number, **fields) for number, fields in final.items() if fields])
    query = {"task": CLOCK_TASK, "diff": adding("a.py", "requests.get(url)")}
    scores = [{each.id: each.score for each in ask(index, **query)} for index in (changed, fresh)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)
    assert len(changed.matrix) < 80
