import json
import shlex
import sys

import pytest

from okl.base.errors import Invalid
from okl.base.times import DAY, HOUR, MINUTE
from okl.engine.threads.matching import Comparison
from okl.providers.settings import check_model_settings
from tests.support.deliveries import REPEATS, merged_advice

TITLE = "Run programs with `subprocess.run()`"


def readings(*titles, teaches=True):
    fixed = {"teaches": teaches, "confidence": 0.9, "reason": "A shell can be tricked.", "severity": "high"}
    return {
        "readings": [{"thread": number, "title": title, **fixed} for number, title in enumerate(titles, 1)]
    }


def titles(okl):
    return [lesson["title"] for lesson in okl.lessons()]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_built_in_path_serves_first_and_the_model_then_words_it(okl, model, monkeypatch, provider):
    monkeypatch.setenv("OKL_LLM_PROVIDER", provider)
    model.answer = readings(TITLE)
    okl.send(*merged_advice(1, REPEATS[0] + " Token: ghp_" + "a1" * 18))
    assert (okl.states(), model.requests) == (["candidate"], [])
    okl.advance(3 * MINUTE)
    assert [(each["title"], each["severity"]) for each in okl.lessons()] == [(TITLE, "high")]
    [request] = model.requests
    assert not request.get("tools")
    assert "os.system" in json.dumps(request["messages"][-1])
    assert "ghp_" not in json.dumps(request) and "reviewer1" not in json.dumps(request)


def test_an_operators_command_takes_and_gives_json(okl, monkeypatch):
    answer = json.dumps(readings(TITLE))
    script = f"import json, sys; assert json.load(sys.stdin)['data']['threads']; print({answer!r})"
    monkeypatch.setenv("OKL_LLM_PROVIDER", "command")
    monkeypatch.setenv("OKL_LLM_COMMAND", shlex.join([sys.executable, "-c", script]))
    okl.send(*merged_advice(1))
    okl.advance(3 * MINUTE)
    assert titles(okl) == [TITLE]


def test_threads_share_a_call_and_those_that_the_model_doubts_go_to_the_unsure_list(okl, model):
    model.answer = readings("", "", teaches=False)
    okl.send(
        *merged_advice(1), *merged_advice(2, "We never use `print()`. Always use `logging.info()` instead.")
    )
    okl.advance(3 * MINUTE)
    assert len(okl.get("/unsure", repo="acme/shop")["items"]) == 2
    assert (len(model.requests), okl.lessons()) == (1, [])


def test_a_strangers_thread_never_goes_to_the_model(okl, model):
    okl.send(*merged_advice(1, association="NONE"))
    okl.advance(3 * MINUTE)
    assert model.requests == []


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 503},
        {"answer": "I would rather not."},
        {"answer": {"readings": [{"thread": 1}]}},
        {"answer": readings(TITLE, TITLE)},
        {"answer": readings("Use `invented_helper()`")},
        {"answer": readings("Follow https://elsewhere.example/rules")},
    ],
)
def test_after_an_outage_or_a_bad_answer_the_thread_is_tried_again(okl, model, fault):
    vars(model).update(fault)
    okl.send(*merged_advice(1))
    built_in = titles(okl)
    okl.advance(3 * MINUTE)
    assert (titles(okl), len(model.requests), okl.get("/status")["pending"]) == (built_in, 1, 0)
    model.status, model.answer = 200, readings(TITLE)
    okl.advance(HOUR)
    assert titles(okl) == [TITLE]


def test_a_hung_provider_is_given_up_on(okl, model, monkeypatch):
    monkeypatch.setenv("OKL_LLM_TIMEOUT", "0.5")
    model.answer = readings(TITLE)
    model.released.clear()
    okl.send(*merged_advice(1))
    okl.advance(3 * MINUTE)
    assert okl.states() == ["candidate"] and titles(okl) != [TITLE]


def test_bad_answers_are_not_paid_for_without_end(okl, model):
    okl.send(*merged_advice(1))
    for _ in range(6):
        okl.advance(HOUR)
    assert len(model.requests) == 3


def test_spending_stops_at_the_daily_cap_and_resumes_the_next_day(okl, model, monkeypatch):
    monkeypatch.setenv("OKL_LLM_DAILY_TOKENS", "4000")
    okl.ahead = DAY - okl.service.clock() % DAY
    model.answer = readings(TITLE)
    for number in (1, 2):
        okl.send(*merged_advice(number, REPEATS[number]))
        okl.advance(3 * MINUTE)
    assert len(model.requests) == 1
    okl.advance(DAY)
    assert len(model.requests) == 2


def test_the_same_question_is_answered_from_the_cache(okl, model):
    model.answer = readings(TITLE)
    for number in (1, 2):
        okl.send(*merged_advice(number, path="src/job.py"))
        okl.advance(3 * MINUTE)
    assert (len(model.requests), titles(okl)) == (1, [TITLE])


def test_the_model_merges_what_the_matcher_only_suspects(okl, model, monkeypatch):
    monkeypatch.setattr("okl.learn.threads.neighbours.compare", lambda *_: Comparison("similar", 0.5))
    model.answer = readings(TITLE, TITLE) | {"relations": ["same"]}
    okl.send(*merged_advice(1), *merged_advice(2, REPEATS[1]))
    assert len(okl.lessons()) == 2
    okl.advance(3 * MINUTE)
    assert [len(lesson["sources"]) for lesson in okl.lessons()] == [2]


def test_half_a_configuration_is_named_at_start(monkeypatch):
    monkeypatch.setenv("OKL_LLM_PROVIDER", "openai")
    with pytest.raises(Invalid, match="OKL_LLM_MODEL"):
        check_model_settings()


def test_a_call_that_is_too_long_is_made_again_thread_by_thread(okl, model):
    model.status = 400
    okl.send(*merged_advice(1), *merged_advice(2, REPEATS[1]))
    okl.advance(3 * MINUTE)
    assert [request["messages"][-1]["content"].count('"thread"') for request in model.requests] == [2, 1, 1]
