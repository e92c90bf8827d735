"""The server's own reader: when it is asked, and what it survives."""

import json

import pytest

from okl.admin.backup import restore
from okl.base.times import DAY, HOUR, MINUTE
from okl.engine.reader.reading import read_question
from okl.platform.jobs.worker import Worker, sweep
from okl.providers.attempts import tokens_in
from okl.providers.sending import LONGEST_ANSWER_TOKENS
from tests.learn.reader.story import LAZY, REMARKS, SCRIPT, raised, rules
from tests.platform.store.populate import KEY, RELEASED
from tests.support.deliveries import ADVICE, Pull
from tests.support.harness import TOKEN, InProcess
from tests.support.reader import Reader

ANSWER = {"points": [{"thread": "T1", "quote": REMARKS[0], "title": LAZY}], "entries": []}
ROOM_FOR_ONE_THREAD = LONGEST_ANSWER_TOKENS + tokens_in(read_question([], [], [])) + 280


def replayed(okl, deliveries):
    lines = "\n".join(map(json.dumps, deliveries))
    okl.http.post(
        "/api/v1/replay", content=lines, headers={"Authorization": f"Bearer {TOKEN}"}
    ).raise_for_status()


def unread(okl):
    return okl.get("/status")["unread"]


def test_with_no_reader_the_status_has_nothing_unread(okl):
    raised(okl, REMARKS[0])
    assert unread(okl) == 0


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_live_thread_is_read_within_a_minute(okl, model, monkeypatch, provider):
    monkeypatch.setenv("OKL_LLM_PROVIDER", provider)
    model.answer = ANSWER
    raised(okl, REMARKS[0])
    assert (unread(okl), model.requests) == (1, [])
    okl.advance(MINUTE)
    assert (rules(okl), unread(okl)) == ({LAZY: [1]}, 0)
    assert not any(request.get("tools") for request in model.requests)


def test_history_is_read_at_once_and_in_large_batches(okl, model):
    model.answer = {"points": [], "nothing": [f"T{number}" for number in range(1, 101)]}
    pull = Pull("acme/shop", 1)
    replayed(okl, [*(pull.comment(f"remark {number}") for number in range(130)), pull.merge()])
    okl.settle()
    assert (len(model.requests), unread(okl)) == (2, 0)


@pytest.mark.parametrize(
    "fault", [{"status": 503}, {"status": 429}, {"answer": "I would rather not."}, {"answer": {"points": 1}}]
)
def test_after_an_outage_or_a_bad_answer_it_asks_again(okl, model, fault):
    vars(model).update(fault)
    raised(okl, REMARKS[0])
    sweep(okl.service)
    Worker(okl.service).drain("core")
    Worker(okl.service).drain("model", lambda: bool(model.requests))
    assert (okl.get("/status")["pending"], unread(okl)) == (0, 1)
    assert okl.get("/reader", repo="acme/shop")["problem"]
    model.status, model.answer = 200, ANSWER
    okl.advance(HOUR)
    assert rules(okl) == {LAZY: [1]}


def test_useless_answers_are_not_paid_for_without_end(okl, model):
    raised(okl, ADVICE)
    for _ in range(6):
        okl.advance(DAY)
    assert (len(model.requests), unread(okl), okl.states()) == (3, 0, ["candidate"])


def test_a_question_that_is_too_long_is_halved(okl, model):
    model.status = 400
    raised(okl, *REMARKS, "hm")
    okl.advance(MINUTE)
    assert [request["messages"][-1]["content"].count('"comments"') for request in model.requests] == [4, 2, 1]


def test_spending_stops_at_the_daily_cap_and_resumes_the_next_day(okl, model, monkeypatch):
    monkeypatch.setenv("OKL_LLM_DAILY_TOKENS", str(ROOM_FOR_ONE_THREAD))
    okl.ahead = DAY - okl.service.clock() % DAY
    model.answer = {"points": [], "nothing": ["T1"]}
    for number in (1, 2):
        raised(okl, "hm", first=number)
        okl.advance(MINUTE)
    assert (len(model.requests), unread(okl)) == (1, 1)
    okl.advance(DAY)
    assert (len(model.requests), unread(okl)) == (2, 0)


def test_a_released_stores_lessons_keep_their_ids_and_sources_when_a_reader_arrives(tmp_path):
    with InProcess(tmp_path, **KEY) as okl:
        restore(okl.service.engine, okl.service.settings, RELEASED / "0001.backup.gz")
        before = {each["id"]: each["sources"] for each in okl.lessons()}
        (reader := Reader(okl)).read(SCRIPT)
        assert {each["id"]: each["sources"] for each in okl.lessons()} == before
        assert len(reader.asked()[0]["threads"]) == 2
        assert okl.show("L-1")["title"] == "Run programs without a shell"


def test_a_question_that_no_day_has_room_for_is_halved(okl, model, monkeypatch):
    monkeypatch.setenv("OKL_LLM_DAILY_TOKENS", str(ROOM_FOR_ONE_THREAD))
    model.answer = {"points": [], "nothing": ["T1"]}
    raised(okl, *["Hm, I wonder. " * 40] * 2)
    okl.advance(MINUTE)
    assert (len(model.requests), unread(okl)) == (1, 1)
