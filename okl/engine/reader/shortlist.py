"""Choose which lessons a question lists, once they no longer all fit."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from okl.base.text.words import words
from okl.engine.briefing.model import Floats, load_model
from okl.engine.briefing.term_vectors import embed, prose_bag

_LONGEST_TEXT = 1500
_WORD_SLOTS = 2048
_SHARE_MOST_REPEATED = 0.3


def shortlist(lessons: Sequence[str], queries: Sequence[str], room: int) -> list[int]:
    """Positions in `lessons`, which has the most repeated first: the first few, then each query's nearest."""
    if len(lessons) <= room or not queries:
        return list(range(min(len(lessons), room)))
    likeness = np.stack(list(map(_vector, queries))) @ np.stack(list(map(_vector, lessons))).T
    nearest = np.argsort(-likeness.round(4), axis=1, kind="stable")[:, :room]
    # Every query's nearest lesson comes before any query's second nearest.
    wanted = [*range(int(room * _SHARE_MOST_REPEATED)), *nearest.T.ravel().tolist()]
    return sorted(list(dict.fromkeys(wanted))[:room])


@lru_cache(maxsize=4096)
def _vector(text: str) -> Floats:
    """Its meaning and its rare words, side by side, so that both count alike."""
    model = load_model()
    bag = prose_bag(words(text[:_LONGEST_TEXT]), model)
    slots = np.bincount(bag.hashes % _WORD_SLOTS, bag.counts * bag.rarity, _WORD_SLOTS)
    return np.concatenate([embed(model, bag), slots / (np.linalg.norm(slots) or 1)], dtype=np.float32)
