"""Decide, with no reader, whether a review thread plainly teaches something beyond its own lines.

training/README.md explains the model and how its weights are made.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np
from msgspec import Struct, json
from numpy.typing import NDArray

from okl.engine.lessons.values import Verdict
from okl.engine.threads.advice import is_bare, plain_advice, states_a_rule
from okl.engine.threads.chooser.features import features
from okl.engine.threads.chooser.stance import is_disputed
from okl.engine.threads.english import is_foreign
from okl.engine.threads.markdown import parse
from okl.engine.threads.thread import Thread

WEIGHTS_FILE = Path(__file__).with_name("words.npz")
SCALE_FILE = Path(__file__).with_name("scale.json")
# A remark in another language that is shorter than this, in bytes of UTF-8, is a greeting or a thank-you.
_SHORTEST_FOREIGN_POINT = 30


class Choice(Struct, frozen=True):
    """`confidence` estimates the chance that the thread holds a lesson.

    A thread that is not `plain` waits for a person or a reader, however often it is repeated.
    """

    confidence: float
    verdict: Verdict
    plain: bool


class Scale(Struct, frozen=True):
    """Turns a score into a confidence, and says where the verdicts begin. `training.train` fits it."""

    slope: float
    offset: float
    rule_confidence: float
    keep_from: float
    unsure_from: float


def choose(thread: Thread) -> Choice:
    slots, values = features(thread)
    return judge(thread, float(_weights()[slots] @ values), _scale())


def judge(thread: Thread, score: float, scale: Scale) -> Choice:
    """What the thread says outright overrides the model's score."""
    opening = thread.remarks[0]
    sentences, is_inline = parse(opening.body).sentences, thread.kind == "review_comment"
    if opening.is_bot and not is_inline:
        return Choice(0, "skip", plain=False)
    advice = plain_advice(sentences)
    is_rule = any(map(states_a_rule, advice)) and not is_bare(sentences)
    if not is_rule and is_foreign(sentences):
        says_enough = sum(len(each.text.encode()) for each in sentences) >= _SHORTEST_FOREIGN_POINT
        return Choice(scale.unsure_from, "unsure" if says_enough else "skip", plain=False)
    if not (is_inline or advice):
        return Choice(0, "skip", plain=False)
    confidence = max(1 / (1 + math.exp(-scale.slope * score - scale.offset)), scale.rule_confidence * is_rule)
    if is_bare(sentences):
        # It takes a repeat. All such remarks tie, so the earliest words the lesson, and a later typo does not.
        confidence = min(confidence, scale.unsure_from)
    plain = bool(advice) and not is_disputed(thread)
    # Summaries and general comments have no labels, so there the model alone is not believed.
    if plain and (is_rule or (is_inline and confidence >= scale.keep_from)):
        return Choice(confidence, "keep", plain)
    verdict: Verdict = "unsure" if confidence >= scale.unsure_from else "skip"
    return Choice(confidence, verdict, plain and is_inline)


@cache
def _scale() -> Scale:
    return json.decode(SCALE_FILE.read_bytes(), type=Scale)


@cache
def _weights() -> NDArray[np.float16]:
    with np.load(WEIGHTS_FILE) as arrays:
        return np.asarray(arrays["slots"])
