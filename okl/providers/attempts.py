"""Put a leased question to a reader, and say what came of it."""

from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from okl.engine.reader.questions import BadAnswer, Question
from okl.providers.exchange import ModelAway, Refused, Reply, TooSlow

Failure = Literal["away", "too much", "unusable"]
_CHARACTERS_PER_TOKEN = 3.5


class Attempt(Struct, kw_only=True):
    """What came of a question. Without an `answer`, `failure` says why, and `problem` says so for people."""

    lease: str
    answer: str | None = None
    tokens: Annotated[int, Meta(ge=0, le=10**9)] = 0
    failure: Failure = "away"
    problem: str = ""


def attempt(lease: str, question: Question, send: Callable[[Question], Reply]) -> Attempt:
    try:
        reply = send(question)
    except (ModelAway, BadAnswer) as error:
        too_much = isinstance(error, TooSlow | Refused)
        failure: Failure = "too much" if too_much else "away" if isinstance(error, ModelAway) else "unusable"
        was_read = error.may_have_cost if isinstance(error, ModelAway) else not too_much
        tokens = tokens_in(question) if was_read else 0
        return Attempt(lease=lease, tokens=tokens, failure=failure, problem=str(error))
    return Attempt(lease=lease, answer=reply.text, tokens=reply.tokens or tokens_in(question, reply.text))


def tokens_in(question: Question, answer: str = "") -> int:
    """An estimate, for where the reader does not say."""
    length = len(question.instructions) + len(question.data) + len(msgspec.json.encode(question.schema))
    return int((length + len(answer)) / _CHARACTERS_PER_TOKEN)
