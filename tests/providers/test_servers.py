import json

import pytest

from okl.engine.reader.questions import BadAnswer, Question
from okl.providers.exchange import ModelAway, Refused, TooSlow
from okl.providers.sending import send
from okl.providers.settings import model_settings

POINT = {
    "type": "object",
    "properties": {"title": {"type": "string"}},
    "required": ["title"],
    "additionalProperties": False,
}
SCHEMA = {
    "type": "object",
    "properties": {"points": {"type": "array", "items": {"$ref": "#/$defs/Point"}}},
    "required": ["points"],
    "additionalProperties": False,
    "$defs": {"Point": POINT},
}
QUESTION = Question("List the points.", '{"comment": "Fine."}', SCHEMA)


@pytest.fixture(autouse=True, params=["openai", "anthropic"])
def provider(request, model, monkeypatch):
    monkeypatch.setenv("OKL_LLM_PROVIDER", request.param)


def test_a_server_answers_without_tools(model):
    model.answer = {"points": [{"title": "Log it"}]}
    reply = send(model_settings(), QUESTION)
    assert (json.loads(reply.text), reply.tokens) == (model.answer, 1000)
    [request] = model.requests
    assert not request.get("tools")


@pytest.mark.parametrize(
    ("fault", "error"),
    [({"status": 503}, ModelAway), ({"status": 400}, Refused), ({"answer": "No."}, BadAnswer)],
)
def test_each_failure_has_its_own_error_and_is_not_retried(model, fault, error):
    vars(model).update(fault)
    with pytest.raises(error) as raised:
        send(model_settings(), QUESTION)
    assert (raised.type, len(model.requests)) == (error, 1)


def test_a_hung_server_is_given_up_on(model, monkeypatch):
    monkeypatch.setenv("OKL_LLM_TIMEOUT", "0.2")
    model.released.clear()
    with pytest.raises(TooSlow):
        send(model_settings(), QUESTION)
