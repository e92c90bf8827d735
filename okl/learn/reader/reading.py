"""Have the model choose and word lessons, and hold its answers to what the threads really say."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from okl.base.text.sanitise import clean_prose
from okl.engine.lessons.values import Draft, Severity, Verdict
from okl.engine.threads.thread import Thread
from okl.learn.threads.distil import ModelVerdict
from okl.providers.sending import BadAnswer

INSTRUCTIONS = """You read code review threads and pick out reusable lessons.
A thread teaches a lesson if it states or plainly shows a convention, preferred API, pitfall or requirement \
that applies beyond these lines, and nobody took it back. Most threads do not: typos, logic that concerns \
only this change, questions and thanks teach nothing.
Give one reading per thread, with its number. For a lesson, the title says what to do, in the imperative \
and in under 100 characters; the reason is the one that the thread gives, or empty. Both must make sense \
without the thread. Put code in backticks, keep the thread's language, and add nothing of your own."""

_KEEP_FROM, _UNSURE_FROM = 0.7, 0.4
_LONGEST_REMARK, _MOST_REMARKS, _LONGEST_CODE = 1500, 6, 1000
_CHECKABLE = re.compile(r"`([^`]+)`|(\w+://\S+)")


class Reading(Struct):
    thread: int
    teaches: bool
    confidence: Annotated[float, Meta(description="From 0 to 1: how sure you are of `teaches`.")]
    title: str
    reason: str
    severity: Severity


class Readings(Struct):
    readings: list[Reading]


def as_data(threads: Sequence[Thread]) -> list[dict[str, object]]:
    """Logins are left out. The provider has no need of them."""
    return [
        {
            "thread": number,
            "path": thread.path,
            "code": thread.diff_hunk[-_LONGEST_CODE:],
            "comments": [
                {
                    "by": "author" if r.author == thread.pr_author else "reviewer",
                    "text": r.body[:_LONGEST_REMARK],
                }
                for r in thread.remarks[:_MOST_REMARKS]
            ],
        }
        for number, thread in enumerate(threads, 1)
    ]


def by_thread(answer: Readings, asked: int) -> dict[int, Reading]:
    """A model that miscounts the threads has not read them."""
    if sorted(reading.thread for reading in answer.readings) != list(range(1, asked + 1)):
        raise BadAnswer("The language model did not give one reading for each thread.")
    return {reading.thread: reading for reading in answer.readings}


def as_advice(reading: Reading, thread: Thread, built_in: Draft, digest: str) -> ModelVerdict | None:
    """None for a reading that cannot be used."""
    if not 0 <= reading.confidence <= 1:
        return None
    chance = max(reading.confidence, 0.5) if reading.teaches else min(1 - reading.confidence, 0.5)
    verdict: Verdict = "keep" if chance >= _KEEP_FROM else "unsure" if chance >= _UNSURE_FROM else "skip"
    if not reading.teaches:
        return ModelVerdict(digest=digest, verdict=verdict, confidence=chance)
    title, reason = " ".join(clean_prose(reading.title).split()), clean_prose(reading.reason)
    if (
        not 0 < len(title) <= 200
        or len(reason) > _LONGEST_REMARK
        or not _is_grounded(f"{title} {reason}", thread)
    ):
        return None
    draft = replace(built_in, title=title, body=reason, severity=reading.severity)
    return ModelVerdict(digest=digest, verdict=verdict, confidence=chance, draft=draft)


def _is_grounded(text: str, thread: Thread) -> bool:
    """Each name in code comes from the thread, and each address from a trusted person's words."""
    said = "\n".join(remark.body for remark in thread.remarks)
    names = set(re.findall(r"\w+", f"{said} {thread.diff_hunk} {thread.path}"))
    return all(
        address.rstrip(".,)") in said if address else names.issuperset(re.findall(r"\w+", code))
        for code, address in _CHECKABLE.findall(text)
    )
