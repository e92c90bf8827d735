"""Decide whether a review thread teaches something that applies beyond its own lines.

training/README.md explains the models and how their weights are made.
"""

import logging
import math
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct, json
from numpy.typing import NDArray

from okl.engine.embedding import Embedder
from okl.engine.threads.chooser.features import features
from okl.engine.threads.chooser.stance import generalises, is_withdrawn, states_a_rule
from okl.engine.threads.chooser.text import prose
from okl.engine.threads.chooser.tuned import Arrays, OtherModelError, TunedReader
from okl.engine.threads.thread import Thread

Verdict = Literal["keep", "unsure", "skip"]

WORDS_FILE = Path(__file__).with_name("words.npz")
CORRECTIONS_FILE = Path(__file__).with_name("corrections.npz")
SCALES_FILE = Path(__file__).with_name("scales.json")
_FEW_WORDS = 25  # characters
# About this share of plainly stated rules were labelled as lessons.
_RULE_CONFIDENCE = 0.75
# Summaries and general comments have no labels, and teach less often, so they must clear a higher bar.
_GENERAL_HANDICAP = 0.7
# Below this on words alone, MiniLM is not asked. That spares it half of all threads, and in cross-validation
# cost no lesson.
HOPELESS = 0.1

log = logging.getLogger(__name__)
_loading = threading.Lock()


class Choice(Struct, frozen=True):
    """`confidence` estimates the chance that the thread holds a lesson. A withdrawn one is always skipped."""

    confidence: float
    verdict: Verdict
    withdrawn: bool


class Scale(Struct, frozen=True):
    """Blends a thread's signals into a confidence, and says where the verdicts begin."""

    blend: list[float]
    offset: float
    keep_from: float
    unsure_from: float


def choose(thread: Thread, embedder: Embedder | None) -> Choice:
    if not thread.remarks:
        return Choice(0.0, "skip", withdrawn=False)
    found = signals(thread, _arrays(WORDS_FILE)["slots"], None)
    by_words = judge(thread, found, _scales()["words"])
    if embedder is None or by_words.confidence < HOPELESS:
        return by_words
    with _loading:
        reader = _reader(embedder)
    return judge(thread, [*found, *reader.scores(thread)], _scales()["tuned"]) if reader else by_words


def signals(thread: Thread, slot_weights: NDArray[np.float16], reader: TunedReader | None) -> list[float]:
    """The models' scores, and the facts that change how far those can be believed."""
    slots, values = features(thread)
    opening = thread.remarks[0]
    length = len(prose(opening.body))
    facts = [length == 0, length < _FEW_WORDS, opening.author == thread.pr_author]
    return [float(slot_weights[slots] @ values), *facts, *(reader.scores(thread) if reader else [])]


def judge(thread: Thread, found: list[float], scale: Scale) -> Choice:
    """What the thread says outright overrides the models."""
    if is_withdrawn(thread):
        return Choice(0.0, "skip", withdrawn=True)
    opening = thread.remarks[0]
    is_rule = states_a_rule(opening.body)
    log_odds = scale.offset + float(np.dot(scale.blend, found))
    if thread.kind != "review_comment":
        if opening.is_bot or not (is_rule or generalises(opening.body)):
            return Choice(0.0, "skip", withdrawn=False)
        log_odds -= _GENERAL_HANDICAP
    confidence = max(1 / (1 + math.exp(-log_odds)), _RULE_CONFIDENCE if is_rule else 0)
    if confidence >= scale.keep_from:
        return Choice(confidence, "keep", withdrawn=False)
    return Choice(confidence, "unsure" if confidence >= scale.unsure_from else "skip", withdrawn=False)


@lru_cache(maxsize=1)
def _reader(embedder: Embedder) -> TunedReader | None:
    try:
        return TunedReader(embedder, _arrays(CORRECTIONS_FILE))
    except OtherModelError:
        log.warning("The embedding model is not the default one, so okl chooses lessons on words alone.")
        return None


@cache
def _scales() -> dict[str, Scale]:
    return json.decode(SCALES_FILE.read_bytes(), type=dict[str, Scale])


@cache
def _arrays(file: Path) -> Arrays:
    with np.load(file) as arrays:
        return dict(arrays)
