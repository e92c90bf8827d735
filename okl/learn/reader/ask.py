"""Ask the language model for a value of a given type, within the day's budget and never twice."""

import hashlib
from typing import TypeVar

import msgspec
from msgspec import Struct

from okl.base.times import DAY
from okl.engine.reader.questions import Question, answer_in, question_of
from okl.learn.reader.tables import Answer, Spending
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.providers.attempts import tokens_in
from okl.providers.exchange import ModelAway, Refused, Reply
from okl.providers.sending import LONGEST_ANSWER_TOKENS, send
from okl.providers.settings import ModelSettings, model_settings

T = TypeVar("T", bound=Struct)


def ask(service: Service, repo_id: int, instructions: str, data: object, output: type[T]) -> T:
    """Raises ModelAway or BadAnswer, both Unavailable. Call it outside any transaction."""
    settings = model_settings()
    if settings.provider is None:
        raise ModelAway("No reader is configured. docs/readers.md says how to add one.")
    question = question_of(instructions, data, output)
    digest = hashlib.sha256(msgspec.json.encode([settings.model, settings.command, question])).hexdigest()
    with service.read() as db:
        if known := db.get(Answer, (repo_id, digest)):
            return msgspec.json.decode(known.answer, type=output)
    value = answer_in(paid_for(service, settings, question).text, output)
    with service.write() as db:
        row = {
            "repo_id": repo_id,
            "digest": digest,
            "answer": msgspec.json.encode(value).decode(),
            "at": db.now,
        }
        db.execute(db.upsert(Answer).values(row).on_conflict_do_nothing())
    return value


def paid_for(service: Service, settings: ModelSettings, question: Question) -> Reply:
    """The worst case is booked first, so that workers asking at once cannot pass the cap together."""
    asked = tokens_in(question)
    used = booked = asked + LONGEST_ANSWER_TOKENS
    if LONGEST_ANSWER_TOKENS < settings.daily_tokens < booked:  # no later day would have room for it
        raise Refused("The question needs more than a whole day's OKL_LLM_DAILY_TOKENS.")
    with service.write() as db:
        day = int(db.now // DAY)
        if _spend(db, day, booked) > settings.daily_tokens:
            raise ModelAway("Today's OKL_LLM_DAILY_TOKENS are used up.")
    try:
        reply = send(settings, question)
        used = reply.tokens or tokens_in(question, reply.text)
    except ModelAway as error:
        used = asked if error.may_have_cost else 0
        raise
    finally:
        with service.write() as db:
            _spend(db, day, used - booked)
    return reply


def _spend(db: Db, day: int, tokens: int) -> int:
    first = db.upsert(Spending).values(day=day, tokens=tokens)
    added = first.on_conflict_do_update(index_elements=["day"], set_={"tokens": Spending.tokens + tokens})
    return int(db.execute(added.returning(Spending.tokens)).scalar_one())
