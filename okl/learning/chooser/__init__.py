"""Decide whether a review thread teaches something that applies beyond its own lines."""

import math
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct

from okl.embedding import Embedder
from okl.learning.chooser.features import cues
from okl.learning.thread import Thread

Verdict = Literal["keep", "unsure", "skip"]
KEEP_FROM, UNSURE_FROM = 0.28, 0.23


class Choice(Struct, frozen=True):
    confidence: float
    verdict: Verdict
    withdrawn: bool


def choose(thread: Thread, embedder: Embedder | None) -> Choice:
    weights, found = _weights(), cues(thread)
    score = weights[""] + sum(weights.get(cue, 0) for cue in found) / math.sqrt(len(found) + 20)
    confidence = 1 / (1 + math.exp(-score))
    verdict: Verdict = (
        "keep" if confidence >= KEEP_FROM else "unsure" if confidence >= UNSURE_FROM else "skip"
    )
    return Choice(confidence, verdict, withdrawn=False)


@cache
def _weights() -> dict[str, float]:
    with np.load(Path(__file__).with_name("weights.npz")) as stored:
        return dict(zip(stored["cues"].tolist(), stored["weights"].tolist(), strict=True))
